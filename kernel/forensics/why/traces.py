"""What the traces say: what reached this question, and which tasks used a culprit."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from itertools import islice
from typing import NamedTuple

from mnemoscope.kernel.forensics.why.answers import Answers, claims_of
from mnemoscope.kernel.forensics.why.finding import Question
from mnemoscope.kernel.language.judgements import Background
from mnemoscope.kernel.language.words_matcher import WordsMatcher
from mnemoscope.kernel.ledger.history import History
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Memory, Scope, Write
from mnemoscope.kernel.text.tokens import terms, words

_EARLIEST = timedelta(days=1)
#: A trace is written once its task is over, which may be a little after the answer.
_LATEST = timedelta(minutes=15)
_SEARCHED = 20_000
_EXAMINED = 20
_QUERIES = """
    SELECT row, json_extract(detail, '$.query'), json_extract(detail, '$.answer') FROM writes
    WHERE op = ? AND op != 'remember' AND row <= ? AND json_valid(detail)
    AND coalesce(json_extract(detail, '$.as_of'), json_extract(detail, '$.known_at')) ISNULL ORDER BY row DESC LIMIT ?
"""


def trace_of(history: History, view: View, question: Question, *, dated: bool) -> Write | None:
    """The record of this very answer. If the incident is `dated`, one from around the view's cut."""
    moment = view.cut.known_at if dated else None
    until = max(view.cut.write, view.log.number_at(moment + _LATEST)) if moment else view.cut.write
    numbers = _about(view, question, until)
    numbers.sort(key=lambda number: (number > view.cut.write, abs(number - view.cut.write)))
    if not numbers:
        return None
    # Telling one recorded answer from another needs no model.
    matcher = WordsMatcher()
    answers = Answers(
        matcher, *claims_of(matcher, question.asked, question.said, question.expected), Background()
    )
    in_scope = (t for t in view.log.read(numbers) if view.scope.covers(t.workspace, t.agent, shared=False))
    for trace in islice(in_scope, _EXAMINED):
        is_recent = not (moment and trace.at and trace.at < moment - _EARLIEST)
        if is_recent and _gave(trace, answers):
            return trace
        if answers.states_right(str(trace.detail.get("answer") or "")):
            # The question has been answered rightly since, so no older trace is this incident's.
            if trace.number <= view.cut.write:
                return None
        elif strangers := leaked(history, trace, view.scope):
            if (is_recent and trace.outcome == "failure") or any(
                answers.states_wrong(m.text) for m in strangers
            ):
                return trace
        elif trace.outcome == "success" and trace.number <= view.cut.write:
            return None
    return None


def _about(view: View, question: Question, until: int) -> list[int]:
    """The traces and logged recalls of this question."""
    asked, said = set(terms(question.asked)), words(question.said)

    @cache
    def fits(query: object, answer: object) -> bool:
        searched = set(terms(str(query or "")))
        is_the_answer = bool(answer) and words(str(answer)) == said
        return _nearly_equal(asked, searched) or (is_the_answer and (searched <= asked or asked <= searched))

    return [
        number
        for op in ("trace", "recall")
        for number, query, answer in view.db.all(_QUERIES, (op, until, _SEARCHED))
        if fits(query, answer)
    ]


class Record(NamedTuple):
    """What is known to have reached the agent."""

    rows: list[int]
    #: Memories of other scopes.
    leaked: list[Memory]


def record_of(history: History, view: View, question: Question, trace: Write | None) -> Record | None:
    """What reached the agent, from the question's ids or else its trace. None if neither says."""
    if question.retrieved is None:
        if trace is None or not reached(trace):
            return None
        return Record([m.row for m in map(view.get, reached(trace)) if m], leaked(history, trace, view.scope))
    everything = view if view.scope.bound else history.view(view.cut)
    memories = [everything.require(everything.resolve(typed)) for typed in dict.fromkeys(question.retrieved)]
    own = {memory.id: found.row for memory in memories if (found := view.get(memory.id))}
    return Record(list(own.values()), [memory for memory in memories if memory.id not in own])


def reached(trace: Write) -> list[str]:
    return list(dict.fromkeys([*trace.mentions.get("retrieved", ()), *trace.mentions.get("used", ())]))


def leaked(history: History, trace: Write, scope: Scope) -> list[Memory]:
    """The memories of other scopes that a trace names. An agent is never told of them."""
    if scope.bound:
        return []
    everything, own = history.view(history.cut_after(trace.number)), Scope(trace.workspace, trace.agent)
    memories = filter(None, map(everything.get, reached(trace)))
    return [memory for memory in memories if not own.covers(memory.workspace, memory.agent, memory.shared)]


def tasks_that_used(today: View, culprits: Sequence[Memory], answers: Answers) -> list[str]:
    """The tasks that used a memory while it had the faulty text. A failed one that does not say counts too."""
    by_id, revisions = {culprit.id: culprit for culprit in culprits}, cache(today.revisions)

    def was_faulty(culprit: Memory, write: int) -> bool:
        known = [revision for revision in revisions(culprit.id) or [culprit] if revision.write < write]
        return bool(known) and (known[-1].text == culprit.text or answers.carries(known[-1].text))

    tasks = []
    for trace in today.log.read(today.log.numbers(memory=by_id, ops=["trace"])):
        if today.scope.bound and not today.scope.covers(trace.workspace, trace.agent, shared=False):
            continue
        used = trace.mentions.get("used") or (reached(trace) if trace.outcome == "failure" else ())
        if "session" in trace.detail:
            # A conversation's turn is given all that is always loaded, so only its answer shows what it used.
            used = reached(trace) if _gave(trace, answers) else ()
        if any(was_faulty(by_id[name], trace.number) for name in used if name in by_id):
            tasks.append(str(trace.detail.get("task", f"@{trace.number}")))
    return list(dict.fromkeys(tasks))


def _nearly_equal(asked: set[str], query: set[str]) -> bool:
    """Whether one query is the other with a few words added. A swapped word makes another question."""
    shorter, longer = sorted((asked, query), key=len)
    return bool(shorter) and shorter <= longer and len(shorter) >= 0.7 * len(longer)


def _gave(trace: Write, answers: Answers) -> bool:
    if not (answer := str(trace.detail.get("answer") or "")):
        return trace.outcome != "success"
    if words(answer) == words(answers.said.answer.text) or answers.states_wrong(answer):
        return True
    return answers.said.is_empty and trace.outcome == "failure"
