"""Offering the samples and the user's own files."""

from pathlib import Path
from typing import TYPE_CHECKING

from mnemoscope import sample_stores
from mnemoscope.screens.widgets.picker import Picker, Place
from mnemoscope.workbench.shell.loading import Request

if TYPE_CHECKING:
    from mnemoscope.workbench.app import Workbench


def samples() -> list[Place]:
    files = sorted(Path(sample_stores.__file__).parent.iterdir())
    return [Place(path, path.name, "sample") for path in files if path.suffix in (".db", ".jsonl")]


def offer_stores(app: "Workbench") -> None:
    """Whatever is picked opens read-only."""
    picker = Picker("Open a sample, or a store of your own", Path.cwd(), samples())
    app.push_screen(picker, lambda path: app.open(Request(path)) if path else None)
