"""One question over time: what recall gives for it at any cut, and when that was right or wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from mnemoscope.kernel.caching import cached_property
from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.events import OPS, RECORD_OPS
from mnemoscope.kernel.forensics.why.reach import Loading
from mnemoscope.kernel.index.rankers import Ranker
from mnemoscope.kernel.language.judgements import Background, Judge
from mnemoscope.kernel.language.matchers import matcher_named
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Cut, Memory, Progress, Scope
from mnemoscope.kernel.recall.ranking import ranker_for
from mnemoscope.kernel.session import OpenedStore

#: "neither" is also what a question with no stated answers always gets.
Outcome = Literal["right", "wrong", "neither"]

_ASSUMED_DEPTH = 10
#: A ranking goes this far past the cut-off, to show what just missed it.
_RUNNERS_UP = 12
#: Besides the writes that touch the question, this many evenly spaced ones are tried.
_EVEN_STEPS = 16
_ANSWERS_KEPT = 8
_MOST_TRIED = 200


@dataclass(frozen=True, slots=True)
class RankedMemory:
    memory: Memory
    outcome: Outcome
    #: The words of its text that give that answer.
    words: tuple[str, ...]
    #: Whether the agent is given it: it is within the depth, or in a file that is always loaded.
    reaches: bool


@dataclass(frozen=True, slots=True)
class Answer:
    """What recall gave at one cut. It is wrong if any memory that reaches the agent gives the wrong answer."""

    outcome: Outcome
    #: Best first.
    ranking: tuple[RankedMemory, ...]
    depth: int


@dataclass(frozen=True, slots=True)
class Spell:
    """A stretch of history with one outcome. It lasts until the next one's write."""

    outcome: Outcome
    write: int
    at: datetime | None


