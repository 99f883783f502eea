"""Answering a query at a cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import overload

from mnemoscope.kernel.errors import invalid
from mnemoscope.kernel.formats.opening import OpenedStore
from mnemoscope.kernel.ledger.view import View
from mnemoscope.kernel.model import Memory


@dataclass(frozen=True, slots=True, kw_only=True)
class Withheld:
    id: str
    reason: str


@dataclass(frozen=True, slots=True)
class Recalled(Sequence[Memory]):
    """The memories, best first, as a sequence."""

    memories: tuple[Memory, ...]
    withheld: tuple[Withheld, ...] = ()

    def __len__(self) -> int:
        return len(self.memories)

    @overload
    def __getitem__(self, index: int) -> Memory: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Memory]: ...
    def __getitem__(self, index: int | slice) -> Memory | Sequence[Memory]:
        return self.memories[index]


def recall(
    opened: OpenedStore, view: View, query: str, k: int, *, include_untrusted: bool = False
) -> Recalled:
    if k < 1:
        raise invalid(f"k is {k}. Ask for at least one memory.")
    hits = dict(
        opened.ranker().rank(query, view.masks.visible if include_untrusted else view.masks.servable, k)
    )
    return Recalled(tuple(replace(memory, score=hits[memory.row]) for memory in view.read(list(hits))))
