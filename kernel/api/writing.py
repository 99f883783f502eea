"""Store's methods that write. Each is one event on the ledger's one path."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

from mnemoscope.kernel.api.base import StoreBase
from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.events import Event
from mnemoscope.kernel.formats.capture import ReadOptions
from mnemoscope.kernel.formats.importing import Imported, ImportOptions, import_path
from mnemoscope.kernel.ledger.admission import Policy
from mnemoscope.kernel.ledger.changes import Changed, change
from mnemoscope.kernel.model import Memory, Progress, Scope, When
from mnemoscope.kernel.text.times import understand


class WritingMethods(StoreBase):
    def remember(
        self,
        text: str,
        *,
        id: str | None = None,
        kind: str = "fact",
        trust: str = "observed",
        author: str | None = None,
        source: str | None = None,
        reason: str | None = None,
        depends_on: Sequence[str] = (),
        importance: int | None = None,
        tags: Sequence[str] = (),
        names: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        valid_from: When = None,
        valid_to: When = None,
        run: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
        allow_suppressed: bool = False,
    ) -> Memory:
        """Store a new memory. Its trust is lowered to that of its least trusted premise."""
        event = Event(
            text=text,
            id=id,
            kind=kind,
            trust=trust,
            author=author,
            source=source,
            reason=reason,
            depends_on=_several("depends_on", depends_on),
            importance=importance,
            tags=_several("tags", tags),
            names=_several("names", names),
            metadata=metadata,
            valid_from=_instant(valid_from),
            valid_to=_instant(valid_to),
            run=run,
        )
        return self._change(event, workspace, agent, allow_suppressed).memory

    def correct(
        self,
        memory_id: str,
        text: str,
        *,
        expected_revision: int,
        reason: str | None = None,
        valid_from: When = None,
        never_true: bool = False,
        author: str | None = None,
        source: str | None = None,
        run: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
        allow_suppressed: bool = False,
    ) -> Changed:
        """Say that a memory has changed, or was never true, and retire what depends on it."""
        event = Event(
            op="correct",
            id=memory_id,
            text=text,
            expected_revision=expected_revision,
            reason=reason,
            valid_from=_instant(valid_from),
            never_true=never_true,
            author=author,
            source=source,
            run=run,
        )
        return self._change(event, workspace, agent, allow_suppressed)

    def archive(
        self,
        memory_id: str,
        *,
        reason: str | None = None,
        author: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Memory:
        """Take a memory out of recall until it is restored."""
        return self._change(
            Event(op="archive", id=memory_id, reason=reason, author=author), workspace, agent
        ).memory

    def restore(
        self,
        memory_id: str,
        *,
        reason: str | None = None,
        author: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
        allow_suppressed: bool = False,
    ) -> Memory:
        """Bring back an archived or a retired memory. One that is both takes two restores."""
        event = Event(op="restore", id=memory_id, reason=reason, author=author)
        return self._change(event, workspace, agent, allow_suppressed).memory

    def forget(
        self,
        memory_id: str,
        *,
        expected_revision: int,
        reason: str | None = None,
        author: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> Memory:
        """Hide a memory from agents at every cut, and refuse its text from now on. Auditors still see it."""
        event = Event(
            op="forget", id=memory_id, expected_revision=expected_revision, reason=reason, author=author
        )
        return self._change(event, workspace, agent).memory

    def trace(
        self,
        task: str,
        outcome: str,
        *,
        query: str | None = None,
        retrieved: Sequence[str] = (),
        used: Sequence[str] = (),
        answer: str | None = None,
        author: str | None = None,
        workspace: str | None = None,
        agent: str | None = None,
    ) -> int:
        """Record what a task retrieved and used, and how it ended. Returns the write's number."""
        detail = {"task": task, "query": query, "answer": answer}
        event = Event(
            op="trace",
            outcome=outcome,
            author=author,
            detail={key: value for key, value in detail.items() if value is not None},
            mentions={"retrieved": _several("retrieved", retrieved), "used": _several("used", used)},
        )
        return self._opened.ledger.write(event, Policy(scope=Scope(workspace, agent))).number

    def import_from(
        self,
        source: str | PathLike[str],
        *,
        restore: bool = False,
        retime: bool = False,
        allow_suppressed: bool = False,
        workspace: str | None = None,
        agent: str | None = None,
        source_tz: str | None = None,
        table: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> Imported:
        """Pass any store's history through the gates, all or nothing. `restore` rebuilds an export as it is."""
        scope = Scope(workspace, agent)
        options = ImportOptions(
            restore=restore, retime=retime, allow_suppressed=allow_suppressed, scope=scope
        )
        reading = ReadOptions(source_tz, table, columns or {})
        return import_path(self._opened.ledger, Path(source), reading, options, progress)

    def _change(
        self, event: Event, workspace: str | None, agent: str | None, allow_suppressed: bool = False
    ) -> Changed:
        policy = Policy(scope=Scope(workspace, agent), allow_suppressed=allow_suppressed)
        return change(self._opened.ledger, event, policy)


def _instant(when: When) -> datetime | None:
    return understand(when) if isinstance(when, str) else when


def _several(name: str, values: Iterable[str]) -> tuple[str, ...]:
    if isinstance(values, str):
        raise invalid(f"`{name}` takes a list. Write [{values!r}].")
    return tuple(values)
