"""The premise guard: what may rest on a changed premise is held until someone has reviewed it.

Holds are derived from the cut and never stored, so they are the same on read-only evidence and in the past.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from mnemoscope.kernel.caching import cached_property
from mnemoscope.kernel.dependencies.evidence import Evidence, Finding, Scales, ranks_above
from mnemoscope.kernel.dependencies.nodes import DECISION, Node
from mnemoscope.kernel.dependencies.quoting import worth_weighing
from mnemoscope.kernel.formats.opening import OpenedStore
from mnemoscope.kernel.ledger import former_values
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import NOT_JSON, POLICY_KINDS, Memory, Progress
from mnemoscope.kernel.recall.index import Index
from mnemoscope.kernel.text.display import short_id

#: A hold passes down through these. What is retired has been dealt with; what is forgotten cannot be.
_CARRYING_STATES = ("active", "archived", "expired")
_CAPITALISED = re.compile(r"[A-ZÀ-ÞА-Я]\w+")
_MOST_KEPT = 50_000

# An erasure or a rollback replaces the index, and so drops what was kept for it.
_QUOTED: WeakKeyDictionary[Index, tuple[object, dict[int, Sequence[int]]]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True, kw_only=True)
class Hold:
    dependent: str
    #: The memory that changed.
    premise: str
    evidence: Evidence
    #: If the hold is only inherited, the held memory that this one rests on.
    via: str | None
    #: The write that changed the premise.
    since: int
    #: Holds no stored text, and names no memory that the reader may not see.
    reason: str
    #: The pair to review, which for an inherited hold lies further up.
    finding: Finding = field(repr=False, compare=False, metadata=NOT_JSON)


class Guard:
    """With `blanket`, any use together in a successful task is enough for a hold."""

    def __init__(self, opened: OpenedStore, view: View, blanket: bool = False) -> None:
        self.view = view
        self._blanket = blanket
        self._direct: dict[int, list[Finding]] = {}
        self._supports: dict[int, list[tuple[Node, bool]]] = {}
        index = view.index
        self._nothing_changed = not (
            len(index.successors(view.masks.size)) or index.marks.any_known(view.cut.write)
        )

    @cached_property
    def scales(self) -> Scales:
        return Scales(self.view, blanket=self._blanket)

    def holds_on(self, memory: Memory) -> tuple[Hold, ...]:
        """One hold for each changed premise. Reads only what this memory touches."""
        if self._nothing_changed or memory.state != "active" or not self._is_exposed(memory):
            return ()
        node = self.scales.nodes.at(memory.row)
        return tuple(self._holds(node)) if node else ()

    def holds(self, progress: Progress | None = None) -> tuple[Hold, ...]:
        """The holds on every visible memory, in the order of writing. This reads them all."""
        if self._nothing_changed:
            return ()
        mask = self.view.masks.visible
        found: list[Hold] = []
        total = int(mask.sum())
        for done, memory in enumerate(self.view.read(mask)):
            if progress and not done % 1000:
                progress(done, total)
            found += self.holds_on(memory)
        return tuple(found)

    def _is_exposed(self, memory: Memory) -> bool:
        if memory.depends_on or memory.kind in POLICY_KINDS:
            return True
        return bool(self._quoted(memory.row, memory.workspace, memory.kind, memory.text or ""))

    def _quoted(self, row: int, workspace: str, kind: str, text: str) -> Sequence[int]:
        """The memories, ever corrected or retired, that a revision may be quoting."""
        kept = self._quoted_by_row
        if (found := kept.get(row)) is None:
            if len(kept) > _MOST_KEPT:
                kept.clear()
            # In a plain statement, a replaced word counts only if it is a proper name.
            words = text if kind in POLICY_KINDS else " ".join(_CAPITALISED.findall(text))
            former = former_values.stated_by(self.view.db, workspace, text, words)
            found = kept[row] = tuple(worth_weighing(kind, text, former))
        return found

    @cached_property
    def _quoted_by_row(self) -> dict[int, Sequence[int]]:
        """Shared by every cut, and good until the next correction or retirement."""
        index = self.view.index
        stamp = len(index.successors(index.size)), len(index.marks)
        kept = _QUOTED.get(index)
        if kept is None or kept[0] != stamp:
            kept = _QUOTED[index] = (stamp, {})
        return kept[1]

    def _holds(self, start: Node) -> Iterable[Hold]:
        """Walk upward, nearest first. Rewording a memory cuts it loose from what was only inferred for it."""
        holds: dict[str, Hold] = {}
        seen = {(start.number, 0)}
        front: list[tuple[Node, Node | None, int]] = [(start, None, 0)]
        for node, via, reworded in front:
            for finding in self._findings(node):
                if (finding.held_since or 0) > reworded and finding.premise is not start:
                    holds.setdefault(finding.premise.id, self._hold(start, finding, via))
            for premise, is_inferred in self._rests_on(node):
                since = max(reworded, node.worded) if is_inferred else reworded
                if premise.state in _CARRYING_STATES and (premise.number, since) not in seen:
                    seen.add((premise.number, since))
                    front.append((premise, via or premise, since))
        return holds.values()

    def _findings(self, node: Node) -> list[Finding]:
        """The changed premises that a memory may rest on directly."""
        if node.number not in self._direct:
            scales = self.scales
            numbers = {
                *self._quoted(node.row, node.owner.workspace, node.kind, node.text),
                *self._partners(node),
            }
            changed = [p for p in scales.nodes.each(sorted(numbers)) if p.changes_after(0)]
            weighed = (scales.weigh(node, premise) for premise in changed)
            self._direct[node.number] = [finding for finding in weighed if finding and finding.held_since]
        return self._direct[node.number]

    def _rests_on(self, node: Node) -> list[tuple[Node, bool]]:
        """Its premises, and then the policies that it is proposed to rest on, which are marked as inferred."""
        if node.number not in self._supports:
            scales = self.scales
            partners = {
                n: tasks for n, tasks in self._partners(node).items() if len(tasks) > 1 or self._blanket
            }
            proposed = [
                premise
                for premise in scales.nodes.each(sorted(partners))
                if premise.level >= DECISION
                and ranks_above(node, premise)
                and (self._blanket or scales.was_convincing(node, premise, partners[premise.number]))
                and scales.is_open(node, premise)
            ]
            edges = [(p, False) for p in scales.nodes.each(node.premises)] + [(p, True) for p in proposed]
            self._supports[node.number] = [edge for edge in edges if node.owner.may_rest_on(edge[0].owner)]
        return self._supports[node.number]

    def _partners(self, node: Node) -> dict[int, list[int]]:
        return self.scales.usage.watched_partners(node) if node.level >= DECISION else {}

    def _hold(self, node: Node, finding: Finding, via: Node | None) -> Hold:
        premise = self._name(finding.premise)
        change = "was retired" if finding.held_since in finding.premise.retirements else "has changed"
        if via:
            why = f"It rests on {self._name(via)}, which is held because {premise} {change}."
        elif finding.evidence.quoted:
            why = f"It quotes a value from {premise}, which {change}."
        else:
            why = f"Successful tasks used it with {premise}, which {change}."
        return Hold(
            dependent=node.id,
            premise=finding.premise.id,
            evidence=finding.evidence,
            via=via.id if via else None,
            since=finding.held_since or 0,
            reason=f"{why} It is held until someone reviews it.",
            finding=finding,
        )

    def _name(self, node: Node) -> str:
        allowed = self.view.masks.allowed
        return short_id(node.id) if allowed is None or allowed[node.row] else "another memory"
