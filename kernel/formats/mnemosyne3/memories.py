"""Mnemosyne 3.0's records. A correction is a new record with its own id, which retires the old one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from mnemoscope.kernel.events import Event
from mnemoscope.kernel.formats.chronology import EARLIEST, LATEST
from mnemoscope.kernel.formats.mnemosyne3.ranking import OUTCOMES
from mnemoscope.kernel.formats.records import Record
from mnemoscope.kernel.formats.tables import Tables
from mnemoscope.kernel.model import TRUSTS

#: The columns that repeat a key of `data`, which stand in if that is damaged.
_COLUMNS = {
    **{name: name for name in ("id", "visibility", "trust", "status", "kind", "text", "supersedes")},
    **{"workspace_id": "workspaceId", "agent_id": "agentId", "fact_key": "key", "created_at": "createdAt"},
}


class Stored(NamedTuple):
    event: Event
    status: str | None
    #: When its status changed.
    updated: datetime | None
    supersedes: str | None

    @property
    def begins(self) -> datetime:
        return self.event.valid_from or self.event.at or EARLIEST


class Outcome(NamedTuple):
    memory_id: str
    task: str | None
    #: `success` or `failure`.
    result: str
    at: datetime | None
    record: Record


class Memories:
    def __init__(self, tables: Tables) -> None:
        self.by_id: dict[str, Stored] = {}
        #: The records that are traces.
        self.traces: list[tuple[Event, Record]] = []
        self._dependents: defaultdict[str, list[str]] = defaultdict(list)
        for row in tables.rows("memories", *_COLUMNS, "data"):
            data = row.record("data")
            data.values = {_COLUMNS[name]: value for name, value in row.pick(*_COLUMNS).items()} | {
                **data.values
            }
            if not (memory_id := data.text("id")):
                row.damaged("It has no id.")
                continue
            stored = Stored(
                _remembered(data), data.text("status"), data.time("updatedAt"), data.text("supersedes")
            )
            self.by_id[memory_id] = stored
            for premise in stored.event.depends_on or ():
                self._dependents[premise].append(memory_id)
            if data.record("metadata").text("runtimeType") == "trace":
                self.traces.append((stored.event, data.record("text")))

    def events(self, outcomes: Sequence[Outcome]) -> list[Event]:
        changes = [*self._supersessions(), *self._tallies(outcomes)]
        changes.sort(key=lambda event: event.at or LATEST)
        return [*(stored.event for stored in self.by_id.values()), *changes]

    def _supersessions(self) -> Iterator[Event]:
        """A record is out of service for as long as any later version of it is valid."""
        retired_from: dict[str, datetime] = {}
        for new in sorted(self.by_id.values(), key=lambda stored: stored.event.at or EARLIEST):
            for memory_id, reason in self._displaced(new).items():
                old = self.by_id[memory_id]
                if new.begins >= retired_from.get(memory_id, LATEST):
                    continue
                change = Event(
                    id=memory_id,
                    at=new.event.at,
                    author=new.event.author,
                    run=new.event.run,
                    origin=new.event.origin,
                )
                yield change._replace(
                    op="retire", valid_from=new.event.valid_from or new.event.at, reason=reason
                )
                retired_from[memory_id] = new.begins
                if (ends := new.event.valid_to) and max(new.begins, old.begins) < ends < (
                    old.event.valid_to or LATEST
                ):
                    reason = f"holds again once {new.event.id} has ended"
                    yield change._replace(
                        op="correct",
                        text=old.event.text,
                        source=old.event.source,
                        valid_from=ends,
                        reason=reason,
                    )
                    retired_from[memory_id] = LATEST
        for memory_id, old in self.by_id.items():
            if old.status in ("superseded", "invalidated") and memory_id not in retired_from:
                since, reason = old.event.valid_from or old.event.at, f"{old.status} by a record that is gone"
                yield Event(
                    op="retire",
                    id=memory_id,
                    at=old.updated,
                    valid_from=since,
                    reason=reason,
                    origin=old.event.origin,
                )

    def _displaced(self, new: Stored) -> dict[str, str]:
        """The earlier versions of a record, then what rested on them, each with the reason."""
        displaced: dict[str, str] = {}
        because = f": {new.event.reason}" if new.event.reason else ""
        earlier = new.supersedes
        while earlier in self.by_id and earlier not in displaced and earlier != new.event.id:
            displaced[earlier] = f"superseded by {new.event.id}{because}"
            earlier = self.by_id[earlier].supersedes
        reached = dict.fromkeys(displaced)
        queue = list(reached)
        for premise in queue:
            for memory_id in self._dependents[premise]:
                dependent = self.by_id[memory_id]
                if memory_id not in reached and (dependent.event.at or EARLIEST) <= (new.event.at or LATEST):
                    reached[memory_id] = None
                    queue.append(memory_id)
                    if dependent.status == "invalidated" and _not_after(dependent.updated, new.event.at):
                        displaced[memory_id] = (
                            f"it rests on {new.supersedes}, which {new.event.id} superseded"
                        )
        return displaced

    def _tallies(self, outcomes: Sequence[Outcome]) -> Iterator[Event]:
        tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for outcome in outcomes:
            stored = self.by_id.get(outcome.memory_id)
            if stored and outcome.record.text("agentId") in (None, stored.event.agent):
                tallies[outcome.memory_id][outcome.result] += 1
                yield Event(
                    op="amend",
                    id=outcome.memory_id,
                    at=outcome.at,
                    author=stored.event.author,
                    reason=f"{outcome.result} in {outcome.task or 'a task'}; the text is unchanged",
                    metadata={**(stored.event.metadata or {}), OUTCOMES: dict(tallies[outcome.memory_id])},
                    origin=outcome.record.origin,
                )


def _not_after(invalidated: datetime | None, corrected: datetime | None) -> bool:
    """Within a second, since one change may be stamped more than once."""
    return invalidated is None or corrected is None or (invalidated - corrected).total_seconds() < 1


def _remembered(data: Record) -> Event:
    source, metadata, trust = data.record("source"), data.record("metadata"), data.text("trust")
    supersedes, text = data.text("supersedes"), data.text("text")
    promoted = f"promoted to {trust}" if metadata.values.get("promotion") else None
    return Event(
        id=data.text("id"),
        text=text,
        text_unknown=text is None,
        at=data.time("createdAt"),
        author=source.text("author"),
        run=metadata.text("consolidationPass"),
        reason=metadata.text("correctionReason") or promoted,
        workspace=data.text("workspaceId"),
        agent=data.text("agentId"),
        shared=data.text("visibility") == "workspace",
        kind=data.text("kind"),
        trust=trust if trust in TRUSTS else "untrusted",
        source=source.text("uri"),
        valid_from=data.time("validFrom"),
        valid_to=data.time("validUntil"),
        depends_on=data.texts("dependencies"),
        links={"supersedes": (supersedes,)} if supersedes else None,
        metadata={key: value for key, value in metadata.values.items() if key != OUTCOMES}
        | data.pick("key", "evidence"),
        origin=data.origin,
    )
