"""What the entailment models are given of a question and its answer."""

import pytest

from mnemoscope.kernel.language.hypotheses import hypothesis_of, size_of


def test_a_short_reply_is_given_whole():
    assert hypothesis_of("who rows\nbow", "Ansa does.  Bring a cap.", "Ansa does.") == (
        "who rows bow | Ansa does. Bring a cap."
    )


@pytest.mark.parametrize(
    ("padding", "question", "statement"),
    [
        ("The river is high today. ", "Who rows bow?", "Ansa does."),
        ("今天河水很高。", "谁划头桨？", "是安莎。"),
    ],
)
def test_long_ones_are_cut_to_what_asks_and_what_answers(padding, question, statement):
    cut = hypothesis_of(padding * 30 + question, padding * 30 + statement + padding * 30, statement)
    assert cut.startswith(f"{question} | {statement}") and size_of(cut) < 320
