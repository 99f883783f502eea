"""Leaving out proposals that earlier passes have already answered."""

from mnemoscope.kernel.dream.decisions import Decision, Judged
from mnemoscope.kernel.dream.passes import Proposal
from mnemoscope.kernel.dream.records import read_verdict, undone_decisions
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.text.display import count


def without_precedent(view: View, proposal: Proposal, *, unattended: bool = False) -> Proposal:
    """A rolled-back decision returns only with new evidence: a new revision of its memories, or a new trace.

    An unattended pass also leaves alone what is waiting for a reviewer, and what someone has undone.
    """
    wanted = {_key(decision) for decision in proposal.decisions}
    undone = undone_decisions(view)
    answered: dict[object, Judged | None] = {}
    numbers = view.log.numbers(ops=["verdict"], until=view.cut.write) if wanted else []
    taken_back = set()
    for write in view.log.read(numbers):
        if not (unattended or answered or write.outcome == "rolled_back"):
            continue
        judged = read_verdict(view.db, write)
        if judged.decision and (key := _key(judged.decision)) in wanted:
            stands = judged.verdict == "rolled_back" or (unattended and not judged.applied)
            answered[key] = judged if stands else None
            if unattended and judged.number in undone.get(write.run or "", ()):
                taken_back.add(key)

    def is_open(decision: Decision) -> bool:
        earlier = answered.get(_key(decision))
        return _key(decision) not in taken_back and (
            not earlier or _has_new_evidence(view, decision, earlier)
        )

    fresh = list(filter(is_open, proposal.decisions))
    notes = list(proposal.notes)
    if left_out := len(proposal.decisions) - len(fresh):
        notes.append(
            f"Not proposed again without new evidence: {count(left_out, 'decision')} of earlier passes."
        )
    return Proposal(proposal.proposer, fresh, notes, proposal.incomplete)


def _key(decision: Decision) -> object:
    if decision.action == "summarize":
        return decision.workspace, decision.agent, decision.text
    ids = decision.ids if decision.action == "conflict" else frozenset(decision.ids)
    return decision.action, ids, decision.text, decision.tags


def _has_new_evidence(view: View, decision: Decision, earlier: Judged) -> bool:
    if any(decision.revisions.get(old.id, old.revision) != old.revision for old in earlier.before):
        return True
    log, since = view.log, earlier.receipt or 0
    if any(log.numbers(ops=["trace"], memory=id_, after=since, until=view.cut.write) for id_ in decision.ids):
        return True
    later = log.numbers(ops=["trace"], after=since, until=view.cut.write) if earlier.breaks else []
    return any(trace.detail.get("task") in earlier.breaks for trace in log.read(later))
