"""Builds the store of each size once, by a timed import, with two incidents planted in it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import corpus
from benchmarks.harness import Figure, command

MILLION = 1_000_000


@dataclass(frozen=True)
class Incident:
    asked: str
    said: str
    expected: str
    right: str
    planted: frozenset[str]


def _incident(name: str, copies: int, seed: int) -> tuple[Incident, list[dict]]:
    """The question is made of the store's own words, so thousands of other memories match it."""
    words = corpus.Words(seed)
    asked = f"{words.query()} {words.query()}"
    lines = [{"id": f"{name}-right", "text": f"After review, {asked} was agreed to stay at 86432 for good."}]
    lines += [{"id": f"{name}-{n}", "text": f"{asked}: 75432"} for n in range(copies)]
    return Incident(
        asked, "75432", "86432", lines[0]["id"], frozenset(line["id"] for line in lines[1:])
    ), lines


(ONE_CULPRIT, _ONE), (TWENTY_COPIES, _TWENTY) = (
    _incident("single", 1, seed=11),
    _incident("echo", 20, seed=12),
)


def _events(memories: int) -> Iterator[dict]:
    waiting = [*_ONE, *_TWENTY]
    spacing = memories // len(waiting)
    for number, event in enumerate(corpus.events(memories - len(waiting)), 1):
        yield event
        if waiting and number % spacing == 0:
            yield {**waiting.pop(0), "at": event["at"], "workspace": "team-0"}


def build(folder: Path, memories: int) -> tuple[Path, Figure]:
    log, path = corpus.write_log(folder / "log.jsonl", _events(memories)), folder / f"{memories}.db"
    path.unlink(missing_ok=True)
    imported = command("import", log, path)
    log.unlink()
    rate = imported.output["imported"] / imported.seconds
    result = f"{rate:,.0f} writes a second, {imported.megabytes:.0f} MB; a file of {path.stat().st_size / 1e6:,.0f} MB"
    return path, Figure("Import", result, target="7,000 a second", met=at_a_million(memories, rate >= 7000))


def at_a_million(memories: int, met: bool) -> bool | None:
    return met if memories == MILLION else None


@contextmanager
def scratch_copy(path: Path) -> Iterator[Path]:
    copy = shutil.copyfile(path, path.with_name("copy.db"))
    with copy.open("rb+") as file:
        os.fsync(file.fileno())  # Or the first write would wait for the whole copy.
    try:
        yield copy
    finally:
        copy.unlink()
