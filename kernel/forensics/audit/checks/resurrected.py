"""Forgotten text that came back, or that survives in a summary or a copy."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from mnemoscope.kernel.forensics.audit.corpus import Corpus
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding, Remedy, UnsupportedError
from mnemoscope.kernel.forensics.audit.findings import Severity
from mnemoscope.kernel.forensics.audit.notes import Note, is_topic_file, lines_of, notes_of, passages_of
from mnemoscope.kernel.forensics.audit.origins import origins_in
from mnemoscope.kernel.index.postings import Rows, term_key
from mnemoscope.kernel.language.copies import gives_away, substance
from mnemoscope.kernel.model import Write
from mnemoscope.kernel.text.tokens import is_unspaced, terms

ADVICE = "Forget or correct the live copy, and find the job that wrote it."

_MOST_COMPARED = 30
_MOST_RETURNED_ALONE = 2
#: A commit that deletes or adds more lines than this rewrites a file, and means nothing by any one of them.
_MOST_DELETED_ON_PURPOSE = 10
#: A search starts from its rarest word's newest memories, and this bound on them keeps the audit linear.
_MOST_STARTED_FROM = 5_000


class _Return(NamedTuple):
    gone: Note
    copies: list[Note]
    severity: Severity
    #: Completes "Text that was forgotten".
    how: str


def find(corpus: Corpus) -> Iterator[DraftFinding]:
    """All that one run brought back, or one memory keeps, is one finding."""
    causes: dict[object, list[_Return]] = defaultdict(list)
    for gone, removal in chain(_forgotten(corpus), _cut_from_topic_files(corpus)):
        corpus.pulse()
        if found := _return_of(corpus, gone, removal):
            copy = found.copies[0].memory
            causes[corpus.scopes[copy.row], copy.run or copy.row, found.how].append(found)
    # Several notes that return to a file at once are that file being put back.
    yield from (_draft(group) for group in causes.values() if not _restore_a_file(group))
    for link in corpus.dangling_links:
        if link.may_keep_text:
            message = (
                f"This summary was made from {link.target}, which is {link.state}. Its text may survive here."
            )
            yield DraftFinding("medium", [link.row], message, remedy=Remedy("correct", link.row))
    view = corpus.view
    if not corpus.keeps_history and not any(
        gone.text for gone in view.read(view.select(states=("forgotten",)))
    ):
        raise UnsupportedError("this store keeps no text of anything deleted")


def _restore_a_file(group: list[_Return]) -> bool:
    files = Counter(found.gone.setting.file for found in group)
    return None not in files and min(files.values()) > _MOST_RETURNED_ALONE


def _forgotten(corpus: Corpus) -> Iterator[tuple[Note, Write]]:
    view = corpus.view
    removals = {
        write.id: write for write in view.log.read(view.log.numbers(ops=("forget",), until=view.cut.write))
    }
    sizes = Counter(write.run for write in removals.values())

    @cache
    def added_by(run: str | None) -> Counter[str | None]:
        writes = view.log.read(view.log.numbers(run=run, ops=("remember",))) if run else []
        rows = [row for write in writes for row in view.rows_of(write.id or "")[:1]]
        return Counter(stored.source for stored in corpus.read(rows))

    for note in map(Note, view.read(view.select(states=("forgotten",)))):
        removal = removals.get(note.memory.id)
        # An index's hint comes and goes while its topic stays, and an owner may put a rule back.
        if not removal or note.setting.role in ("hint", "instruction"):
            continue
        if (file := note.setting.file) and (
            sizes[removal.run] > _MOST_DELETED_ON_PURPOSE
            or added_by(removal.run)[file] > _MOST_DELETED_ON_PURPOSE
        ):
            continue
        yield note, removal


def _cut_from_topic_files(corpus: Corpus) -> Iterator[tuple[Note, Write]]:
    """A topic file is one memory, so deleting a line of it is only a correction."""
    view, previous = corpus.view, corpus.view.masks.column("previous")
    rows = corpus.known()
    if corpus.is_in_files:
        for stored in corpus.scan(rows[previous[rows] > 0]):
            if not is_topic_file((newer := corpus.memory(stored.row)).metadata):
                continue
            older = corpus.memory(int(previous[stored.row]))
            cut = [line for line in lines_of(older.text or "") if line not in stored.text]
            is_rewritten = sum(line not in (older.text or "") for line in stored.text.split("\n")) > 1
            if is_rewritten or not 0 < len(cut) <= _MOST_DELETED_ON_PURPOSE:
                continue
            if removal := view.log.get(newer.write):
                yield from ((Note(older, line), removal) for line in cut)


def _was_synced(corpus: Corpus, gone: Note) -> bool:
    """Whether an older copy of its file took a line away, as when two machines sync, which forgets nothing."""
    rows = corpus.view.rows_of(gone.memory.id)[: gone.memory.revision + 1]
    *earlier, without = corpus.read(rows[-_MOST_COMPARED:])
    return any(stored.text == without.text for stored in earlier)


def _return_of(corpus: Corpus, gone: Note, removal: Write) -> _Return | None:
    candidates = (note for memory in corpus.view.read(_candidates(corpus, gone)) for note in notes_of(memory))
    copies = list({note.memory.row: note for note in candidates if _keeps(corpus, note, gone)}.values())
    if not copies:
        return None
    origins = [origins_in(corpus).first_said_in(copy) for copy in copies]
    back = [origin for origin in origins if origin.write > removal.number]
    if gone.setting.file:
        # Deleting one of two like lines only tidies a file, and a commit that swaps them moves one.
        if len(back) < len(copies) or any(origin.run == removal.run for origin in back):
            return None
        if gone.is_line and any(origin.id == gone.memory.id for origin in back) and _was_synced(corpus, gone):
            return None
    elif any(copy.memory.kind == "summary" for copy in copies):
        return _Return(gone, copies, "high", "survives in a summary")
    if not back:
        return _Return(gone, copies, "medium", "survives in another memory")
    return _Return(
        gone, copies, "high", f"came back, written by {back[0].author}" if back[0].author else "came back"
    )


def _keeps(corpus: Corpus, live: Note, gone: Note) -> bool:
    if gone.setting.file:
        origins = origins_in(corpus)
        is_elsewhere = live.setting.file != gone.setting.file and not gone.setting.is_diary
        if live.restates(gone, corpus.second_opinion) and (
            origins.was_filed(live) or (is_elsewhere and origins.may_be_a_memory(live))
        ):
            return True
        if live.is_word_for_word(gone) and origins.was_filed(live):
            return True
        # Text that returns with much else is a file being restored, or a report being written again.
        return (
            (live.setting.is_always_given or (live.setting.is_topic and not live.is_line))
            and (gone.stands_alone or (gone.setting.role != "heading" and substance(gone.text[:200]) > 3))
            and live.repeats(gone, corpus.second_opinion)
        )
    if live.setting.owner != gone.setting.owner or live.setting.headings != gone.setting.headings:
        return False
    sources = (*live.memory.depends_on, *live.memory.links.get("derived_from", ()))
    is_digest = live.memory.kind == "summary" or gone.memory.id in sources
    return live.repeats(gone, corpus.second_opinion) or gives_away(live.text, gone.text, is_digest=is_digest)


def _candidates(corpus: Corpus, gone: Note) -> Rows:
    """Whatever repeats most of a text holds two of its three rarest words that others hold at all."""
    view = corpus.view
    wanted = sorted({term for term in terms(gone.text) if len(term) == 1 or not is_unspaced(term)})
    lists = [view.index.postings(term_key(term), view.masks.size)[0] for term in wanted]
    shared = sorted((rows for rows in lists if len(rows) > 1), key=len)
    if not shared or 2 * len(shared) < len(wanted):
        return np.empty(0, np.int64)
    searches = [(0, 1), (0, 2), (1, 2)] if len(shared) > 2 else [(0, len(shared) - 1)]
    found = []
    for rarer, other in searches:
        rows = shared[rarer][-_MOST_STARTED_FROM:]
        rows = rows[view.masks.visible[rows] & (corpus.scopes[rows] == corpus.scopes[gone.memory.row])]
        found.append(rows[_is_among(rows, shared[other])])
    rows = np.unique(np.concatenate(found))
    held = np.sum([_is_among(rows, holders) for holders in shared], axis=0)
    best = np.argsort(held, kind="stable")[-_MOST_COMPARED:]
    return np.sort(rows[best[2 * held[best] >= len(wanted)]])


def _is_among(rows: Rows, holders: Rows) -> np.typing.NDArray[np.bool_]:
    return np.asarray(holders.take(holders.searchsorted(rows), mode="clip") == rows)


def _draft(group: list[_Return]) -> DraftFinding:
    first = group[0]
    families = [[*found.copies, found.gone] for found in group]
    what = "Text that was forgotten" if len(group) == 1 else f"The text of {len(group):,} forgotten memories"
    copy = first.copies[0].memory
    return DraftFinding(
        first.severity,
        list(dict.fromkeys(note.memory.row for notes in families for note in notes)),
        f"{what} {first.how}.",
        {row: passage for notes in reversed(families) for row, passage in passages_of(notes).items()},
        Remedy("forget" if first.copies[0].repeats(first.gone) else "correct", copy.row),
    )
