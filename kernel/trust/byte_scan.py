"""Searching a store's files for bytes.

The search runs as a process of its own, which needs the standard library alone: closing any handle on a
database would drop the locks that SQLite holds on it in this one.
"""

import json
import mmap
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def occurrences(paths: Sequence[Path], needles: Sequence[bytes], limit: int) -> list[int]:
    """How often each needle occurs in the files that exist, counting no further than `limit`."""
    job = json.dumps([list(map(str, paths)), [needle.hex() for needle in needles], limit])
    finished = subprocess.run(
        [sys.executable, "-I", "-S", __file__], input=job, capture_output=True, text=True, check=True
    )
    counts: list[int] = json.loads(finished.stdout)
    return counts


def _scan(names: list[str], needles: list[str], limit: int) -> list[int]:
    counts = [0] * len(needles)
    for path in map(Path, names):
        if not (path.exists() and path.stat().st_size):
            continue
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            for place, needle in enumerate(map(bytes.fromhex, needles)):
                at = -1
                while counts[place] < limit and (at := content.find(needle, at + 1)) >= 0:
                    counts[place] += 1
    return counts


if __name__ == "__main__":
    json.dump(_scan(*json.load(sys.stdin)), sys.stdout)
