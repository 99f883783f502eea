"""The review queue as the reviewer meets it: an order that holds still, and what they have put off."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.text import Text

from mnemoscope.kernel.dependencies.inference import Proposal
from mnemoscope.kernel.text.display import count
from mnemoscope.screens.widgets.text import HELD, fit, id_text, line, spread

Key = tuple[str, str]


def key_of(item: Proposal) -> Key:
    return item.dependent, item.premise


class Row(NamedTuple):
    item: Proposal
    #: The items under the same heading, this one included.
    group: list[Proposal]
    is_heading: bool
    is_deferred: bool


class Queue:
    def __init__(self, search: str = "") -> None:
        #: As last inferred. None until then.
        self.items: Sequence[Proposal] | None = None
        self.search = search
        self.deferred: set[Key] = set()
        #: Decided here, though the last inference may not know it yet.
        self.settled: set[Key] = set()
        self._places: dict[str, int] = {}
        self._holding: set[str] = set()

    def fill(self, items: Sequence[Proposal]) -> None:
        self.items = items
        self._holding.update(item.premise for item in items if item.holding)
        for item in items:
            self._places.setdefault(item.premise, len(self._places))

    def waiting(self) -> list[Proposal]:
        return [item for item in self.items or () if key_of(item) not in self.settled]

    def drop_dependents(self, retired: Iterable[str]) -> None:
        gone = set(retired)
        self.items = [item for item in self.items or () if item.dependent not in gone]

    def restore(self, items: Sequence[Proposal]) -> None:
        """List these again without waiting for the next inference."""
        listed = set(map(key_of, self.items or ()))
        self.items = [*(item for item in items if key_of(item) not in listed), *(self.items or ())]

    def rows(self) -> list[Row]:
        """Groups keep their first order: one that is half done must not move away from the cursor."""
        groups: dict[tuple[bool, str], list[Proposal]] = {}
        for item in filter(self._matches, self.waiting()):
            groups.setdefault((key_of(item) in self.deferred, item.premise), []).append(item)

        def place(key: tuple[bool, str]) -> tuple[bool, bool, int]:
            return key[0], key[1] not in self._holding, self._places[key[1]]

        rows = []
        for key in sorted(groups, key=place):
            group = groups[key]
            rows += [Row(group[0], group, True, key[0]), *(Row(item, group, False, key[0]) for item in group)]
        return rows

    def _matches(self, item: Proposal) -> bool:
        texts = " ".join((*key_of(item), item.finding.dependent.text, item.finding.premise.text)).casefold()
        return all(word in texts for word in self.search.casefold().split())


def draw_row(row: Row, width: int) -> Text:
    item, evidence = row.item, row.item.evidence
    if row.is_heading:
        left = Text.assemble(id_text(item.premise, 22), " ", line(item.finding.premise.text))
        left.stylize("bold")
        note = "deferred" if row.is_deferred else count(len(row.group), "dependent")
        return spread(left, Text(note, "dim"), width)
    tasks = f"{evidence.together}/{evidence.together + evidence.apart}" if evidence.together else ""
    grounds = Text(f"{'quotes' if evidence.quoted else '':6} {tasks:>5} ", "dim")
    confidence = f"{item.confidence:4.0%}" if item.finding.is_proposed else "weak"
    name = fit(
        id_text(item.dependent, 22),
        min(max(id_text(other.dependent, 22).cell_len for other in row.group[:50]), 22),
    )
    left = Text.assemble(
        " ", HELD if item.holding else " ", " ", name, " ", line(item.finding.dependent.text)
    )
    return spread(left, grounds + Text(confidence, "" if item.confidence >= 0.8 else "yellow"), width)
