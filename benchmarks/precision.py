"""PrecisionMemBench, by Jeffrey Flynt (MIT; github.com/tenurehq/precisionMemBench), by its harness's rules.

    python -m benchmarks.precision FOLDER

FOLDER holds the benchmark's three fixture files. A case passes only if the right beliefs come back and no others.
The fixture is not held out: the controls were designed with it in view. Its persona checks are left out, since
the harness answers them itself and no memory system takes part.

One case wants results from two scopes, which no search of one scope can give. So each figure is taken twice:
searching only a case's first scope, and searching once for each scope, as some versions of the harness do.
"""

import argparse
import json
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.harness import TABLE_HEAD, Figure, keep_out_of_the_users_folders
from mnemoscope.kernel import Store

USER = "test-user"
LIFECYCLE = ("superseded_by", "resolved_at")


def sent_text(belief: dict) -> str:
    return " ".join(
        [belief["canonical_name"], *belief["aliases"], belief["content"], belief["why_it_matters"]]
    )


class Ours:
    """`recall --by-name --fuzzy --where scope=...`, and with `lifecycle` filters on three more fields."""

    def __init__(self, store: Store, lifecycle: bool) -> None:
        self._store = store
        self._lifecycle = lifecycle

    def put(self, belief: dict) -> None:
        """A belief that is sent again replaces the earlier one."""
        for earlier in self._store.list():
            if earlier.metadata["belief"] == belief["_id"]:
                self._store.archive(earlier.id)
        text = sent_text(belief)
        self._store.remember(
            text,
            # The harness puts the canonical name first in the text.
            names=[text.split()[0], *belief["aliases"]],
            kind=belief["type"] if self._lifecycle else "fact",
            metadata={"belief": belief["_id"], "scope": belief["scope"][0]}
            | {key: belief[key] for key in LIFECYCLE if self._lifecycle},
            workspace=belief["user_id"],
        )

    def search(self, query: str, user: str, scope: str, limit: int) -> list[str]:
        found = self._store.recall(
            query,
            limit,
            by_name=True,
            fuzzy=True,
            kinds=["preference", "decision", "entity", "relation"] if self._lifecycle else [],
            metadata={"scope": scope} | dict.fromkeys(LIFECYCLE if self._lifecycle else ()),
            workspace=user,
        )
        return [memory.metadata["belief"] for memory in found]


