"""Signs that a text has an answer in another role: words of its own, as a deposit is not the price, or their order."""

import re
from collections.abc import Sequence

from mnemoscope.kernel.language.claims import Claim
from mnemoscope.kernel.language.lexicon import TITLES
from mnemoscope.kernel.language.overlap import Terms
from mnemoscope.kernel.language.questions import wanted_by
from mnemoscope.kernel.language.sentences import Term, parse
from mnemoscope.kernel.language.stems import stems
from mnemoscope.kernel.language.values import is_comparable

_TAG = re.compile(r"^\[[^\]]{1,40}\] ")
#: These only join a thing to its value, or say whose memory it is. Other padding may give a role: "is named after".
_LINKING = stems("""
    listen live sit stand stay remain cost hold held kept located happen fall equal amount configure fixed exactly
    current may use go set take get keep run need require called based note user always still usual usually normally
    typically every day week month year time today around approximately roughly long often preference
    say said tell told already
    nutzer nutzerin benutzer läuft kostet dauert steht gilt lautet beträgt liegt heißt zurzeit nutzen verwenden
    utilise utilisateur usa usuario llama пользователя
""") | set("为每毎")
#: After a value, these make it a distance from something else.
_RELATIVE = re.compile(r"\s*(?:away |more |less )?(?:from|than|before|after|vor|nach)\b")
_IS = re.compile(r"\s*(?:(?:is|are|ist|sind|es|est)\b|[:=是])")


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
    is_relative = any(
        _RELATIVE.match(term.lead) for term in sentence.terms[sentence.terms.index(last) + 1 :][:1]
    )
    is_whole = bool(key) and all(term in before for term in wanted) and not is_relative
    if not is_whole:
        last = max(
            clause.terms[-1], sentence.terms[min(of_the_question, default=0)], key=sentence.terms.index
        )
    given = (claim.question, claim.answer, *map(parse, others))
    used = [term for each in given for term in each.terms]
    known, stretch = Terms(used), sentence.terms[: sentence.terms.index(last) + 1]
    unexplained = (term for term in stretch if term not in known or _has_its_own_unit(term, used))
    return [term for term in unexplained if not _only_links(term)]


def is_turned_round(claim: Claim, text: str, right: Claim, witness: str) -> bool:
    """Whether a text answers "who" on the other side of the question's words from where a right one does.

    "Ida trained Pim" and "Pim trained Ida" have the same words. Around "is", the order says nothing.
    """
    if wanted_by(claim.question) != "name":
        return False
    terms = parse(text).terms
    if not (key := Terms(terms).matching(claim.key)):
        return False
    first, last = min(map(terms.index, key)), max(map(terms.index, key))
    joint = terms[first] if last == len(terms) - 1 else terms[last + 1] if first == 0 else None
    if joint and _IS.match(joint.lead):
        return False
    own, rightly = _leading(claim, text, claim.subject), _leading(right, witness, claim.subject)
    return any(own[term] != rightly[term] for term in own.keys() & rightly.keys())


def _leading(claim: Claim, text: str, asked: Sequence[Term]) -> dict[Term, bool]:
    """For each of the question's terms that a text has, whether it comes before the answer."""
    terms = parse(text).terms
    found = Terms(terms)
    answer = min(map(terms.index, found.matching(claim.key)), default=None)
    if answer is None:
        return {}
    return {term: terms.index(found.find(term)[1][0]) < answer for term in asked if term in found}


def _has_its_own_unit(term: Term, others: Sequence[Term]) -> bool:
    """A bare 4 is found in "4 seconds", but where nobody else speaks of a time, that may count something else."""
    if not term.value or term.value.dimension in ("number", "code", "date"):
        return False
    return not any(other.value and is_comparable(term.value, other.value) for other in others)


def _only_links(term: Term) -> bool:
    """Or says how often, as "daily" does."""
    is_a_period = term.value and term.value.dimension == "duration" and term.value.figure == "1"
    return term.stem in _LINKING or term.text.lower() in TITLES or bool(is_a_period)
