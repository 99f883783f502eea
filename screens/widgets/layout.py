"""Containers and labels. Their looks are in the workbench's style sheet."""

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from mnemoscope.screens.widgets.text import empty_state, inert


class Plain(Static):
    """A Static that store text cannot restyle."""

    def __init__(self, *parts: RenderableType, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(Group(*map(inert, parts)), markup=False, id=id, classes=classes)

    def show(self, *parts: RenderableType) -> None:
        """Each part on its own line."""
        self.update(Group(*map(inert, parts)))


class Empty(Plain):
    """Fills a pane that has nothing to show."""

    def explain(self, why: str, what_to_do: str = "") -> None:
        self.update(empty_state(why, what_to_do))


class Split(Widget):
    """A list and its `Detail`: side by side on a wide terminal, and stacked on a narrow one."""


class Detail(VerticalScroll):
    """Scrolling text about whatever the cursor is on."""

    def compose(self) -> ComposeResult:
        yield Plain()

    def show(self, *parts: RenderableType) -> None:
        self.query_one(Plain).show(*parts)
        self.scroll_home(animate=False, immediate=True)
