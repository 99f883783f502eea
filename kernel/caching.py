"""A cached property that threads can share with a database lock."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

T = TypeVar("T")


class cached_property(functools.cached_property[T]):
    """Python 3.11 computes the value under one lock for all instances, and later versions under none.

    With that lock, a reader that waits for the database deadlocks with a writer that holds it.
    """

    def __init__(self, func: Callable[[Any], T]) -> None:
        super().__init__(func)
        self.lock = nullcontext()
