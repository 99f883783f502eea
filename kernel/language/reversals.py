"""Telling a text that answers a question from one that has the same parties the other way round."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mnemoscope.kernel.language.claims import Claim
from mnemoscope.kernel.language.overlap import Terms
from mnemoscope.kernel.language.questions import main_sentence, wanted_by
from mnemoscope.kernel.language.sentences import Passage, Term, parse

_ASKS_FOR_A_PARTY = re.compile(r"(?:who|which|what|wer)\b", re.IGNORECASE)
_ASKS_FOR_AN_OBJECT = re.compile(
    r"\b(?:do|does|did|should|can|will)\b|\b(?:to|with|in|on|by|for|from)\W*$", re.IGNORECASE
)
_OF = re.compile(r"\b(?:of|von|de) $")
_BY = re.compile(r"\b(?:by|von|vom)\b")
_IS = re.compile(r"\s*(?:(?:is|are|ist|sind|es|est)\b|[:=是])")


def is_turned_round(claim: Claim, text: str, right: Claim, witness: str) -> bool:
    """Whether a text has the words of the question, or of a right text, with two parties in each other's places."""
    return (
        _swaps_the_questions_names(claim, text, witness)
        or _swaps_the_owner(claim, text)
        or _swaps_the_answer(claim, text, right, witness)
    )


def _swaps_the_owner(claim: Claim, text: str) -> bool:
    """As "Ida is Pim's tutor" and "Ida is the tutor of Pim" do, asked who Ida's tutor is."""
    terms = parse(text).terms
    owners = Terms([term for term in claim.subject if _owns(term) or _OF.search(term.lead)])
    is_said_to_be = any(
        term in owners
        and term.may_be_name
        and not _owns(term)
        and after.lead.startswith((" is the", " ist d"))
        for term, after in pairwise(terms[:2])
    )
    is_an_owner = any(map(_owns, Terms(terms).matching(claim.key))) and not any(map(_owns, claim.key))
    return is_said_to_be or is_an_owner


def _owns(term: Term) -> bool:
    return term.text.endswith(("'s", "’s"))


def _swaps_the_questions_names(claim: Claim, text: str, witness: str) -> bool:
    """As "from Arles to Nîmes" does, where the question and the witness have "from Nîmes to Arles"."""
    texts = [Terms(parse(each).terms) for each in (text, witness)]
    names = [term for term in claim.subject if term.kind == "name" and all(term in found for found in texts)]
    own, rightly = (
        sorted(names, key=lambda name: parse(each).terms.index(found.find(name)[1][0]))
        for each, found in zip((text, witness), texts, strict=True)
    )
    return own != names and own != rightly


def _swaps_the_answer(claim: Claim, text: str, right: Claim, witness: str) -> bool:
    """As "Ida trained Pim" does, asked who trained Ida. Around "is", the order says nothing."""
    asks_who, terms = wanted_by(claim.question) == "name", parse(text).terms
    key = Terms(terms).matching(claim.key)
    if not key or not (asks_who or claim.form != "value"):
        return False
    first, last = min(map(terms.index, key)), max(map(terms.index, key))
    asked, lead = Terms(claim.subject), terms[first].lead
    if _BY.search(lead) or (_IS.match(lead) and not any(term in asked for term in terms[last + 1 :][:1])):
        return False
    own, comes_first = _leading(claim, text, claim.subject), _asks_for_the_subject(claim.question)
    if comes_first and any(_BY.search(term.lead) and term in asked for term in terms[last + 1 :]):
        return not _BY.search(claim.question.text)
    if first == 0 and any(_IS.match(term.lead) for term in terms[last + 1 :][:1]):
        return False
    if comes_first is None:
        rightly = _leading(right, witness, claim.subject)
        return asks_who and any(own[term] != rightly[term] for term in own.keys() & rightly.keys())
    if comes_first and not asks_who:
        # A text about a thing often has another order by chance, so the answer must be the object of what is asked.
        return first > 0 and terms[first - 1] in Terms(claim.subject[1:]) and lead.strip() in ("", "the")
    is_parallel = len(own) >= len(claim.subject) - 1
    misplaced = sum(is_leading == comes_first for is_leading in own.values())
    return (asks_who or is_parallel) and 2 * misplaced >= max(len(own), 1)


def _asks_for_the_subject(question: Passage) -> bool | None:
    """Whether a plain answer opens with what is asked for. None where the question's form does not show it."""
    sentence = main_sentence(question)
    asked = sentence.text if sentence else ""
    return not _ASKS_FOR_AN_OBJECT.search(asked) if _ASKS_FOR_A_PARTY.match(asked) else None


def _leading(claim: Claim, text: str, asked: Sequence[Term]) -> dict[Term, bool]:
    """For each of the question's terms that a text has, whether it comes before the answer."""
    terms = parse(text).terms
    found = Terms(terms)
    answer = min(map(terms.index, found.matching(claim.key)), default=None)
    if answer is None:
        return {}
    return {term: terms.index(found.find(term)[1][0]) < answer for term in asked if term in found}
