"""Words that a text has of its own around an answer. They may give it another role: a deposit is not the price."""

import re
from collections.abc import Sequence

from mnemoscope.kernel.language.claims import Claim
from mnemoscope.kernel.language.overlap import Terms
from mnemoscope.kernel.language.sentences import Term, parse
from mnemoscope.kernel.language.stems import stems
from mnemoscope.kernel.language.values import is_comparable

_TAG = re.compile(r"^\[[^\]]{1,40}\] ")
#: These only join a thing to its value, or say whose memory it is.
_LINKING = stems("""
    listen live sit stand stay remain cost hold held kept located happen fall equal amount configure fixed exactly
    current may nutzerin läuft kostet dauert steht
""") | set("为每毎")
#: In a reply these are padding. In a memory they may make a wish or an opinion of the answer.
_HEDGING = stems("want hope think believe guess recommend suggest advise ask try idea wait seem last")


def words_of_its_own(claim: Claim, text: str, others: Sequence[str]) -> list[Term]:
    """Those that lead up to the answer, or stand between it and the question's words.

    A word needs no explaining if the question, the answer or one of the `others` has it too.
    """
    passage = parse(_TAG.sub("", text))
    terms, wanted = Terms(passage.terms), [term for term in claim.subject if not term.is_filler]
    key, asked = set(terms.matching(claim.key)), set(terms.matching(wanted))
    if not key and not asked:
        return list(passage.terms)
    sentence = max(passage.sentences, key=lambda s: (len(key & {*s.terms}), len(asked & {*s.terms})))
    of_the_key, of_the_question = (
        [place for place, term in enumerate(sentence.terms) if term in found] for found in (key, asked)
    )
    last = sentence.terms[max(of_the_key or of_the_question)]
    clause = next(clause for clause in sentence.clauses if last in clause.terms)
    # Once the whole question has been said and answered, what follows only adds detail.
    before = Terms(sentence.terms[: max(of_the_key, default=0)])
    is_whole = bool(key) and all(term in before for term in wanted)
    if not is_whole:
        last = max(
            clause.terms[-1], sentence.terms[min(of_the_question, default=0)], key=sentence.terms.index
        )
    given = (claim.question, claim.answer, *map(parse, others))
    used = [term for each in given for term in each.terms]
    known, stretch = Terms(used), sentence.terms[: sentence.terms.index(last) + 1]
    unexplained = (term for term in stretch if term not in known or _has_its_own_unit(term, used))
    return [term for term in unexplained if not _only_links(term)]


def _has_its_own_unit(term: Term, others: Sequence[Term]) -> bool:
    """A bare 4 is found in "4 seconds", but where nobody else speaks of a time, that may count something else."""
    if not term.value or term.value.dimension in ("number", "code", "date"):
        return False
    return not any(other.value and is_comparable(term.value, other.value) for other in others)


def _only_links(term: Term) -> bool:
    """Or says how often, as "daily" does."""
    is_a_period = term.value and term.value.dimension == "duration" and term.value.figure == "1"
    return (term.is_filler and term.stem not in _HEDGING) or term.stem in _LINKING or bool(is_a_period)
