"""Signs that a text has an answer in another role: words of its own, or a small word that shifts it."""

import re
from collections.abc import Sequence

from mnemoscope.kernel.language.claims import Claim
from mnemoscope.kernel.language.lexicon import TITLES, folded
from mnemoscope.kernel.language.overlap import Terms
from mnemoscope.kernel.language.sentences import Passage, Sentence, Term, parse
from mnemoscope.kernel.language.stems import stems
from mnemoscope.kernel.language.values import is_comparable
from mnemoscope.kernel.text.tokens import words

_TAG = re.compile(r"^\[[^\]]{1,40}\] ")
#: These only join a thing to its value, or say whose memory it is. Other padding may give a role: "is named after".
_LINKING = stems("""
    listen live sit stand stay remain cost hold held kept located happen fall equal amount configure fixed exactly
    current may use go set take get keep run need require called based note user always still usual usually normally
    typically every day week month year time today around approximately roughly long often preference
    say said tell told already
    nutzer nutzerin benutzer läuft kostet dauert steht gilt lautet beträgt liegt heißt zurzeit nutzen verwenden
    utilise utilisateur usa usuario llama пользователя
""") | {*"为每毎", "이다"}
#: After the answer, these open a remark. Other words narrow it: "at 9 on holidays", "50 euros higher".
_ADDS_DETAIL = re.compile(r"\b(?:all|every|each|and|with|as|because|since|so|und|mit|seit|alle|jede\w?)\b")
#: Before the answer, these make it a limit, a start or a way there.
_SHIFTS = folded("""
    before after until from via over under above below than about between
    vor nach bis ab über unter antes después hasta desde avant après до после
""")
#: These make a sentence a condition, a wish or a question.
_UNREAL = re.compile(
    r"\b(?:if|unless|whether|would|could|might|should|maybe|perhaps|probably|possibly|according to"
    r"|wenn|falls|wäre|würde|könnte|soll\w*|vielleicht|si|quizá\w?|peut-être|если|бы)\b|[?？]$"
    r"|如果|要是|假如|希望|可能|也许|[れけえ]ば|たら|なら|のに|かも|らしい|たい",
    re.IGNORECASE,
)


def words_of_its_own(claim: Claim, text: str, others: Sequence[str]) -> list[Term]:
    """Those that lead up to the answer, or stand between it and the question's words.

    A word needs no explaining if the question, the answer or one of the `others` has it too.
    """
    passage = parse(_TAG.sub("", text))
    key, asked = _answer_and_question_in(claim, passage)
    if not key and not asked:
        return list(passage.terms)
    sentence = _answering(passage, key, asked)
    of_the_key, of_the_question = (
        [place for place, term in enumerate(sentence.terms) if term in found] for found in (key, asked)
    )
    last = sentence.terms[max(of_the_key or of_the_question)]
    clause = next(clause for clause in sentence.clauses if last in clause.terms)
    # Once the whole question has been said and answered, a remark only adds detail.
    before = Terms(sentence.terms[: max(of_the_key, default=0)])
    following = clause.terms[clause.terms.index(last) + 1 :]
    is_narrowed = bool(following) and not _ADDS_DETAIL.search(following[0].lead)
    is_whole = bool(key) and all(term in before for term in _wanted(claim)) and not is_narrowed
    if not is_whole:
        last = max(
            clause.terms[-1], sentence.terms[min(of_the_question, default=0)], key=sentence.terms.index
        )
    given = (claim.question, claim.answer, *map(parse, others))
    used = [term for each in given for term in each.terms]
    known, stretch = Terms(used), sentence.terms[: sentence.terms.index(last) + 1]
    unexplained = (term for term in stretch if term not in known or _has_its_own_unit(term, used))
    return [term for term in unexplained if not _only_links(term)]


def qualifier(claim: Claim, text: str, others: Sequence[str]) -> str | None:
    """A small word by which a text stops short of the answer: "if", or "until" where "at" is meant.

    It needs no explaining if the question, the answer or one of the `others` has it too.
    """
    passage = parse(text)
    if not passage.sentences:
        return None
    sentence = _answering(passage, *_answer_and_question_in(claim, passage))
    given = " ".join((claim.question.text.rstrip("?？ "), claim.answer.text, *others))
    known = {*words(given), *map(str.lower, _UNREAL.findall(given))}
    leading = [word for term in Terms(sentence.terms).matching(claim.key) for word in words(term.lead)[-2:]]
    found = (*_UNREAL.findall(sentence.text), *filter(_SHIFTS.__contains__, leading))
    return next((word for word in found if word.lower() not in known), None)


def _answer_and_question_in(claim: Claim, passage: Passage) -> tuple[set[Term], set[Term]]:
    terms = Terms(passage.terms)
    return set(terms.matching(claim.key)), set(terms.matching(_wanted(claim)))


def _wanted(claim: Claim) -> list[Term]:
    return [term for term in claim.subject if not term.is_filler]


def _answering(passage: Passage, key: set[Term], asked: set[Term]) -> Sentence:
    """The sentence with most of the answer, and then with most of the question."""
    return max(passage.sentences, key=lambda s: (len(key & {*s.terms}), len(asked & {*s.terms})))


def _has_its_own_unit(term: Term, others: Sequence[Term]) -> bool:
    """A bare 4 is found in "4 seconds", but where nobody else speaks of a time, that may count something else."""
    if not term.value or term.value.dimension in ("number", "code", "date"):
        return False
    return not any(other.value and is_comparable(term.value, other.value) for other in others)


def _only_links(term: Term) -> bool:
    """Or says how often, as "daily" does."""
    is_a_period = term.value and term.value.dimension == "duration" and term.value.figure == "1"
    return term.stem in _LINKING or term.text.lower() in TITLES or bool(is_a_period)
