"""The command palette: every binding of the shell and of every pane, by what it does."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual.binding import Binding
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from mnemoscope.screens.keys import explained, key_name
from mnemoscope.screens.panes import PANES, pane_class

if TYPE_CHECKING:
    from mnemoscope.workbench.app import Workbench


class Actions(Provider):
    @property
    def _workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    def _actions(self) -> list[tuple[str | None, Binding]]:
        """The pane on show comes first. The shell's own have no pane."""
        here = self._workbench.pane_name
        names: list[str | None] = (
            [here, None, *(n for n in PANES if n != here)] if self._workbench.bench else [None]
        )
        return [
            (name, binding)
            for name in names
            for binding in explained(pane_class(name).BINDINGS if name else self._workbench.key_bindings())
            if binding.action not in ("command_palette", "leave")
        ]

    async def discover(self) -> Hits:
        for name, binding in self._actions():
            yield DiscoveryHit(_shown(name, binding), partial(self._run, name, binding))

    async def search(self, query: str) -> Hits:
        """Every typed word must appear: letter-by-letter matching finds nearly anything in a sentence."""
        words, actions = query.casefold().split(), self._actions()
        for place, (name, binding) in enumerate(actions):
            if all(
                word in f"{name or ''} {binding.description} {binding.tooltip}".casefold() for word in words
            ):
                yield Hit(1 - place / len(actions), _shown(name, binding), partial(self._run, name, binding))

    async def _run(self, name: str | None, binding: Binding) -> None:
        target = await self._workbench.show_pane(name) if name else self.app
        if not await self._workbench.run_action(binding.action, target):
            self._workbench.notify(f"Not available here just now: {binding.tooltip}.", markup=False)


def _shown(name: str | None, binding: Binding) -> Content:
    where = f"{name.title():<10}" if name else " " * 10
    return Content.assemble((where, "dim"), (f"{key_name(binding):<8}", "bold $primary"), binding.tooltip)


def open_palette(app: "Workbench") -> None:
    if len(app.screen_stack) == 1:
        app.push_screen(CommandPalette([Actions], placeholder="Find an action…", id="--command-palette"))
