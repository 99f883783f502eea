"""Which memories keep a query from its right answer."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Literal

from mnemoscope.kernel.dependencies.guard import Guard, Hold
from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.forensics.bisect.bisection import Bisection, JudgedProbe, Lineup
from mnemoscope.kernel.forensics.bisect.command import Command, CommandOracle
from mnemoscope.kernel.forensics.bisect.replay import LINEUP, Replay
from mnemoscope.kernel.forensics.bisect.search import Conclusion, Outcome, Status
from mnemoscope.kernel.forensics.scopes import whose_memories
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Memory
from mnemoscope.kernel.text.display import count, short_id
from mnemoscope.kernel.text.duplicates import is_near_copy
from mnemoscope.kernel.text.tokens import terms

#: A person as the oracle: shown what a probe recalls, they judge it or take their last judgement back.
Judge = Callable[[Sequence[Memory]], Outcome | Literal["back"]]

NOT_MINIMAL = "Some probes were skipped or not run, so removing the culprits is enough but fewer might do."
_HOLDS_SHOWN = 20
_NOT_LOADED = {
    "hidden": "is in a comment, which the agent is not shown",
    "past_limit": "lies past the size limit of its file, so the agent is not given it",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class CulpritFamily:
    """Copies of one claim."""

    #: The one that was written first.
    first: str
    ids: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Bisected:
    status: Status
    summary: str
    #: Where several removals would do, only the memories that all of them share.
    culprits: tuple[Memory, ...] = ()
    families: tuple[CulpritFamily, ...] = ()
    confirmed: bool = False
    minimal: bool = True
    ambiguous: bool = False
    #: If ambiguous, the ids of each set whose removal is enough.
    alternatives: tuple[tuple[str, ...], ...] = ()
    probes: int = 0
    #: With a command: the most probes that it was allowed, and the end of its error output if it never passed.
    max_probes: int | None = None
    command_error: str | None = None
    steps: tuple[JudgedProbe, ...] = ()
    basis: str
    recalled: tuple[Memory, ...] = ()
    recalled_without: tuple[Memory, ...] = ()
    holds: tuple[Hold, ...] = ()
    warnings: tuple[str, ...] = ()


def bisect(
    replay: Replay,
    gold: Sequence[str] = (),
    command: Command | None = None,
    judge: Judge | None = None,
) -> Bisected:
    """Find what keeps `gold` out of the top k. The answer is right if they hold all of it, or nothing else."""
    if not command and not (replay.query.strip() and (gold or judge)):
        raise invalid("Give a query and the --gold ids that it should return, or a command to --run.")
    golden = [replay.view.require(memory_id) for memory_id in dict.fromkeys(gold)]
    wanted = {memory.row for memory in golden}
    likely = [row for row in replay.top(depth=max(LINEUP, replay.k)) if row not in wanted]
    if command:
        with closing(CommandOracle(command, replay.view, replay.query)) as oracle:
            bisection = oracle.bisection([[row] for row in likely], spared=wanted)
            result = _result(replay, bisection, bisection.run(oracle))
            warnings = (*result.warnings, *oracle.warnings())
            return replace(
                result,
                basis="command",
                max_probes=oracle.max_probes,
                command_error=oracle.error,
                warnings=warnings,
            )
    if judge:
        bisection = Bisection(Lineup(replay.grouped(likely)), rivals=0)
        while bisection.conclusion is None:
            if (verdict := judge(replay.recall(bisection.left_out()))) == "back":
                bisection.rewind()
            else:
                bisection.answer(verdict, by_hand=True)
        if contradiction := bisection.contradiction(replay.top):
            return replace(_result(replay, bisection, Conclusion("inconclusive")), summary=contradiction)
        return _result(replay, bisection, bisection.conclusion)
    needed = min(len(wanted), replay.k)
    above = replay.obstacles(wanted, needed)
    if above is None:
        ranked = set(replay.down_to(lambda rows: wanted <= set(rows)))
        reasons = " ".join(out_of_reach(memory, replay) for memory in golden if memory.row not in ranked)
        return Bisected(
            status="unreachable",
            summary=f"No removal can bring the right answer back. {reasons}",
            basis=replay.basis,
            recalled=replay.recall(),
            warnings=tuple(replay.unreadable()),
        )
    bisection = outranking(replay, above, wanted)
    conclusion = bisection.run(
        lambda without: "good" if len(wanted.intersection(replay.top(without))) >= needed else "bad"
    )
    return _result(replay, bisection, conclusion)


def outranking(replay: Replay, above: Sequence[int], wanted: set[int]) -> Bisection:
    """A search among what ranks above the wanted rows, each with its copies wherever they rank."""
    rivals, placed = replay.grouped(above), wanted.union(above)
    below = [row for row in replay.top(depth=len(above) + 8 * LINEUP) if row not in placed]
    asked = set(terms(replay.query))
    subjects: dict[frozenset[str], list[list[int]]] = {}
    for family in rivals[:LINEUP]:
        subjects.setdefault(frozenset(asked.intersection(terms(replay.text(family[0]) or ""))), []).append(
            family
        )
    others = []
    for row, text in zip(below, replay.texts(below), strict=True):
        alike = subjects.get(frozenset(asked.intersection(terms(text or ""))), ())
        if home := next((f for f in alike if is_near_copy(text or "", replay.text(f[0]) or "")), None):
            home.append(row)
        else:
            others.append([row])
    lineup = Lineup([*rivals, *others[: max(0, LINEUP - len(rivals))]])
    return Bisection(
        lineup, budget=replay.budget, rivals=(1 << len(rivals)) - 1, openings=lambda size: [(1 << size) - 1]
    )


def out_of_reach(memory: Memory, replay: Replay) -> str:
    """Why no ranking returns a memory."""
    name = short_id(memory.id)
    if memory.state != "active":
        return f"{name} is {memory.state} at this cut."
    if "not_yet_valid" in memory.flags:
        return f"{name} is not yet valid at this cut."
    if memory.text is None:
        return f"The text of {name} is not in the store."
    if reason := _NOT_LOADED.get(str(memory.metadata.get("loading"))):
        return f"{name} {reason}."
    if memory.trust == "untrusted":
        why = "quarantined" if "quarantined" in memory.flags else "untrusted"
        return f"{name} is {why}, and recall leaves such memories out."
    if replay.vector_ranker and (obstacle := replay.vector_ranker.obstacle(replay.query, memory.row)):
        return f"{name} {obstacle}."
    if replay.ranks_by_meaning:
        return f"{name} ranks too far down for this query."
    return f"{name} does not match the query: it shares no searchable word with it, or ranks too far down."


def families_of(replay: Replay, memories: Sequence[Memory]) -> tuple[CulpritFamily, ...]:
    ids = {memory.row: memory.id for memory in memories}
    groups = [sorted(group) for group in replay.grouped(list(ids)) if len(group) > 1]
    return tuple(CulpritFamily(first=ids[group[0]], ids=tuple(ids[row] for row in group)) for group in groups)


def without_hints(memories: Sequence[Memory]) -> tuple[list[Memory], list[Memory]]:
    """Split off the index lines that only repeat another of these memories, as (the rest, those lines)."""
    ids = {memory.id for memory in memories}
    hints = [memory for memory in memories if str(memory.metadata.get("hint_for")) in ids]
    return [memory for memory in memories if memory not in hints], hints


def holds_on(view: View, memories: Sequence[Memory]) -> tuple[Hold, ...]:
    guard = Guard(view)
    distinct = list({memory.id: memory for memory in memories}.values())[:_HOLDS_SHOWN]
    guard.expect(distinct)
    return tuple(hold for memory in distinct for hold in guard.holds_on(memory))


def _result(replay: Replay, bisection: Bisection, conclusion: Conclusion) -> Bisected:
    view, lineup, repairs = replay.view, bisection.lineup, conclusion.repairs
    rows = lineup.rows_of(reduce(and_, repairs) if repairs else 0)
    culprits, hints = without_hints(view.memories(sorted(rows.tolist())))
    ambiguous, warnings = len(repairs) > 1, replay.unreadable()
    warnings += whose_memories(replay.view, [*culprits, *replay.recall()])
    warnings += [f"The index repeats a culprit at {hint.id}, which was left out with it." for hint in hints]
    recalled = replay.recall()
    return Bisected(
        status=conclusion.status,
        summary=_summary(conclusion, len(culprits)),
        culprits=tuple(culprits),
        families=families_of(replay, culprits),
        confirmed=conclusion.confirmed and not ambiguous,
        minimal=conclusion.minimal,
        ambiguous=ambiguous,
        alternatives=tuple(tuple(m.id for m in view.read(lineup.rows_of(r))) for r in repairs if ambiguous),
        probes=len(bisection.history),
        steps=bisection.steps,
        basis=replay.basis,
        recalled=recalled,
        recalled_without=replay.recall(rows) if len(rows) else (),
        holds=holds_on(view, [*culprits, *recalled]),
        warnings=(*warnings, *([] if conclusion.minimal else [NOT_MINIMAL])),
    )


def _summary(conclusion: Conclusion, culprits: int) -> str:
    if conclusion.status == "already_right":
        return "The answer is already right at this cut, so there is nothing to blame."
    if conclusion.status == "unreachable":
        return "None of the removals tried gave a good answer. The right one may not be stored."
    if conclusion.status == "inconclusive":
        return "The probes that mattered were skipped, so nothing could be judged."
    if len(conclusion.repairs) > 1:
        return f"At least {len(conclusion.repairs)} different removals would each do, so none is chosen."
    if not conclusion.confirmed:
        return f"The search led to {count(culprits, 'memory')}, but a fresh probe did not bear it out."
    return f"Without {count(culprits, 'memory')}, the answer is right."
