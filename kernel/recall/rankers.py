"""A ranker takes a query and a mask. Ours is BM25 with every statistic taken from that mask."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mnemoscope.kernel.recall.postings import Counts, Mask, Rows, text_keys

Scores = NDArray[np.float64]

# New stores record these. A store is always ranked with the values that it recorded.
K1 = 0.9
B = 0.4


class Hit(NamedTuple):
    row: int
    score: float


class Ranker(Protocol):
    def rank(self, query: str, mask: Mask, k: int) -> list[Hit]:
        """The best `k` rows of `mask`, best first, as if no other row had ever been stored."""


class Corpus(Protocol):
    """What BM25 reads. The index is one; an overlay of unwritten texts can be another."""

    def postings(self, key: int, size: int) -> tuple[Rows, Counts]: ...

    def column(self, name: str, size: int) -> NDArray[Any]: ...


class Bm25:
    def __init__(self, corpus: Corpus, k1: float = K1, b: float = B) -> None:
        self.corpus = corpus
        self.k1 = k1
        self.b = b

    def rank(self, query: str, mask: Mask, k: int) -> list[Hit]:
        return best(*self.score(text_keys(query), mask), k)

    def score(self, keys: Iterable[int], mask: Mask) -> tuple[Rows, Scores]:
        """Every row of `mask` that holds any of the terms, ascending, with its score."""
        documents = int(np.count_nonzero(mask))
        lengths = self.corpus.column("length", len(mask))
        total_length = int(np.einsum("i,i->", lengths, mask, dtype=np.int64))
        matches, weights = [np.empty(0, np.int64)], [np.empty(0)]
        # A fixed order of terms makes the floating-point sum the same on every replay.
        for key in sorted(set(keys)) if total_length else ():
            rows, counts = self.corpus.postings(key, len(mask))
            inside = mask[rows]
            rows, frequency = rows[inside], counts[inside].astype(np.float64)
            rarity = math.log(1 + (documents - len(rows) + 0.5) / (len(rows) + 0.5))
            damping = self.k1 * (1 - self.b + self.b * lengths[rows] / (total_length / documents))
            matches.append(rows)
            weights.append(rarity * frequency * (self.k1 + 1) / (frequency + damping))
        return _summed(np.concatenate(matches), np.concatenate(weights))


def _summed(rows: Rows, weights: Scores) -> tuple[Rows, Scores]:
    order = np.argsort(rows, kind="stable")
    rows = rows[order]
    is_first = np.diff(rows, prepend=-1) != 0
    totals = np.bincount(np.cumsum(is_first) - 1, weights[order])
    return rows[is_first], totals.astype(np.float64, copy=False)


def best(rows: Rows, scores: Scores, k: int) -> list[Hit]:
    """The top `k` of ascending rows. Ties go to the earlier write."""
    if len(rows) > k > 0:
        contenders = scores >= np.partition(scores, -k)[-k]
        rows, scores = rows[contenders], scores[contenders]
    order = np.argsort(-scores, kind="stable")[:k]
    return list(map(Hit, rows[order].tolist(), scores[order].tolist()))
