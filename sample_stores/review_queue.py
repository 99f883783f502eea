"""A synthetic store with a backlog to review: about 300 proposals, some of them holding a memory.

An operations agent at an online print shop has learned each service's settings and runbooks. Few
runbooks were linked to the settings that they rest on, and some settings have since changed.
"""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

from mnemoscope.kernel.text.times import iso

Line = dict[str, Any]

_SERVICES = (
    *("checkout", "catalog", "uploads", "proofs", "invoices", "shipping", "search"),
    *("mailer", "reviews", "coupons", "returns", "labels", "accounts", "gallery"),
)
#: For each setting: how a fact states it, its value, and how a runbook leans on it.
_SETTINGS = {
    "timeout": ("Requests to {} time out after {}.", "{} seconds", "Give each request {}."),
    "pool": ("The {} database pool holds {}.", "{} connections", "Stay under {}."),
    "batch": ("The {} importer takes {} at a time.", "{} rows", "Split the work into {}."),
    "logs": ("Logs of {} are kept for {}.", "{} days", "Look back at most {}."),
    "host": ("The primary {} database is {}.", "pg{}.shop.example", "Connect to {}."),
    "cache": ("The {} cache expires after {}.", "{} minutes", "Old pages can linger for {}."),
    "disk": ("Each {} node has a disk of {}.", "{} GB", "Check that it fits in {}."),
    "workers": ("At peak, {} runs on {}.", "{} workers", "Bring it back to {}."),
}
#: For each chore: its first step, and the settings that it needs.
_CHORES = {
    "restart": ("drain it and restart one node at a time", ("timeout", "workers")),
    "migrate": ("take a snapshot, then apply the migration", ("host", "pool", "batch")),
    "backfill": ("replay the queue from the last good offset", ("batch", "pool")),
    "restore": ("fetch last night's backup and check its digest", ("host", "disk")),
    "debug": ("find the request id in the logs", ("logs", "timeout")),
    "deploy": ("ship to the canary and watch its errors", ("cache", "workers")),
    "audit": ("export who changed what, and file it", ("logs", "host")),
    "resize": ("add the new nodes before removing any", ("disk", "workers", "pool")),
    "reindex": ("build the new index beside the old one", ("batch", "cache", "disk")),
    "load-test": ("warn the on-call, then ramp up slowly", ("timeout", "pool")),
}
_CHANGES = (
    ("checkout-timeout", "the payment provider got slower"),
    ("uploads-disk", "moved to larger nodes"),
    ("invoices-host", "failed over after the outage"),
    ("mailer-logs", "the new retention policy"),
    ("search-pool", "the database was upgraded"),
    ("shipping-workers", "scaled for the holidays"),
)
_CHART = "Charts for the sales report are exported at {}."
_REPORTING: tuple[Line, ...] = (
    {"id": "chart-size", "text": _CHART.format("1200 by 900"), "author": "dana"},
    {
        "id": "weekly-report",
        "kind": "procedure",
        "text": "To publish the weekly report, export each chart at 1200x900 and attach it to the summary.",
    },
    {
        "id": "board-slides",
        "kind": "procedure",
        "text": "To prepare the board slides, paste the sales charts unscaled: they are 1200 by 900 already.",
    },
    {
        "id": "monday-update",
        "kind": "skill",
        "text": "Send the Monday update: publish the report, then mail it.",
    },
    {
        "id": "quarter-review",
        "kind": "skill",
        "text": "Assemble the quarterly review from the last thirteen Monday updates.",
        "depends_on": ["monday-update"],
    },
)


def events() -> Iterator[Line]:
    """The lines of its event log. They are the same on every call."""
    start = datetime(2026, 7, 6, 9, tzinfo=UTC)
    for line, number in zip(_history(random.Random(4)), count()):
        yield {"at": iso(start + timedelta(minutes=97 * number)), "author": "ops-agent", **line}


def _history(rng: random.Random) -> Iterator[Line]:
    numbers = {setting: rng.sample(range(12, 96), len(_SERVICES)) for setting in _SETTINGS}
    amounts = {
        f"{service}-{setting}": numbers[setting].pop() for service in _SERVICES for setting in _SETTINGS
    }
    for fact, amount in amounts.items():
        yield {"id": fact, "text": _fact(fact, amount), "source": f"https://wiki.shop.example/{fact}"}
    tasks = [["monday-update", "weekly-report"]] * 6 + [["weekly-report", "chart-size"]] * 3
    for service in _SERVICES:
        for chore, (first_step, settings) in _CHORES.items():
            runbook, needs = f"{chore}-{service}", [f"{service}-{setting}" for setting in settings]
            steps = [_step(fact, amounts[fact]) for fact in needs if rng.random() < 0.45]
            yield {
                "id": runbook,
                "kind": "procedure",
                "text": " ".join([f"To {chore} {service}, {first_step}.", *steps]),
                "depends_on": [fact for fact in needs if rng.random() < 0.08],
            }
            # A habit that is no dependency, for the reviewer to reject.
            habit = [rng.choice(list(amounts))] * (rng.random() < 0.1)
            for _ in range(rng.randint(3, 7)):
                tasks.append(
                    [runbook, *(f for f in needs + habit if rng.random() < (0.9 if f in needs else 0.5))]
                )
    yield from _REPORTING
    for number, used in enumerate(rng.sample(tasks, len(tasks)), start=1):
        outcome = "success" if rng.random() < 0.92 else "failure"
        query = f"how to {used[0].replace('-', ' ')}"
        yield {
            "op": "trace",
            "task": f"task-{number}",
            "outcome": outcome,
            "query": query,
            "used": used,
            "retrieved": used,
        }
    for fact, reason in _CHANGES:
        yield {
            "op": "correct",
            "id": fact,
            "text": _fact(fact, amounts[fact] + 100),
            "reason": reason,
            "author": "lee",
        }
    resized = {"text": _CHART.format("1600 by 1200"), "reason": "the new report template", "author": "dana"}
    yield {"op": "correct", "id": "chart-size", **resized}


def _fact(fact: str, amount: int) -> str:
    service, setting = fact.split("-")
    statement, value, _ = _SETTINGS[setting]
    return statement.format(service, value.format(amount))


def _step(fact: str, amount: int) -> str:
    _, value, step = _SETTINGS[fact.split("-")[1]]
    return step.format(value.format(amount))
