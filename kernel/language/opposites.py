"""Words of which one rules out the other."""

import re
from itertools import combinations

from mnemoscope.kernel.language.stems import stems


def _pairs(listed: str) -> frozenset[frozenset[str]]:
    """Any two of a group are a pair."""
    return frozenset(frozenset(pair) for group in listed.split() for pair in combinations(stems(group), 2))


#: Two sentences that differ only in one of these pairs cannot both hold.
_OPPOSITES = _pairs("""
    enabled/disabled allowed/forbidden allowed/prohibited allowed/disallowed allowed/blocked required/optional
    true/false public/private active/inactive active/cancelled include/exclude like/dislike accept/reject
    ascending/descending married/single/divorced open/closed left/right automatic/manual older/younger
    support/oppose stateless/stateful parallel/sequential alive/dead alive/deceased approved/rejected online/offline
    remote/onsite compatible/incompatible available/unavailable supported/unsupported junior/senior full/part
    male/female indoors/outdoors rising/falling passing/failing ahead/behind eldest/youngest approve/disapprove
    fixed/variable erlaubt/verboten vollzeit/teilzeit ledig/verheiratet aktiviert/deaktiviert
""")
#: One can have both of these in turn, but cannot be both, or prefer both.
_ALTERNATIVES = _pairs("""
    dark/light tabs/spaces metric/imperial formal/informal formal/casual npm/pnpm npm/yarn pnpm/yarn short/verbose
    short/long short/detailed morning/evening window/aisle free/paid beginner/advanced/expert big/small
    red/green/blue/yellow/black/white/grey/purple/orange/brown/pink
""")
#: The stems of both kinds.
OPPOSED = frozenset().union(*_OPPOSITES, *_ALTERNATIVES)
_NEGATED = re.compile(
    r"(?:un|non|in(?=[cdefstv])|im(?=[mp])|ir(?=r)|a(?=sy))(\w{3,}(?:ble|ive|ous|ent|ant|ric|ed)|paid|safe|secure|valid)"
)


def are_opposites(one: str, other: str) -> bool:
    one, other = one.lower(), other.lower()
    is_by_a_prefix = without_its_negation(one) == other or without_its_negation(other) == one
    return is_by_a_prefix or stems(f"{one} {other}") in _OPPOSITES


def are_alternatives(one: str, other: str) -> bool:
    return stems(f"{one} {other}") in _ALTERNATIVES


def without_its_negation(word: str) -> str | None:
    """The "reversible" of "irreversible". It may be no word, so it only means something beside another."""
    negated = _NEGATED.fullmatch(word)
    return negated and negated[1]
