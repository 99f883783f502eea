"""Near-copies: texts that say the same thing in nearly the same words."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mnemoscope.kernel.text.groups import Groups
from mnemoscope.kernel.text.tokens import sameness_key, word_terms
from mnemoscope.kernel.text.units import NUMBER_WORDS
from mnemoscope.kernel.text.word_codes import WordCodes

#: Adding words to a text changes what it says less than replacing some does.
_ALIKE_IF_EXTENDED = 0.7
_ALIKE_IF_REWORDED = 0.8

# Texts that are 70% alike share at least one of these MinHash bands 99 times in 100.
_BANDS, _HASHES_PER_BAND = 16, 4
_WORTH_COMPARING = 0.5
_MULTIPLIERS = [np.uint32(crc32(b"minhash %d" % n) | 1) for n in range(_BANDS * _HASHES_PER_BAND)]
_CHUNK = 50_000
#: A text's position is sorted along with its bucket, in one number.
_POSITION_BITS = 26

#: The "t" is what is left of "n't".
_NEGATIONS = frozenset({"no", "not", "never", "none", "cannot", "without", "avoid", "t"})
_UNSPACED_NEGATION = re.compile("[不没無无]")
#: A capital inside a sentence, or one that opens it and is followed by another: "Dana Marsh".
_NAME = re.compile(r"[A-Z](?:(?<=[\w,] .)\w+|(?<!\w.)\w+(?= [A-Z]|['’]s ))")

#: The low bits of a word's code.
_KINDS, _TERM, _NUMBER = 3, 2, 3
_NEGATION = 1


class _Gist(NamedTuple):
    #: Whether it is negated, and its numbers in order, which copies must share.
    claim: tuple[int, ...]
    terms: frozenset[int]
    names: frozenset[int]


def similarity(a: str, b: str) -> float:
    """The share of their terms that two texts have in common, from 0 to 1."""
    return _jaccard(_gist_of(a).terms, _gist_of(b).terms)


def is_near_copy(a: str, b: str) -> bool:
    """Texts that differ in a number, a name or a negation are never copies, however alike."""
    return _are_copies(_gist_of(a), _gist_of(b))


def families(texts: Iterable[str]) -> list[list[int]]:
    """Groups of two or more positions, joined by being near-copies, in order of their first member.

    Equal texts are always found. Others are found by MinHash, which misses a borderline pair now and
    then. The texts are read once and not kept.
    """
    unread = iter(texts)
    pages = [_Page(page) for page in iter(lambda: list(islice(unread, _CHUNK)), [])]
    if not pages:
        return []
    claims = np.concatenate([page.claims() for page in pages])
    sketches = np.concatenate([page.sketches() for page in pages], axis=1)
    groups = Groups(len(claims))

    @lru_cache(maxsize=1 << 12)
    def gist(position: int) -> _Gist:
        return pages[position // _CHUNK].gist(position % _CHUNK)

    for a, b in _likely_pairs(sketches, claims):
        if groups.first_of(a) != groups.first_of(b) and _are_copies(gist(a), gist(b)):
            groups.join(a, b)
    return groups.joined()


def _hash(word: str, kind: int = _TERM) -> int:
    return crc32(word.encode(errors="replace")) & ~_KINDS | kind


def _word_codes(word: str) -> tuple[int, ...]:
    """Hashes whose low bits tell their kind."""
    if word in _NEGATIONS:
        return (_NEGATION,)
    if word in NUMBER_WORDS or (not word.isalpha() and any(map(str.isdecimal, word))):
        return (_hash(str(NUMBER_WORDS.get(word, word)), _NUMBER),)
    hashes = tuple(map(_hash, word_terms(word)))
    return (*hashes, _NEGATION) if _UNSPACED_NEGATION.search(word) else hashes


_codes = WordCodes(_word_codes)


def _names(text: str) -> str:
    return "" if text == text.lower() else " ".join(_NAME.findall(text))


def _stand_in(text: str) -> int:
    """The only term of a text that has none, such as "It is."."""
    return _hash(sameness_key(text))


def _gist_of(text: str) -> _Gist:
    codes = _codes.of_text(text)
    return _gist(
        codes if set(codes) - {_NEGATION} else [*codes, _stand_in(text)], _codes.of_text(_names(text))
    )


def _gist(codes: Sequence[int], names: Sequence[int]) -> _Gist:
    return _Gist(
        (_NEGATION in codes, *dict.fromkeys(code for code in codes if code & _KINDS == _NUMBER)),
        frozenset(codes) - {_NEGATION},
        frozenset(names) - {_NEGATION},
    )


def _jaccard(a: frozenset[int], b: frozenset[int]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared)


def _are_copies(a: _Gist, b: _Gist) -> bool:
    if a.claim != b.claim or (a.names - b.terms and b.names - a.terms):
        return False
    extended = a.terms <= b.terms or b.terms <= a.terms
    return _jaccard(a.terms, b.terms) >= (_ALIKE_IF_EXTENDED if extended else _ALIKE_IF_REWORDED)


class _Page:
    """Some thousands of texts, in flat arrays: four bytes a word."""

    def __init__(self, texts: list[str]) -> None:
        owners, codes = _codes.of_texts(texts)
        is_term = codes != _NEGATION
        if len(empty := np.flatnonzero(np.bincount(owners[is_term], minlength=len(texts)) == 0)):
            places = owners.searchsorted(empty)
            owners = np.insert(owners, places, empty)
            codes = np.insert(codes, places, [_stand_in(texts[at]) for at in empty])
        name_owners, self._names = _codes.of_texts(list(map(_names, texts)))
        self._codes, self._starts = codes, owners.searchsorted(np.arange(len(texts) + 1))
        self._name_starts = name_owners.searchsorted(np.arange(len(texts) + 1))

    def gist(self, at: int) -> _Gist:
        return _gist(
            self._codes[self._starts[at] : self._starts[at + 1]].tolist(),
            self._names[self._name_starts[at] : self._name_starts[at + 1]].tolist(),
        )

    def claims(self) -> NDArray[np.uint64]:
        """For each text, a number that it shares with any that has the same numbers and negation."""
        is_exact = (self._codes & _KINDS == _NUMBER) | (self._codes == _NEGATION)
        return np.maximum.reduceat(self._codes * is_exact, self._starts[:-1]).astype(np.uint64)

    def sketches(self) -> NDArray[np.uint16]:
        """For each text, the low bits of its smallest term under each of a fixed set of hash functions."""
        is_term = self._codes != _NEGATION
        terms, starts = self._codes[is_term], np.r_[0, np.cumsum(is_term)][self._starts[:-1]]
        smallest = [np.minimum.reduceat(terms * multiplier, starts) for multiplier in _MULTIPLIERS]
        return np.array(smallest).astype(np.uint16)


def _likely_pairs(sketches: NDArray[np.uint16], claims: NDArray[np.uint64]) -> list[tuple[int, int]]:
    """Each text with the first and the previous text of each bucket that it falls in: never all pairs."""
    distinct, pairs = np.arange(len(claims), dtype=np.uint64), [np.empty(0, np.int64)]
    for band in (sketches, *np.split(sketches, _BANDS)):
        keys = claims[distinct]
        for hashes in band:
            keys = (keys + hashes[distinct]) * np.uint64(0x9E3779B97F4A7C15)
        in_order = np.sort(keys >> np.uint64(_POSITION_BITS) << np.uint64(_POSITION_BITS) | distinct)
        keys, members = in_order >> np.uint64(_POSITION_BITS), in_order % np.uint64(1 << _POSITION_BITS)
        later = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        for partners in (members[np.searchsorted(keys, keys[later])], members[later - 1]):
            pairs.append((partners << np.uint64(32) | members[later]).astype(np.int64))
        if band is sketches:
            # The first round buckets by the whole sketch, so that later ones see each repeated text once.
            distinct = np.sort(np.delete(members, later))
    # With the counts, np.unique does not import numpy.ma, which takes longer than a small search.
    packed, _ = np.unique(np.concatenate(pairs), return_counts=True)
    close: list[tuple[int, int]] = []
    for start in range(0, len(packed), _CHUNK):
        a, b = np.divmod(packed[start : start + _CHUNK], 1 << 32)
        is_close = (sketches[:, a] == sketches[:, b]).mean(axis=0) >= _WORTH_COMPARING
        close += zip(a[is_close].tolist(), b[is_close].tolist(), strict=True)
    return close
