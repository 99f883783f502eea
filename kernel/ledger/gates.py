"""The rules that a write must pass. Each gate refuses it, or returns it, changed or not."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mnemoscope.kernel.errors import MnemoscopeError, invalid, not_found
from mnemoscope.kernel.events import CREATING_OPS, RECORD_OPS, Event
from mnemoscope.kernel.ledger.effects import fingerprint
from mnemoscope.kernel.ledger.present import Present, Revision
from mnemoscope.kernel.model import DEFAULT_SCOPE, EVERY_SCOPE, TRUST_RANK, Scope


@dataclass(frozen=True, slots=True)
class Policy:
    """Who is writing, and under which rules."""

    #: False for evidence and for a restore, which are recorded as they are.
    gated: bool = True
    imported: bool = False
    scope: Scope = EVERY_SCOPE
    #: The most trust that this writer can give.
    trust_ceiling: str = "verified"
    allow_suppressed: bool = False


@dataclass(slots=True)
class Admission:
    """What a gate sees besides the event."""

    present: Present
    policy: Policy
    #: The newest revision of the memory written to, if it exists.
    head: Revision | None
    #: What gates changed, in words for the writer.
    notes: list[str] = field(default_factory=list)

    def owner(self, event: Event) -> tuple[str, str]:
        if self.head:
            return self.head.workspace, self.head.agent
        workspace, agent = event.workspace, event.agent
        return DEFAULT_SCOPE if workspace is None else workspace, DEFAULT_SCOPE if agent is None else agent


Gate = Callable[[Event, Admission], Event]


def within_scope(event: Event, admission: Admission) -> Event:
    scope, head = admission.policy.scope, admission.head
    if head is None:
        if scope.workspace is None and scope.agent is None:
            return event
        event = event._replace(
            workspace=scope.workspace if event.workspace is None else event.workspace,
            agent=scope.agent if event.agent is None else event.agent,
        )
        if not scope.covers(*admission.owner(event), shared=False):
            raise MnemoscopeError("scope_violation", "This writer is bound to another workspace or agent.")
        return event
    if not scope.covers(head.workspace, head.agent, bool(head.shared)):
        raise not_found(head.id)
    writer = Scope(event.workspace, event.agent)
    if event.op not in RECORD_OPS and not all(
        s.covers(head.workspace, head.agent, False) for s in (scope, writer)
    ):
        raise MnemoscopeError(
            "scope_violation",
            f"Memory {head.id!r} belongs to another workspace or agent. Write as its owner.",
        )
    return event


def in_a_fitting_state(event: Event, admission: Admission) -> Event:
    head, op = admission.head, event.op
    if head is None or op in RECORD_OPS:
        return event
    if head.standing in ("forgotten", "erased"):
        if admission.policy.scope.bound:
            raise not_found(head.id)
        if op == "restore" and head.standing == "forgotten":
            if admission.policy.allow_suppressed:
                return event
            raise _suppressed()
        if op != "erase":
            raise MnemoscopeError(
                "memory_not_found", f"Memory {head.id!r} was {head.standing}. Remember a new one instead."
            )
    if op == "archive" and head.standing == "archived":
        raise MnemoscopeError("state_conflict", f"Memory {head.id!r} is already archived.")
    if op == "restore" and head.standing == "active" and not admission.present.retirements(head):
        raise MnemoscopeError("state_conflict", f"Memory {head.id!r} is neither archived nor retired.")
    return event


def at_the_expected_revision(event: Event, admission: Admission) -> Event:
    head = admission.head
    if head and event.expected_revision not in (None, head.revision):
        raise MnemoscopeError(
            "revision_conflict",
            f"Memory {head.id!r} is at revision {head.revision}, not {event.expected_revision}. "
            "Nothing was changed. Read it again, then retry.",
        )
    return event


def well_formed(event: Event, admission: Admission) -> Event:
    if event.text is not None and not event.text.strip():
        raise invalid("The text is empty. Say what should be remembered.")
    if event.valid_to and event.valid_from and event.valid_to <= event.valid_from:
        raise invalid("`valid_to` is not after `valid_from`, so the memory would never hold. Check both.")
    return event


def not_suppressed(event: Event, admission: Admission) -> Event:
    """Forgotten text stays out of the scope that forgot it. Other scopes are not told that it existed."""
    if event.text is None or admission.policy.allow_suppressed:
        return event
    db = admission.present.db
    if not db.one("SELECT 1 FROM suppressions LIMIT 1"):
        return event
    workspace, agent = admission.owner(event)
    to_everyone = event.shared or event.op == "publish" or bool(admission.head and admission.head.shared)
    if db.one(
        """SELECT 1 FROM suppressions x JOIN scopes s ON s.row = x.scope
           WHERE fingerprint = ? AND s.workspace = ? AND (s.agent = ? OR s.shared OR ?)
           AND NOT EXISTS (SELECT 1 FROM marks WHERE memory = x.memory AND mark = 'active' AND write > x.write)""",
        (fingerprint(event.text), workspace, agent, to_everyone),
    ):
        raise _suppressed()
    return event


def on_reachable_premises(event: Event, admission: Admission) -> Event:
    present, head = admission.present, admission.head
    for premise_id in _new_premises(event):
        premise = present.head(premise_id)
        if premise is None or premise.standing in ("forgotten", "erased"):
            raise not_found(premise_id)
        if not Scope(*admission.owner(event)).covers(premise.workspace, premise.agent, bool(premise.shared)):
            if admission.policy.scope.bound:
                raise not_found(premise_id)
            raise MnemoscopeError(
                "scope_violation",
                f"The premise {premise_id!r} is private to another scope. Publish it first.",
            )
        if head and head.memory in (premise.memory, *present.ancestors(premise.memory)):
            raise MnemoscopeError(
                "dependency_cycle",
                f"{premise_id!r} already rests on {head.id!r}, so this would close a cycle.",
            )
    return event


def no_more_trusted_than_its_sources(event: Event, admission: Admission) -> Event:
    head = admission.head
    if event.op not in CREATING_OPS and event.op not in ("correct", "amend"):
        return event
    wanted = event.trust or (head.trust if head else "observed")
    limits = [(admission.policy.trust_ceiling, "this writer's limit")]
    if head:
        limits.append((head.trust, "only promotion raises trust"))
    inherited = admission.present.premises(head.memory) if head else []
    premises: list[str | int] = [*_new_premises(event), *inherited]
    for premise in filter(None, map(admission.present.head, premises)):
        limits.append((premise.effective_trust, f"its premise {premise.id!r} is {premise.effective_trust}"))
    limit, why = min(limits, key=lambda entry: TRUST_RANK[entry[0]])
    if TRUST_RANK[wanted] <= TRUST_RANK[limit]:
        return event
    admission.notes.append(f"Trust was lowered from {wanted} to {limit}: {why}.")
    return event._replace(trust=limit)


def _new_premises(event: Event) -> tuple[str, ...]:
    return (event.premise,) if event.op == "accept" and event.premise else event.depends_on or ()


def _suppressed() -> MnemoscopeError:
    return MnemoscopeError(
        "memory_suppressed",
        "This text was forgotten on purpose. An operator can allow it with --allow-suppressed.",
    )


GATES: list[Gate] = [
    within_scope,
    in_a_fitting_state,
    at_the_expected_revision,
    well_formed,
    not_suppressed,
    on_reachable_premises,
    no_more_trusted_than_its_sources,
]
