"""Containers and labels. Their looks are in the workbench's style sheet."""

from collections.abc import Iterable
from functools import lru_cache

from rich import get_console
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.measure import Measurement
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Static

from mnemoscope.screens.widgets.text import empty_state, fit, inert


def strip(text: Text, width: int, base: Style) -> Strip:
    """One line of the screen. Most were drawn a moment ago, a row higher or lower."""
    return _strip(text.plain, text.style, tuple(text.spans), width, base)


@lru_cache(maxsize=512)
def _strip(plain: str, style: str | Style, spans: tuple[Span, ...], width: int, base: Style) -> Strip:
    text = Text.assemble(fit(Text(plain, style, spans=list(spans)), width))
    return Strip(Segment.apply_style(text.render(get_console()), base), width)


class _Parts:
    """Renderables, one under another. Textual renders to measure and again to paint; this does it once."""

    def __init__(self, parts: Iterable[RenderableType]) -> None:
        self._group = Group(*map(inert, parts))
        self._rendered: tuple[int, list[Segment]] = (-1, [])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self._rendered[0] != options.max_width:
            self._rendered = options.max_width, list(console.render(self._group, options))
        return self._rendered[1]

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement.get(console, options, self._group)


class Plain(Static):
    """A Static that store text cannot restyle."""

    def __init__(self, *parts: RenderableType, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(_Parts(parts), markup=False, id=id, classes=classes)

    def show(self, *parts: RenderableType) -> None:
        """Each part on its own line."""
        self.update(_Parts(parts))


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
        """At most `width` cells."""
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return strip(Text.assemble(" ", self.line(y, width - 2)), width, self.rich_style)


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
