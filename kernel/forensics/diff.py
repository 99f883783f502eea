"""What changed between two cuts of a store, or between two stores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import overload

import numpy as np

from mnemoscope.kernel.events import STATE_OPS
from mnemoscope.kernel.ledger.log import PAGE
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Memory, Write
from mnemoscope.kernel.recall.postings import Mask

_COMPARED = ("text", "kind", "trust", "workspace", "agent", "shared", "valid_to", "depends_on")


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    id: str
    #: `added`, `changed`, `restored`, `removed`, or the state that took it out of view.
    change: str
    #: The text on each side; None where the memory is not believed, or its text is not known.
    old: str | None
    new: str | None
    reason: str | None
    source: str | None
    author: str | None
    at: datetime | None
    before: Memory | None
    after: Memory | None


class CutDiff(Sequence[Change]):
    """Found from the masks alone; a change's text is read only when it is asked for."""

    def __init__(self, old: View, new: View) -> None:
        self._old, self._new = old, new
        size = max(old.masks.size, new.masks.size)
        was, now = _padded(old.masks.visible, size), _padded(new.masks.visible, size)
        differs = was ^ now
        if old.masks.quarantined is not None or new.masks.quarantined is not None:
            shared = min(old.masks.size, new.masks.size)
            differs[:shared] |= (old.masks.trusts[:shared] != new.masks.trusts[:shared]) & was[:shared]
        memory_of = (old if old.masks.size > new.masks.size else new).masks.column("memory")
        reviewed = self._reviewed_rows(size)
        differs[reviewed] |= was[reviewed]
        rows = np.flatnonzero(differs)
        old_rows, new_rows = rows[was[rows]], rows[now[rows]]
        # One slot for each memory, so that pairing the two sides needs no sort.
        slots = np.zeros((2, int(memory_of.max(initial=0)) + 1), np.int32)
        slots[0][memory_of[old_rows]] = old_rows
        slots[1][memory_of[new_rows]] = new_rows
        self._slots = slots
        self._changed = np.flatnonzero((slots[0] | slots[1]) != 0)

    def _reviewed_rows(self, size: int) -> list[int]:
        """Revisions whose premises a review changed between the cuts, which adds no revision."""
        low, high = sorted((self._old.cut.write, self._new.cut.write))
        flipped = self._accepted(low) ^ self._accepted(high)
        sql = "SELECT row FROM revisions WHERE row < ? AND memory = ?"
        return [row for dependent, _ in flipped for (row,) in self._new.db.all(sql, (size, dependent))]

    def _accepted(self, write: int) -> set[tuple[int, int]]:
        sql = "SELECT dependent, premise, decision FROM reviews WHERE write <= ? ORDER BY row"
        latest = {
            (dependent, premise): decision for dependent, premise, decision in self._new.db.all(sql, (write,))
        }
        return {pair for pair, decision in latest.items() if decision == "accept"}

    def __len__(self) -> int:
        return len(self._changed)

    @overload
    def __getitem__(self, index: int) -> Change: ...
    @overload
    def __getitem__(self, index: slice) -> list[Change]: ...
    def __getitem__(self, index: int | slice) -> Change | list[Change]:
        if isinstance(index, int):
            place = range(len(self))[index]
            return self[place : place + 1][0]
        old_rows, new_rows = self._slots[:, self._changed[index]]
        before = {memory.row: memory for memory in self._old.read(old_rows[old_rows > 0])}
        after = {memory.row: memory for memory in self._new.read(new_rows[new_rows > 0])}
        pairs = [
            (before.get(old), after.get(new))
            for old, new in zip(old_rows.tolist(), new_rows.tolist(), strict=True)
        ]
        return [_change(self._old, self._new, *pair) for pair in pairs if any(pair)]

    def __iter__(self) -> Iterator[Change]:
        for start in range(0, len(self), PAGE):
            yield from self[start : start + PAGE]


def diff_stores(old: View, new: View) -> list[Change]:
    """Memories are matched by id."""
    before = {memory.id: memory for memory in old.read(old.masks.visible)}
    changes = []
    for after in new.read(new.masks.visible):
        earlier = before.pop(after.id, None)
        if earlier is None or any(getattr(earlier, name) != getattr(after, name) for name in _COMPARED):
            changes.append(_change(old, new, earlier, after))
    return changes + [_change(old, new, earlier, None) for earlier in before.values()]


def _change(old: View, new: View, before: Memory | None, after: Memory | None) -> Change:
    subject = after or before
    assert subject is not None
    # A memory that is out of view on one side may still be there, in another state.
    earlier, later = before or old.get(subject.id), after or new.get(subject.id)
    if after is None:
        change = later.state if later and later.state != "active" else "removed"
    elif before is None:
        change = "restored" if earlier and earlier.state != "active" else "added"
    else:
        change = "changed"
    same_revision = earlier and later and earlier.revision == later.revision and earlier.text == later.text
    cause = _last_change_of_state(new, subject.id) if same_revision or after is None else None
    credited = cause or after
    return Change(
        id=subject.id,
        change=change,
        old=before.text if before else None,
        new=after.text if after else None,
        reason=credited.reason if credited else None,
        source=subject.source,
        author=credited.author if credited else None,
        at=cause.at if cause else after.written_at if after else None,
        before=earlier,
        after=later,
    )


def _last_change_of_state(view: View, memory_id: str) -> Write | None:
    """The write to the memory itself, or the correction that retired it."""
    ops = STATE_OPS | {"correct", "revert", "accept", "reopen"}
    writes = view.log.read(view.log.numbers(memory=memory_id, ops=ops, until=view.cut.write)[::-1])
    return next((w for w in writes if w.id != memory_id or w.op not in ("correct", "revert")), None)


def _padded(mask: Mask, size: int) -> Mask:
    return mask if len(mask) == size else np.concatenate((mask, np.zeros(size - len(mask), np.bool_)))
