"""Where a culprit's text came from: the page that supplied it, the session that wrote it, and where it is now."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mnemoscope.kernel.caching import cached_property
from mnemoscope.kernel.formats.chronology import EARLIEST, LATEST
from mnemoscope.kernel.formats.transcripts.turns import ConversationTurn, turns_of, without_secrets
from mnemoscope.kernel.language.claims import Claim, statement_of
from mnemoscope.kernel.language.judgements import Background, Judge, Matcher
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Memory, Write
from mnemoscope.kernel.session import OpenedStore
from mnemoscope.kernel.text.secrets import masked
from mnemoscope.kernel.text.tokens import sameness_key, terms

if TYPE_CHECKING:
    from mnemoscope.kernel.formats.transcripts.conversations import Conversations
    from mnemoscope.kernel.formats.transcripts.reader import Entry
    from mnemoscope.kernel.formats.transcripts.sessions import Session

_UNSEEN = re.compile(r"<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|code|td|th)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z!][^<>]*>")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<![A-Z][a-z]\.)(?<!\b\w\.)\s+|\s*[\n。]\s*")
_REFERS_BACK = re.compile(r"(?:Its?|They|Their|This|These)\b")
_PASSAGES_JUDGED = 6
_QUOTE_CHARS = 600
_LONGEST_PAGE = 2_000_000
#: An application's store and its traces are written by different clocks.
_CLOCK_DRIFT = timedelta(minutes=10)


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    #: None if no transcript records the write.
    session: str | None
    at: datetime | None
    #: The outside page that supplied the text.
    url: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TrailStep:
    """A `page`, `file` or `search` supplied the text, a `write` stored it as a `memory`, and it became an `answer`."""

    kind: Literal["page", "file", "search", "write", "memory", "answer"]
    #: The address, the file, who wrote, the memory's id, or the turn's.
    name: str | None
    quote: str
    at: datetime | None = None
    #: For a write whose time is not known.
    not_before: datetime | None = None
    not_after: datetime | None = None
    #: For a write: the text that it replaced, and its stated reason or tool.
    replaced: str | None = None
    reason: str | None = None
    session: str | None = None
    #: The turn in which it happened.
    conversation: ConversationTurn | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Trail:
    """The steps from a source to a wrong answer. Its texts have their secrets masked."""

    steps: tuple[TrailStep, ...]
    #: What has become of the culprit, and what it says if it has `changed`.
    today: Literal["unchanged", "changed", "removed"]
    text_today: str | None
    #: Where to edit it, if it is in a Markdown file of the evidence.
    file: Path | None
    line: int | None

    @property
    def starts_outside(self) -> bool:
        return self.steps[0].kind in ("page", "search")


def follow(
    opened: OpenedStore, culprit: Memory, claim: Claim, matcher: Matcher, answered: ConversationTurn | None
) -> tuple[Origin, Trail | None]:
    """Trace a culprit back to its source. A store without transcripts gives an origin, and no trail."""
    now, conversations = opened.history.view(opened.history.cut()), opened.conversations
    wording = _Wording(culprit, claim, matcher)
    first, previous = _first_revision(now, culprit, wording.is_in)
    write = now.log.get(first.write)
    assert write is not None
    stated_url = first.source if re.match(r"https?://", first.source or "") else None
    if conversations is None:
        return Origin(session=None, at=write.at, url=stated_url), None
    session, at = _writer(conversations, first, write, wording)
    family = conversations.read_again(session) if session else []
    source = _source(conversations, family, at or write.not_after, wording, first)
    steps = [
        *filter(None, [source]),
        _write_step(write, session, family, wording.quote, previous),
        TrailStep(kind="memory", name=culprit.id, quote=masked(wording.quote)),
    ]
    if answered:
        safe = without_secrets(answered)
        steps.append(
            TrailStep(
                kind="answer",
                name=safe.turn,
                quote=safe.said,
                at=safe.at,
                session=safe.session,
                conversation=safe,
            )
        )
    url = source.name if source and source.kind == "page" else stated_url
    return Origin(session=session, at=write.at or at, url=url), _trail(
        steps, conversations, now.get(culprit.id), wording
    )


class _Wording:
    """The culprit's words that matter, and whether another text says the same."""

    def __init__(self, culprit: Memory, claim: Claim, matcher: Matcher) -> None:
        self._text, self._claim, self._matcher = culprit.text or "", claim, matcher
        self._background = Background([self._text])

    @cached_property
    def quote(self) -> str:
        own = self._on_answer([self._text])[0]
        lines = (line.strip() for line in self._text.split("\n") if own.words and own.quote in line)
        return next(lines, self._text)[:_QUOTE_CHARS]

    @cached_property
    def _on_answer(self) -> Judge:
        return self._matcher.judge_of(self._claim, self._background)

    @cached_property
    def _judges(self) -> list[Judge]:
        on_quote = self._matcher.judge_of(statement_of(self.quote), self._background)
        return [on_quote, self._on_answer] if self._on_answer([self._text])[0].asserts else [on_quote]

    @cached_property
    def _terms(self) -> set[str]:
        return set(terms(self.quote))

    def is_in(self, text: str | None) -> bool:
        return self.passage_in(text or "") is not None

    def passage_in(self, text: str) -> str | None:
        """The passage of a text that says the same, judging only the few that share most words with it."""
        shared = {passage: len(self._terms.intersection(terms(passage))) for passage in _passages(text)}
        for passage in sorted(
            nlargest(_PASSAGES_JUDGED, filter(shared.get, shared), key=shared.__getitem__), key=len
        ):
            stances = {judge([passage])[0].stance for judge in self._judges}
            if stances - {"silent"} == {"asserts"} or sameness_key(passage) == sameness_key(self.quote):
                return passage
        return None


