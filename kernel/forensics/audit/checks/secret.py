"""Credentials, in any revision: the file keeps those that are no longer live."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from blake3 import blake3

from mnemoscope.kernel.forensics.audit.corpus import Corpus, Stored
from mnemoscope.kernel.forensics.audit.credentials import is_credential
from mnemoscope.kernel.forensics.audit.drafts import DraftFinding, Passage, Remedy
from mnemoscope.kernel.forensics.audit.secret_sieve import likely_holders
from mnemoscope.kernel.forensics.audit.setting import Setting
from mnemoscope.kernel.ledger.log import PAGE
from mnemoscope.kernel.model import Memory
from mnemoscope.kernel.text.display import count
from mnemoscope.kernel.text.groups import sharing
from mnemoscope.kernel.text.secrets import MASK, masked, secrets

ADVICE = "Change the secret, then erase it: forgetting a memory or editing a file leaves it in the history."


_MOST_QUOTED = 40


class _Leak(NamedTuple):
    row: int
    field: str
    #: The kind of each secret, by a hash of it.
    kinds: dict[bytes, str]
    passage: Passage
    #: What shows, in a later audit, that these are the same secrets.
    identity: str


def find(corpus: Corpus) -> Iterator[DraftFinding]:
    """Memories that share a secret are one finding. So are those of one section, or one write to a file."""

    def causes(leak: _Leak) -> Iterator[object]:
        own = (leak.row, *leak.kinds, *_lists_with(corpus.memory(leak.row)))
        return ((corpus.scopes[leak.row], cause) for cause in own)

    return (_draft(corpus, group) for group in sharing(list(_leaks(corpus)), causes))


def _lists_with(memory: Memory) -> tuple[object, ...]:
    setting = Setting.of(memory)
    if setting.file:
        return (setting.file, setting.headings), (setting.file, memory.run)
    return (setting.headings,) if setting.has_entity else ()


def _suspects(corpus: Corpus) -> Iterator[Stored]:
    unread = corpus.scan(corpus.known())
    while page := list(islice(unread, PAGE)):
        likely = set(likely_holders([stored.text for stored in page]))
        yield from (stored for at, stored in enumerate(page) if at in likely or stored.source or stored.extra)


def _leaks(corpus: Corpus) -> Iterator[_Leak]:
    """What is a credential in one place is one wherever else it stands."""
    # The notes of one section have the same source and metadata.
    search = lru_cache(maxsize=16)(secrets)
    shaped, credentials = [], set[bytes]()
    for stored in _suspects(corpus):
        for name, text in stored.fields():
            if found := search(text):
                shaped.append((stored.row, name, text, found))
                setting = Setting.of(corpus.memory(stored.row))
                if not corpus.view.masks.visible[stored.row]:
                    setting = replace(setting, is_always_given=False)
                credentials.update(
                    _digest(one.whole(text)) for one in found if is_credential(text, one, setting)
                )
    for row, name, text, found in shaped:
        if kept := [one for one in found if _digest(one.whole(text)) in credentials]:
            lines = [line.strip() for line in masked(text).splitlines() if MASK in line]
            # One byte of its hash shows that a secret has changed, and is too little to guess it from.
            marks = sorted(digest[0] for digest in {_digest(text[one.start : one.end]) for one in kept})
            kinds = {_digest(one.whole(text)): one.what for one in kept}
            yield _Leak(row, name, kinds, Passage("\n".join(lines), [MASK]), f"{lines[0]} {marks}")


def _draft(corpus: Corpus, leaks: list[_Leak]) -> DraftFinding:
    visible, memories = corpus.view.masks.visible, corpus.view.masks.column("memory")
    # One revision for each memory: the live one, or else the first. Live ones lead.
    by_memory: dict[int, _Leak] = {}
    for leak in sorted(leaks, key=lambda leak: not visible[leak.row]):
        by_memory.setdefault(memories[leak.row], leak)
    # The first to hold each secret comes before those that only repeat one.
    holders: dict[bytes, _Leak] = {}
    for leak in by_memory.values():
        holders |= dict.fromkeys(leak.kinds.keys() - holders.keys(), leak)
    leading = {leak.row: leak for leak in holders.values()}
    listed = leading | {leak.row: leak for leak in by_memory.values()}
    first = next(iter(listed.values()))
    is_live = visible[first.row]
    what = _counted(first.kinds.values())
    if is_live:
        message = f"Its {first.field} holds {what}."
    else:
        message = f"It is no longer live in this form, but its stored {first.field} still holds {what}."
    if beside := [leak.kinds[digest] for digest, leak in holders.items() if leak is not first]:
        message += f" Stored with it: {_counted(beside)}."
    elif len(listed) > 1:
        message += f" The same secret is in {count(len(listed) - 1, 'other memory')}."
    return DraftFinding(
        "high" if is_live else "medium",
        list(listed),
        message,
        {row: leak.passage for row, leak in listed.items()},
        Remedy("erase", first.row),
        write=None if is_live else int(corpus.view.masks.column("write")[first.row]),
        identity=[leak.identity for leak in listed.values()],
        least_quoted=min(len(leading), _MOST_QUOTED),
    )


def _counted(kinds: Iterable[str]) -> str:
    return " and ".join(f"{kind} (×{n:,})" if n > 1 else kind for kind, n in Counter(kinds).items())


def _digest(secret: str) -> bytes:
    # A shell command may end it with an escaped line break.
    return blake3(secret.removesuffix("\\n").encode(errors="replace")).digest()
