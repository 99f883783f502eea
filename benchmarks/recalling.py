"""Top-ten recall, beside SQLite FTS5 and bm25s on the same texts and queries."""

import random
import sqlite3
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import bm25s
import Stemmer

from benchmarks import corpus
from benchmarks.harness import Figure, Timings, command, duration, time_each
from benchmarks.seeded import MILLION, at_a_million
from mnemoscope.kernel import Store
from mnemoscope.kernel.api.base import internals
from mnemoscope.kernel.recall.rankers import K1, B

QUERIES = 300
_TIMES_FTS5 = {100_000: 10, MILLION: 5}


def _fts5(texts: list[str], queries: list[str], folder: Path) -> Timings:
    path = folder / "fts5.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE VIRTUAL TABLE memories USING fts5(text, tokenize = porter)")
        db.executemany("INSERT INTO memories VALUES (?)", zip(texts))
        db.execute("INSERT INTO memories (memories) VALUES ('optimize')")
        db.commit()
        search = "SELECT rowid, text FROM memories WHERE memories MATCH ? ORDER BY rank LIMIT 10"
        timings = time_each(
            lambda query: db.execute(search, [" OR ".join(query.split())]).fetchall(), queries
        )
    path.unlink()
    return timings


def _bm25s(texts: list[str], queries: list[str]) -> Timings:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    peer = bm25s.BM25(k1=K1, b=B)
    peer.index(bm25s.tokenize(texts, **options), show_progress=False)
    return time_each(
        lambda query: peer.retrieve(bm25s.tokenize(query, **options), k=10, show_progress=False), queries
    )


def _ours(path: Path, queries: list[str], recall) -> Timings:
    """On a newly opened store, so that no term is cached from another measurement."""
    with Store.open(path) as store:
        recall(store, "warm")
        return time_each(lambda query: recall(store, query), queries)


def _ranking_alone(store: Store, query: str) -> None:
    opened = internals(store)
    opened.ranker().rank(query, opened.history.view().masks.servable, 10)


def figures(path: Path, memories: int) -> Iterator[Figure]:
    words, rng = corpus.Words(seed=2), random.Random(2)
    queries = [words.query() for _ in range(QUERIES)]
    with Store.open(path) as store:
        view = internals(store).history.view()
        texts = [memory.text for memory in view.read(view.masks.servable)]
    fts5, peer = _fts5(texts, queries, path.parent), _bm25s(texts, queries)
    del texts

    now = _ours(path, queries, lambda store, query: store.recall(query))
    past = _ours(
        path, queries, lambda s, query: s.recall(query, known_at=corpus.START + corpus.SPAN * rng.random())
    )
    factor = _TIMES_FTS5.get(memories)
    for name, ours in (("Recall, now", now), ("Recall, a new past cut each time", past)):
        yield Figure(
            name,
            f"p50 {duration(ours.p50)} ({fts5.p50 / ours.p50:.1f} times as fast)",
            f"FTS5 {duration(fts5.p50)}",
            f"{factor} times",
            factor and fts5.p50 / ours.p50 >= factor,
        )
        met = at_a_million(memories, ours.p95 <= peer.p95)
        yield Figure("", f"p95 {duration(ours.p95)}", f"bm25s {duration(peer.p95)}", "no slower", met)
    yield Figure(
        "Ranking alone: row numbers, as bm25s gives",
        str(_ours(path, queries, _ranking_alone)),
        f"bm25s {peer}",
    )

    cold = statistics.median(command("recall", path, query).seconds for query in queries[:9])
    yield Figure(
        "`recall` from a cold command line",
        duration(cold),
        target="0.6 s",
        met=at_a_million(memories, cold <= 0.6),
    )
