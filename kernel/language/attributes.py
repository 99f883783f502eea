"""Things of which a subject has only one, such as a port or a home town, and the answer that a sentence gives."""

import re

from mnemoscope.kernel.language.lexicon import any_of
from mnemoscope.kernel.text.tokens import terms, words

#: A capitalised name of up to three words.
NAME = r"(?:Dr\.? )?[A-Z][\w+#-]*(?: [A-Z][\w+#-]*){0,2}"

#: "Is" may describe a thing in many ways, but a thing has only one of each of these.
_ATTRIBUTES = frozenset(
    terms("""
        name colour color format language editor owner lead manager address region city country timezone zone
        medicine medication provider vendor database branch theme currency plan tier method diet port version
        host hostname domain url email inbox contact phone path directory folder bucket location birthday
        deadline employer doctor dentist wife husband spouse partner boss ceo cto framework shell browser licence
        license model endpoint server ip timeout limit budget price rent salary username engineer supplier bank
        nationality pronouns hometown title role gateway car
    """)
)
_UNSPACED_ATTRIBUTES = ("端口", "版本", "地址", "域名", "邮箱", "时区", "名字", "生日", "负责人")
#: One can have several of these, even where a sentence says "Ann's sister".
_SEVERAL = frozenset(
    terms("sister brother son daughter child cousin friend colleague client customer hobby pet")
)
_CHOSEN = frozenset(("favourite", "favorite", "preferred", "default", "primary"))
#: Words after which only one thing can be true at a time.
_EXCLUSIVE = re.compile(
    r"\b(?:(?:lives?|living|based|located|born|written|hosted|stored|kept|filed|saved|deployed|runs|resides)"
    r" (?:in|on|at)|works (?:at|for|as)|(?:reports|married|defaults|saved|deployed) to|sent from"
    r"|built with|studies at|drives(?= an? [A-Z])|(?:replies|answers|responses) in"
    r"|(?:owned|led|managed|maintained) by|(?:named|called)(?! (?:the|an?|him|her|it|me) )"
    r"|wohnt in|lebt in|arbeitet bei|vive (?:en|a)|mora em|woont in|trabaja en|habite à|travaille chez"
    r"|жив[её]т в) |住在",
    re.I,
)
_CHOICE = re.compile(
    r"\b[Uu]ses? ([\w+#.-]+(?: [A-Z][\w+#.-]*)?) as (?:the|its|our|his|her|their) "
    r"|\b(?:[Pp]refers?|uses|(?<=We )use) ([A-Z][\w+#.-]*) for "
    r"|^(?:The|Our|My) [\w -]{3,40} is in ([A-Z][a-z]+(?: [A-Z][a-z]+)?)$|は(\w{1,8})に住ん"
)
_COPULA = re.compile(r" (?:is|ist|es|est)(?: now| currently)? (?:(?:at|on) (?=\S*[./\d]))?|: |：| = |是")
#: Every sentence in ASCII that has an answer has one of these words, or a colon.
_CUES = frozenset(re.findall("(?<![a-z])(?!with|from)[a-z]{4,}", _EXCLUSIVE.pattern)) | frozenset(
    ("live", "led", "use", "uses", "prefer", "prefers", "is", "ist", "es", "est", "=")
)
_ANSWER = re.compile(
    rf"(?:the |an? )?(?P<answer>{NAME}(?![\w/@]|[.:]\S)|\S*[/@\d]\S*|\S+\.\S+"
    r"|[^\W\d][\w-]*(?: [^\W\d][\w-]*)?(?=,|$))"
)
_ADJECTIVES = any_of("""
    slow fast good bad great fine ok okay valid invalid new old up down on off big small large full empty ready
    busy free cheap broken stale live open safe secure unique wrong right correct high low nice kind sick away
    here there out in gone done known unknown public private hard easy simple complex healthy flaky
""")
#: "The editor is slow" describes an editor, where "The editor is vim" names one.
_DESCRIBES = re.compile(
    rf"(?:not|very|too|still|also|[a-z]+ly) \w+|[a-z]+(?:ed|ing|ble|ful|less|ive|ous|al|ent|ant|ary|ic)(?: \w+)?"
    rf"|{_ADJECTIVES}"
)


def is_attribute(noun_phrase: str) -> bool:
    """Whether it names something of which a thing has only one: "Ann's dentist", "the port of the API"."""
    if _is_chosen(noun_phrase) or noun_phrase.endswith(_UNSPACED_ATTRIBUTES):
        return True
    is_plural = noun_phrase.endswith("s") and not noun_phrase.endswith(("ss", "pronouns"))
    return not is_plural and not _ATTRIBUTES.isdisjoint(_noun(noun_phrase))


def answer_span(sentence: str) -> tuple[int, int] | None:
    """Where a sentence gives the one thing that can be true: "Oslo" in "Ann lives in Oslo"."""
    lowered = sentence.lower()
    cues = _CUES.intersection(lowered.split())
    if not cues and sentence.isascii() and ":" not in sentence:
        return None
    if ("use" in lowered or "prefer" in lowered or " is in " in lowered or "住ん" in lowered) and (
        choice := _CHOICE.search(sentence)
    ):
        return choice.span(choice.lastindex or 0)
    if (cues - {"is"} or not sentence.isascii()) and (link := _EXCLUSIVE.search(sentence)):
        answer = _ANSWER.match(sentence, link.end())
        return answer.span("answer") if answer else None
    # In plain English the link is an "is", and starting there saves most of the search.
    start = max(sentence.find(" is "), 0) if sentence.isascii() and ":" not in sentence else 0
    if not (link := _COPULA.search(sentence, start)) or not (answer := _ANSWER.match(sentence, link.end())):
        return None
    head, given = sentence[: link.start()], answer["answer"]
    if ":" in link[0] and given[0].isupper() and re.match(" [a-z]", sentence[answer.end() :]):
        # After a colon, a capital only opens a sentence.
        return None
    if link[0].endswith(" at ") and "/" in given:
        return answer.span("answer")
    if is_attribute(head):
        if _DESCRIBES.fullmatch(given) and not _is_chosen(head):
            return None
        return answer.span("answer")
    is_definite = lowered.startswith(("the ", "our ", "my ")) or "'s " in head or "’s " in head
    is_named = given.istitle() and answer.end() == len(sentence)
    if is_definite and is_named and _SEVERAL.isdisjoint(_noun(head)):
        return answer.span("answer")
    return None


def _is_chosen(noun_phrase: str) -> bool:
    lowered = noun_phrase.lower()
    return "lieblings" in lowered or not _CHOSEN.isdisjoint(words(lowered))


def _noun(noun_phrase: str) -> list[str]:
    before_any_preposition = noun_phrase.partition(" of ")[0].partition(" for ")[0]
    return terms(before_any_preposition.rstrip().removesuffix(" number").rpartition(" ")[2])
