"""Union-find. networkx has one too, but takes longer to import than `why` takes to run."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


class Groups:
    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def first_of(self, position: int) -> int:
        parents = self._parents
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    def join(self, a: int, b: int) -> None:
        first, second = sorted((self.first_of(a), self.first_of(b)))
        self._parents[second] = first

    def joined(self) -> list[list[int]]:
        """The groups of two or more, in order of their first member."""
        groups: dict[int, list[int]] = {}
        for position in range(len(self._parents)):
            if (first := self.first_of(position)) != position:
                groups.setdefault(first, [first]).append(position)
        return sorted(groups.values())


def sharing(items: Sequence[_Item], keys_of: Callable[[_Item], Iterable[object]]) -> list[list[_Item]]:
    """The items in groups: two that have a key in common are in one. All keep their order."""
    groups, first_with = Groups(len(items)), dict[object, int]()
    for position, item in enumerate(items):
        for key in keys_of(item):
            groups.join(position, first_with.setdefault(key, position))
    found: dict[int, list[_Item]] = {}
    for position, item in enumerate(items):
        found.setdefault(groups.first_of(position), []).append(item)
    return list(found.values())
