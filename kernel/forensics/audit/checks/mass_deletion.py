"""One run, or one author's burst, that removed much of the store."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from mnemoscope.kernel.forensics.audit.corpus import Corpus
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding, Remedy, UnsupportedError
from mnemoscope.kernel.forensics.audit.losses import lost_by_accident
from mnemoscope.kernel.index.cuts import STATE
from mnemoscope.kernel.model import Write
from mnemoscope.kernel.text.groups import sharing
from mnemoscope.kernel.text.times import spoken_write_time

ADVICE = "Compare the cuts before and after, and restore what was needed."

_REMOVING_OPS = ("forget", "archive", "erase")
#: Removals with no run are one burst while no more than this lies between two.
_BURST_GAP = timedelta(seconds=60)
#: A run is a mass deletion if it reaches any of these: a count, and a share of the store.
_MASS = ((3, 0.2), (5, 0.1), (10, 0.0))
#: In text files every edit removes lines, so it takes more, and what the same commit wrote is set against it.
_MASS_IN_FILES = ((3, 0.5), (10, 0.25))
#: A file that is emptied this often is a log that is meant to roll over.
_TIMES_OF_A_ROUTINE = 3
#: Readers give these reasons where the text lives on in another memory.
_NOT_LOST = ("merged into ", "cut, to be moved", "marked superseded")


def find(corpus: Corpus) -> Iterator[DraftFinding]:
    view = corpus.view
    removals = view.log.numbers(ops=_REMOVING_OPS, until=view.cut.write)
    runs = _runs(corpus, removals)
    started = np.cumsum(view.masks.column("previous") == 0) - 1
    found: list[DraftFinding] = []
    for run in runs:
        if len(run) >= _MASS[0][0]:
            corpus.pulse()
            found += _if_massive(corpus, run, int(started[view.index.rows_known(run[-1].number) - 1]))
    if corpus.is_in_files:
        by_file = sharing(found, lambda draft: {stored.source for stored in corpus.read(draft.rows)})
        found = [draft for drafts in by_file if len(drafts) < _TIMES_OF_A_ROUTINE for draft in drafts]
    yield from found
    if removals and not any(write.run or write.at for write in view.log.read(removals)):
        raise UnsupportedError("its deletions have neither a time nor a run")
    if not corpus.keeps_history and not view.counts()["forgotten"]:
        raise UnsupportedError("this store keeps no record of deletions")


def _runs(corpus: Corpus, removals: list[int]) -> list[list[Write]]:
    """The removals of each run, or of each burst by one author. One with neither run nor time is in none."""
    runs: dict[object, list[Write]] = defaultdict(list)
    bursts: dict[str | None, list[Write]] = {}
    for write in corpus.view.log.read(removals):
        if (write.reason or "").startswith(_NOT_LOST):
            continue
        if write.run:
            runs[write.run].append(write)
        elif write.at:
            burst = bursts.get(write.author)
            if not (burst and burst[-1].at and abs(write.at - burst[-1].at) <= _BURST_GAP):
                burst = bursts[write.author] = runs[write.number]
            burst.append(write)
    return list(runs.values())


def _if_massive(corpus: Corpus, run: list[Write], stored: int) -> Iterator[DraftFinding]:
    """`stored` is how many memories had been stored by the run's end."""
    view, first = corpus.view, run[0]
    heads = dict.fromkeys(row for write in run for row in view.rows_of(write.id or "")[-1:])
    rows = [row for row in heads if view.masks.states[row] >= STATE["archived"]]
    if not rows:
        return
    lost, limits = len(rows), _MASS_IN_FILES if corpus.is_in_files else _MASS

    def is_massive() -> bool:
        return any(lost >= least and lost >= share * stored for least, share in limits)

    if corpus.is_in_files:
        written = view.log.numbers(run=first.run, ops=("remember",)) if first.run else []
        history = corpus.opened.history
        before = history.view(history.cut(None, f"@{min([first.number, *written]) - 1}"), view.scope)
        lost, stored = lost - len(written), int(before.masks.visible.sum())
        if is_massive():
            rows = lost_by_accident(corpus, rows, first, written, np.flatnonzero(before.masks.visible))
            lost = len(rows) - len(written)
    if is_massive():
        who = " by ".join(filter(None, (f"Run {first.run}" if first.run else "One burst", first.author)))
        yield DraftFinding(
            "high" if lost >= 0.1 * stored else "medium",
            rows,
            f"{who} removed {len(rows):,} of {stored:,} memories, {spoken_write_time(first)}.",
            remedy=Remedy("restore", rows[0]) if view.masks.states[rows[0]] == STATE["archived"] else None,
            write=run[-1].number,
        )
