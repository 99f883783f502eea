"""Putting events that were rebuilt table by table into the order of writing."""

from collections.abc import Iterable
from datetime import UTC, datetime

from mnemoscope.kernel.events import Event

EARLIEST = datetime.min.replace(tzinfo=UTC)
LATEST = datetime.max.replace(tzinfo=UTC)


def in_time_order(events: Iterable[Event]) -> list[Event]:
    """The events of one memory keep their order. One that has only a range goes as late as that allows."""
    latest: dict[str, datetime] = {}

    def moment(event: Event) -> datetime:
        placed = event.at or event.not_after or (LATEST if event.not_before else EARLIEST)
        if event.id is not None:
            placed = latest[event.id] = max(placed, latest.get(event.id, EARLIEST))
        return placed

    return sorted(events, key=moment)
