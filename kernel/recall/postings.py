"""Packed postings: which revisions hold a term, and how often."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

from mnemoscope.kernel.text.tokens import word_terms, words

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
Counts = NDArray[np.uint8]

#: Terms are kept as 63-bit hashes, so that segments sort and merge as plain numbers.
KEY_BITS = 63


def term_key(term: str) -> int:
    return int.from_bytes(blake3(term.encode(errors="replace")).digest(8), "little") >> 1


@lru_cache(maxsize=1 << 16)
def _word_keys(word: str) -> tuple[int, ...]:
    return tuple(map(term_key, word_terms(word)))


def text_keys(text: str) -> list[int]:
    return list(chain.from_iterable(map(_word_keys, words(text))))


@dataclass(frozen=True, slots=True)
class Postings:
    """Parallel arrays, sorted by key and then by row."""

    keys: NDArray[np.int64]
    rows: Rows
    counts: Counts

    @classmethod
    def of(cls, documents: Sequence[Sequence[int]], first_row: int) -> "Postings":
        """Index documents, each a list of term keys, as consecutive rows."""
        keys = np.fromiter(chain.from_iterable(documents), np.int64)
        rows = np.repeat(np.arange(first_row, first_row + len(documents)), [len(d) for d in documents])
        order = np.argsort(keys, kind="stable")
        keys, rows = keys[order], rows[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1) | np.diff(rows, prepend=-1))
        counts = np.diff(starts, append=len(keys)).clip(max=255).astype(np.uint8)
        return cls(keys[starts], rows[starts], counts)

    @classmethod
    def merged(cls, parts: Iterable["Postings"]) -> "Postings":
        """Join parts that are given in row order."""
        every = [cls.of([], 0), *parts]
        keys = np.concatenate([part.keys for part in every])
        order = np.argsort(keys, kind="stable")
        rows = np.concatenate([part.rows for part in every])
        return cls(keys[order], rows[order], np.concatenate([part.counts for part in every])[order])

    def lookup(self, key: int) -> tuple[Rows, Counts]:
        start, end = self.keys.searchsorted(key), self.keys.searchsorted(key, "right")
        return self.rows[start:end], self.counts[start:end]

    def pack(self, first_row: int, shift: int) -> Iterator[tuple[int, bytes]]:
        """One blob for each bucket of keys: term count, keys, end offsets, rows, counts."""
        term_starts = np.flatnonzero(np.diff(self.keys, prepend=-1))
        keys = self.keys[term_starts].astype("<i8")
        ends = np.append(term_starts[1:], len(self.keys))
        rows = (self.rows - first_row).astype("<u2")
        bounds = [*np.flatnonzero(np.diff(keys >> shift, prepend=-1)).tolist(), len(keys)]
        for low, high in pairwise(bounds):
            start, end = term_starts[low], ends[high - 1]
            offsets = (ends[low:high] - start).astype("<u4")
            parts = (keys[low:high], offsets, rows[start:end], self.counts[start:end])
            yield int(keys[low]) >> shift, (high - low).to_bytes(8, "little") + b"".join(map(bytes, parts))

    @classmethod
    def unpack(cls, blob: bytes, first_row: int) -> "Postings":
        keys, ends, rows, counts = _sections(blob)
        return cls(np.repeat(keys, np.diff(ends, prepend=0)), rows.astype(np.int64) + first_row, counts)


def lookup_packed(blob: bytes, key: int) -> tuple[NDArray[np.uint16], Counts] | None:
    """A term's rows, relative to its segment, without unpacking the rest of the bucket."""
    keys, ends, rows, counts = _sections(blob)
    place = int(keys.searchsorted(key))
    if place == len(keys) or keys[place] != key:
        return None
    span = slice(ends[place - 1] if place else 0, ends[place])
    return rows[span], counts[span]


def _sections(blob: bytes) -> tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.uint16], Counts]:
    terms = int.from_bytes(blob[:8], "little")
    rows_at = 8 + 12 * terms
    entries = (len(blob) - rows_at) // 3
    return (
        np.frombuffer(blob, "<i8", terms, 8),
        np.frombuffer(blob, "<u4", terms, 8 + 8 * terms),
        np.frombuffer(blob, "<u2", entries, rows_at),
        np.frombuffer(blob, np.uint8, entries, rows_at + 2 * entries),
    )
