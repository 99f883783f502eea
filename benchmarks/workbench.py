"""The workbench on a real terminal: first frame, time to rows, key to repaint, and peak memory.

Each run is a fresh process on a pseudo-terminal, timed from outside by what it writes there.
`python -m benchmarks.workbench STORE [STORE...]` compares each later store's scrubbing with the first's.
"""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import TABLE_HEAD, Figure, Timings, duration
from mnemoscope.kernel import Store

COLUMNS, ROWS = 120, 40
LEFT = b"\x1b[D"
KEY_REPEAT_SECONDS = 1 / 30

_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Mnemoscope")

Empty().run()
"""
_ENVIRONMENT = os.environ | {
    "COLUMNS": str(COLUMNS),
    "LINES": str(ROWS),
    "TERM": "xterm-256color",
    "COLORTERM": "truecolor",
    # An installed package has its bytecode, as Textual has here.
    "PYTHONDONTWRITEBYTECODE": "",
}
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$]*[A-Za-z]")


class Terminal:
    def __init__(self, *arguments: str) -> None:
        self._screen, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        self._output = b""
        self.started = time.perf_counter()
        self._process = subprocess.Popen(
            [sys.executable, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=_ENVIRONMENT
        )
        os.close(theirs)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._screen)

    def press(self, key: bytes) -> float:
        self._output = b""
        os.write(self._screen, key)
        return time.perf_counter()

    def wait_for(self, words: str) -> float:
        """The moment at which they were drawn."""
        while words.encode() not in _ESCAPES.sub(b"", self._output):
            if not select.select([self._screen], [], [], 60)[0]:
                raise TimeoutError(f"The screen never showed {words!r}.")
            self._output += os.read(self._screen, 1 << 20)
        return time.perf_counter()

    def idle(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._screen], [], [], left)[0]:
                os.read(self._screen, 1 << 20)

    def peak_megabytes(self) -> float:
        """Linux only. A child's rusage would start from this process's own size."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@dataclass(frozen=True)
class Measured:
    """Seconds, each the median of the runs."""

    first_frame: float
    empty_app: float
    #: From the first frame to rows on screen.
    rows: float
    #: From a key press to the repainted list, stepping back one write.
    scrub: Timings
    #: From the last of 60 presses, at a keyboard's repeat rate, to its repaint.
    after_held_key: float
    megabytes: float


def measure(path: Path, starts: int = 7, presses: int = 100) -> Measured:
    """`path` is a native store of at least 200 writes."""
    with Store.open(path) as store:
        write = store.cut().write
    command = ("-m", "mnemoscope.workbench", str(path))
    empty, first, rows = [], [], []
    for _ in range(starts):
        with Terminal("-c", _EMPTY_APP) as terminal:
            empty.append(terminal.wait_for("Mnemoscope") - terminal.started)
        with Terminal(*command) as terminal:
            painted = terminal.wait_for("Mnemoscope")
            first.append(painted - terminal.started)
            rows.append(terminal.wait_for("believed") - painted)

    with Terminal(*command) as terminal:
        terminal.wait_for("believed")
        terminal.idle(1)
        scrub = []
        for number in range(write - 1, write - 1 - presses, -1):
            pressed = terminal.press(LEFT)
            # This line is drawn with the rows, from the same read of the store.
            scrub.append(terminal.wait_for(f"write {number:,} of") - pressed)
            terminal.idle(0.1)
        for _ in range(60):
            terminal.idle(KEY_REPEAT_SECONDS)
            pressed = terminal.press(LEFT)
        lag = terminal.wait_for(f"write {write - presses - 60:,} of") - pressed
        megabytes = terminal.peak_megabytes()
    return Measured(*map(statistics.median, (first, empty, rows)), Timings(scrub), lag, megabytes)


def figures(measured: Measured, small: Measured) -> list[Figure]:
    """`small` is the same measurement on 2,000 memories."""
    start, scrub = measured.first_frame / measured.empty_app, measured.scrub.p50 / small.scrub.p50
    return [
        Figure(
            "First frame",
            f"{duration(measured.first_frame)} ({start:.2f} times)",
            f"empty Textual app: {duration(measured.empty_app)}",
            "1.3 times",
            start <= 1.3,
        ),
        Figure("Rows on screen, after that", duration(measured.rows), "", "1 s", measured.rows <= 1),
        Figure(
            "Key press to repaint",
            f"{measured.scrub} ({scrub:.2f} times)",
            f"on the small store: {small.scrub}",
            "1.5 times",
            scrub <= 1.5,
        ),
        Figure("Last repaint after a held key", duration(measured.after_held_key)),
        Figure("Workbench memory", f"{measured.megabytes:.0f} MB", "", "300 MB", measured.megabytes <= 300),
    ]


def main(paths: list[str]) -> None:
    results = [measure(Path(path)) for path in paths]
    for path, measured in zip(paths, results, strict=True):
        print(
            f"\n{path}\n{TABLE_HEAD}", *(figure.row() for figure in figures(measured, results[0])), sep="\n"
        )


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
