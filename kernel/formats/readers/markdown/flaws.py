"""Faults of today's files that the audit reports: links that lead nowhere, and text that is never loaded."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path

from mnemoscope.kernel.formats.reader import Flaw
from mnemoscope.kernel.formats.readers.markdown.git import ignored
from mnemoscope.kernel.formats.readers.markdown.layout import FILES_SEARCHED, Layout, files_under
from mnemoscope.kernel.formats.readers.markdown.links import Links, linked_files, slug
from mnemoscope.kernel.formats.readers.markdown.loading import Gap, Plan
from mnemoscope.kernel.formats.readers.markdown.notes import Note
from mnemoscope.kernel.formats.readers.markdown.openclaw import quotes_a_header
from mnemoscope.kernel.text.display import count

#: A pattern or an example of a path.
_STAND_IN = re.compile(r"[{*$]|\.\.\.|YYYY|path/to/|^(?:file|filename|name|path|topic)\.md$")
#: Double brackets also hold footnotes, lists of data, a blank field, and OpenClaw's directives for a reply.
_NO_NOTE = re.compile(
    r"[\d\W]+|.*[:,\"=].*|none|wiki(?:[ -]?(?:links?|style))?|links?|reply_to_\w+|audio_as_voice|tts",
    re.IGNORECASE,
)
#: A longer note in a diary or a document was likely pasted, with links that hold where it came from.
_LONGEST_ENTRY = 300
#: Topic files that an index leaves out on purpose.
_SET_ASIDE = re.compile(
    r"(?:^|/)(?:readme\.md|[\d-]{10}\.md|_?template\.md|_?(?:archived?|old|backups?|templates)/)",
    re.IGNORECASE,
)


def flaws(layout: Layout, plan: Plan, today: Sequence[Note], links: Links) -> dict[str, list[Flaw]]:

    @cache
    def other_names() -> set[str]:
        """What else a link by name may mean: a file that is no memory, or a heading."""
        files = (file.name for file in islice(files_under(layout.root), FILES_SEARCHED))
        return set(map(slug, {*files, *(heading for note in today for heading in note.headings)}))

    @cache
    def left_out() -> set[str]:
        """A clone lacks what its repository ignores, though the owner has it."""
        paths = {path for note in today for path in (note.path, *linked_files(note))}
        return ignored(
            layout.root,
            (path for path in paths if not path.startswith(("/", "~", "..")) and "\0" not in path),
        )

    broken = [
        flaw for note in today for flaw in _broken_links(layout, plan, note, links, other_names, left_out)
    ]
    for found in plan.imports:
        if found.outcome == "missing":
            broken.append(Flaw(f"{found.place} imports {found.target}, which does not exist."))
    unloaded = [
        flaw for path, own in plan.files.items() if own.gap for flaw in _past_limit(path, own.gap, today)
    ]
    indexes = [path for path in plan.files if layout.is_index(path)]
    unloaded += [flaw for index in indexes for flaw in _unlisted(layout, index, today, links)]
    has_limits = indexes or unloaded or layout.format == "openclaw"
    if has_limits:
        return {"broken_link": broken, "unloaded_index": unloaded}
    return {"broken_link": broken}


def _broken_links(
    layout: Layout,
    plan: Plan,
    note: Note,
    links: Links,
    other_names: Callable[[], set[str]],
    left_out: Callable[[], set[str]],
) -> Iterator[Flaw]:
    """The links that lead to no file. Those that leave the folder and its repository are not checked."""
    is_standing = note.loading != "on_demand" or note.line is None
    if note.role == "conversation" or (not is_standing and len(note.text) > _LONGEST_ENTRY):
        return
    ids = (note.place,)
    for written, path in zip(note.file_links, linked_files(note), strict=True):
        # A diary tells of the project's files as they were on its day.
        is_history = note.is_daily and not layout.holds(path)
        is_dead = path not in plan.files and not is_history and _is_dead(layout, written, path)
        if is_dead and (path not in left_out() or note.path in left_out()):
            yield Flaw(f"{note.place} links to {path}, which does not exist.", ids)
    are_links = not layout.is_one_file and (is_standing or links.are_made_by_name)
    for name in filterfalse(_NO_NOTE.fullmatch, note.wiki_links if are_links else ()):
        # A path may start from any folder.
        is_a_file = name.endswith(".md") and not _is_dead(layout, name, name)
        if "/" not in name and not (is_a_file or links.named(name) or slug(name) in other_names()):
            yield Flaw(f"{note.place} links to [[{name}]], and no note has that name.", ids)
    origin = note.promoted_from and note.promoted_from[0]
    if origin in plan.files and not links.sources(note) and not quotes_a_header(note.text):
        yield Flaw(f"{note.place} was promoted from {origin}, which no longer has it.", ids)


def _is_dead(layout: Layout, written: str, path: str) -> bool:
    """A note often names a file from the top of its workspace or repository, and the agent finds it there."""
    if layout.is_one_file or written.startswith(("/", "~")) or _STAND_IN.search(written):
        return False
    tops = [layout.root, *(folder for folder in layout.root.parents if (folder / ".git").exists())]
    file = layout.located(path)[0]
    if not any(Path(os.path.normpath(file)).is_relative_to(top) for top in tops):
        return False
    return not any(map(os.path.exists, (file, *(top / written for top in tops))))


def _past_limit(path: str, gap: Gap, today: Sequence[Note]) -> Iterator[Flaw]:
    cut = [
        note
        for note in today
        if note.path == path and (note.loading == "past_limit" or "partly_loaded" in note.metadata)
    ]
    if not cut:
        return
    topics = {note.path for note in today if note.line is None}
    ids = [place for note in cut for place in (note.place, *filter(topics.__contains__, linked_files(note)))]
    lines = f"line {gap.first}" if gap.first == gap.last else f"lines {gap.first} to {gap.last}"
    message = f"{path} has {count(len(cut), 'entry')} past its size limit, on {lines}. {gap.rule}."
    yield Flaw(message, tuple(dict.fromkeys(ids)))


def _unlisted(layout: Layout, index: str, today: Sequence[Note], links: Links) -> Iterator[Flaw]:
    """The topic files that the index neither links to nor names, itself or through a list that it links to."""
    folder = posixpath.dirname(index)
    entries = [note for note in today if note.path == index]
    listed = {path for note in entries for path in links.targets(note)}
    entries += [note for note in today if note.path in listed and note.file_links]
    listed.update(path for note in entries for path in linked_files(note))
    said = "\n".join(note.text for note in entries if note.path == index)
    unlisted = [
        note.path
        for note in today
        if note.line is None and note.loading == "on_demand" and layout.is_among_topics(note.path)
        if note.path.startswith(folder)
        and note.path not in listed
        and not _SET_ASIDE.search(note.path.removeprefix(folder))
        and posixpath.basename(note.path) not in said
    ]
    if unlisted:
        what, them = (
            (unlisted[0], "it") if len(unlisted) == 1 else (count(len(unlisted), "topic file"), "them")
        )
        yield Flaw(f"{index} does not list {what}, so the agent is not told of {them}.", tuple(unlisted))
