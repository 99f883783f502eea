"""A reader's only way to the evidence: it can look, and cannot write."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mnemoscope.kernel.formats.safe_sqlite import connect_read_only
from mnemoscope.kernel.model import Progress


@dataclass(frozen=True)
class ReadOptions:
    """What a user can tell a reader that a file does not."""

    #: The zone of times that are stored without one, such as "Europe/Oslo".
    source_tz: str | None = None
    table: str | None = None
    #: Our field's name to the file's column, such as {"text": "body"}.
    columns: Mapping[str, str] = field(default_factory=dict)


class Capture:
    def __init__(self, path: Path, options: ReadOptions, progress: Progress | None = None) -> None:
        self.path = path
        self.options = options
        self.progress = progress
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    @cached_property
    def sqlite(self) -> sqlite3.Connection | None:
        """A read-only connection; None if this is no SQLite file.

        Ask this before opening the file by hand, which would drop any lock that this process has on it.
        """
        if not self.path.is_file():
            return None
        try:
            return connect_read_only(self.path)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname == "SQLITE_NOTADB":
                return None
            raise

    def close(self) -> None:
        if connection := self.__dict__.pop("sqlite", None):
            connection.close()
