"""The Timeline pane."""

from textual.app import ComposeResult

from mnemoscope.kernel.model import Memory
from mnemoscope.screens.bench import Changed
from mnemoscope.screens.pane import Pane
from mnemoscope.screens.widgets.layout import Detail, Split
from mnemoscope.screens.widgets.memory_detail import memory_detail
from mnemoscope.screens.widgets.text import memory_text
from mnemoscope.screens.widgets.virtual_list import VirtualList


class TimelinePane(Pane):
    def compose(self) -> ComposeResult:
        self.rows = VirtualList[Memory](lambda memory, width: memory_text(memory))
        yield Split(self.rows, Detail())

    def catch_up(self, changed: Changed) -> None:
        view = self.bench.view()
        if changed & Changed.VIEW:
            self.work(lambda: view.memories(view.masks.visible), self.rows.show)
        if selected := self.bench.selected:
            self.work(lambda: memory_detail(view, selected), self.query_one(Detail).show, name="detail")

    def on_virtual_list_highlighted(self, message: VirtualList.Highlighted) -> None:
        self.bench.select(message.item.id)
