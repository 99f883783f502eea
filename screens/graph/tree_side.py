"""The tree's half of the screen: where it is centred, what is unfolded, and the card beneath it."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical

from mnemoscope.kernel.dependencies.graph import Graph
from mnemoscope.kernel.dependencies.guard import Guard
from mnemoscope.kernel.dependencies.inference import Proposal
from mnemoscope.kernel.model import Memory
from mnemoscope.kernel.text.display import short_id
from mnemoscope.screens.graph.cards import impact_card, impact_list
from mnemoscope.screens.graph.tree import PAGE, Line, Path, Tree, draw_line
from mnemoscope.screens.pane import Pane
from mnemoscope.screens.widgets.layout import Detail
from mnemoscope.screens.widgets.virtual_list import VirtualList

_NO_EDGES = (
    "Nothing rests on anything here.",
    "Declare an edge with `remember --depends-on`, or record traces so that edges can be proposed.",
)


class _Drawn(NamedTuple):
    graph: Graph
    guard: Guard
    lines: list[Line]


class TreeSide(Vertical):
    def __init__(self, pane: Pane) -> None:
        super().__init__()
        self._pane = pane
        self.list = VirtualList[Line](draw_line)
        self._card = Detail()
        self._card.can_focus = False
        #: None stands for the memory on which most rests.
        self.centre: str | None = None
        self.pending: Sequence[Proposal] = ()
        self.earlier_centres: list[str] = []
        self._shown: dict[Path, int] = {}
        self._wanted: Path = ()
        self._drawn: _Drawn | None = None

    def compose(self) -> ComposeResult:
        yield self.list
        yield self._card

    @property
    def memory(self) -> Memory | None:
        """The one under the cursor."""
        return self.list.current.memory if self.list.current else None

    def centre_on(self, memory_id: str | None, *, cursor: Path = (), remember: bool = False) -> None:
        if remember and self._drawn and self._drawn.lines:
            self.earlier_centres += [
                one.memory.id for one in self._drawn.lines if one.memory and not one.path
            ]
        self.centre, self._shown, self._wanted = memory_id, {}, cursor
        self.redraw()

    def go_back(self) -> None:
        if self.earlier_centres:
            self.centre_on(self.earlier_centres.pop())
            self._pane.bench.select(self.centre)

    def fold(self, wanted: bool | None) -> None:
        """Open or close the line under the cursor, or with None, whichever it is not."""
        if (one := self.list.current) is None:
            return
        if one.more_of and wanted is not False:
            self._shown[one.more_of] = self._shown.get(one.more_of, PAGE) + PAGE
        elif one.beyond and wanted != one.is_open:
            self._shown[one.path] = 0 if one.is_open else PAGE
        elif wanted is False and one.edge:
            self._wanted = one.path[:-1] if len(one.path) > 3 else ()
        self.redraw()

    def show_impact(self) -> None:
        if (drawn := self._drawn) and (memory := self.memory):
            title = f"If {short_id(memory.id)} were corrected"
            self._pane.work(
                lambda: impact_list(drawn.graph, memory),
                lambda body: self._pane.inform(title, body),
                name="impact",
            )

    def redraw(self) -> None:
        view = self._pane.bench.view()
        centre, shown, pending = self.centre, dict(self._shown), self.pending

        def read() -> _Drawn:
            graph, guard = Graph(view, pending), Guard(view)
            if centre is not None:
                memory = view.get(centre)
            else:
                memory = next(view.read([row] if (row := graph.busiest()) else []), None)
            return _Drawn(graph, guard, Tree(graph, guard, memory, shown).lines() if memory else [])

        self._pane.work(read, self._show, name="tree")

    def on_virtual_list_highlighted(self, moved: VirtualList.Highlighted) -> None:
        self._wanted = moved.item.path
        if self.memory:
            self._pane.bench.select(self.memory.id)
        self._describe()

    def _show(self, drawn: _Drawn) -> None:
        self._drawn = drawn
        places = {one.path: place for place, one in enumerate(drawn.lines)}
        unknown = (
            f"{short_id(self.centre or '')} is not known at this cut.",
            "Press g to go to another memory.",
        )
        cursor = places.get(self._wanted, places.get((), 0))
        self.list.show(drawn.lines, cursor, empty=unknown if self.centre else _NO_EDGES)
        self._card.display = bool(drawn.lines)
        self._describe()

    def _describe(self) -> None:
        drawn, one = self._drawn, self.list.current
        if drawn and (memory := self.memory):
            self._pane.work(
                lambda: impact_card(drawn.graph, drawn.guard, memory), self._card.show, name="impact card"
            )
        else:
            self._pane.jobs.cancel(self._pane, "impact card")
            self._card.show(one.words if one and one.words else "")
