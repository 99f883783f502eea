"""Amounts, times, dates and identifiers, compared by what they mean: 6 pm is 18:00, and two weeks is 14 days.

`text/values.py` reads values for the index and is part of the file format. This reading is free to improve.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose

from mnemoscope.kernel.language.units import (
    CURRENCIES,
    MONTHS,
    SHORT_MONTHS,
    SPACED_UNIT,
    UNITS,
    UNSPACED_UNIT,
    WEEKDAYS,
)
from mnemoscope.kernel.text.tokens import is_unspaced


@dataclass(frozen=True, slots=True)
class Value:
    #: "number" with no unit; "clock", "date", "weekday" or "code"; or a unit's dimension, such as "duration".
    dimension: str
    #: Each amount that it may mean, in base units: "7 o'clock" has two. A date has (year, month, day), 0 if unsaid.
    amounts: tuple[float, ...] = ()
    #: The number as written, without its unit. For a code, the whole of it.
    figure: str = ""
    #: The seconds in the period of a rate, as in "100 requests per minute"; otherwise 0.
    per: float = 0


def agreement(claimed: Value, found: Value) -> float:
    """1 if both mean the same, 0 if they differ, and between where one leaves out a unit or part of a date."""
    if claimed.per and found.per and claimed.per != found.per:
        return 0.0
    for rate, period in ((claimed, found), (found, claimed)):
        if rate.per and rate.dimension == "number" and period.dimension == "duration":
            # Twice a year is every six months.
            return float(isclose(rate.amounts[0] * period.amounts[0], rate.per))
    if claimed.dimension == found.dimension == "date":
        return _dates_agree(claimed.amounts, found.amounts)
    if "code" in (claimed.dimension, found.dimension):
        return float(claimed.figure == found.figure)
    if is_comparable(claimed, found):
        return float(
            any(_amounts_agree(claimed, a, found, b) for a in claimed.amounts for b in found.amounts)
        )
    if claimed.dimension == "date":
        return 0.5 if found.dimension == "number" and claimed.amounts[0] == found.amounts[0] else 0.0
    if claimed.dimension == "number":
        is_part = found.dimension == "date" and claimed.amounts[0] in (found.amounts[0], found.amounts[2])
        return 1.0 if is_part or claimed.figure == found.figure else 0.0
    return 0.7 if found.dimension == "number" and claimed.figure == found.figure else 0.0


def is_comparable(one: Value, other: Value) -> bool:
    """Whether two values measure the same kind of thing."""
    dimensions = {one.dimension, other.dimension}
    return len(dimensions) == 1 or ("money" in dimensions and dimensions <= CURRENCIES)


def _amounts_agree(claimed: Value, one: float, found: Value, other: float) -> bool:
    if claimed.dimension == "number" and one == other and "." in claimed.figure:
        # 3.1 and 3.10 are one number but two versions.
        return claimed.figure == found.figure
    if (
        claimed.dimension in ("duration", "data")
        and claimed.figure != found.figure
        and not _same_unit(claimed, found)
    ):
        # A month is about 30 days, and a gigabyte is 1,000 or 1,024 megabytes.
        is_loose = claimed.dimension == "data" or one > 28 * 86_400
        return isclose(one, other, rel_tol=0.025 if is_loose else 1e-9)
    return isclose(one, other, rel_tol=1e-12)


def _same_unit(one: Value, other: Value) -> bool:
    return isclose(one.amounts[0] * float(other.figure), other.amounts[0] * float(one.figure))


def _dates_agree(claimed: tuple[float, ...], found: tuple[float, ...]) -> float:
    shared = [(a, b) for a, b in zip(claimed, found, strict=True) if a and b]
    if not shared or any(a != b for a, b in shared):
        return 0.0
    if claimed[2] and not found[2]:
        return 0.7 if len(shared) > 1 else 0.3
    return 1.0 if len(shared) > 1 or not claimed[0] or not claimed[1] else 0.5


_MONTH_NUMBERS = MONTHS | SHORT_MONTHS
_MONTH = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
_LETTER = r"a-zµÀ-ɏͰ-ԯ"
_END = rf"(?![{_LETTER}\d_]|[.,]\d)"
_NUMBER = r"\d{1,3}(?:[,.'\u202f\u00a0 ]\d{3}){1,8}(?:[.,]\d\d?)?(?!\d)|\d{1,40}(?:[.,]\d{1,20})?"
_SCALES = {
    "k": 1e3,
    "thousand": 1e3,
    "grand": 1e3,
    "million": 1e6,
    "millionen": 1e6,
    "mio": 1e6,
    "billion": 1e9,
}
_SCALES |= {"hundred": 100, "千": 1e3, "천": 1e3, "万": 1e4, "萬": 1e4, "만": 1e4, "亿": 1e8, "億": 1e8}
_AFTERNOON = (
    r"p\.?m\b|in\sthe\s(?:afternoon|evening)|at\snight|abends|nachmittags|de\sla\s(?:tarde|noche)|du\ssoir"
    r"|下午|晚上|傍晚|午後|夜|오후"
)
_MORNING = (
    r"a\.?m\b(?!\s[a-z]*tag)|in\sthe\smorning|morgens|früh\b|de\sla\smañana|da\smanhã|du\smatin"
    r"|上午|早上|早晨|凌晨|午前|朝|오전"
)
# Starts at a digit. Repeats are bounded, so that no text takes quadratic time.
_NUMERIC = re.compile(
    rf"""
      (?P<y1>\d{{4}})(?:[-/.]|\ ?[年년])\ ?(?P<m1>[01]?\d)
      (?:(?:[-/.]|\ ?[月월])\ ?(?P<d1>[0-3]?\d)(?!\d)(?:t|\ ?[日号일])?|\ ?[月월])
    | (?P<m2>[01]?\d)\ ?[月월](?:\ ?(?P<d2>[0-3]?\d)\ ?[日号일])?
    | (?P<phone>(?!\d{{3}}(?:\ \d{{3}})+(?!\d|\ \d))\d{{3,5}}(?:\ \d{{3,7}}){{2,3}}|0\d{{2,4}}\ \d{{6,8}}){_END}
    | (?P<d3>[0-3]?\d)[./](?P<m3>[01]?\d)[./](?P<y3>\d{{4}})(?!\d)
    | (?P<d4>[0-3]?\d)(?:st|nd|rd|th|er|\.)?\ (?:of\ |de\ )?(?P<m4>{_MONTH})\b(?:,?\ (?:de\ )?(?P<y4>\d{{4}})\b)?
    | (?P<hour>[012]?\d)(?:
        (?::|h(?=\d)|\.(?=\d\d\ ?(?:[ap]\.?m\b|uhr)))(?P<minute>[0-5]\d)(?::\d\d)?(?!\d)(?:\ ?uhr)?
      | \ ?(?:uhr\b|o['’]clock)|(?=\ ?(?:{_AFTERNOON}|{_MORNING}))(?=\ ?[a-z])
      | \ ?[点點時시](?![間간])(?:\ ?(?P<minutes>[0-5]?\d)[分분]?)?
      )(?:\ ?(?:(?P<pm>{_AFTERNOON})|(?P<am>{_MORNING})))?
    | (?P<sides>\d{{1,6}}(?:\ ?(?:[x×]|by)\ ?\d{{1,6}}){{1,3}})(?:\ ?(?:px|pixels))?{_END}
    | (?P<year>[12]\d{{3}})(?:[年년]|s\b)
    | (?!\d+(?:-\d+){{2}}|\d+-\d{{5}}|\d{{3}}-\d{{4}}|(?![12][089])\d{{4}}-\d{{4}}|\d+\.\d\d?\.\d|\d+\.\d{{3}}\.\d\d?\b)
      (?P<number>{_NUMBER})(?:,[-–])?(?:\ ?(?P<scale>{"|".join(_SCALES)})(?![a-z米克]))?
      (?:[\ \u00a0-]?(?P<unit>{UNSPACED_UNIT}|(?:{SPACED_UNIT})(?![{_LETTER}\d_]))|(?:st|nd|rd|th|x)?{_END})
    """,
    re.VERBOSE | re.I,
)
_MONTH_FIRST = (
    rf"(?P<m>{_MONTH})\b\.?(?: (?P<d>[0-3]?\d)(?:st|nd|rd|th)?(?![\w:]|[.,]\d))?"
    r"(?:,? (?:de |of )?(?P<y>\d{4})\b)?"
)
_CODE = re.compile(r"(?:[a-z]{2,12}://|~?\.{0,2}/|--)?[a-z\d_]+(?:(?:[-.@/+]|:(?=\d))[a-z\d_]+)*", re.I)
_LONGEST_COMPOUND = 200
_IS_CODE = re.compile(r"[\d_@]|://|^--|^[~./]|[a-z\d]{2}\.[a-z]{2}", re.I)
_WEEKDAY = "|".join(name for name in WEEKDAYS if is_unspaced(name))
#: Where a value may start.
_START = (
    rf"(?P<weekday>{_WEEKDAY})日?|(?P<currency>[$€£¥₩₹]|\b(?i:usd|eur|gbp|chf)) ?(?=\d)"
    rf"|(?P<digit>\d)|(?P<word>(?<![a-zA-Z\d])(?:--|~?\.{{0,2}}/)?[A-Z{_LETTER}_]+)"
)
_RATE = re.compile(rf"(?: [^\W\d]+)? ?(?:per |an? |/|pro |im |al |par |por )(?P<unit>{SPACED_UNIT})\b", re.I)
_MAY_HOLD_ONE = re.compile(r"[\d_@/]|--|\.[a-zA-Z]|[周星礼曜요]")
_CALENDAR_WORDS = frozenset(MONTHS) | frozenset(WEEKDAYS)
_WORD = re.compile(r"[^\W\d_]+")


def find_values(text: str) -> Iterator[tuple[int, int, Value]]:
    """(start, end, value) for each value in a text whose numbers are in digits."""
    sign = 0 if not _CALENDAR_WORDS.isdisjoint(_WORD.findall(text.lower())) else _sign_in(text)
    if sign is None:
        return
    position, starts = sign, re.compile(_START)
    while start := starts.search(text, position):
        position, value = _read(start)
        if value:
            yield start.start(), position, value


def _sign_in(text: str) -> int | None:
    """Where the word before the first sign of a value starts: a month's short name may stand there."""
    sign = _MAY_HOLD_ONE.search(text)
    return text.rfind(" ", 0, max(text.rfind(" ", 0, sign.start()), 0)) + 1 if sign else None


def _read(start: re.Match[str]) -> tuple[int, Value | None]:
    """The value that starts here, if any, and where reading goes on."""
    text, at = start.string, start.start()
    if name := start["weekday"]:
        return start.end(), Value("weekday", (WEEKDAYS[name],))
    if word := start["word"]:
        if word.lower() in WEEKDAYS:
            return start.end(), Value("weekday", (WEEKDAYS[word.lower()],))
        if (
            word.lower() in _MONTH_NUMBERS
            and (date := re.compile(_MONTH_FIRST, re.I).match(text, at))
            and _is_date(date)
        ):
            return date.end(), _date(date["y"], date["m"], date["d"])
        if word[0].isalpha() and "_" not in word and text[start.end() : start.end() + 1] in " ,":
            return start.end(), None
    elif numeric := _NUMERIC.match(text, start.end() if start["currency"] else at):
        return _numeric(numeric, start["currency"])
    if (code := _CODE.match(text, at)) and _IS_CODE.search(code[0]):
        figure = re.sub(r"^v(?=\d)|^https?://|(?<=[a-z\d])-", "", code[0].lower())
        return code.end(), Value("code", figure=figure)
    # Reading a long run again from each of its parts would take quadratic time.
    return (code if code and len(code[0]) > _LONGEST_COMPOUND else start).end(), None


def _is_date(match: re.Match[str]) -> bool:
    """Whether a month's name stands for the month: "may" and "march" are verbs too."""
    name = match["m"]
    if match["d"] or match["y"]:
        return True
    if name.lower() in ("may", "march", "mars", "august"):
        return name[0].isupper() and (match.start() > 0 or len(match.string) < 8)
    return name.lower() in MONTHS


def _date(year: str | None, month: str, day: str | None) -> Value:
    number = int(month) if month.isdecimal() else _MONTH_NUMBERS.get(month.lower(), 0)
    return Value("date", (int(year or 0), number, int(day or 0)), day or year or "")


def _numeric(match: re.Match[str], currency: str | None) -> tuple[int, Value]:
    end = match.end()
    if written := match["number"]:
        figure = _figure(written)
        amount = float(figure) * _SCALES.get((match["scale"] or "").lower(), 1)
        figure = f"{amount:.0f}" if match["scale"] else figure
        dimension, size = UNITS.get((currency or match["unit"] or "").lower(), ("number", 1))
        per = 0.0
        if (rate := _RATE.match(match.string, end)) and (period := UNITS.get(rate["unit"].lower())):
            per = period.size if period.dimension == "duration" else 0.0
        return end, Value(dimension, (amount * size,), figure, per)
    if match["hour"]:
        return end, _clock(match)
    if sides := match["sides"]:
        return end, Value("code", figure="x".join(re.findall(r"\d+", sides)))
    if phone := match["phone"]:
        return end, Value("code", figure=phone.replace(" ", ""))
    if year := match["year"]:
        return end, Value("number", (int(year),), year)
    parts = {name[0]: part for name, part in match.groupdict().items() if part}
    return end, _date(parts.get("y"), parts["m"], parts.get("d"))


def _figure(written: str) -> str:
    """A number with a point for its decimals and no separator of thousands."""
    if grouped := re.fullmatch(r"([1-9]\d{0,2}(?:\D\d{3})+)(?:\D(\d\d?))?", written):
        return re.sub(r"\D", "", grouped[1]) + (f".{grouped[2]}" if grouped[2] else "")
    whole, *decimals = re.split(r"\D", written)
    return f"{whole}.{''.join(decimals)}" if decimals else whole


def _clock(match: re.Match[str]) -> Value:
    hour, minute = int(match["hour"]), int(match["minute"] or match["minutes"] or 0)
    before = match.string[max(0, match.start() - 4) : match.start()]
    hours = [hour]
    if match["pm"] or re.search(f"(?:{_AFTERNOON}) ?$", before):
        hours = [hour % 12 + 12]
    elif match["am"] or re.search(f"(?:{_MORNING}) ?$", before):
        hours = [hour % 12]
    elif hour < 12 and not match["hour"].startswith("0"):
        hours = [hour, hour + 12]
    return Value("clock", tuple(60 * h + minute for h in hours), "" if minute else str(hour))
