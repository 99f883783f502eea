"""What a sentence claims: that some subject has some value."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from mnemoscope.kernel.forensics.audit.corpus import subject_terms
from mnemoscope.kernel.text.units import MEASURES
from mnemoscope.kernel.text.values import Value, values

_LONGEST_SENTENCE = 400
_MOST_VALUES = 6
_SENTENCE_END = re.compile(r"[.!?;](?<!\b[A-Z][a-z].)(?<!\b[A-Z].)\s+|。|；|\n")
_LEAD_IN = re.compile(r"^\W*(?:update[d]?|note|correction|reminder|fyi|fact|digest|summary)\W*:\W*", re.I)
_LIGHT = subject_terms("now currently current still always usually set file value number uses")
_OF_THE_PAST = re.compile(
    r"\b(?:was|were|from|not|instead of|than|formerly|previously|longer|until)[ :]*$", re.I
)
# The lookahead only lets a search skip most positions.
_NEGATION = re.compile(r"(?=[ncd])(?:\b(?:not|never|cannot|no(?: longer)?|disabled)\b|n['’]t\b)", re.I)
_NO_BOUND = re.compile(
    r"\bno (?:\w+ ){0,2}(?:limit|cap|maximum|ceiling|threshold)s?\b|\bun(?:limited|capped)\b", re.I
)
_BOUND = re.compile(
    r"\b(?:above|over|under|below|up to|at most|(?:more|less) than|exceed\w*"
    r"|(?:limit(?:ed)?|cap(?:ped)?|max(?:imum)?|ceiling|threshold)(?: of| is| to| at|:)?) $",
    re.I,
)
_OF_BOUNDS = subject_terms("limit cap maximum ceiling threshold unlimited uncapped")
_OF_TRUTH = subject_terms("longer enabled disabled")
_INTRODUCED = re.compile(r"(?:\b(?:is|are|at|to|be|on|in|by|of|for|now)|[:=是为])\s*$", re.I)
_GOES_ON = re.compile(
    r" (?!(?:and|or|but|per|for|in|on|at|with|behind|since|after|now|by|because|as|from|to)\b)\w"
)
_WEEKDAY = re.compile(r"\b((?:mon|tues|wednes|thurs|fri|satur|sun)day)s?\b", re.I)
#: Words after which only one thing can be true at a time.
_LINK = re.compile(
    r"(?P<colon>: )|(?<![^ ])(?i:(?P<verb>(?:lives|living|based|located|born|written|hosted|runs) (?:in|on)"
    r"|works (?:at|for)|(?:reports|married) to|(?:owned|led|managed) by|named|called)"
    r"|is(?! (?:\w+ed|living|born|written)\b)(?: now| currently)?) "
)
_ANSWER = re.compile(
    r"(?:the )?(?P<words>[A-Z][\w+#]*(?: [A-Z][\w+#]*){0,3}|[^\W\d]+(?: [^\W\d]+)?(?=[,.]|$))"
)
#: "Is" may describe a thing in many ways, but a thing has only one of each of these.
_ATTRIBUTES = subject_terms(
    "name colour color format language editor owner lead manager address region city country timezone zone "
    "medicine medication provider vendor database branch theme currency plan tier status method diet"
)
_CHOSEN = re.compile(r"\b(?:favou?rite|preferred|default|primary)\b", re.I)
_SECONDS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
_SECONDS |= {"millisecond": 0, "month": 2_592_000, "year": 31_104_000}
_BYTES = frozenset(MEASURES[unit] for unit in ("kb", "mb", "gb", "tb"))
#: One word is subject enough for these: "Standup is at 9:30".
_PLAIN_SLOTS = ("bound", "time None", *(f"number {MEASURES[sign]}" for sign in "$€£"))


class Claim(NamedTuple):
    subject: frozenset[str]
    #: The kind of value. Only claims of one slot can disagree.
    slot: str
    #: Claims agree if they share any of this.
    value: frozenset[str]
    written: str
    #: The term before a value that means nothing without it, as "port" is.
    label: str | None = None
    #: Whether its form shows that the subject has only one such value.
    exclusive: bool = True


def claims(text: str, about: str = "") -> list[Claim]:
    """The first sentence says what a memory is about, so it is part of each later one's subject."""
    sentences = [part for raw in _SENTENCE_END.split(text) if (part := _LEAD_IN.sub("", raw).strip())]
    found: list[Claim] = []
    topic = _subject(about)
    for number, sentence in enumerate(sentences):
        if number == 1:
            topic |= _subject(sentences[0])
        for claim in _claims(sentence, len(sentences) == 1) if len(sentence) <= _LONGEST_SENTENCE else ():
            if len(subject := claim.subject | topic) >= (1 if claim.slot in _PLAIN_SLOTS else 2):
                found.append(claim._replace(subject=subject) if topic else claim)
    return found


