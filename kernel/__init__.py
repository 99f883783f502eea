"""Mnemoscope's library. Names that this module does not export are private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mnemoscope.kernel.errors import MnemoscopeError
from mnemoscope.kernel.model import Memory

if TYPE_CHECKING:
    from mnemoscope.kernel.events import Event
    from mnemoscope.kernel.formats.capture import Capture
    from mnemoscope.kernel.formats.reader import Profile, Reading
    from mnemoscope.kernel.store import Store

__all__ = ["Capture", "Event", "Memory", "MnemoscopeError", "Profile", "Reading", "Store"]

# Loaded on first use, so that the workbench can paint before numpy is imported.
_HOMES = {
    "Capture": "formats.capture",
    "Event": "events",
    "Profile": "formats.reader",
    "Reading": "formats.reader",
    "Store": "store",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
