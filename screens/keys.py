"""Bindings as people read them, in the key bar, the help, the palette and the manual."""

from collections.abc import Iterable
from typing import Any

from textual.binding import Binding, BindingType
from textual.keys import format_key
from textual.screen import Screen

_SPELLED = {"enter": "enter", "escape": "esc", "space": "space"}


def key_name(binding: Binding) -> str:
    if binding.key_display:
        return binding.key_display
    *modifiers, key = binding.key.split(",")[0].split("+")
    return "+".join((*modifiers, _SPELLED.get(key) or format_key(key)))


def is_typing(screen: Screen[Any]) -> bool:
    """Whether letters go into a field, rather than to their bindings."""
    return screen.focused is not None and screen.focused.check_consume_key("a", "a")


def explained(bindings: Iterable[BindingType]) -> list[Binding]:
    """Those that say what they do."""
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]