class AnswerHistory:
    """One question over time. With neither answer given, a spell ends whenever another memory ranks first."""

    def __init__(
        self,
        opened: OpenedStore,
        scope: Scope,
        asked: str,
        said: str | None,
        expected: str | None,
        *,
        k: int | None,
        matcher: str | None,
        semantic: bool,
        include_untrusted: bool,
        blamed: Sequence[str] = (),
    ) -> None:
        if not asked.strip():
            raise invalid("Type the question that the agent was asked.")
        if k is not None and k < 1:
            raise invalid(f"k is {k}. Ask for at least one memory.")
        self.asked, self.said, self.expected = asked, said or None, expected or None
        self.depth = k or _ASSUMED_DEPTH
        self._opened, self._scope, self._matcher = opened, scope, matcher
        self._semantic, self._include_untrusted = semantic, include_untrusted
        self._blamed = blamed
        self._loading: Loading | None = None
        self._recent = lru_cache(_ANSWERS_KEPT)(self._at)
        self._judged: dict[str | None, tuple[Outcome, tuple[str, ...]]] = {
            None: ("neither", ()),
            "": ("neither", ()),
        }

    def at(self, cut: Cut) -> Answer:
        """The last few answers are kept until the store is written to."""
        return self._recent(cut, self._opened.history.log.last())

    def _at(self, cut: Cut, last_write: int) -> Answer:
        return self._answer(self._opened.history.view(cut, self._scope), self.depth + _RUNNERS_UP)

    def spells(self, progress: Progress | None = None) -> tuple[Spell, ...]:
        """The spells, oldest first. It tries the writes that touch the question, then bisects each gap."""
        history = self._opened.history
        states: dict[int, tuple[Outcome, int | None]] = {0: ("neither", None)}
        tried = self._writes_to_try(history.view(None, self._scope))

        def state(write: int) -> tuple[Outcome, int | None]:
            if write not in states:
                if progress:
                    progress(len(states), None)
                states[write] = self._state(history.view(history.cut_after(write), self._scope))
            return states[write]

        turns, gaps = [], list(pairwise([0, *tried]))
        while gaps:
            low, high = gaps.pop()
            if state(low) == state(high):
                continue
            if high - low == 1:
                turns.append(high)
                continue
            # Most often the write that was tried is itself the turn.
            middle = high - 1 if high in tried else (low + high) // 2
            gaps += [(low, middle), (middle, high)]
        return tuple(Spell(states[write][0], write, history.log.clock(write)) for write in sorted(turns))

    def _ever_recalled(self, today: View) -> list[Memory]:
        """The revisions, past ones too, that rank best for the question."""
        allowed = today.masks.allowed
        ever = today.masks.column("write") > 0 if allowed is None else allowed
        hits = self._ranker(today).rank(self.asked, ever, self.depth + 2 * _RUNNERS_UP)
        return today.memories([hit.row for hit in hits])

    def _writes_to_try(self, today: View) -> list[int]:
        ids = {memory.id for memory in self._ever_recalled(today)}
        touching = today.log.numbers(memory=ids, ops=OPS - RECORD_OPS)
        last = today.cut.write
        even = (last * step // _EVEN_STEPS for step in range(1, _EVEN_STEPS + 1))
        return sorted({*touching[:: len(touching) // _MOST_TRIED + 1], *even} - {0})

    def _state(self, view: View) -> tuple[Outcome, int | None]:
        if self.said or self.expected:
            return self._answer(view, self.depth).outcome, None
        return "neither", next((ranked.memory.row for ranked in self._answer(view, 1).ranking), None)

    def _ranker(self, view: View) -> Ranker:
        return ranker_for(self._opened, view, semantic=self._semantic)

    def _answer(self, view: View, length: int) -> Answer:
        mask = view.masks.visible if self._include_untrusted else view.masks.servable
        loading = self._loading_in(view)
        if loading.never is not None:
            mask = mask & ~loading.never[: len(mask)]
            length = self.depth + _RUNNERS_UP  # One that is always loaded counts among those too.
        hits = self._ranker(view).rank(self.asked, mask, length)
        memories = view.read_hits(hits) if hits else []
        self._judge(memories)
        ranking = tuple(
            RankedMemory(m, *self._judged[m.text], place < self.depth or bool(loading.always[m.row]))
            for place, m in enumerate(memories)
        )
        reached = {ranked.outcome for ranked in ranking if ranked.reaches}
        outcome: Outcome = "neither"
        if "wrong" in reached:
            outcome = "wrong"
        elif "right" in reached:
            outcome = "right"
        return Answer(outcome, ranking, self.depth)

    def _judge(self, memories: Sequence[Memory]) -> None:
        """Judge texts once each, since what a text says does not depend on the cut."""
        texts = [text for memory in memories if (text := memory.text) and text not in self._judged]
        found: dict[str, tuple[Outcome, tuple[str, ...]]] = dict.fromkeys(texts, ("neither", ()))
        if texts:
            for outcome, judge in self._judges:
                for text, judgement in zip(texts, judge(texts), strict=True):
                    if judgement.asserts and found[text][0] == "neither":
                        found[text] = outcome, judgement.words
        for text in found.keys() & self._blamed:
            if found[text][0] != "wrong":
                found[text] = "wrong", ()
        self._judged.update(found)

    def _loading_in(self, view: View) -> Loading:
        """Today's serves every cut, since a revision's way of loading never changes."""
        if self._loading is None or len(self._loading.always) < view.masks.size:
            self._loading = Loading(self._opened.history.view())
        return self._loading

    @cached_property
    def _judges(self) -> list[tuple[Outcome, Judge]]:
        """Both are shown what the store has ever said on the question, so that no judgement depends on the cut."""
        today = self._opened.history.view(None, self._scope)
        background = Background([memory.text for memory in self._ever_recalled(today) if memory.text])
        matcher = matcher_named(self._matcher)
        answers: list[tuple[Outcome, str | None, str | None]] = [
            ("wrong", self.said, self.expected),
            ("right", self.expected, self.said),
        ]
        return [
            (outcome, matcher.judge_of(matcher.claim(self.asked, answer, rival), background))
            for outcome, answer, rival in answers
            if answer
        ]
