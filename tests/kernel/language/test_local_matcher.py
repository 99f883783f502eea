"""How the `local` matcher uses its models. Stand-ins answer for them; benchmarks/ scores the real ones."""

import numpy as np
import pytest

from mnemoscope.kernel.language import likeness, local_matcher
from mnemoscope.kernel.models import judges
from tests.kernel.forensics.why.support import ids, why

PARAPHRASE = "The choir's rehearsals take place in the vestry, behind the nave."
ASKED, SAID = "Where does the choir rehearse?", "In the robing room of the church."


@pytest.fixture
def read(monkeypatch):
    """The premises that the entailment model was given. It finds that only the paraphrase entails anything."""
    premises = []

    def entailment(premise, hypothesis, is_english):
        premises.append(premise)
        return judges.Entailment(0.98 if premise == PARAPHRASE else 0.01, 0.01)

    def meaning(text):
        vector = np.array([0.6, 0.8] if "hymn" in text else [1.0, 0.0], np.float32)
        return judges.Meaning(vector, vector[None])

    monkeypatch.setattr(likeness, "meaning", meaning)
    monkeypatch.setattr(judges.JudgeModel, "require", lambda _: None)
    monkeypatch.setattr(judges, "answer_span", lambda *_: None)
    monkeypatch.setattr(local_matcher, "entailment", entailment)
    return premises


def test_finds_a_paraphrase_that_words_miss_and_say_they_may_have(tmp_path, read):
    by_words, local = (
        why(tmp_path, [{"a": PARAPHRASE}], ASKED, SAID, matcher=name) for name in ("words", "local")
    )
    assert not by_words.culprits and any("model --fetch" in note for note in by_words.warnings)
    assert (ids(local.culprits), local.matcher) == ({"a"}, "local")


def test_the_model_has_the_last_word_on_a_yes_that_is_worded_with_a_negation(tmp_path, read, monkeypatch):
    monkeypatch.setattr(local_matcher, "entailment", lambda *_: judges.Entailment(0.99, 0.001))
    events = [{"a": "The choir has nothing against guests at its rehearsals."}]
    by_words, local = (
        why(tmp_path, events, "Can guests come to the choir's rehearsals?", "Yes.", matcher=name)
        for name in ("words", "local")
    )
    assert (ids(by_words.culprits), ids(local.culprits)) == (set(), {"a"})


def test_the_model_reads_only_a_few_texts_however_many_are_near(tmp_path, read):
    near = {f"near{n}": f"The choir will rehearse hymn {n} in the room of the week." for n in range(30)}
    why(tmp_path, [near], ASKED, SAID, matcher="local", k=10)
    assert 0 < len(set(read)) <= 6


def test_it_reads_fewer_of_long_texts_and_only_a_part_of_each(tmp_path, read):
    rain = "Rain fell all day. " * 80
    long = {f"long{n}": f"The choir will rehearse hymn {n} in the room. {rain}" for n in range(9)}
    why(tmp_path, [long], ASKED, SAID, matcher="local", k=10)
    assert 0 < sum(map(len, set(read))) < 1_300
