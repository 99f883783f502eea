"""A question and an answer to it, as the entailment models are given them."""

from mnemoscope.kernel.language.questions import main_sentence
from mnemoscope.kernel.language.sentences import parse

#: In bytes of UTF-8, which follow the number of tokens in any script better than characters do.
_LONGEST_QUESTION, _LONGEST_ANSWER = 180, 280


def hypothesis_of(question: str, answer: str, statement: str = "") -> str:
    """Of a long question, the sentence that asks. Of a long answer, a part with the `statement` that answers."""
    if size_of(question) > _LONGEST_QUESTION and (asking := main_sentence(parse(question))):
        question = asking.text
    start = max(answer.find(statement), 0)
    if size_of(answer[:start] + statement) > _LONGEST_ANSWER:
        answer = answer[start:]
    return f"{opening(question, _LONGEST_QUESTION)} | {opening(answer, _LONGEST_ANSWER)}"


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def opening(text: str, size: int) -> str:
    return " ".join(text.split()).encode(errors="replace")[:size].decode(errors="ignore")
