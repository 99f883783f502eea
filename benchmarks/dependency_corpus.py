"""A seeded synthetic history with known dependencies, most of them undeclared, among decoys.

The decoys: premises that are retrieved but not used, or used only in failed tasks; three hubs that are
used everywhere; loose habits; bare numbers in common; and facts that happen to share a value.
"""

import json
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

from mnemoscope.kernel.text.times import iso

Pair = tuple[str, str]

_SYSTEMS = (
    *("payroll", "kiosk", "warehouse", "dispatch", "atlas", "portal"),
    *("scanner", "invoicing", "telemetry", "rota", "helpdesk", "beacon"),
)
#: For each setting, how a fact spells its value, and then other ways to quote it.
_SETTINGS = {
    "session length": ("{n} minutes", "{n} min", "{n} minutes"),
    "attachment ceiling": ("{n} MB", "{n}MB", "{n} megabytes"),
    "thumbnail size": ("{n} by {m}", "{n}x{m}", "{n} × {m} px"),
    "monthly budget": ("${n},000", "{n}000 dollars", "${n}k"),
    "queue depth": ("{n} jobs", "{n} waiting jobs", "{n} jobs"),
    "grace period": ("{n} days", "{n}-day", "{n} days"),
    "primary host": ("node{n}.corp.example",),
    "client version": ("v4.{n}.1", "4.{n}.1"),
    "probe interval": ("{n} seconds", "{n}s", "{n} sec"),
    "replica count": ("{n} replicas",),
}
_FACTS = (
    "The {system} {setting} is {value}.",
    "{System} has a {setting} of {value}.",
    "{Setting} for {system}: {value}.",
    "We settled on {value} as the {setting} in {system}.",
    "{System} runs with {value} for its {setting}.",
)
_CHORES = (
    "reindex",
    "back up",
    "hand over",
    "patch",
    "fail over",
    "warm up",
    "close out",
    "roll back",
    "test",
)
_OPENINGS = (
    "To {chore} {system}, page whoever is on duty.",
    "Runbook: {chore} {system} during a quiet hour.",
    "Whenever you {chore} {system}, announce it in the channel.",
    "{Chore} {system} from the jump box and note the result.",
)
_QUOTES = (
    "Plan for {value}.",
    "It assumes {value} on {system}.",
    "The form takes {value}.",
    "Mind the {value} setting.",
)
_BARE = ("See page {n}.", "File it under ticket {n}.", "Desk {n} has the key.")

_DECLARED, _OCCASIONAL, _QUOTED = 0.3, 0.14, 0.47
_USUALLY, _SOMETIMES, _HABIT, _HUB, _FAILS = 0.93, 0.5, 0.22, 0.125, 0.13


@dataclass(frozen=True)
class Corpus:
    history: list[dict]
    corrections: list[dict]
    declared: set[Pair]
    undeclared: set[Pair]

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        """From history.jsonl, corrections.jsonl and truth.json."""
        history, corrections = (
            [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]
            for name in ("history", "corrections")
        )
        truth = json.loads((folder / "truth.json").read_text())
        return cls(
            history,
            corrections,
            *({tuple(pair) for pair in truth[key]} for key in ("declared", "undeclared")),
        )


def generate(seed: int, procedures: int = 84, skills: int = 24) -> Corpus:
    rng = random.Random(seed)
    facts = {
        f"F{number:03}": {
            "system": system,
            "setting": setting,
            "n": rng.randint(11, 399),
            "form": rng.choice(_FACTS),
        }
        for number, (system, setting) in enumerate(rng.sample(list(product(_SYSTEMS, _SETTINGS)), 120))
    }
    history = [{"id": id_, "kind": "fact", "text": _fact(fact)} for id_, fact in facts.items()]
    hubs = rng.sample(list(facts), 3)
    declared: set[Pair] = set()
    undeclared: set[Pair] = set()
    traces = []
    for number in range(procedures + skills):
        is_skill = number >= procedures
        id_ = f"{'S' if is_skill else 'P'}{number:03}"
        needs = rng.sample(list(facts), rng.randint(1, 3))
        stated = [premise for premise in needs if not is_skill and rng.random() < _DECLARED]
        unstated = [premise for premise in needs if premise not in stated]
        stated += [f"P{rng.randrange(procedures):03}"] * is_skill
        declared.update((id_, premise) for premise in stated)
        undeclared.update((id_, premise) for premise in unstated)
        text = _policy(
            rng, [facts[p] for p in unstated if rng.random() < _QUOTED], rng.choice(list(facts.values()))
        )
        history.append(
            {"id": id_, "kind": "skill" if is_skill else "procedure", "text": text, "depends_on": stated}
        )
        rates = {p: _SOMETIMES if p in unstated and rng.random() < _OCCASIONAL else _USUALLY for p in needs}
        traces += _tasks(rng, id_, rates, hubs, [fact for fact in facts if fact not in needs])
    history += rng.sample(traces, len(traces))
    start = datetime(2026, 2, 2, tzinfo=UTC)
    for number, event in enumerate(history):
        event["at"] = iso(start + timedelta(minutes=30 * number))
    at = iso(start + timedelta(minutes=30 * len(history)))
    corrections = [
        {"op": "correct", "id": id_, "at": at, "text": _fact(fact | {"n": fact["n"] + 400})}
        for id_, fact in facts.items()
    ]
    return Corpus(history, corrections, declared, undeclared)


def _fill(template: str, **words: str) -> str:
    return template.format(**words, **{name.title(): word.capitalize() for name, word in words.items()})


def _value(spelling: str, fact: dict) -> str:
    return spelling.format(n=fact["n"], m=fact["n"] * 3 // 4)


def _fact(fact: dict) -> str:
    value = _value(_SETTINGS[fact["setting"]][0], fact)
    return _fill(fact["form"], system=fact["system"], setting=fact["setting"], value=value)


def _policy(rng: random.Random, quoted: list[dict], unrelated: dict) -> str:
    sentences = [_fill(rng.choice(_OPENINGS), chore=rng.choice(_CHORES), system=rng.choice(_SYSTEMS))]
    for fact in quoted:
        value = _value(rng.choice(_SETTINGS[fact["setting"]]), fact)
        sentences.append(_fill(rng.choice(_QUOTES), system=fact["system"], value=value))
    if rng.random() < 0.25:
        sentences.append(rng.choice(_BARE).format(n=unrelated["n"]))
    return " ".join(sentences)


def _tasks(
    rng: random.Random, policy: str, needs: dict[str, float], hubs: list[str], others: list[str]
) -> list[dict]:
    habit, only_in_failures, never_used = rng.sample(others, 3)
    rates = [*needs.items(), *((hub, _HUB) for hub in hubs), (habit, _HABIT * (rng.random() < 0.17))]
    outcomes = [
        "failure" if rng.random() < _FAILS else "success"
        for _ in range(2 if rng.random() < 0.05 else rng.randint(5, 9))
    ]
    outcomes[0] = "success"
    uses = [[policy, *(premise for premise, rate in rates if rng.random() < rate)] for _ in outcomes]
    for premise in needs:
        if not any(
            premise in used for used, outcome in zip(uses, outcomes, strict=True) if outcome == "success"
        ):
            uses[0].append(premise)
    return [
        {
            "op": "trace",
            "task": f"{policy}-{number}",
            "outcome": outcome,
            "used": sorted({*used, *[only_in_failures] * (outcome == "failure")}),
            "retrieved": sorted({*used, only_in_failures, never_used}),
        }
        for number, (used, outcome) in enumerate(zip(uses, outcomes, strict=True))
    ]
