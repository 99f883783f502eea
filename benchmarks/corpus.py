"""Seeded synthetic stores: memories of 15 to 30 words, a tenth of them corrected, in ten scopes."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np

from mnemoscope.kernel.text.times import iso

START = datetime(2025, 1, 1, tzinfo=UTC)
SPAN = timedelta(days=365)
SCOPES = 10

_SYLLABLES = [c + v for c, v in product("bdfgklmnprtvz", "aiou")]
_FUNCTION_WORDS = ["the", "of", "and", "to", "a", "in", "is", "for", "on", "with"]
_CONTENT_WORDS = 50_000


class Words:
    """Three words in ten are function words. The rest follow Zipf's law from the 30th commonest word down."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        spellings = ["".join(parts) + "k" for parts in product(_SYLLABLES, repeat=3)]
        content = np.random.default_rng(0).choice(spellings, _CONTENT_WORDS, replace=False).tolist()
        self._words = [*_FUNCTION_WORDS, *content]
        weights = 1 / np.arange(30, 30 + _CONTENT_WORDS)
        self._content = np.cumsum(weights / weights.sum())
        self._all = np.concatenate((np.linspace(0.03, 0.3, 10), 0.3 + 0.7 * self._content))

    def text(self) -> str:
        """A text that `events` completes with a number and its unit."""
        draws = self._all.searchsorted(self.rng.random(self.rng.integers(13, 29)) * self._all[-1])
        return " ".join(self._words[draw] for draw in draws.tolist())

    def query(self) -> str:
        """Three to six content words, drawn as often as they are written."""
        draws = self._content.searchsorted(self.rng.random(self.rng.integers(3, 7)) * self._content[-1])
        return " ".join(self._words[10 + draw] for draw in draws.tolist())


def events(memories: int, seed: int = 1) -> Iterator[dict]:
    """One memory in fifty declares a premise, and one in ten is corrected some time after it is written."""
    words = Words(seed)
    rng, step = words.rng, SPAN / memories
    for number in range(memories):
        at = iso(START + step * number)
        text = f"{words.text()} {rng.integers(10, 5000)} units"
        event = {"id": f"m{number}", "at": at, "text": text, "workspace": f"team-{number % SCOPES}"}
        if number % 50 == 49:
            event["depends_on"] = [f"m{number - SCOPES * int(rng.integers(1, 5))}"]
        yield event
        if number % 10 == 9:
            text = f"{words.text()} {rng.integers(10, 5000)} units"
            yield {
                "op": "correct",
                "id": f"m{rng.integers(number)}",
                "at": at,
                "text": text,
                "reason": "changed",
            }


def write_log(path: Path, lines: Iterator[dict]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
    return path
