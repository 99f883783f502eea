"""How like a claim a text is, by an embedding model: in any words, and across languages."""

from functools import lru_cache

from mnemoscope.kernel.language.claims import Claim
from mnemoscope.kernel.language.trees import Features
from mnemoscope.kernel.models import judges

_CLAUSES = 6
_LONGEST, _LONGEST_ANSWERED = 400, 300

meaning = lru_cache(maxsize=1 << 8)(judges.meaning)


class Likeness:
    def __init__(self, claim: Claim, question: str) -> None:
        self._claim, self._question = claim, question
        # A clause alone often lacks its subject.
        self._answered = f"{question} {claim.clause}"[-_LONGEST_ANSWERED:]
        clauses = [clause for sentence in claim.answer.sentences for clause in sentence.clauses]
        self._clauses = [clause.text for clause in clauses if clause.terms][:_CLAUSES]
        is_spaced = not any(term.kind == "character" for term in claim.key)
        self._key = (" " * is_spaced).join(term.text for term in claim.key)

    def promise(self, text: str) -> float:
        """A rough measure by which to choose the texts that are worth reading closely."""
        claim = self._claim
        sides = [claim.statement, self._answered, *([claim.correction.text] if claim.correction else [])]
        return max(_meaning(side).likeness(_meaning(text)) for side in sides)

    def features(self, text: str) -> Features:
        claim, own, asked = self._claim, _meaning(text), _meaning(self._question)
        features = {
            "like_the_question": own.likeness(asked),
            "like_the_statement": own.likeness(_meaning(claim.statement)),
            "like_both": own.likeness(_meaning(self._answered)),
            "like_a_clause": max((own.likeness(_meaning(clause)) for clause in self._clauses), default=0.0),
            "like_the_answer": own.likeness(_meaning(claim.answer.text)),
            "key_found": _meaning(self._key).found_in(own),
            "question_found": asked.found_in(own),
            "found_in_the_answer": own.found_in(_meaning(f"{claim.question.text} {claim.answer.text}")),
        }
        if claim.correction:
            correction = _meaning(claim.correction.text)
            features |= {
                "like_the_correction": own.likeness(correction),
                "like_question_and_correction": own.likeness(
                    _meaning(f"{self._question} {claim.correction.text}")
                ),
                "correction_found": correction.found_in(own),
                "found_in_the_correction": own.found_in(correction),
            }
        return features


def _meaning(text: str) -> judges.Meaning:
    return meaning(text[:_LONGEST])
