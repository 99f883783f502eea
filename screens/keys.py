"""Bindings as people read them, in the key bar, the help, the palette and the manual."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType
from textual.keys import format_key

_SPELLED = {"enter": "enter", "escape": "esc", "space": "space"}


def key_name(binding: Binding) -> str:
    if binding.key_display:
        return binding.key_display
    *modifiers, key = binding.key.split(",")[0].split("+")
    return "+".join((*modifiers, _SPELLED.get(key) or format_key(key)))


def explained(bindings: Iterable[BindingType]) -> list[Binding]:
    """Those that say what they do."""
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]
