"""What a check hands back: draft findings, or the reason why it could not look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mnemoscope.kernel.forensics.audit.findings import Severity


class Passage(NamedTuple):
    """The part of a memory to quote."""

    #: With secrets masked.
    text: str
    marked: Sequence[str] = ()
    #: Shown before the memory's date and author.
    note: str | None = None


class Remedy(NamedTuple):
    command: Literal["archive", "correct", "erase", "forget", "quarantine", "restore"]
    row: int


@dataclass(frozen=True, slots=True)
class DraftFinding:
    """A finding before its memories are read, which only the listed ones need."""

    severity: Severity
    rows: Sequence[int]
    message: str
    #: By row. A row without one is quoted from its start.
    passages: Mapping[int, Passage] = field(default_factory=dict)
    remedy: Remedy | None = None
    write: int | None = None
    #: What makes it the same finding in a later audit, if that is not its passages.
    identity: Sequence[str] = ()
    #: Ids that name no memory, such as that of a vector without a text.
    other_ids: Sequence[str] = ()
    #: How many of the first rows must be quoted, since each shows something that the others do not.
    least_quoted: int = 0


class UnsupportedError(Exception):
    """The evidence cannot support a check. The message says why."""


class NotApplicableError(Exception):
    """A check is for another kind of store, and is left out of the report."""
