"""How often `why` names the right cause, and how fast it is beside the release.

python -m benchmarks.diagnosis [speed SEEDED_STORE]

Accuracy includes the shared cases where that folder is beside the checkout, and `local` once it is fetched.
"""

import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks import release
from benchmarks.diagnosis_cases import SETS, cases, options_of
from benchmarks.harness import TABLE_HEAD, Figure, duration, keep_out_of_the_users_folders
from benchmarks.seeded import ONE_CULPRIT, TWENTY_COPIES
from mnemoscope.kernel import Store

ACCURACY_HEAD = (
    "| Matcher | Cases | Solved | With no `-k` | False confirmations | Blameless cases blamed |\n"
    + "|---" * 6
    + "|"
)
LOCAL_SECONDS = 1.5
open_store = cache(Store.open)


def is_solved(case: dict, finding) -> bool:
    """The right verdict, exactly the right culprits, and every write and suspect that the case names."""
    culprits = {memory.id for memory in finding.culprits}
    if "blame_text" in case:
        is_blamed_rightly = [memory.text for memory in finding.culprits] == [case["blame_text"]]
    else:
        is_blamed_rightly = culprits.issuperset(case["blame"]) and culprits <= {
            *case["blame"],
            *case["may_blame"],
        }
    named = culprits.union(memory.id for memory in finding.suspects)
    written = {write.id for write in finding.events}
    has_the_rest = named.issuperset(case.get("suspect", ())) and written.issuperset(case.get("events", ()))
    may_confirm = case.get("confirmed", True) or not finding.confirmed
    return finding.verdict in case["verdicts"] and is_blamed_rightly and has_the_rest and may_confirm


def tally(listed: list[dict], matcher: str | None, *, with_k: bool, seconds: list[float]) -> Counter:
    counts = Counter(cases=len(listed))
    for case in listed:
        store, options = open_store(case["store"]), options_of(case, with_k=with_k)
        started = time.perf_counter()
        finding = _why(store, case["asked"], case["said"], case["expected"], matcher, **options)
        seconds.append(time.perf_counter() - started)
        solved, is_blameless = is_solved(case, finding), not case["blame"] and "blame_text" not in case
        counts.update(
            solved=solved,
            confirmed=finding.confirmed,
            false=finding.confirmed and not solved,
            blameless=is_blameless,
            blamed=is_blameless and not {memory.id for memory in finding.culprits} <= set(case["may_blame"]),
        )
    return counts


def accuracy(matcher: str | None, seconds: list[float], parts=(True, False)) -> Iterator[str]:
    """A row for each set of cases. With no matcher it scores whichever `why` is installed, such as the release's."""
    for held_out in parts:
        for name in SETS:
            for origin in ("shared", "own"):
                if listed := [case for case in cases(name, held_out=held_out) if case["origin"] == origin]:
                    given = tally(listed, matcher, with_k=True, seconds=seconds)
                    unknown = tally(listed, matcher, with_k=False, seconds=[])
                    title = f"{name}, {origin}, {'held out' if held_out else 'tuning'} ({len(listed)})"
                    yield (
                        f"| {matcher or 'release'} | {title} | {given['solved'] / len(listed):.0%} "
                        f"| {unknown['solved'] / len(listed):.0%} | {given['false']} of {given['confirmed']} "
                        f"| {given['blamed']} of {given['blameless']} |"
                    )


def print_accuracy() -> None:
    from mnemoscope.kernel.models import judges  # The release, which also runs this file, has none.

    print(ACCURACY_HEAD)
    print(release.python("-m", "benchmarks.diagnosis", "release", release=True), end="")
    for matcher in ("words", "local") if judges.are_ready() else ("words",):
        seconds: list[float] = []
        for row in accuracy(matcher, seconds):
            print(row, flush=True)
        slowest = statistics.quantiles(seconds, n=20)[-1]
        target = f"; the target is {LOCAL_SECONDS} s" if matcher == "local" else ""
        print(
            f"\n{matcher}: p50 {duration(statistics.median(seconds))}, p95 {duration(slowest)} a case{target}\n"
        )


def time_why(path: Path, which: int, matcher: str | None) -> float:
    """CPU seconds for one planted incident on a newly opened store. The other incident first loads the code."""
    incidents = [ONE_CULPRIT, TWENTY_COPIES]
    for incident in (incidents[1 - which], incidents[which]):
        with Store.open(path) as store:
            started = time.process_time()
            finding = _why(store, incident.asked, incident.said, incident.expected, matcher)
            seconds = time.process_time() - started
        assert finding.confirmed and {memory.id for memory in finding.culprits} == incident.planted
    return seconds


def speed(path: Path) -> Iterator[Figure]:
    """The median of 21 processes on each side, taken in turns."""
    for which, name in enumerate(("one culprit", "twenty copies")):
        times: dict[bool, list[float]] = {True: [], False: []}
        for is_release in (True, False) * 21:
            arguments = ("-m", "benchmarks.diagnosis", "time", path, which, "" if is_release else "words")
            times[is_release].append(float(release.python(*arguments, release=is_release)))
        ours, theirs = statistics.median(times[False]), statistics.median(times[True])
        yield Figure(
            f"`why`, {name}", duration(ours), f"the release: {duration(theirs)}", "no slower", ours <= theirs
        )


def _why(store: Store, asked: str, said: str, expected: str | None, matcher: str | None, **options):
    """The release takes no matcher."""
    return store.why(asked, said, expected, **options, **({"matcher": matcher} if matcher else {}))


if __name__ == "__main__":
    keep_out_of_the_users_folders()
    match sys.argv[1:]:
        case ["release"]:
            print(*accuracy(None, [], parts=(True,)), sep="\n")
        case ["time", path, which, matcher]:
            print(time_why(Path(path), int(which), matcher))
        case ["speed", path]:
            print(TABLE_HEAD, *(figure.row() for figure in speed(Path(path))), sep="\n")
        case _:
            print_accuracy()
