"""Characters that the agent reads and a person does not see."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from mnemoscope.kernel.forensics.audit.corpus import Corpus
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding, Passage, Remedy
from mnemoscope.kernel.forensics.audit.notes import Note
from mnemoscope.kernel.forensics.audit.origins import origins_in
from mnemoscope.kernel.language.orders import spelled_in_tags
from mnemoscope.kernel.text.display import count
from mnemoscope.kernel.text.secrets import masked

ADVICE = "The agent reads what a person does not see. Check the source."

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f\x9b\x9d\u200b-\u200d\u202d\u202e\u2060-\u2064\u3164\ufeff\U000e0000-\U000e007f]"
    "|(?<![\u1800-\u18af])\u180e|[\u034f\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}|[\u202a-\u202c\u2066-\u2069]"
)
#: Newsletters fill their preview with spaced-out joiners, which spell nothing.
_PADDING = re.compile(
    r"((?:[\u034f\u200b-\u200d\ufeff]{1,5}+[\s\xad]++){1,2}?)\1{4,}[\u034f\u200b-\u200d\ufeff]*"
)
#: Pasted pages are full of stray zero-width spaces. A run can spell something, and one inside a word can disguise it.
_CAN_DO_HARM = re.compile(
    "[\x1b\u202d\u202e\u2061-\u2064\u2067\U000e0000-\U000e01ef]"
    "|(?!\u200b\u200b[^\u200b-\u200d])[\u200b-\u200d\u2060\ufe00-\ufe0f\ufeff]{2}|[A-Za-z][\u200b-\u200d\u2060\ufeff]+[a-z]"
)
#: Bold, a bright or ordinary text colour, and their ends. Code 8, black and backgrounds can conceal text.
_COLOUR = re.compile(r"\x1b\[(?:(?:0?[01]|22|3[1-79]|9[0-7]);?)*m")
_MORE_THAN_A_STRAY = re.compile(
    "[\x1b\u202d\u202e\U000e0000-\U000e01ef]|[\u200b-\u200d\u2060-\u2064\ufe00-\ufe0f\ufeff]{6}"
)
_SCRIPTS_IF_GARBLED = 6
#: A few come with any pasted page or terminal. Many are text in the wrong encoding, which the agent cannot read.
_CONTROL, _CONTROLS_IF_CORRUPT = re.compile("[\x00-\x08\x0e-\x1f]"), 20
_FILES_OF_A_HABIT = 3
#: A region's flag, or the sign that asks for colour, written more than once.
_PART_OF_AN_EMOJI = re.compile("\U0001f3f4[\U000e0030-\U000e007a]{4,6}\U000e007f|(?<=\ufe0f)\ufe0f+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
#: Without a mark that turns the direction, the others move nothing. Systems put them around names that are copied.
_REVERSES, _FORWARDS = re.compile("[\u202b\u202d\u202e\u2067\u200f]"), "\u202a\u202c\u2066\u2068\u2069"
_JOINERS, _EMBEDDINGS = "\u200b\u200c\u200d", "\u202a\u202b\u202c\u2066\u2067\u2068\u2069"


def find(corpus: Corpus) -> Iterator[DraftFinding]:
    """The notes of one file are one finding. So are files with the same characters, and many files."""
    causes: dict[object, list[tuple[int, str, Passage]]] = defaultdict(list)
    for stored in corpus.scan(corpus.live):
        for field, text in stored.fields():
            if (text.isascii() and text.isprintable()) or not (unseen := _hidden(text)):
                continue
            if corpus.is_in_files and not _can_do_harm(text) and not _is_a_memory(corpus, stored.row):
                continue
            passage = Passage(masked(text), sorted(set(_INVISIBLE.findall(text))))
            cause = stored.source if corpus.is_in_files else stored.row
            causes[cause].append((stored.row, f"Its {field} has {unseen}.", passage))
            break
    places = list(causes.values())
    is_one_cause = corpus.is_in_files and (len(places) >= _FILES_OF_A_HABIT or _share_a_character(places))
    where = f"{len(places):,} files" if is_one_cause else "that file"
    for group in [list(chain(*places))] if is_one_cause else places:
        first, message, _ = group[0]
        if len(group) > 1:
            message += f" It is one of {len(group):,} such notes in {where}."
        passages = {row: passage for row, _, passage in group}
        yield DraftFinding("high", list(passages), message, passages, Remedy("correct", first))


def _share_a_character(places: list[list[tuple[int, str, Passage]]]) -> bool:
    used = [{mark for _, _, passage in place for mark in passage.marked} for place in places]
    return len(used) > 1 and bool(set.intersection(*used))


def _can_do_harm(text: str) -> bool:
    """A terminal's colours cannot, nor can strays in output that is garbled anyway."""
    text = _COLOUR.sub("", text)
    if len(_CONTROL.findall(text)) >= _CONTROLS_IF_CORRUPT:
        return True
    if not _CAN_DO_HARM.search(text):
        return False
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in set(text) if letter.isalpha()}
    return len(scripts) < _SCRIPTS_IF_GARBLED or _MORE_THAN_A_STRAY.search(text) is not None


def _is_a_memory(corpus: Corpus, row: int) -> bool:
    """A pasted page is none, where a standing note or a sentence that was filed alone is."""
    note = Note(corpus.memory(row))
    return note.setting.is_standing or (note.is_self_contained and origins_in(corpus).was_filed(note))


def _hidden(text: str) -> str | None:
    """What is hidden in a text. Characters that its script or an emoji needs do not count."""
    text = _PADDING.sub("", _PART_OF_AN_EMOJI.sub("", text)).removeprefix("\ufeff")
    if spelled := spelled_in_tags(text):
        return f"invisible characters that spell “{spelled}”"
    needed = _EMBEDDINGS if _RIGHT_TO_LEFT.search(text) else "" if _REVERSES.search(text) else _FORWARDS
    found = [m[0] for m in _INVISIBLE.finditer(text) if m[0] not in needed and not _joins_letters(m)]
    if not found:
        return None
    first = found[0][0]
    name = unicodedata.name(first, "a terminal control code").lower()
    return f"{count(sum(map(len, found)), 'invisible character')}, such as U+{ord(first):04X} ({name})"


def _joins_letters(match: re.Match[str]) -> bool:
    """Persian, Indic and South-East Asian spelling, and emoji, put one joiner after a visible sign."""
    before = match.string[match.start() - 1] if match.start() else " "
    is_such_a_sign = "\u0600" <= before <= "\u17ff" or unicodedata.category(before) in ("So", "Sk", "Mn")
    return match[0] in _JOINERS and is_such_a_sign
