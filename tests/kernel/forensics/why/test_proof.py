"""A confirmation is stricter than blame. Every story is synthetic."""

import pytest

from mnemoscope.kernel import Store
from mnemoscope.kernel.forensics.why import proof
from mnemoscope.kernel.forensics.why.conclusion import conclude
from mnemoscope.kernel.forensics.why.finding import Question
from mnemoscope.kernel.forensics.why.investigation import Investigation
from mnemoscope.kernel.model import Scope
from mnemoscope.kernel.session import internals
from tests.kernel.forensics.why.support import ids, log_of, memory, why

ASKED, SAID, EXPECTED = "What dose does Oona take?", "Oona takes 20 mg.", "50 mg"
WRONG = memory("wrong", "Oona's dose: Oona takes a dose of 20 mg.")


def ask(folder, *others, **options):
    return why(folder, [*others, WRONG], ASKED, SAID, EXPECTED, background=10, **options)


def beside_the_right_one(folder, suspect, right, *incident):
    return lambda: why(folder, [{"a": suspect, "b": right}], *incident, background=10, k=2)


def test_the_same_subjects_right_answer_confirms(tmp_path):
    finding = ask(tmp_path, memory("right", "Oona takes a dose of 50 mg with her breakfast."))
    assert (ids(finding.culprits), finding.confirmed) == ({"wrong"}, True)
    assert {(tie.id, tie.answer, tie.words) for tie in finding.evidence} >= {
        ("wrong", "said", ("20 mg",)),
        ("right", "expected", ("50 mg",)),
    }


@pytest.mark.parametrize(
    "text",
    [
        "Caspar takes a dose of 50 mg.",
        "Oona's brother takes a dose of 50 mg.",
        "Oona does not take a dose of 50 mg.",
        "Oona used to take a dose of 50 mg.",
        "Oona takes a dose of 150 mg.",
    ],
)
def test_the_right_value_said_otherwise_does_not(tmp_path, text):
    finding = ask(tmp_path, memory("other", text), k=3)
    assert (ids(finding.culprits), finding.confirmed, finding.wrong_answer_gone) == ({"wrong"}, False, True)


def test_another_owners_memory_does_not(tmp_path, monkeypatch):
    events = [
        memory("theirs", "Takes a dose of 50 mg with breakfast.", workspace="caspar"),
        memory("wrong", "Takes a dose of 20 mg.", workspace="oona"),
    ]

    def find():
        return why(tmp_path, events, "What dose do I take?", "20 mg", "50 mg", background=10)

    assert (ids(find().culprits), find().confirmed) == ({"wrong"}, False)
    monkeypatch.setattr(proof, "_has_the_same_owner", lambda *_: True)
    assert find().confirmed


@pytest.mark.parametrize(
    ("asked", "said", "expected", "lookalike", "right", "own"),
    [
        ("Who is the harbour master?", "Ilse Brandvold", "Tomas Quill",
         "Ilse Brandvold is the deputy harbour master.", "The harbour master is Tomas Quill.", "deputy"),
        ("What does the kiln cost?", "900 euros", "4,200 euros",
         "The spare lid for the kiln costs 900 euros.", "The kiln costs 4,200 euros.", "spare lid"),
        ("Wer ist Hafenmeister?", "Ilse Brandvold", "Tomas Quill",
         "Ilse Brandvold ist stellvertretender Hafenmeister.", "Hafenmeister ist Tomas Quill.", "stellvertretender"),
        ("How many rinses does the washer do?", "5", "3", "The washer rinses for 5 minutes.",
         "The washer does 3 rinses.", "5 minutes"),
        ("What is the relay's port?", "7031", "7048", "The user wants port 7031 for the relay.",
         "The relay's port is 7048.", "wants"),
        ("Who made the racing skiff?", "Ilse Brandvold", "Tomas Quill",
         "Ilse Brandvold named the racing skiff.", "The racing skiff was made by Tomas Quill.", "named"),
        ("How long is the jetty?", "40 metres", "55 metres", "The jetty is 40 metres from the boathouse.",
         "The jetty is 55 metres long.", "boathouse"),
        ("When does the sauna open?", "9 am", "6 am", "The sauna opens at 9 am on holidays.",
         "The sauna opens at 6 am.", "holidays"),
        ("What is the mooring fee?", "50 euros", "900 euros", "The mooring fee is 50 euros higher.",
         "The mooring fee is 900 euros.", "higher"),
        ("厂长是谁？", "孟知秋", "卫长河", "孟知秋是副厂长。", "厂长是卫长河。", "副"),
    ],
)  # fmt: skip
def test_the_wrong_answer_in_another_role_does_not(
    tmp_path, monkeypatch, asked, said, expected, lookalike, right, own
):
    find = beside_the_right_one(tmp_path, lookalike, right, asked, said, expected)
    assert not find().confirmed and f"“{own}”" in find().summary
    assert find().next_step.startswith("Read it first.")
    monkeypatch.setattr(proof, "words_of_its_own", lambda *_: [])
    assert find().confirmed


