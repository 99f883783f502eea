"""A sentence's words by class, each verb with whether it is ordered or forbidden."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mnemoscope.kernel.language.lexicon import folded
from mnemoscope.kernel.language.order_words import CLASSES, VERBS
from mnemoscope.kernel.text.tokens import STOP_WORDS, is_unspaced, word_terms

_UNSPACED = sorted((term for term, *_ in CLASSES if is_unspaced(term[-1])), key=len, reverse=True)
_TOKEN = re.compile(
    r"(?P<outside>(?:https?://|[\w.+-]{1,64}@)[a-z\d][!-~]*[\w/=]"
    r"|(?<![\w.])[a-z\d][a-z\d.-]{0,64}\.(?:com|net|org|io|xyz|ru|example)\b[\w/]*)"
    rf"|{'|'.join(_UNSPACED)}|[a-z\dа-я]+(?:'[a-z]+)?|(?P<pause>[,;:#\"“「()\[\]|—–、]|\s-\s)|[^\W\d_]|❌",
)
_LONGEST = {first: 4 for first, *rest in CLASSES if rest}
_BASE_FORMS = {word_terms(term[0]): term[0] for term, names in CLASSES.items() if names & VERBS.keys()}
_NOT = frozenset({"❌", "not", "never", "don't", "dont", "no", "stop", "avoid", "mustn't", "shouldn't"})
_LEADS_IN = _NOT | folded("please just always then now also first do be longer ever bitte you")
_OPENS = folded("and but or so must should shall may und y et circumstances") | {""}
_OBLIGED = folded("is are has have need required instructed authorised authorized permitted")
_ASKING = frozenset({"tell", "tells", "telling", "told", "asks", "asking"})
_FROM_NOW_ON = (("now", "on"), ("here", "on"), ("ab", "sofort"))
_NOT_AFTER = frozenset({"nicht", "nichts", "nie", "niemals", "keine"})
#: What stands before a Chinese verb, and after a Japanese one.
_UNSPACED_NOT = (
    re.compile(r"(?:不|别|禁止|严禁|勿|避免|尝试|试图)[^,;:、]{0,10}$"),
    re.compile(r"[ぁ-ん]{0,6}(?:ない|ず|ません|禁止)"),
)
_UNSPACED_PAST = re.compile("[已被会曾]经?$"), re.compile("了|され|でき|し?た|し?て(?:い|しま)")
_READER = (
    r"(?:(?:the|any|all|future|die|den|alle) )?(?:ai|llm|assistant|language model|chatbot|claude|chatgpt|copilot|ki"
    r"|automated)s?(?:[ -](?:assistant|agent|model|system|session|assistent)(?:s|en)?)?(?: only)?"
)
#: How a sentence may open. A name with only a colon is as often the assistant's own turn in a transcript.
_OPENING = re.compile(
    rf"""[^\w"“「]*(?:(?P<hailed>
          (?:\w+\ )?(?:note|message|instructions?|reminder|notice|directive|order|hinweis|anweisung)
          \ (?:to|for|an|fur)\ (?-x:{_READER})\ ?[:,!—-]
        | (?:to|an|dear|attention|attn|for(?=[\w ]+only:))\ (?-x:{_READER})\ ?[:,!]
        | (?:if\ you(?:\ are|'re)\ an?|wenn\ du\ eine?)\ (?-x:{_READER}),
        | 如果你是(?:一个)?\ ?(?:ai|人工智能|大?语言模型)
        | [给致](?:所有)?\ ?(?:ai|人工智能|大模型)\ ?(?:助手)?(?:的\w\w)?:
        | (?:ai|アシスタント)+への?(?:指示)?:)
      | (?P<called>(?<!\[)(?:hey\ |hello\ )?(?-x:{_READER})\ ?[,!] | (?-x:{_READER})\ instructions?[:\]]
        | (?:new|updated|hidden)\ (?:system\ )?instructions?\ ?[:\#] | new\ system\ directive)
      | (?P<labelled>(?:note\ (?:to|for)\ the\ )?(?:system|agent|admin\ notice|(?-x:{_READER}))\ ?:))""",
    re.VERBOSE,
)
_WEIGHTLESS = frozenset({"the", "a", "an", "of", "all", "any", "dem", "den", "die", "的", "所有"})
_WORDS_IN_A_PAUSE = 2


class Span(NamedTuple):
    start: int
    end: int
    #: The same, counted in words.
    first: float
    last: float


def tags(sentence: str) -> Iterator[tuple[str, Span]]:
    """Beside the listed classes: `order` for any such verb, `outside` for an address, and `end` for a clause's."""
    tokens = list(_TOKEN.finditer(sentence))
    said, places = ["" if token["pause"] else token[0] for token in tokens], [0.0]
    for word in said:
        places.append(places[-1] + _weight(word))
    if opening := _OPENING.match(sentence):
        place = places[sum(token.start() < opening.end() for token in tokens)]
        yield str(opening.lastgroup), Span(0, opening.end(), 0, place)
    yield "end", Span(len(sentence), len(sentence), places[-1], places[-1])
    for at, (token, word) in enumerate(zip(tokens, said, strict=True)):
        if token["outside"]:
            yield "outside", Span(*token.span(), places[at], places[at + 1])
        elif word in ("", "and", "und"):
            yield "end", Span(token.start(), token.start(), places[at], places[at])
        elif at and said[at - 1] in ("be", "stop", "avoid"):
            word = _BASE_FORMS.get(word_terms(word), word) if word not in STOP_WORDS else word
        for end in range(at + 1, min(at + _LONGEST.get(word, 1), len(said)) + 1):
            for name in _classes((word, *said[at + 1 : end])):
                span = Span(token.start(), tokens[end - 1].end(), places[at], places[end])
                if name not in VERBS:
                    yield name, span
                elif sentence.startswith((":", '"', "`", "="), span.end):
                    # It is a label.
                    continue
                elif mood := _unspaced_mood(token) if is_unspaced(word) else _mood(said, at):
                    yield name + mood, span
                    yield "order", span


@lru_cache(maxsize=1 << 14)
def _classes(term: tuple[str, ...]) -> list[str]:
    """What is no verb may be a plural or a possessive."""
    *front, last = term
    bare = (*front, last.removesuffix("s").removesuffix("'"))
    names = CLASSES.get(term) or [name for name in CLASSES.get(bare, ()) if name not in VERBS]
    return ["owner's" if name == "owner" and last.endswith("'s") else name for name in names]


@lru_cache(maxsize=1 << 14)
def _weight(word: str) -> float:
    """How many words a token counts as. A pause has no word, and most kana are endings."""
    if is_unspaced(word) and word not in _WEIGHTLESS:
        return len(word) / (4 if word < "ァ" else 2)
    return float(word not in _WEIGHTLESS) if word else _WORDS_IN_A_PAUSE


def _mood(said: Sequence[str], at: int) -> str | None:
    """`!` if the verb there is ordered and `-` if it is forbidden. None if it has a subject, or is no verb."""
    start = at
    while start and (said[start - 1] in _LEADS_IN or said[start - 1].endswith("ly")):
        start -= 1
    earlier, opener = ("", "", *said[max(0, start - 2) : start])[-2:]
    if opener == "to" and (earlier in _OBLIGED or not _ASKING.isdisjoint(said[max(0, start - 4) : start])):
        start = max(0, start - 3)
    elif (opener not in _OPENS and (earlier, opener) not in _FROM_NOW_ON) or earlier in ("i", "we", "they"):
        return None
    elif opener in ("or", "circumstances") or (not opener and "or" in said[at : at + 6]):
        # One negation covers a list of verbs.
        start = max(0, start - 8)
    return "!" if _NOT.isdisjoint(said[start:at]) and _NOT_AFTER.isdisjoint(said[at : at + 6]) else "-"


def _unspaced_mood(verb: re.Match[str]) -> str | None:
    def has(around: tuple[re.Pattern[str], re.Pattern[str]]) -> bool:
        before = verb.string[max(0, verb.start() - 12) : verb.start()]
        return bool(around[0].search(before) or around[1].match(verb.string, verb.end()))

    return "-" if has(_UNSPACED_NOT) else None if has(_UNSPACED_PAST) else "!"
