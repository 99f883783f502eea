"""One memory in full: its revisions, where each came from, and what happened to it."""

from dataclasses import dataclass
from datetime import datetime

from mnemoscope.kernel.events import OPS
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Memory, Write


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    id: str
    revision: int
    source: str
    author: str | None
    written_at: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Inspection:
    memory: Memory
    revisions: tuple[Memory, ...]
    #: The current revision's only. Earlier ones stand in `revisions`.
    sources: tuple[Source, ...]
    dependents: tuple[str, ...]
    #: The writes that changed it or its state.
    events: tuple[Write, ...]


def inspect(view: View, memory_id: str) -> Inspection:
    memory = view.require(memory_id)
    numbers = view.log.numbers(memory=memory_id, ops=OPS - {"trace", "recall"}, until=view.cut.write)
    return Inspection(
        memory=memory,
        revisions=tuple(view.revisions(memory_id)),
        sources=sources_of(memory),
        dependents=tuple(dependent.id for dependent in view.dependents(memory_id)),
        events=tuple(w for w in view.log.read(numbers) if w.id == memory_id or _may_see(view, w)),
    )


def _may_see(view: View, write: Write) -> bool:
    return view.scope.covers(write.workspace, write.agent, shared=False) and not view.scope.bound


def sources_of(memory: Memory) -> tuple[Source, ...]:
    if memory.source is None or memory.state in ("forgotten", "erased"):
        return ()
    return (
        Source(
            id=memory.id,
            revision=memory.revision,
            source=memory.source,
            author=memory.author,
            written_at=memory.written_at,
        ),
    )
