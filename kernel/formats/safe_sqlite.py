"""Reading a SQLite file, with every committed row, without changing a byte in its folder."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from mnemoscope.kernel.ledger.files import connect_scratch

_LOCK_WAIT_SECONDS = 1.0

Signature = tuple[tuple[int, int, int] | None, ...]


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def signature(path: Path) -> Signature:
    """Changes whenever the database, its WAL or its journal does."""
    found: list[tuple[int, int, int] | None] = []
    for suffix in ("", "-wal", "-journal"):
        try:
            stat = beside(path, suffix).stat()
            found.append((stat.st_ino, stat.st_size, stat.st_mtime_ns))
        except OSError:
            found.append(None)
    return tuple(found)


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Raises sqlite3.Error if the file is no database.

    Plain `mode=ro` would create files beside a WAL database, and `immutable=1` would miss the rows in
    its WAL. An immutable connection is only good while `signature` stays the same.
    """
    path = path.resolve()
    has_wal, journal = beside(path, "-wal").exists(), beside(path, "-journal")
    if has_wal and beside(path, "-shm").exists():
        try:
            return _connect(path, "mode=ro&readonly_shm=1")
        except sqlite3.OperationalError:
            return _connect_to_copy(path)
    if has_wal or (journal.exists() and journal.stat().st_size):
        return _connect_to_copy(path)
    return _connect(path, "immutable=1")


def _connect(path: Path, options: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.as_uri()}?{options}",
        uri=True,
        timeout=_LOCK_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    except sqlite3.Error:
        connection.close()
        raise
    return _lenient(connection)


def _connect_to_copy(path: Path) -> sqlite3.Connection:
    """SQLite must write to replay a WAL or a journal, so let it do that to a private copy."""
    with tempfile.TemporaryDirectory(prefix="mnemoscope-") as folder:
        copy = Path(folder, "copy.db")
        for suffix in ("", "-wal", "-journal"):
            if beside(path, suffix).exists():
                shutil.copyfile(beside(path, suffix), beside(copy, suffix))
        with closing(sqlite3.connect(copy)) as recovered:
            return private_copy(recovered)


def private_copy(connection: sqlite3.Connection) -> sqlite3.Connection:
    scratch = connect_scratch()
    connection.backup(scratch)
    return _lenient(scratch)


def _lenient(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return connection