class Fts5:
    """The baseline: any word of the query, within the user and scope."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute(
            "CREATE VIRTUAL TABLE b USING fts5(text, id UNINDEXED, user UNINDEXED, scope UNINDEXED, tokenize=porter)"
        )

    def put(self, belief: dict) -> None:
        self._db.execute("DELETE FROM b WHERE id = ?", (belief["_id"],))
        row = (sent_text(belief), belief["_id"], belief["user_id"], belief["scope"][0])
        self._db.execute("INSERT INTO b VALUES (?, ?, ?, ?)", row)

    def search(self, query: str, user: str, scope: str, limit: int) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        sql = "SELECT id FROM b WHERE b MATCH ? AND user = ? AND scope = ? ORDER BY rank LIMIT ?"
        return [belief for (belief,) in self._db.execute(sql, (match, user, scope, limit))]


class Harness:
    """What the benchmark does around a memory system, whichever that is."""

    def __init__(self, system: Ours | Fts5, beliefs: list[dict], every_scope: bool) -> None:
        self._system = system
        self._every_scope = every_scope
        self._beliefs: dict[str, dict] = {}
        for belief in beliefs:
            self._put(belief)

    def _put(self, belief: dict) -> None:
        self._beliefs[belief["_id"]] = belief
        self._system.put(belief)

    def passes(self, case: dict, query: str) -> bool:
        user, budget = case.get("userId", USER), case.get("budget", {}).get("maxBeliefs", 20)
        own = {
            id_: belief
            for id_, belief in self._beliefs.items()
            if belief["user_id"] == user and set(belief["scope"]) & set(case["scope"])
        }
        questions = {id_ for id_, belief in own.items() if belief["type"] == "open_question"}
        standing = [id_ for id_, b in own.items() if b["pinned"] and not any(b[key] for key in LIFECYCLE)]
        pinned = [id_ for id_ in standing if id_ not in questions]
        scopes = case["scope"] if self._every_scope else case["scope"][:1]
        searches = [self._system.search(query, user, s, budget) for s in scopes if query.strip() and budget]
        found = [id_ for id_ in chain.from_iterable(zip_longest(*searches)) if id_ and id_ not in pinned]
        related = [id_ for hit in found for id_ in self._beliefs[hit].get("participants", ())]
        found += [id_ for id_ in related if id_ in own and id_ not in questions and id_ not in pinned]
        pinned = pinned[:budget]
        returned = list(dict.fromkeys(found))[: budget - len(pinned)]
        return judged(case["expect"], returned, set(pinned), questions.intersection(standing))

    def passes_turn(self, turn: dict) -> bool:
        passed = self.passes(turn, turn["userMessage"])
        if created := turn.get("createBeliefAtTurn"):
            self._put(created)
        if update := turn.get("updateBeliefAtTurn"):
            belief = self._beliefs[update["beliefId"]]
            self._put(belief | {"aliases": belief["aliases"] + update["addAliases"]})
        return passed


def judged(expect: dict, returned: list[str], pinned: set[str], questions: set[str]) -> bool:
    def holds(rules: dict, ids: set[str]) -> bool:
        wanted = {*rules.get("mustInclude", ()), *rules.get("shouldInclude", ())}
        return wanted <= ids and ids.isdisjoint(
            [*rules.get("mustExclude", ()), *rules.get("mustNotSurface", ())]
        )

    rules, shown = expect.get("relevantBeliefs", {}), pinned.union(returned)
    return (
        holds(rules, shown)
        and holds(expect.get("noiseCheck", {}), shown)
        and holds(expect.get("pinnedFacts", {}), pinned)
        and holds(expect.get("openQuestions", {}), questions)
        and set(rules.get("shouldOnlyInclude", returned)) == set(returned)
        and rules.get("minCount", 0) <= len(returned) <= rules.get("maxCount", len(returned))
        and all([i for i in returned if i in pair] == pair for pair in rules.get("orderedBefore", ()))
    )


def outcomes(system: Ours | Fts5, folder: Path, every_scope: bool) -> tuple[dict[str, bool], dict[str, bool]]:
    """Whether each case passed, and whether each turn did."""
    beliefs, cases, sessions = (
        json.loads((folder / name).read_bytes())
        for name in ("beliefs.seed.json", "retrieval.cases.json", "session-retrieval.cases.json")
    )
    harness = Harness(system, beliefs, every_scope)
    return (
        {case["caseId"]: harness.passes(case, case["query"]) for case in cases},
        {
            f"{s['caseId']} turn {t['turnIndex']}": harness.passes_turn(t)
            for s in sessions
            for t in s["turns"]
        },
    )


def figures(folder: Path, *, verbose: bool = False) -> Iterator[Figure]:
    for lifecycle in (False, True):
        for every_scope in (False, True):
            with tempfile.TemporaryDirectory() as temp, Store.open(Path(temp, "s.db"), write=True) as store:
                ours = outcomes(Ours(store, lifecycle), folder, every_scope)
            peer = outcomes(Fts5(), folder, every_scope)
            way = "with lifecycle fields" if lifecycle else "only what the harness sends"
            way += ", a search for each scope" if every_scope else ", first scope only"
            targets = (77 if lifecycle else 70, 11)
            for what, mine, theirs, target in zip(("cases", "turns"), ours, peer, targets, strict=True):
                failed = [name for name, passed in mine.items() if not passed]
                yield Figure(
                    f"PrecisionMemBench {what}, {way}",
                    f"{sum(mine.values())} of {len(mine)}" + (f" (fails {failed})" if verbose else ""),
                    f"SQLite FTS5, without lifecycle fields, {sum(theirs.values())}",
                    str(target),
                    sum(mine.values()) >= target,
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="name the cases that fail")
    arguments = parser.parse_args()
    keep_out_of_the_users_folders()
    print(TABLE_HEAD, *(f.row() for f in figures(arguments.folder, verbose=arguments.verbose)), sep="\n")


if __name__ == "__main__":
    main()
