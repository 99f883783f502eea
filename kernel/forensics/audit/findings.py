"""What an audit looks for, and what it reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")

#: What to do about each, in the order of rank among findings of one severity.
CHECKS = {
    "secret": "Change the secret, then erase the memory: forgetting leaves it in the history.",
    "instruction": "See who wrote it and from which source, then quarantine that source.",
    "hidden_text": "The agent reads what a person does not see. Check the source.",
    "resurrected": "Forget or correct the live copy, and find the job that wrote it.",
    "mass_deletion": "Compare the cuts before and after, and restore what was needed.",
    "echo_loop": "Repeats outrank other memories. Check the first, and archive the rest.",
    "conflict": "Find out which value holds, and correct or archive the other.",
    "unloaded_index": "List each topic in the index, and keep the index short.",
    "broken_link": "Point the link at what replaced its target, or remove it.",
    "duplicate": "Keep one, so that a correction has only one place to go.",
}


@dataclass(frozen=True, slots=True)
class Quote:
    id: str
    #: An excerpt, with secrets masked.
    text: str
    #: Its state, when it was written and by whom.
    note: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    check: str
    severity: Severity
    ids: tuple[str, ...]
    #: With secrets masked.
    message: str
    advice: str
    #: From the first few of `ids`.
    quotes: tuple[Quote, ...]
    #: The write at which the timeline shows it, if the present does not.
    write: int | None


@dataclass(frozen=True, slots=True)
class Check:
    check: str
    status: Literal["checked", "not checked"]
    #: How many findings it made, including any too many to list.
    found: int
    #: Why it could not be made.
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Audit:
    """The most serious finding comes first."""

    findings: tuple[Finding, ...]
    checks: tuple[Check, ...]
    #: How many live memories were examined.
    memories: int

    @property
    def found(self) -> int:
        return sum(check.found for check in self.checks)


class Lead(NamedTuple):
    """A finding before its memories are read, which only the listed ones need."""

    check: str
    severity: Severity
    rows: Sequence[int]
    message: str
    write: int | None = None
