"""A quick reading of statements, at a twentieth of the cost of parsing them, to find those that may disagree."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mnemoscope.kernel.language import lexicon
from mnemoscope.kernel.language.attributes import answer_span
from mnemoscope.kernel.language.contradictions import BOUNDS
from mnemoscope.kernel.language.numerals import in_digits, is_spelled_number
from mnemoscope.kernel.language.opposites import OPPOSED, without_its_negation
from mnemoscope.kernel.language.statements import LIGHT, plain_sentences
from mnemoscope.kernel.language.stems import stems, word_stems
from mnemoscope.kernel.language.units import MONTHS, SHORT_MONTHS, UNITS, WEEKDAYS
from mnemoscope.kernel.text.tokens import is_unspaced
from mnemoscope.kernel.text.word_codes import Numbers, WordCodes

_CODE = re.compile(r"(?<!\S)\S*[/@]\S*|\b[\w-]+(?:\.[a-z][\w-]+)+")
#: The 7 of "Bay 7 has a hoist" says which thing is meant.
_NUMBERED = re.compile(r"[0-9][0-9]*(?= (?:is|are|has|have)\b|: |['’]s )")
_LESS_PREFERRED = re.compile(r" (?:over|to|rather than|instead of) (\S{1,4})")
_MEASURING = frozenset((*UNITS, *MONTHS, *SHORT_MONTHS, *WEEKDAYS, "pm"))
#: The "t" is what is left of "n't".
_DISPUTABLE = _MEASURING | lexicon.NEGATIONS | {"off", "t", "unlimited", "uncapped"}
_SILENT = BOUNDS | lexicon.COURTESY | {"need"}
_UNSPACED_DISPUTABLE = re.compile(
    rf"{lexicon.UNSPACED_NEGATIONS}|\d+.?|(?:周|星期)[一二三四五六日]|.曜日|[上下]午"
)
_UNSPACED_GRAMMAR = re.compile(lexicon.UNSPACED_FUNCTION_WORDS)


class Outlines(NamedTuple):
    """The `statements` of some texts, with a hash for each of their words."""

    #: For each statement: which text it is in, and its position there.
    texts: Numbers
    positions: Numbers
    #: For each distinct word of each statement, in order of statement: which one it is in, and its hash. That is
    #: even if the word says what the statement is about, and odd if it is a value, a negation or an answer.
    statements: Numbers
    words: NDArray[np.uint32]


def outlines(texts: Iterable[str]) -> Outlines:
    places, positions, set_apart = [], [], []
    rests: list[str] = []
    for place, text in enumerate(texts):
        for position, (_, plain) in enumerate(plain_sentences(text)):
            rest, hashes = _take_apart(plain)
            if hashes:
                set_apart += [len(rests) << 32 | code for code in hashes]
            places.append(place)
            positions.append(position)
            rests.append(rest)
    owners, codes = _codes.of_texts(rests)
    packed = np.sort(np.concatenate((owners << 32 | codes, np.array(set_apart, np.int64))))
    packed = packed[np.diff(packed, prepend=-1) != 0]
    return Outlines(
        np.array(places, np.int64), np.array(positions, np.int64), packed >> 32, packed.astype(np.uint32)
    )


def _take_apart(plain: str) -> tuple[str, list[int]]:
    """The text that can be read word by word, and hashes for what cannot."""
    hashes = []
    if span := answer_span(plain):
        hashes.append(_hash(plain[span[0] : span[1]].lower()) | 1)
        plain = f"{plain[: span[0]]} {plain[span[1] :]}"
    if "/" in plain or "@" in plain or "." in plain:
        hashes += [_hash(code) | 1 for code in _CODE.findall(plain)]
        plain = _CODE.sub(" ", plain)
    if " over " in plain or "prefer" in plain:
        hashes += [_hash(loser) | 1 for loser in _LESS_PREFERRED.findall(plain)]
    if plain.startswith("User is ") and plain.count(" ") == 2 and not OPPOSED.isdisjoint(stems(plain)):
        # "User is single" has no other word for its subject.
        hashes.append(_hash("user"))
    if numbered := _NUMBERED.search(plain, 0, 48):
        hashes.append(_hash(numbered[0]))
    return plain, hashes


def _hash(word: str) -> int:
    return crc32(word.encode(errors="replace")) & ~1


def _word_codes(word: str) -> tuple[int, ...]:
    if is_unspaced(word):
        return _character_codes(in_digits(word))
    found = word_stems(word)
    if not word.isalpha() or word in _DISPUTABLE or not OPPOSED.isdisjoint(found) or is_spelled_number(word):
        return (_hash(word) | 1,)
    if plain := without_its_negation(word):
        return *_word_codes(plain), _hash(word) | 1
    if found and found[0] not in LIGHT and word not in _SILENT:
        return (_hash(found[0]),)
    return ()


def _character_codes(run: str) -> tuple[int, ...]:
    characters = _UNSPACED_GRAMMAR.sub("", _UNSPACED_DISPUTABLE.sub("", run))
    subject = (_hash(c) for c in characters if c not in LIGHT and c not in _MEASURING)
    return (*subject, *(_hash(found[0]) | 1 for found in _UNSPACED_DISPUTABLE.finditer(run)))


_codes = WordCodes(_word_codes)
