"""Fits the matchers' trees to the tuning cases, and writes them to kernel/language/trees.

python -m benchmarks.fit_matchers [words] [local]

Run it after changing a feature. It needs the shared cases, the `bench` extra, and for `local` the fetched models.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.boosting import Example, fit
from benchmarks.diagnosis_cases import SETS, cases, options_of
from benchmarks.harness import keep_out_of_the_users_folders
from mnemoscope.kernel import Store
from mnemoscope.kernel.forensics.why.answers import claims_of
from mnemoscope.kernel.forensics.why.finding import Question
from mnemoscope.kernel.forensics.why.investigation import Investigation
from mnemoscope.kernel.language import trees
from mnemoscope.kernel.language.claims import Claim
from mnemoscope.kernel.language.comparison import Comparer
from mnemoscope.kernel.language.judgements import Background
from mnemoscope.kernel.language.matchers import matcher_named
from mnemoscope.kernel.model import Scope
from mnemoscope.kernel.store import internals
from tests.kernel.forensics.why import support, test_lookalikes, test_retellings, test_wording

#: More and smaller steps are a little more accurate, but `words` must be quick.
STEPS = {
    "words": {"num_iterations": 500, "learning_rate": 0.1, "extra_trees": True},
    "local": {"num_iterations": 1000, "learning_rate": 0.05, "extra_trees": True},
}
#: A missed culprit and a blamed bystander both lose a case, but bystanders are many times as many.
POSITIVE_WEIGHTS = {"words": 2.0, "local": 1.5}
WITHOUT_CULPRITS_WEIGHT = 0.4
#: The stories are the plain cases, which must never be traded for hard ones.
STORY_WEIGHT = 3.0
#: Words alone can hardly tell another role from a synonym, so these must not teach `words` to distrust both.
LOOKALIKE_WEIGHTS = {"words": 0.2, "local": 0.6}
#: The shared public cases are the only real text, on which the adapted models are less sure than on synthetic text.
REAL_WEIGHTS = {"words": 1.0, "local": 3.0}

open_store = cache(Store.open)
#: Whether each text asserts a claim.
Labels = dict[str, bool]


def stories(folder: Path) -> Iterator[dict]:
    """The tests' stories as cases. Unlike the others, they also name the memory with the right answer."""

    def case(events, asked, said, expected, **labels) -> dict:
        store = support.log_of(Path(tempfile.mkdtemp(dir=folder)), events)
        return {
            "store": store,
            "asked": asked,
            "said": said,
            "expected": expected,
            "may_blame": [],
            "weight": STORY_WEIGHT,
            **labels,
        }

    for name in test_wording.WRONG_MEMORIES:
        yield case(*test_wording.story(name), blame=["wrong"], right=["right"])
        yield case(*test_wording.story(name, wrong=False)[:3], None, blame=[])
    for verdict, told in test_retellings.RETELLINGS.items():
        for story in (
            told if verdict in ("wrong_memory", "never_stored", "learned_late", "stale_dependent") else ()
        ):
            yield case(
                *story, blame=["x"], at=support.AT, **({"right": ["a"]} if verdict == "wrong_memory" else {})
            )
    for listed, blame in ((test_lookalikes.IN_PASSING, []), (test_lookalikes.ONE_WORD, ["a"])):
        for text, asked, said in listed:
            yield case([{"a": text}], asked, said, None, blame=blame)


def examples(case: dict, matcher_name: str) -> Iterator[Example]:
    """The labelled candidates of one case, for its wrong answer and its right one."""
    opened, options = internals(open_store(case["store"])), options_of(case)
    view = opened.history.view_at(None, options.get("at"), Scope(options.get("workspace")))
    question = Question(asked=case["asked"], said=case["said"], expected=case["expected"]).at_depth(None)
    investigation = Investigation(opened, view, question, matcher=matcher_named("words"))
    matcher, background = matcher_named(matcher_name), investigation.answers.background
    said, expected = claims_of(matcher, question.asked, question.said, question.expected)
    wrong = _carriers(case, investigation)
    labelled = [(said, background, wrong, 1.0)]
    if expected:
        labelled.append((expected, background, _holders(case, investigation, expected, wrong), 1.0))
    if any(wrong.values()) and case["store"].parent.name != "public":
        # The same store without its culprits, where a bystander has no better rival to lose to.
        rest = replace(
            background, texts=[text for text in background.texts if text in wrong and not wrong[text]]
        )
        labelled.append((said, rest, dict.fromkeys(rest.texts, False), WITHOUT_CULPRITS_WEIGHT))
    is_a_lookalike = case["store"].parent.name == "lookalikes"
    of_the_case = LOOKALIKE_WEIGHTS[matcher_name] if is_a_lookalike else case.get("weight", 1)
    if case["store"].parent.name == "public" and case["origin"] == "shared":
        of_the_case = REAL_WEIGHTS[matcher_name]
    for claim, texts, labels, weight in labelled:
        if labels and (claim.dispute or not claim.is_empty):
            yield from _examples_of(matcher_name, claim, texts, labels, weight * of_the_case)


