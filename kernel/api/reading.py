"""Store's methods that look at a cut."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.events import event_to_json
from mnemoscope.kernel.forensics.diff import Change, CutDiff, diff_stores
from mnemoscope.kernel.ledger.export import export
from mnemoscope.kernel.model import Cut, Memory, When
from mnemoscope.kernel.retrieval.inspection import Inspection, inspect


@dataclass(frozen=True, slots=True, kw_only=True)
class Info:
    format: str
    counts: Mapping[str, int]
    #: Earlier texts that a later revision replaced.
    superseded: int
    writes: int
    first_write_at: datetime | None
    last_write_at: datetime | None
    scopes: tuple[Mapping[str, str], ...]
    history: str
    ranking: str
    records: tuple[str, ...]
    inferred: tuple[str, ...]
    unknown: tuple[str, ...]
    warnings: tuple[str, ...]


class ReadingMethods(StoreBase):
    def cut(self, *, as_of: When = None, known_at: When = None) -> Cut:
        """How these two times are understood."""
        self._opened.follow()
        return self._opened.history.cut(as_of, known_at)

    def info(
        self,
        *,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Info:
        """The format, its counts by state, and what it can and cannot prove."""
        view = self._view(as_of, known_at, workspace, agent)
        profile, counts = self._opened.profile, view.counts()
        first, last = view.log.span() or (None, None)
        scopes = [pair for pair in self._opened.history.scopes() if view.scope.covers(*pair, shared=False)]
        return Info(
            format=profile.format,
            counts=counts,
            superseded=view.superseded(),
            writes=view.cut.write,
            first_write_at=first,
            last_write_at=last,
            scopes=tuple({"workspace": workspace, "agent": agent} for workspace, agent in scopes),
            history=profile.history,
            ranking=profile.ranking,
            records=profile.records,
            inferred=profile.inferred,
            unknown=profile.unknown,
            warnings=tuple(self._opened.caveats(view)),
        )

    def show(
        self,
        memory_id: str,
        *,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Inspection:
        """One memory with its revisions, sources and writes."""
        return inspect(self._view(as_of, known_at, workspace, agent), memory_id)

    def hash(
        self,
        *,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> str:
        """The state hash: equal wherever the same things are believed."""
        return self._view(as_of, known_at, workspace, agent).state_hash()

    def diff(
        self,
        other: StoreBase | None = None,
        *,
        since: When = None,
        until: When = None,
        as_of: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Sequence[Change]:
        """Changes from this store at `since` to itself, or to `other`, at `until`. Both are known-at times."""
        if other is None and since is None:
            raise invalid("Say what to compare with: an earlier time (--from), or another store.")
        old = self._view(as_of, since, workspace, agent)
        new = (other or self)._view(as_of, until, workspace, agent)
        if other is None:
            return CutDiff(old, new)
        stable_ids = self._opened.profile.stable_ids and other._opened.profile.stable_ids
        return diff_stores(old, new, stable_ids=stable_ids)

    def export(
        self, *, known_at: When = None, workspace: str | None = None, agent: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """The event log, one JSON object for each write."""
        return map(event_to_json, export(self._view(None, known_at, workspace, agent)))

    def list(
        self,
        *,
        all_states: bool = False,
        as_of: When = None,
        known_at: When = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Sequence[Memory]:
        """All that the cut shows, untrusted and held memories included, in the order of writing."""
        view = self._view(as_of, known_at, workspace, agent)
        return view.memories(view.masks.current if all_states else view.masks.visible)
