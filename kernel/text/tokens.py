"""The analyzer. Stores record its name, so any change to its output needs a new one."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

ANALYZER = "mnemoscope-1"

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren as at be because been before being between both
    but by can could couldn d did didn do does doesn doing don during each few for from further had hadn
    has hasn have haven having he her here hers herself him himself his how i if in into is isn it its
    itself just ll m me might more most must my myself no nor not now of on once only or other ought our
    ours ourselves own re s same shall she should shouldn so some such t than that the their theirs them
    themselves then there these they this those through to too until us ve very was wasn we were weren
    what when where which while who whom whose why will with would wouldn you your yours yourself
    many much done
    """.split()  # noqa: SIM905
)

_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drive drove driven,
    eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown, forget forgot forgotten,
    get got gotten, give gave given, go goes went gone, grow grew grown, hear heard, hold held, keep kept,
    know knew known, lead led, lose lost, make made, man men, meet met, pay paid, person people, run ran,
    say said, see saw seen, sell sold, send sent, sing sang sung, sleep slept, speak spoke spoken,
    spend spent, swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
    wear wore worn, win won, woman women, write wrote written
"""
#: Forms that no stemmer brings to their base. Those that are mostly another word, as "left" is, stay out.
_BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}

# Scripts written without spaces between words, and Hangul, whose words carry their particles.
_UNSPACED = (
    "\u0e01-\u0eff\u1100-\u11ff\u1780-\u17d3\u3005\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)
# Vowel signs are part of a word in Indic scripts, but `\w` leaves them out.
_VOWEL_SIGNS = "\u0900-\u0963\u0981-\u0df3"
_WORD = re.compile(f"[{_UNSPACED}]+|(?:[^\\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+")
#: For bytes, which translate several times faster than text.
_ASCII_FOLDING = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128))).encode().ljust(256)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """Drop differences of case, width and accent, and invisible characters."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """Folded words, stop words included. A run of an unspaced script is one word."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDING).decode().split()
    return _WORD.findall(fold(text))


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _IS_UNSPACED.match(word) is not None


@lru_cache(maxsize=1 << 14)
def word_terms(word: str) -> tuple[str, ...]:
    """A word's stem; for unspaced scripts, each character and each pair of neighbours."""
    if word in STOP_WORDS:
        return ()
    if is_unspaced(word):
        return (*word, *(word[i : i + 2] for i in range(len(word) - 1)))
    with _stemmer_lock:
        return (_stemmer.stemWord(_BASE_FORMS.get(word, word)),)


def terms(text: str) -> list[str]:
    """What the index holds for a text, in order and with repeats."""
    return [term for word in words(text) for term in word_terms(word)]


def sameness_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, width or invisible characters."""
    if text.isascii():
        return "".join(text.lower().split())
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in plain if not c.isspace() and unicodedata.category(c) != "Cf")
