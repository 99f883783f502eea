"""Mnemoscope's own event log: JSON Lines, one write a line."""

import json
from collections.abc import Iterator
from datetime import datetime

from mnemoscope.kernel.events import Event, event_from_json
from mnemoscope.kernel.formats.capture import Capture
from mnemoscope.kernel.formats.reader import Profile, Reading

PROFILE = Profile(
    format="event-log",
    history="full",
    records=("every write, with both clocks", "provenance, trust and scope", "dependencies and traces"),
    unknown=("whether the log was edited", "how the agent ranked memories"),
)


def detect(capture: Capture) -> bool:
    if capture.sqlite or not capture.path.is_file():
        return False
    with capture.path.open("rb") as file:
        return file.read(1) == b"{"


def read(capture: Capture) -> Reading:
    return Reading(PROFILE, _events(capture))


def _events(capture: Capture) -> Iterator[Event]:
    with capture.path.open(encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield event_from_json(json.loads(line), datetime.fromisoformat, f"line {number}")