def _claims(sentence: str, is_whole_text: bool) -> Iterator[Claim]:
    denial = _NEGATION.search(sentence)
    if is_whole_text:
        yield Claim(_subject(sentence) - _OF_TRUTH, "truth", frozenset({"no" if denial else "yes"}), "")
    if (denial or "nlimited" in sentence or "ncapped" in sentence) and (free := _NO_BOUND.search(sentence)):
        yield Claim(_subject(sentence) - _OF_BOUNDS, "bound", frozenset({"unbounded"}), free[0])
    if denial and "," not in sentence[: denial.start()]:
        return
    stated = values(sentence)
    for value in stated if len(stated) <= _MOST_VALUES else ():
        if not _is_an_identifier(sentence, value):
            slot, amount = _slot(value)
            yield from _around(sentence, value.span, slot, amount, value.label if value.is_bare else None)
        yield from _bound(sentence, value)
    for day in _WEEKDAY.finditer(sentence) if "day" in sentence else ():
        yield from _around(sentence, day.span(), "weekday", day[1].lower(), None)
    if (link := _LINK.search(sentence)) and (answer := _ANSWER.match(sentence, link.end())):
        subject, words = _subject(sentence[: link.end()]), answer["words"]
        is_typed = any(value.span[0] < answer.end() and link.end() < value.span[1] for value in stated)
        if not is_typed and (said := subject_terms(words) - subject) and not _WEEKDAY.match(words):
            exclusive = bool(
                link["colon"]
                or link["verb"]
                or words[0].isupper()
                or _is_an_attribute(sentence[: link.start()])
            )
            yield Claim(subject, "words", said - {"dr", "mr", "ms"} or said, words, None, exclusive)


def _bound(sentence: str, value: Value) -> Iterator[Claim]:
    """That there is some limit, which disagrees only with there being none."""
    start, end = value.span
    if value.kind == "number" and (word := _BOUND.search(sentence, max(0, start - 16), start)):
        subject = _subject(f"{sentence[: word.start()]} {sentence[start:]}") - _OF_BOUNDS
        subject -= _subject(value.text) if value.unit in MEASURES else {value.number}
        yield Claim(subject, "bound", frozenset({"bounded"}), sentence[word.start() : end], None, False)


def _is_an_attribute(noun_phrase: str) -> bool:
    return bool(
        _CHOSEN.search(noun_phrase) or subject_terms(noun_phrase.rstrip().rpartition(" ")[2]) & _ATTRIBUTES
    )


def _subject(text: str) -> frozenset[str]:
    return subject_terms(text) - _LIGHT


def _around(
    sentence: str, span: tuple[int, int], slot: str, amount: str, label: str | None
) -> Iterator[Claim]:
    before, after = sentence[: span[0]], sentence[span[1] :]
    if _subject(before[-40:]) and not _OF_THE_PAST.search(before[-16:]):
        yield Claim(_subject(f"{before} {after}"), slot, frozenset({amount}), sentence[slice(*span)], label)


def _is_an_identifier(sentence: str, value: Value) -> bool:
    """The 64 of "Room 64 has a projector" says which thing is meant, not what is true of it."""
    start, end = value.span
    if value.kind not in ("number", "name", "version") or value.unit in MEASURES:
        return False
    names_what_precedes = _GOES_ON.match(sentence, end) or sentence[end : end + 1] == ":"
    return bool(names_what_precedes) and not _INTRODUCED.search(sentence[:start][-8:])


def _slot(value: Value) -> tuple[str, str]:
    """Seven days and one week are one value, and both can disagree with two years."""
    if value.unit in _SECONDS:
        try:
            seconds = Decimal(value.number) * (_SECONDS[value.unit] or Decimal("0.001"))
            return "duration", str(seconds.normalize())
        except InvalidOperation:
            pass
    if value.unit in _BYTES:
        return "bytes", f"{value.number} {value.unit}"
    return f"{value.kind} {value.unit}", value.number
