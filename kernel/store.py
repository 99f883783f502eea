"""The public face of a store."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Self

from mnemoscope.kernel.api.auditing import AuditMethods
from mnemoscope.kernel.api.dependencies import DependencyMethods
from mnemoscope.kernel.api.dreaming import DreamMethods
from mnemoscope.kernel.api.investigating import InvestigationMethods
from mnemoscope.kernel.api.reading import ReadingMethods
from mnemoscope.kernel.api.recalling import RecallMethods
from mnemoscope.kernel.api.trust import TrustMethods
from mnemoscope.kernel.api.writing import WritingMethods
from mnemoscope.kernel.formats.capture import ReadOptions
from mnemoscope.kernel.formats.opening import OpenedStore
from mnemoscope.kernel.model import Progress


class Store(
    ReadingMethods,
    RecallMethods,
    WritingMethods,
    InvestigationMethods,
    AuditMethods,
    DependencyMethods,
    TrustMethods,
    DreamMethods,
):
    """A memory store of any format. Safe to share between threads, and to open from several processes."""

    @classmethod
    def open(
        cls,
        path: str | PathLike[str],
        *,
        write: bool = False,
        create: bool = True,
        source_tz: str | None = None,
        table: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Read-only unless `write`, which needs a native store and makes one if absent, unless `create` is off."""
        location = Path(path).expanduser()
        if write:
            return cls(OpenedStore.for_writing(location, create=create))
        return cls(OpenedStore.for_reading(location, ReadOptions(source_tz, table, columns or {}), progress))

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
