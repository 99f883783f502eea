"""Quoting the part of a memory that a finding is about, with the words that matter marked."""

import re
from collections.abc import Sequence

from mnemoscope.kernel.forensics.audit.drafts import Passage
from mnemoscope.kernel.forensics.audit.findings import Quote
from mnemoscope.kernel.forensics.audit.setting import Setting
from mnemoscope.kernel.model import Memory
from mnemoscope.kernel.text.display import shown_text
from mnemoscope.kernel.text.secrets import masked
from mnemoscope.kernel.text.times import spoken

_MOST_CHARS = 400
_CHARS_BEFORE_A_MARK = 120


def quote(memory: Memory, passage: Passage | None) -> Quote:
    passage = passage or Passage(masked(shown_text(memory)))
    setting = Setting.of(memory)
    facts = (
        passage.note,
        memory.state if memory.state != "active" else None,
        f"under “{setting.headings[-1]}”" if setting.headings and "line" in memory.metadata else None,
        memory.written_at and spoken(memory.written_at),
        memory.author and f"by {memory.author}",
        memory.source and not memory.id.startswith(memory.source) and f"from {memory.source}",
    )
    text = passage.text
    first = min((start for start, _ in _spans(text, passage.marked)), default=0)
    if len(text) > _MOST_CHARS and first > _CHARS_BEFORE_A_MARK:
        text = "…" + text[first - _CHARS_BEFORE_A_MARK :]
    text = _cut(text)
    note = excerpt(" · ".join(fact for fact in facts if fact))
    return Quote(memory.id, text, note, _spans(text, passage.marked), place_of(memory, passage))


def excerpt(text: str) -> str:
    """Masked before it is cut, since half of a secret would not be recognised."""
    return _cut(masked(text))


def line_with(text: str, words: str) -> str:
    """The line of a text that has these words in any letter case, or else all of the text."""
    return next((line.strip() for line in text.splitlines() if words.lower() in line.lower()), text)


def place_of(memory: Memory, passage: Passage | None) -> str | None:
    """FILE:LINE of a passage in today's files."""
    file = Setting.of(memory).file
    if not file or memory.state not in ("active", "archived"):
        return None
    line = memory.metadata.get("line") or memory.metadata.get("body_line")
    if not isinstance(line, int):
        return file
    text = masked(memory.text or "")
    start = text.find(passage.text.partition("\n")[0]) if passage else 0
    lines_above = text.count("\n", 0, max(start, 0))
    return f"{file}:{line + lines_above}"


def _cut(text: str) -> str:
    if len(text) <= _MOST_CHARS:
        return text
    return text[: _MOST_CHARS - 1] + "…"


def _spans(text: str, marked: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """Where the marked words stand, as whole words."""
    if not (wanted := [words for words in sorted(marked, key=len, reverse=True) if words]):
        return ()
    either = "|".join(re.escape(words[:_MOST_CHARS]) for words in wanted)
    inside_a_word = "(?<=[a-z0-9])[a-z0-9]"
    return tuple(
        m.span() for m in re.finditer(f"(?!{inside_a_word})(?:{either})(?!{inside_a_word})", text, re.I)
    )
