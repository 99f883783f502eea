"""The writes, in order, and where each falls in time."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from mnemoscope.kernel.index.database import Database
from mnemoscope.kernel.index.segments import read_object
from mnemoscope.kernel.model import Write
from mnemoscope.kernel.text.times import from_micros, to_micros

PAGE = 2_000

_WRITES = """
    SELECT w.row, w.op, m.id, w.at, w.not_before, w.not_after, a.label, j.label, w.reason,
           s.workspace, s.agent, w.outcome, w.imported, w.detail
    FROM json_each(?) wanted CROSS JOIN writes w ON w.row = wanted.value
    LEFT JOIN memories m ON m.row = w.memory LEFT JOIN scopes s ON s.row = w.scope
    LEFT JOIN labels a ON a.row = w.author LEFT JOIN labels j ON j.row = w.run
"""
_MENTIONS = """
    SELECT x.write, x.role, m.id FROM json_each(?) wanted CROSS JOIN mentions x ON x.write = wanted.value
    JOIN memories m ON m.row = x.memory
"""
_TOUCHING = """row IN (
    WITH named AS (SELECT m.row FROM json_each(:ids) CROSS JOIN memories m ON m.id = value)
    SELECT row FROM writes WHERE memory IN named UNION SELECT write FROM mentions WHERE memory IN named
    UNION SELECT write FROM marks WHERE memory IN named UNION SELECT write FROM reviews WHERE premise IN named)
"""


def grouped(rows: Iterable[tuple[int, str, str]]) -> dict[int, dict[str, tuple[str, ...]]]:
    """Turn (owner, name, id) rows into {owner: {name: ids}}."""
    lists: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for owner, name, memory_id in rows:
        lists[owner][name].append(memory_id)
    return {owner: {name: tuple(ids) for name, ids in named.items()} for owner, named in lists.items()}


class Log:
    def __init__(self, db: Database) -> None:
        self._db = db

    def last(self) -> int:
        """The newest write's number; 0 in an empty store."""
        return int(self._db.value("SELECT coalesce(max(row), 0) FROM writes"))

    def clock(self, write: int) -> datetime | None:
        """Where a write sits on the timeline; None if nothing up to it is dated."""
        return from_micros(
            self._db.value("SELECT clock FROM writes WHERE row <= ? ORDER BY row DESC LIMIT 1", (write,))
        )

    def span(self) -> tuple[datetime, datetime] | None:
        """The first and last dated moments; None if the store has no timeline."""
        first = from_micros(self._db.value("SELECT min(clock) FROM writes"))
        last = self.clock(self.last())
        return (first, last) if first and last else None

    def number_at(self, instant: datetime) -> int:
        """The last write known at an instant. Undated writes at the start count as always known."""
        number = self._db.value(
            """SELECT coalesce(
                   (SELECT row FROM writes WHERE clock <= ? ORDER BY clock DESC, row DESC LIMIT 1),
                   (SELECT max(row) FROM writes WHERE clock ISNULL), 0)""",
            (to_micros(instant),),
        )
        return int(number)

    def activity(self, edges: Sequence[datetime]) -> list[int]:
        """How many writes fall after each edge and up to the next."""
        return [later - earlier for earlier, later in pairwise(map(self.number_at, edges))]

    def numbers(
        self,
        *,
        ops: Iterable[str] | None = None,
        author: str | None = None,
        run: str | None = None,
        memory: str | Iterable[str] | None = None,
        after: int = 0,
        until: int | None = None,
    ) -> list[int]:
        """The writes that match every filter. `memory` matches any that changed or named that id, or one of those."""
        conditions = ["row > :after"] + ([] if until is None else ["row <= :until"])
        values: dict[str, Any] = {"after": after, "until": until, "author": author, "run": run}
        if ops is not None:
            values["ops"] = json.dumps(chosen := list(ops))
            conditions.append("op IN (SELECT value FROM json_each(:ops))")
            if "remember" not in chosen:
                conditions.append("op != 'remember'")  # Lets SQLite use the partial index.
        for name in ("author", "run"):
            if values[name] is not None:
                conditions.append(f"{name} = (SELECT row FROM labels WHERE label = :{name})")
        if memory is not None:
            values["ids"] = json.dumps([memory] if isinstance(memory, str) else list(memory))
            conditions.append(_TOUCHING)
        # The unary plus keeps the planner on the selective index rather than on the row range.
        where = " AND ".join(f"+{c}" if c.startswith(("row >", "row <")) else c for c in conditions)
        return sorted(number for (number,) in self._db.all(f"SELECT row FROM writes WHERE {where}", values))

    def get(self, number: int) -> Write | None:
        return next(self.read([number]), None)

    def read(self, numbers: Sequence[int]) -> Iterator[Write]:
        for start in range(0, len(numbers), PAGE):
            wanted = (json.dumps(list(numbers[start : start + PAGE])),)
            mentions = grouped(self._db.all(_MENTIONS, wanted))
            for number, op, memory_id, at, low, high, *rest in self._db.all(_WRITES, wanted):
                author, run, reason, workspace, agent, outcome, imported, detail = rest
                if at is None:
                    low, high = self._bounds(number, low, high)
                yield Write(
                    number=number,
                    op=op,
                    id=memory_id,
                    at=from_micros(at),
                    not_before=from_micros(low),
                    not_after=from_micros(high),
                    author=author,
                    run=run,
                    reason=reason,
                    workspace=workspace,
                    agent=agent,
                    outcome=outcome,
                    imported=bool(imported),
                    mentions=mentions.get(number, {}),
                    detail=read_object(detail),
                )

    def _bounds(self, number: int, low: int | None, high: int | None) -> tuple[int | None, int | None]:
        """The time range of an undated write: the one that its reader gave, or else its dated neighbours."""
        if low is None and high is None:
            low = self._db.value("SELECT clock FROM writes WHERE row = ?", (number,))
            high = self._db.value("SELECT min(clock) FROM writes WHERE clock > coalesce(?, -9e18)", (low,))
        return low, high

    def uncertain_at(self, instant: datetime) -> list[Write]:
        """Undated writes that may or may not have happened by an instant."""
        moment = to_micros(instant)
        numbers = self._db.all(
            """SELECT row FROM writes w WHERE at ISNULL AND +clock NOTNULL
               AND coalesce(not_before, CASE WHEN not_after ISNULL THEN clock ELSE :moment END) <= :moment
               AND coalesce(not_after, (SELECT min(clock) FROM writes WHERE clock > w.clock), 9e18) > :moment""",
            {"moment": moment},
        )
        return list(self.read([number for (number,) in numbers]))
