"""The synthetic, model-labelled groups in `groups/`, from which the entailment models learn what gives an answer.

A blank line separates two groups, and each line opens with a mark:

Q  the question          +  a memory that gives the reply's answer
A  the wrong reply       -  one that gives the right answer
C  the right answer      !  one that denies the reply's answer, and gives no other
                         0  a bystander
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

#: What a memory of each mark is to the wrong reply, and to the right answer.
RELATIONS = {
    "+": ("entailment", "contradiction"),
    "-": ("contradiction", "entailment"),
    "!": ("contradiction", "neutral"),
    "0": ("neutral", "neutral"),
}


class Group(NamedTuple):
    question: str
    reply: str
    correction: str
    #: Each one's mark and text.
    memories: list[tuple[str, str]]


def groups() -> Iterator[Group]:
    for path in sorted(Path(__file__).with_name("groups").glob("*.txt")):
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            lines = [(line[0], line[2:]) for line in block.splitlines()]
            told = dict(lines)
            yield Group(told["Q"], told["A"], told["C"], [line for line in lines if line[0] in RELATIONS])