def _carriers(case: dict, investigation: Investigation) -> Labels:
    """A case blames only what reached the agent. One with no depth has a small store, all of it labelled."""
    found, labels = investigation.found, {}
    for memory in investigation.view.read(found.rows):
        is_blamed = memory.id in (*case["blame"], *case.get("suspect", ())) or memory.text == case.get(
            "blame_text"
        )
        is_live, text = found.visible[memory.row], found.text(memory.row)
        is_labelled = "k" not in case or memory.row in investigation.replay.top()
        if is_blamed and is_live:
            labels[text] = True
        elif text and is_live and is_labelled and memory.id not in case["may_blame"]:
            labels.setdefault(text, False)
    return {} if case.get("verdicts") == ["outranked"] else labels


def _holders(case: dict, investigation: Investigation, expected: Claim, wrong: Labels) -> Labels:
    """Few cases name the memory with the right answer, but their verdicts say where there is one."""
    found, background, verdicts = (
        investigation.found,
        investigation.answers.background,
        case.get("verdicts", ()),
    )
    ids = {found.text(memory.row): memory.id for memory in investigation.view.read(found.rows)}
    comparer = Comparer(expected, background)

    def nearness(text: str) -> tuple[float, int]:
        return 2 * comparer.key_cover(text) + comparer.topic(text), -list(ids).index(text)

    if "right" in case:
        # Of a memory's revisions, only the one nearest to the expected answer is taken to give it.
        nearest = {
            ids[text]: text for text in sorted(ids.keys() - {None}, key=nearness) if not wrong.get(text)
        }
        labelled = (
            text
            for text in ids
            if text and (ids[text] in case["right"] or ids[text] not in case["may_blame"])
        )
        return {text: ids[text] in case["right"] and nearest.get(ids[text]) == text for text in labelled}
    labels = {text: False for text in wrong if wrong[text]}
    is_in_sight = not {"ignored", "outranked"}.isdisjoint(verdicts)
    if not is_in_sight and not {"lost", "never_stored"}.isdisjoint(verdicts):
        labels |= dict.fromkeys(background.texts, False)
    possible = [
        text
        for text in background.removed
        if "lost" in verdicts and ids[text] in case.get("events", ids.values())
    ]
    if is_in_sight and "never_stored" not in verdicts:
        possible = [text for text in background.texts if ids[text] not in case["may_blame"]]
    if possible := [text for text in possible if comparer.key_cover(text)]:
        labels[max(possible, key=nearness)] = True
    return labels


def _examples_of(
    matcher_name: str, claim: Claim, background: Background, labels: Labels, weight: float
) -> Iterator[Example]:
    judge = matcher_named(matcher_name).judge_of(claim, background)
    for text, features in judge.features([*background.texts, *background.removed]).items():
        if (
            text in labels
            and not judge.is_ruled_out(text)
            and ("entailment" in features) == (matcher_name == "local")
        ):
            yield Example(
                features, labels[text], weight * (POSITIVE_WEIGHTS[matcher_name] if labels[text] else 1)
            )


def main(matchers: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tuning = [*(case for part in SETS for case in cases(part, held_out=False)), *stories(Path(folder))]
        for name in matchers:
            training = [example for case in tuning for example in examples(case, name)]
            Path(trees.__file__).with_name(f"{name}.json").write_text(
                fit(training, **STEPS[name]), encoding="utf-8"
            )
            # The words matcher's trees choose which texts the models read.
            trees.trees_of.cache_clear()
            print(
                f"{name}: {len(training):,} texts, of which {sum(e.label for e in training):,} assert the claim"
            )


if __name__ == "__main__":
    keep_out_of_the_users_folders()
    main(sys.argv[1:] or ["words", "local"])