def _passages(text: str) -> Iterator[str]:
    """Each sentence. One that follows a heading, or starts with a pronoun, comes again with the one before it."""
    previous = ""
    for part in _SENTENCE_END.split(_without_markup(text[:_LONGEST_PAGE])):
        if sentence := " ".join(part.split())[: 4 * _QUOTE_CHARS]:
            yield sentence
            if previous and (previous[-1] not in ".!?" or _REFERS_BACK.match(sentence)):
                yield f"{previous.rstrip('.')}: {sentence}"
            previous = sentence


def _without_markup(text: str) -> str:
    if "</" not in text:
        return text
    return html.unescape(_TAG.sub("\n", _INLINE_TAG.sub(" ", _UNSEEN.sub("", text))))


def _first_revision(
    now: View, culprit: Memory, says_it: Callable[[str | None], bool]
) -> tuple[Memory, Memory | None]:
    """The revision that brought the text in, back through edits and copies that kept it, and the one before."""
    first, passed = culprit, {culprit.id}
    while True:
        earlier = [revision for revision in now.revisions(first.id) if revision.write < first.write]
        previous = earlier[-1] if earlier else None
        if previous and (previous.text == first.text or says_it(previous.text)):
            first = previous
            continue
        sources = (now.revisions(name) for name in first.links.get("derived_from", ()) if name not in passed)
        copied = (r for revisions in sources for r in reversed(revisions) if r.write < first.write)
        if not (original := next((revision for revision in copied if says_it(revision.text)), None)):
            return first, previous
        first = original
        passed.add(first.id)


def _writer(
    conversations: Conversations, memory: Memory, write: Write, wording: _Wording
) -> tuple[str | None, datetime | None]:
    """The session that wrote it, and when by that session's clock."""
    if any(session.id == write.run for session in conversations.sessions):
        return write.run, write.at
    if conversations.memory_files:
        return None, None
    key = sameness_key(memory.text or "")
    stored = [
        (
            abs(entry.at - write.at) if write.at else entry.at - EARLIEST,
            session.parent or session.id,
            entry.at,
        )
        for session in conversations.sessions
        for entry in session.entries
        if entry.kind == "write" and entry.at and entry.text and sameness_key(entry.text) == key
    ]
    if stored and (write.at is None or min(stored)[0] <= _CLOCK_DRIFT):
        return min(stored)[1:]
    # Some systems distil memories from the talk itself, and record no write.
    near = [t for t in conversations.turns if t.at and write.at and abs(t.at - write.at) <= _CLOCK_DRIFT]
    telling = {turn.session for turn in near if wording.is_in(f"{turn.asked}\n{turn.said}")}
    if len(telling) == 1:
        return (telling.pop(), write.at)
    return (None, None)


