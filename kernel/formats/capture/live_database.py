"""Reading a native store, without locks, while another process may start to write it."""

import os
import sqlite3
from pathlib import Path
from typing import Any

from mnemoscope.kernel.errors import MnemoscopeError
from mnemoscope.kernel.formats.capture import safe_sqlite
from mnemoscope.kernel.index.database import Database, Parameters, explain
from mnemoscope.kernel.ledger import schema


class FollowingDatabase(Database):
    """Rows read while the file changed may be torn, so the statement runs again on a new connection.

    That is sound in the middle of a job too, because the ledger only grows.
    """

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._name = str(self._path)
        self._stamp, self._signature = self._stat(), safe_sqlite.signature(self._name)
        super().__init__(_connect(path))

    def all(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self.lock:
            while True:
                try:
                    rows = super().all(sql, parameters)
                    if self._stat() == self._stamp:
                        return rows
                except MnemoscopeError as error:
                    if error.code == "store_closed" or self._stat() == self._stamp:
                        raise
                self._reconnect()

    def is_outdated(self) -> bool:
        """Whether the file has changed since it was opened, or last followed."""
        return safe_sqlite.signature(self._name) != self._signature

    def follow(self) -> None:
        with self.lock:
            signature = safe_sqlite.signature(self._name)
            self._reconnect()
            self._signature = signature

    def _reconnect(self) -> None:
        """Open a new connection. The caller holds the lock."""
        stamp = self._stat()
        try:
            in_snapshot = self.connection.in_transaction
            fresh = _connect(self._path)
            if in_snapshot:
                fresh.execute("BEGIN")
        except sqlite3.Error as error:
            raise explain(error) from error
        self.connection.close()
        self.connection, self._stamp = fresh, stamp

    def _stat(self) -> tuple[int, int] | None:
        try:
            stat = os.stat(self._name)  # noqa: PTH116  It runs after every statement, and pathlib is slower.
        except OSError:
            return None
        return stat.st_size, stat.st_mtime_ns


def _connect(path: Path) -> sqlite3.Connection:
    """Connect read-only. A store of an older format is migrated in a private copy."""
    connection = safe_sqlite.connect_read_only(path)
    try:
        if not schema.needs_migration(connection):
            return connection
        copy = safe_sqlite.private_copy(connection)
    except BaseException:
        connection.close()
        raise
    connection.close()
    schema.migrate(copy)
    return copy
