"""Instants: as people type them, as they are shown, and as whole microseconds for the index."""

import re
from datetime import UTC, datetime, timedelta

from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.model import Write

#: Stand-ins for an open or unknown bound, beyond any real instant.
DAWN = -(2**62)
NEVER = 2**62

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LAST_WEEKDAY = re.compile(r"\blast\s+(?=(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b)", re.IGNORECASE)
_DAY_OR_MONTH_FIRST = re.compile(
    r"(?<![\d:/.-])(\d{1,2})[/.-](\d{1,2})(?:[/.-]\d{2,4}|(?<=/\d)|(?<=/\d\d))\b"
)


def now() -> datetime:
    return datetime.now(UTC)


def to_micros(instant: datetime) -> int:
    if instant.tzinfo is None:
        raise invalid(f"The time {instant.isoformat()} has no zone. Give it one, such as UTC.")
    return (instant - _EPOCH) // _MICROSECOND


def from_micros(micros: int | None) -> datetime | None:
    """None for an open or unknown bound."""
    if micros is None:
        return None
    try:
        return _EPOCH + _MICROSECOND * micros
    except (OverflowError, TypeError):
        return None


def iso(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")


def spoken(instant: datetime | None) -> str:
    """As in "Tue 15 Sep 2026 14:00 UTC", with seconds only if there are any."""
    if instant is None:
        return "time unknown"
    utc = instant.astimezone(UTC)
    return f"{utc:%a} {utc.day} {utc:%b %Y %H:%M}{f':{utc:%S}' if utc.second else ''} UTC"


def spoken_write_time(write: Write) -> str:
    """Its time, or else the range that the evidence leaves for it."""
    if write.at or not (write.not_before or write.not_after):
        return spoken(write.at)
    if write.not_before and write.not_after:
        return f"between {spoken(write.not_before)} and {spoken(write.not_after)}"
    return f"after {spoken(write.not_before)}" if write.not_before else f"before {spoken(write.not_after)}"


def understand(typed: str, *, relative_to: datetime | None = None) -> datetime:
    """Read ISO or a phrase such as "last tuesday 14:00". With no zone given, it is the local one."""
    text = typed.strip()
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        instant = _understand_phrase(text, relative_to or now())
    try:
        instant = instant if instant.tzinfo else instant.astimezone()
        instant.astimezone(UTC)
    except (OverflowError, ValueError):
        raise invalid(f"The time {typed!r} is out of range. Write it like 2026-09-15T14:00Z.") from None
    return instant


def echo(typed: str, instant: datetime) -> str:
    """Say which instant a typed time became, and in which zone it was read."""
    zone = f" ({instant:%H:%M} {instant.tzname()})" if instant.utcoffset() else ""
    return f"{typed!r} is {spoken(instant)}{zone}"


def _understand_phrase(text: str, base: datetime) -> datetime:
    if (match := _DAY_OR_MONTH_FIRST.search(text)) and _either_could_be_the_month(match):
        raise invalid(f"{text!r} could put the day or the month first. Write it like 2026-09-15 14:00.")
    instant = None
    # A bare number would be taken for a day or a year, when a write's number is likelier.
    if text and len(text) < 100 and not text.lstrip("-").isdigit():
        import dateparser  # Slow to import, and ISO input never needs it.

        instant = dateparser.parse(
            _LAST_WEEKDAY.sub("", text),
            languages=["en"] if text.isascii() else None,
            settings={"PREFER_DATES_FROM": "past", "RELATIVE_BASE": base.astimezone().replace(tzinfo=None)},
        )
    if instant is None:
        raise invalid(
            f"{text!r} is not a time that can be read. Write it like 2026-09-15T14:00Z or "
            '"last tuesday 14:00", or give a write\'s number as @41.'
        )
    return instant


def _either_could_be_the_month(match: re.Match[str]) -> bool:
    first, second = int(match[1]), int(match[2])
    return first != second and max(first, second) <= 12