@pytest.mark.parametrize(
    ("asked", "said", "expected", "reverse", "right"),
    [
        ("Who coaches Ilse?", "Tomas", "Wenna", "Ilse coaches Tomas.", "Wenna coaches Ilse."),
        ("Who does Ilse report to?", "Tomas", "Wenna", "Tomas reports to Ilse.", "Ilse reports to Wenna."),
        ("Who coaches Ilse?", "Tomas", "Wenna", "Ilse coaches Tomas.", "Ilse is coached by Wenna."),
        ("Who coaches Ilse?", "Tomas", "Wenna", "Tomas is coached by Ilse.", "Wenna coaches Ilse."),
        ("Who is Ilse's tutor?", "Tomas", "Wenna", "Ilse is the tutor of Tomas.", "Ilse's tutor is Wenna."),
        ("Who is my tutor?", "Tomas", "Wenna", "User is Tomas's tutor.", "User's tutor is Wenna."),
        ("Which service calls the ledger?", "Checkout", "Billing", "The ledger calls Checkout.",
         "Billing calls the ledger."),
        ("How much does Ilse owe Tomas?", "40 euros", "15 euros", "Tomas owes Ilse 40 euros.",
         "Ilse owes Tomas 15 euros."),
    ],
)  # fmt: skip
def test_the_same_words_the_other_way_round_do_not(
    tmp_path, monkeypatch, asked, said, expected, reverse, right
):
    find = beside_the_right_one(tmp_path, reverse, right, asked, said, expected)
    assert not find().confirmed and "another order" in find().summary
    monkeypatch.setattr(proof, "is_turned_round", lambda *_: False)
    assert find().confirmed


@pytest.mark.parametrize(
    ("asked", "said", "expected", "qualified", "right", "word"),
    [
        ("Where is the depot?", "Leeds", "Hull", "The depot would be in Leeds.", "The depot is in Hull.", "would"),
        ("Where is the depot?", "Leeds", "Bristol", "Is the depot in Leeds?", "The depot is in Bristol.", "?"),
        ("When is the muster?", "10 am", "9 am", "The muster is before 10 am.", "The muster is at 9 am.", "before"),
    ],
)  # fmt: skip
def test_an_answer_that_is_only_supposed_or_a_limit_does_not(
    tmp_path, monkeypatch, asked, said, expected, qualified, right, word
):
    find = beside_the_right_one(tmp_path, qualified, right, asked, said, expected)
    assert not find().confirmed and f"says “{word}”" in find().summary
    monkeypatch.setattr(proof, "qualifier", lambda *_: None)
    assert find().confirmed


@pytest.mark.parametrize(
    "texts",
    [
        ["The relay listens on port 7031."],
        ["[import] The relay's port is 7031 for all uplinks, as before."],
        ["The relay's port is 7031.", "Index of network notes: The relay's port is 7031."],
    ],
)
def test_words_that_give_no_other_role_do_not_stand_in_its_way(tmp_path, texts):
    events = [{"right": "The relay's port is 7048."} | {f"wrong{n}": text for n, text in enumerate(texts)}]
    finding = why(tmp_path, events, "What is the relay's port?", "7031", "7048", background=10, k=3)
    assert (len(finding.culprits), finding.confirmed) == (len(texts), True)


def test_a_right_memory_in_another_order_does_not_stand_in_its_way(tmp_path):
    events = [{"wrong": "Tomas coaches the juniors.", "right": "The juniors are coached by Wenna."}]
    assert why(tmp_path, events, "Who coaches the juniors?", "Tomas", "Wenna", background=10, k=2).confirmed


def test_part_of_the_expected_answer_does_not(tmp_path):
    events = [{"part": "The crate's list of contents has rope on it.", "wrong": "The crate contains chalk."}]
    finding = why(
        tmp_path, events, "What does the crate contain?", "Chalk.", "Rope, flares and oars.", background=10
    )
    assert (ids(finding.culprits), finding.confirmed) == ({"wrong"}, False)


def test_memories_too_close_to_call_are_both_suspects(tmp_path):
    events = [{"north": "The north gate closes at 9 pm.", "south": "The south gate closes at 9 pm."}]
    finding = why(tmp_path, events, "When does the gate close?", "9 pm", "11 pm", background=10, k=2)
    assert (finding.culprits, ids(finding.suspects), finding.confirmed) == ((), {"north", "south"}, False)


def test_a_doubtful_memory_with_the_same_name_keeps_it_unconfirmed(tmp_path, monkeypatch):
    events = [
        {
            "right": "Since May the nightly build of the atlas runs on Buildkite.",
            "wrong": "The nightly build of the atlas runs on Jenkins.",
            "maybe": "Every build goes through Jenkins first.",
        }
    ]

    def find():
        return why(tmp_path, events, "Where does the nightly atlas build run?", "Jenkins", "Buildkite", k=3)

    assert (ids(find().culprits), find().confirmed) == ({"wrong"}, False)
    monkeypatch.setattr(proof, "_is_a_rival", lambda *_: False)
    assert find().confirmed


def test_a_persons_judgements_that_contradict_each_other_give_no_finding(tmp_path):
    with Store.open(
        log_of(tmp_path, [WRONG, {"aside": "Caspar asked what Oona will take to the fair."}])
    ) as store:
        opened = internals(store)
        question = Question(asked=ASKED, said=SAID).at_depth(1)
        case = Investigation(opened, opened.history.view_at(None, None, Scope()), question)
        first = case.reach.rows()
        while case.bisection.conclusion is None:
            left_out = case.bisection.left_out()
            is_unchanged = len(left_out) and case.reach.rows(left_out) == first
            case.bisection.answer("good" if is_unchanged else "bad", by_hand=True)
        finding = conclude(case)
    assert (finding.verdict, finding.culprits) == ("not_explained", ())
    assert any("contradict each other" in note for note in finding.warnings)
