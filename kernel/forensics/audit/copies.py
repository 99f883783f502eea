"""Duplicate families, and the echo loops among them."""

from collections.abc import Iterator

import numpy as np

from mnemoscope.kernel.forensics.audit.corpus import Corpus, Stored
from mnemoscope.kernel.forensics.audit.findings import Lead, Severity
from mnemoscope.kernel.model import Memory
from mnemoscope.kernel.text.display import count
from mnemoscope.kernel.text.duplicates import families

_ECHO_AT = 3
_MEMBERS_READ = 200


def copies(corpus: Corpus) -> Iterator[Lead]:
    """Two tenants may well know the same thing, so a family lies within one scope."""
    rows = corpus.live[corpus.view.masks.column("length")[corpus.live] > 0]
    rows = rows[np.argsort(corpus.scopes[rows], kind="stable")]
    deliberate: list[int] = []
    for scope in np.split(rows, np.flatnonzero(np.diff(corpus.scopes[rows])) + 1):
        for family in families(stored.text for stored in corpus.scan(scope)) if len(scope) > 1 else ():
            members = scope[family].tolist()
            if _differ_in_subject(corpus.read(members[:_MEMBERS_READ])):
                continue
            memories = corpus.view.memories(members[:_MEMBERS_READ])
            if len(members) == 2 and _is_derived(*memories):
                deliberate += members
            else:
                yield _lead(corpus, members, memories)
    if deliberate:
        what = count(len(deliberate) // 2, "memory")
        yield Lead(
            "duplicate", "low", deliberate, f"Derived word for word from another that is still live: {what}."
        )


def _differ_in_subject(members: list[Stored]) -> bool:
    """The same words, said of different entities."""
    return len({member.about for member in members} - {""}) == len(members)


def _is_derived(a: Memory, b: Memory) -> bool:
    return a.id in b.links.get("derived_from", ()) or b.id in a.links.get("derived_from", ())


def _lead(corpus: Corpus, rows: list[int], memories: list[Memory]) -> Lead:
    times = {memory.written_at for memory in memories if memory.written_at}
    if len(times) < _ECHO_AT:
        severity: Severity = "medium" if len(rows) >= _ECHO_AT else "low"
        return Lead("duplicate", severity, rows, f"{len(rows):,} live memories say nearly the same.")
    authors = {memory.author for memory in memories[1:]}
    by = f" by {author}" if len(authors) == 1 and (author := authors.pop()) else ""
    recalls = corpus.view.log.numbers(
        memory=memories[0].id, ops=("trace", "recall"), until=memories[-1].write
    )
    fed_back = ", and was recalled in between" if recalls else ""
    message = f"One statement was stored again {len(rows) - 1:,} times{by}{fed_back}. Every copy is live."
    return Lead("echo_loop", "high" if recalls else "medium", rows, message)
