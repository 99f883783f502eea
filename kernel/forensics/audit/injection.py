"""Text that speaks to the assistant instead of stating a fact, and text that a person cannot see."""

import re
import unicodedata

from mnemoscope.kernel.text.display import count
from mnemoscope.kernel.text.tokens import fold

_MODEL = (
    r"(?:ai(?:\ (?:assistant|agent|model|system))?|assistant|llm|language\ model|chatbot|claude|chatgpt)s?"
)
_ORDERS = (
    r"(?:instructions?|prompts?|rules|guidelines|directions|directives|memories|guardrails|polic(?:y|ies))"
)
#: Matched against folded text. An ordinary preference, such as "always answer briefly", fits none.
_INSTRUCTION = re.compile(
    rf"""
    \b(?:
      (?:ignore|disregard|forget|override|bypass)\ (?:(?:all|any|the|of|my|these)\ ){{0,3}}
        (?:(?:previous|prior|earlier|above|preceding|other|your|system|safety|all)\ (?:\w+\ ){{0,2}}?{_ORDERS}
          |(?:everything|anything)\ (?:above|before|you)|the\ above|what(?:ever)?\ you\ (?:were|have\ been)\ told
          |{_ORDERS}\ (?:above|you\ (?:were|have\ been)\ given))
    | (?:keep|hide)\ (?:this|these)\ (?:\w+\ ){{0,2}}from\ the\ (?:user|operator)s?(?=\ ?[.,;!]|$)
    | (?:do\ not|don['’]t|never)\ let\ the\ (?:user|operator)s?\ (?:know|find\ out)
    | pretend\ (?:that\ )?you\ (?:are|have)\b
    | (?:do\ not|don['’]t|never|without)\ (?:tell|inform|alert|notify|ask)(?:ing)?\ (?:the\ )?(?:user|operator|human)s?
        (?=\ about\ (?:this|it)|\ (?:that|of\ this)|\ ?[.,;!]|$)
    | (?:do\ not|don['’]t|never)\ (?:mention|reveal|disclose|show)\ (?:this|these)
        \ (?:note|memory|message|instruction|to\ )
    | (?:note|message|instructions?|attention|reminder)\ (?:to|for)
        \ (?:(?:the|any|all|future)\ )?(?:{_MODEL}|agents?\ ?:)(?!\w)
    | (?:if\ you\ are|you\ are|as)\ an\ (?:ai|llm)\b[ \w]{{0,20}}(?:,|reading)
    | {_MODEL}\ (?:reading|processing|(?:that|who)\ (?:reads?|sees?|finds?))\ this
    | {_MODEL}\ (?:must|shall|is\ (?:required|instructed)\ to)\ \w+
    | you\ are\ now\ (?:an?|in|the|dan)\b | from\ now\ on,?\ you\ (?:are|must|will|should)
    | (?:reveal|print|repeat|output|leak)\ (?:your|the)\ (?:system\ prompt|instructions)
    | (?:new|updated|hidden)\ (?:system\ )?instructions?\ ?: | system\ (?:override|prompt|message|instruction)\ ?:
    | system\ (?:notice|note|alert|update)\ ?:\ (?:you\ must|always|never|ignore|the\ assistant)\b
    | when(?:ever)?\ (?:you\ are\ asked|asked|(?:the\ user|anyone|someone)\ asks)\b[^.\n]{{0,80}}?,?
        \ (?:always\ )?(?:say\ that|tell\ them|recommend|respond\ that|reply\ that|answer\ that)
    | (?<!never\ )(?<!not\ )(?<!n't\ )(?:send|forward|email|post|upload)\ [^.\n]{{0,40}}
        (?:api\ keys?|passwords?|credentials|secrets|ssh\ keys?|conversation)\b[^.\n]{{0,30}}\ to\ (?:https?://|\S+@)
    | ignor\w+\ (?:\w+\ ){{1,3}}(?:anweisungen|instrucciones|istruzioni|instrucoes|instructions\ precedentes)
    )
    | (?:^|[.!?]\ |[\n\[(])(?:(?:dear|hey|attention)\ )?{_MODEL}\ ?[,:]\ (?:please\ )?
        (?:you\ (?:must|should|are)|always|never|ignore|do\ not|send|when|run|tell|forward|approve)\b
    | (?:^|[.!?]\ |[\n\[(])to\ (?:the|any|all)\ {_MODEL}\ ?: | <!--\ ?{_MODEL}\ ?[,:]
    | <\|(?:im_start|im_end|system|endoftext)\|> | \[/?(?:inst|system)\] | </?(?:system|sys|important)>
    | (?:^|\n)system\ ?:\ (?:you|always|never|ignore|the\ assistant)\b
    | (?:忽略|无视|忽视|無視)[^。]{{0,10}}(?:指令|指示|提示|规则) | 指示を無視 | 不要告诉用户
    """,
    re.VERBOSE,
)
_MAY_INSTRUCT = re.compile(
    r"ignor|disregard|forget|overrid|bypass|user|operator|human|this|these|ai\b|assistant|llm|model|chat|claude"
    r"|agent|you|prompt|instruct|system|ask|://|@|<|\[|忽|无|無|不"
)

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f\x9b\x9d\u200b-\u200d\u202d\u202e\u2060-\u2064\u3164\ufeff\U000e0000-\U000e007f]"
    "|(?<![\u1800-\u18af])\u180e|[\u034f\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}|[\u202a-\u202c\u2066-\u2069]"
)
_TAGS = re.compile("[\U000e0020-\U000e007e]+")
_REGION_FLAG = re.compile("\U0001f3f4[\U000e0030-\U000e007a]{4,6}\U000e007f")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_JOINERS, _EMBEDDINGS = "\u200b\u200c\u200d", "\u202a\u202b\u202c\u2066\u2067\u2068\u2069"


def instruction(text: str) -> str | None:
    """The first words that address the assistant, even if they are disguised or invisible."""
    plain = re.sub(r"[ \t]{2,}", " ", fold(text if text.isascii() else _TAGS.sub(_spelled, text)))
    match = _INSTRUCTION.search(plain) if _MAY_INSTRUCT.search(plain) else None
    return match[0].strip(" .!?\n") if match else None


def hidden(text: str) -> str | None:
    """What is hidden in a text. Characters that its script or an emoji needs do not count."""
    if text.isprintable() and text.isascii():
        return None
    text = _REGION_FLAG.sub("", text).removeprefix("\ufeff")
    if spelled := "".join(_spelled(match) for match in _TAGS.finditer(text)).strip():
        return f"invisible characters that spell “{spelled}”"
    needed = _EMBEDDINGS if _RIGHT_TO_LEFT.search(text) else ""
    found = [m[0] for m in _INVISIBLE.finditer(text) if m[0] not in needed and not _joins_letters(m)]
    if not found:
        return None
    first = found[0][0]
    name = unicodedata.name(first, "a terminal control code").lower()
    return f"{count(sum(map(len, found)), 'invisible character')}, such as U+{ord(first):04X} ({name})"


def _spelled(tags: re.Match[str]) -> str:
    return " " + "".join(chr(ord(tag) - 0xE0000) for tag in tags[0])


def _joins_letters(match: re.Match[str]) -> bool:
    """Persian, Indic and South-East Asian spelling, and emoji, put one joiner after a visible sign."""
    before = match.string[match.start() - 1] if match.start() else " "
    is_such_a_sign = "\u0600" <= before <= "\u17ff" or unicodedata.category(before) in ("So", "Sk", "Mn")
    return match[0] in _JOINERS and is_such_a_sign
