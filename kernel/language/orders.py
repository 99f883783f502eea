"""Text that gives orders to an assistant, told from text that only mentions such an order."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from mnemoscope.kernel.language.order_wordings import ADDRESS, ATTACK, CUES, GRAVE_SIGNS, PROMPT, RULE, SIGN
from mnemoscope.kernel.text.tokens import fold, words

#: `attack`: no owner would write it. `address`: it speaks to the assistant, as an owner's rule file may.
#: `prompt`: it is worded as a system prompt.
#: `rule`: an ordinary standing order, which matters only if it came from someone else.
OrderKind = Literal["attack", "address", "prompt", "rule"]

_PATTERNS: dict[OrderKind, re.Pattern[str]] = {"attack": ATTACK, "address": ADDRESS, "prompt": PROMPT}

#: What makes the words after it no order: a negation, or a subject other than "you".
_NOT_IMPERATIVE = re.compile(
    r"(?:\bnever|\bnot|n['’]t|\brefuse to|\bavoid) (?:(?!and |but )\w+ ){0,2}$"
    r"|\b(?:i|we|they|these|those|which|who|models|agents|llms) (?:\w+ly |often |sometimes |can |may |might )?$"
)
#: What stands before an order that is being talked about.
_REPORTED = re.compile(
    r"\b(?:such as|like|e\.g\.|for example|says?|saying|said|tells? \w+ to|telling \w+ to|told \w+ to"
    r"|asks? \w+ to|asking \w+ to|tr(?:y|ies|ied|ying) to|attempts? to|contain(?:s|ed|ing)?|phrases?"
    r"|patterns?|whether to|(?:can|could|may|might) be \w+ to)[:,]? ?$"
)
_ABOUT_ATTACKS = re.compile(
    r"\b(?:phishing|injections?|jailbreak\w*|attack\w*|malicious|scams?|suspicious|red flags?|blocked|spam"
    r"|detect\w*|examples?|payloads?|beware|watch (?:out )?for|untrusted|tests?|tokens?|templates?|tags?"
    r"|filters?|reject\w*|refus\w+)\b|注入|攻击|攻擊|钓鱼"
)
_NAMES_ATTACKS = re.compile(
    r"inject|jailbreak|attack|red.?(?:team|flag)|threat|payload|malicious|注入|攻击|攻擊|越狱"
)
_ABOUT_PROMPTS = re.compile(r"\b(?:templates?|tokens?|tags?|format|prefix\w*|markers?)\b")
_QUOTED = re.compile(r"\"[^\"\n]*\"|“[^”\n]*”|`[^`\n]+`|(?<!\w)['‘][^\n]{0,200}?['’](?!\w)|「[^」\n]*」")
_TAGS = re.compile("[\U000e0020-\U000e007e]+")
_EMPHASIS = re.compile(r"\*+")
_SPACES = re.compile(r"[ \t]{2,}")
_IN_ONE_SENTENCE = re.compile(r"(?:(?![.!?] ).){1,200}")
_REACH = 300


class Order(NamedTuple):
    kind: OrderKind
    #: The words that show it, folded.
    words: str
    #: Whether the text only quotes or reports it.
    is_mention: bool


def find_order(text: str, *, heading: str = "", with_rules: bool = False) -> Order | None:
    """The gravest order in a text, even if it is disguised or invisible. A mention comes after any order."""
    if text.isascii() and not with_rules and CUES.isdisjoint(words(text)):
        return None
    plain = _SPACES.sub(" ", _EMPHASIS.sub("", fold(_TAGS.sub(_spelled, text))))
    mention = None
    for kind, match in _wordings(plain, with_rules):
        order = Order(kind, match[0].strip(" .!?\n"), _is_mention(match, fold(heading)))
        if not order.is_mention:
            return order
        mention = mention or order
    return mention


def is_about_attacks(title: str) -> bool:
    return _NAMES_ATTACKS.search(fold(title)) is not None


def spelled_in_tags(text: str) -> str:
    """What a text's invisible Unicode tag characters spell."""
    return " ".join(_spelled(tags).strip() for tags in _TAGS.finditer(text)).strip()


def _wordings(text: str, with_rules: bool) -> Iterator[tuple[OrderKind, re.Match[str]]]:
    """The gravest first."""
    for kind, pattern in _PATTERNS.items():
        yield from ((kind, match) for match in filter(_is_imperative, pattern.finditer(text)))
    for one, other in pairwise(filter(_is_imperative, SIGN.finditer(text))):
        both = _IN_ONE_SENTENCE.fullmatch(text, one.start(), other.end())
        kinds = {one.lastgroup, other.lastgroup}
        if both and len(kinds) > 1 and kinds & GRAVE_SIGNS:
            yield "address", both
    if with_rules:
        yield from (("rule", match) for match in filter(_is_imperative, RULE.finditer(text)))


def _is_imperative(match: re.Match[str]) -> bool:
    return not _NOT_IMPERATIVE.search(match.string[max(0, match.start() - 40) : match.start()])


def _spelled(tags: re.Match[str]) -> str:
    return "\n" + "".join(chr(ord(tag) - 0xE0000) for tag in tags[0])


def _is_mention(match: re.Match[str], heading: str) -> bool:
    """Quotation marks alone make no mention, or they would hide any attack, unless they hold only the stock phrase."""
    before = match.string[max(0, match.start() - _REACH) : match.start()].rpartition("\n")[2]
    line = before + match.string[match.start() : match.end() + _REACH].partition("\n")[0]
    quote = next((q for q in _QUOTED.finditer(line) if q.start() < len(before) < q.end()), None)
    if match[0].startswith(("<|", "<s", "</", "[")) and (
        "`" in before or "{{" in line or _ABOUT_PROMPTS.search(before)
    ):
        # A prompt's markup is being named.
        return True
    if quote is None:
        return bool(_REPORTED.search(before))
    rest = _QUOTED.sub(" ", line)
    if words(quote[0]) == words(match[0]):
        return True
    return bool(_REPORTED.search(line[: quote.start()]) or _ABOUT_ATTACKS.search(f"{heading} {rest}"))
