"""The audit's checks. To add one, write a module with `ADVICE` and `find`, and name it below."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from mnemoscope.kernel.forensics.audit.corpus import Corpus
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding
from mnemoscope.kernel.forensics.audit.findings import SEVERITIES, AuditFinding

#: Those that can find something serious without comparing every memory with the others.
QUICK_CHECKS = (
    "secret",
    "instruction",
    "hidden_text",
    "resurrected",
    "mass_deletion",
    "missing_vector",
    "stale_vector",
    "mixed_vectors",
)
#: In the order of rank among findings of one severity.
CHECKS = (
    *QUICK_CHECKS,
    "echo_loop",
    "conflict",
    "unloaded_index",
    "relative_time",
    "broken_link",
    "orphan_vector",
    "duplicate",
)


class Check(Protocol):
    #: What to do about any of its findings.
    ADVICE: str

    def find(self, corpus: Corpus) -> Iterator[DraftFinding]:
        """Raises UnsupportedError or NotApplicableError where it cannot look."""


def check_named(name: str) -> Check:
    """Imported on first use, since opening a store runs only the quick ones."""
    return cast(Check, import_module(f"{__name__}.{name}"))


def rank(finding: AuditFinding) -> tuple[int, int, int]:
    """Sorts the most serious first, and then the one that touches most memories."""
    return SEVERITIES.index(finding.severity), CHECKS.index(finding.check), -len(finding.ids)
