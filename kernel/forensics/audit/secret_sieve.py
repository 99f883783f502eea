"""A quick pass over many texts at once, for the few that may hold a secret."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from mnemoscope.kernel.text.secrets import CUES, SHAPES

#: The size of the table of hashes, and how many are made at once, which bounds the memory.
_BITS, _BLOCK = 18, 1 << 14


def _bucket(four_bytes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return four_bytes * np.uint32(0x9E3779B1) >> np.uint32(32 - _BITS)


_LONG_CUES = [cue for cue in CUES if len(cue) >= 4 and cue.isascii()]
_OTHER_CUES = [cue for cue in CUES if cue not in _LONG_CUES]
_STARTS_A_CUE = np.zeros(1 << _BITS, np.bool_)
_STARTS_A_CUE[_bucket(np.frombuffer("".join(cue[:4] for cue in _LONG_CUES).encode(), "<u4"))] = True


def likely_holders(texts: Sequence[str]) -> list[int]:
    """The positions of the texts that may hold a secret."""
    lowered = [text.lower() for text in texts]
    joined, ends = "\n".join(lowered), list(accumulate(len(text) + 1 for text in lowered))
    found = {bisect_right(ends, match.start()) for shape in SHAPES for match in shape.finditer(joined)}
    # One pass over every four bytes does for all the longer cues. One whose start only hashes alike costs little.
    encoded = joined.encode("ascii", "replace")
    starts = np.ndarray(max(len(encoded) - 3, 0), "<u4", encoded, strides=(1,))
    for first in range(0, len(starts), _BLOCK):
        hits = first + np.flatnonzero(_STARTS_A_CUE[_bucket(starts[first : first + _BLOCK])])
        found.update(bisect_right(ends, hit) for hit in hits.tolist())
    for cue in _OTHER_CUES:
        start = 0
        while (at := joined.find(cue, start)) >= 0:
            found.add(position := bisect_right(ends, at))
            start = ends[position]
    return sorted(found)