def _source(
    conversations: Conversations,
    family: Sequence[Session],
    until: datetime | None,
    wording: _Wording,
    memory: Memory,
) -> TrailStep | None:
    """The last page before the write that says it. Failing that, a search or another file."""
    found = []
    for session, entry in _brought_in(family, until):
        is_itself = entry.path and conversations.name_of(session, entry.path) == memory.source
        if not is_itself and (passage := wording.passage_in(entry.text or "")):
            found.append(_source_step(session, entry, passage, _own(family)))
            if entry.url:
                return found[-1]
    return next(iter(found), None)


def _brought_in(family: Sequence[Session], until: datetime | None) -> Iterator[tuple[Session, Entry]]:
    entries = [
        (session, entry)
        for session in family
        for entry in session.entries
        if entry.kind in ("page", "read") and entry.at and until and entry.at <= until
    ]
    return iter(sorted(entries, key=lambda pair: pair[1].at or EARLIEST, reverse=True))


def _source_step(session: Session, entry: Entry, passage: str, own: Session) -> TrailStep:
    kind: Literal["page", "file", "search"] = "page" if entry.url else "search"
    name = entry.url or entry.tool
    if entry.path:
        kind, name = "file", session.file.home.name(entry.path) if session.file.home else entry.path
    return TrailStep(
        kind=kind,
        name=name and masked(name),
        quote=masked(passage)[:_QUOTE_CHARS],
        at=entry.at,
        reason="by a subagent" if session.parent else None,
        session=session.parent or session.id,
        conversation=_turn_at(own, entry.at),
    )


def _write_step(
    write: Write, session: str | None, family: Sequence[Session], quote: str, previous: Memory | None
) -> TrailStep:
    return TrailStep(
        kind="write",
        name=write.author,
        quote=masked(quote),
        at=write.at,
        not_before=write.not_before,
        not_after=write.not_after,
        replaced=masked(previous.text)[:_QUOTE_CHARS] if previous and previous.text else None,
        reason=write.reason,
        session=session,
        conversation=_turn_at(_own(family), write.at or write.not_before) if family else None,
    )


def _own(family: Sequence[Session]) -> Session:
    """The session that the user was in, rather than one that it delegated to."""
    return next((session for session in family if not session.parent), family[0])


def _turn_at(session: Session, at: datetime | None) -> ConversationTurn | None:
    """The last turn that had been asked by then."""
    begun = sum(
        entry.kind == "question" and (entry.at or LATEST) <= (at or EARLIEST) for entry in session.entries
    )
    if not begun:
        return None
    return without_secrets(turns_of(session.id, session.entries)[begun - 1])


def _trail(
    steps: list[TrailStep], conversations: Conversations, today: Memory | None, wording: _Wording
) -> Trail:
    if today is None or today.state != "active":
        return Trail(steps=tuple(steps), today="removed", text_today=None, file=None, line=None)
    text = today.text or ""
    is_unchanged = wording.quote in text or wording.is_in(text)
    file = conversations.memory_files.get(today.source or "")
    return Trail(
        steps=tuple(steps),
        today="unchanged" if is_unchanged else "changed",
        text_today=None if is_unchanged else masked(text)[:_QUOTE_CHARS],
        file=file,
        line=_line(file, today, wording.quote) if file else None,
    )


def _line(file: Path, memory: Memory, quote: str) -> int | None:
    """An id names a block's first line, or a whole file. The words may stand further down."""
    number = memory.id.rpartition(":")[2]
    start, text = int(number) if number.isdigit() else 1, memory.text or ""
    wanted = (quote if quote in text else text).strip().split("\n")[0]
    try:
        lines = file.read_text("utf-8", errors="replace").split("\n")
    except OSError:
        return None
    holding = [number for number, line in enumerate(lines, 1) if number >= start and wanted in line]
    # A topic file's front matter may repeat its body.
    return next((n for n in holding if not lines[n - 1].startswith("description:")), start)
