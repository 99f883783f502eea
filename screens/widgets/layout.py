"""Containers and labels. Their looks are in the workbench's style sheet."""

from rich.console import Group, RenderableType
from rich.segment import Segment
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.strip import Strip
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


class Lines(Widget):
    """Draws its own lines, inside a margin of one cell. Repainting it never lays the screen out again."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.auto_links = False

    def line(self, y: int, width: int) -> Text:
        """Exactly `width` cells."""
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        text = Text.assemble(" ", self.line(y, self.size.width - 2), " ")
        return Strip(Segment.apply_style(text.render(self.app.console), self.rich_style))


class Split(Widget):
    """A list and its `Detail`: side by side on a wide terminal, and stacked on a narrow one."""


class Detail(VerticalScroll):
    """Scrolling text about whatever the cursor is on."""

    def compose(self) -> ComposeResult:
        yield Plain()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Left and right belong to the pane."""
        return action not in ("scroll_left", "scroll_right")

    def show(self, *parts: RenderableType) -> None:
        self.query_one(Plain).show(*parts)
        self.scroll_home(animate=False, immediate=True)
