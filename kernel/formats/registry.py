"""Choosing the reader for a file, by its content."""

from mnemoscope.kernel.errors import MnemoscopeError
from mnemoscope.kernel.formats import event_log
from mnemoscope.kernel.formats.capture import Capture
from mnemoscope.kernel.formats.reader import Reader, Reading

READERS: list[Reader] = [event_log]


def read(capture: Capture) -> Reading:
    for reader in READERS:
        if reader.detect(capture):
            return reader.read(capture)
    raise MnemoscopeError(
        "unknown_format", f"{capture.path} is not a memory store of a known format. See docs/formats.md."
    )
