"""Timing, and the table that every benchmark's figures end up in."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    measure: str
    result: str
    #: The peer or baseline that ran beside it.
    beside: str = ""
    target: str = ""
    #: None where no target applies at this size.
    met: bool | None = None

    def row(self) -> str:
        verdict = {None: "", True: ": met", False: ": **missed**"}[self.met]
        return (
            f"| {self.measure} | {self.result} | {self.beside} | {self.target + verdict if verdict else ''} |"
        )


TABLE_HEAD = "| Measure | Mnemoscope | Beside it | Target |\n|---|---|---|---|"


@dataclass(frozen=True)
class Timings:
    seconds: list[float]

    @property
    def p50(self) -> float:
        return statistics.median(self.seconds)

    @property
    def p95(self) -> float:
        return statistics.quantiles(self.seconds, n=20, method="inclusive")[-1]

    def __str__(self) -> str:
        return f"p50 {duration(self.p50)}, p95 {duration(self.p95)}"


def timed(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def time_each(call: Callable[[object], object], inputs: Iterable[object]) -> Timings:
    return Timings([timed(lambda item=item: call(item)) for item in inputs])


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f} ms"


@dataclass(frozen=True)
class Finished:
    seconds: float
    megabytes: float
    output: dict

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:.0f} MB"


# A child's peak memory starts at its parent's size, so a small go-between starts it and reports.
_GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:])
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def command(*args: object) -> Finished:
    """Run the command line cold, with --json."""
    line = [sys.executable, "-m", "mnemoscope.workbench", *map(str, args), "--json"]
    done = subprocess.run(
        [sys.executable, "-c", _GO_BETWEEN, *line], capture_output=True, text=True, check=True
    )
    output = json.loads(done.stdout)
    if "error" in output:
        raise RuntimeError(f"{args[0]}: {output['error']['message']}")
    seconds, peak = done.stderr.split()[-2:]
    return Finished(float(seconds), int(peak) / (1024**2 if sys.platform == "darwin" else 1024), output)


def keep_out_of_the_users_folders() -> None:
    for name in ("MNEMOSCOPE_CONFIG_DIR", "MNEMOSYNE_DATA_DIR", "HERMES_HOME"):
        os.environ[name] = tempfile.mkdtemp(prefix="mnemoscope-bench-")
