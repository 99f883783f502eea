"""When the answer went bad. It may have come right and gone bad again, so halving history is not enough."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise, takewhile

from mnemoscope.kernel.events import OPS, RECORD_OPS
from mnemoscope.kernel.forensics.why.causes import Cause
from mnemoscope.kernel.forensics.why.finding import TurningPoint
from mnemoscope.kernel.forensics.why.investigation import Investigation
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Memory

_CHANGES = OPS - RECORD_OPS
#: Of many copies, the earliest and the latest decide when the answer turns.
_EDGE = 12


class Onset:
    def __init__(self, case: Investigation, cause: Cause, culprits: Sequence[Memory]) -> None:
        self._case, self._cause, self._view = case, cause, case.view
        self._judged = {case.view.cut.write: True}
        self._own_rows = {row for memory in culprits[:_EDGE] for row in case.view.rows_of(memory.id)}
        self.warnings: list[str] = []
        #: Each write after which the answer went bad, or came right again.
        self.turns = tuple(self._turns(culprits))
        began = self._bad_turns_since(culprits)
        self.first_bad_write = began[0].write if began else None
        self.first_bad_at = self._moment_of(began[0]) if began else None
        self.bad_since = self._moment_of(began[-1]) if began else None

    def _moment_of(self, turn: TurningPoint) -> datetime | None:
        """When the answer turned bad. For a fact that was learned late, that is not before the fact changed."""
        if turn.at and self._cause.since:
            return max(turn.at, self._cause.since)
        return turn.at

    def _bad_turns_since(self, culprits: Sequence[Memory]) -> list[TurningPoint]:
        """Leave out the turns before any culprit had its text: those answers were bad for another reason."""
        bad = [turn for turn in self.turns if turn.bad]
        born = min(map(self._first_write_of_its_text, culprits[:_EDGE]), default=0)
        later = [turn for turn in bad if turn.write >= born]
        earlier = [turn for turn in self.turns if turn.write <= born]
        if earlier and earlier[-1].bad and earlier[-1].write < born:
            return [*self._as_turns([born]), *later]
        return later

    def _first_write_of_its_text(self, culprit: Memory) -> int:
        revisions = [m for m in self._view.revisions(culprit.id) if m.write <= culprit.write]
        unbroken = takewhile(lambda memory: memory.text == culprit.text, reversed(revisions))
        return min((memory.write for memory in unbroken), default=culprit.write)

    def _as_turns(self, writes: Sequence[int]) -> list[TurningPoint]:
        return [
            TurningPoint(write=write.number, at=write.at, bad=True) for write in self._view.log.read(writes)
        ]

    def _turns(self, culprits: Sequence[Memory]) -> list[TurningPoint]:
        case, cause = self._case, self._cause
        if case.leaked or not culprits or case.judge(()) == "good":
            # No ranking of ours shows this fault, so it can only be dated by the write behind it.
            if cause.writes and (case.leaked or cause.verdict == "lost"):
                return self._as_turns(cause.writes)
            return self._as_turns([self._first_write_of_its_text(memory) for memory in culprits[:1]])
        rows = [*(m.row for m in culprits), *filter(case.is_wrong, case.found.carriers), *case.found.holders]
        return self._replayed_turns(sorted(set(rows)), {m.write for m in culprits if m.revision == 1})

    def _replayed_turns(self, rows: Sequence[int], additions: set[int]) -> list[TurningPoint]:
        """Tries the writes to these rows' memories and their rivals, then halves any gap where it turned."""
        view, replay = self._view, self._case.replay
        own = self._writes({*rows[:_EDGE], *rows[-_EDGE:]})
        start = min(max(self._cause.not_before, min(own, default=0)), view.cut.write)
        rivals: set[int] = set()
        if not self._reaches_from_any_rank():
            allowed = view.masks.allowed
            ever = view.masks.column("write") > 0 if allowed is None else allowed
            rivals = self._writes(replay.rank(ever, replay.k + _EDGE))
        points: list[int] = []
        for write in self._thinned(sorted({start, *(n for n in own | rivals if n > start)})):
            # Adding one more culprit cannot mend an answer that is bad already.
            if not (points and write in additions and self._bad_after(points[-1])):
                points.append(write)
        self._judged[start - 1] = False
        changes = [
            self._turn_between(low, high)
            for low, high in pairwise(sorted({start - 1, *points, view.cut.write}))
            if self._bad_after(low) != self._bad_after(high)
        ]
        return [
            TurningPoint(write=w.number, at=w.at, bad=self._judged[w.number]) for w in view.log.read(changes)
        ]

    def _reaches_from_any_rank(self) -> bool:
        """Whether a carrier ranks so far inside the depth that no rival's write can have pushed it out."""
        case = self._case
        return case.lead in case.reached[: case.question.k // 3]

    def _writes(self, rows: Iterable[int]) -> set[int]:
        view = self._view
        ids = {memory.id for memory in view.read(sorted(rows))}
        return set(view.log.numbers(memory=ids, ops=_CHANGES, until=view.cut.write))

    def _thinned(self, points: list[int]) -> list[int]:
        room = self._case.replay.budget // 2
        if len(points) <= room:
            return points
        self.warnings.append(
            "Only the first and last writes on this subject were replayed to date the fault."
        )
        return points[: room // 2] + points[-room // 2 :]

    def _turn_between(self, low: int, high: int) -> int:
        # Most often the write that was tried is itself the turn.
        middle = high - 1
        while high - low > 1:
            if self._bad_after(middle) == self._bad_after(high):
                high = middle
            else:
                low = middle
            middle = (low + high) // 2
        return high

    def _bad_after(self, write: int) -> bool:
        if write not in self._judged:
            history = self._case.opened.history
            self._judged[write] = self._is_bad(history.view(history.cut_after(write), self._view.scope))
        return self._judged[write]

    def _is_bad(self, then: View) -> bool:
        case, cause = self._case, self._cause
        mask = case.replay.mask_at(then)
        reached = case.reach.rows_in(mask)
        if cause.verdict == "lost":
            own = self._own_rows.intersection(reached)
            return then.cut.write >= cause.writes[0] or any(map(case.is_wrong, own))
        if not case.outranked:
            return any(
                case.is_wrong(row) for row in reached if row in case.found.rows or row in self._own_rows
            )
        is_stored = any(row < len(mask) and mask[row] for row in case.missed)
        return is_stored and not set(case.missed).intersection(reached)
