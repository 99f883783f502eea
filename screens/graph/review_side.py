"""The queue's half of the screen. A key settles its card at once, and the writes follow in order."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from mnemoscope.kernel.dependencies.inference import Proposal
from mnemoscope.kernel.dependencies.review import Decision, Pair, Reviewed, decide, undo_review
from mnemoscope.kernel.errors import MnemoscopeError, invalid
from mnemoscope.kernel.text.display import count, short_id
from mnemoscope.screens.graph.cards import group_preview, proposal_card
from mnemoscope.screens.graph.queue import Key, Queue, Row, draw_row, key_of
from mnemoscope.screens.pane import Pane
from mnemoscope.screens.widgets.form import Field, TextField
from mnemoscope.screens.widgets.layout import Detail
from mnemoscope.screens.widgets.search_bar import SearchBar
from mnemoscope.screens.widgets.virtual_list import VirtualList


@dataclass(eq=False)
class _Step:
    action: Decision | Literal["defer"]
    items: Sequence[Proposal]
    #: Set once it is written.
    run: str | None = None

    def __str__(self) -> str:
        verb = {"accept": "Accepted", "reject": "Rejected", "defer": "Deferred"}[self.action]
        what = (
            short_id(self.items[0].dependent) if len(self.items) == 1 else count(len(self.items), "dependent")
        )
        return f"{verb} {what}"


class ReviewSide(Vertical):
    @dataclass
    class Moved(Message):
        """The card, the counts or the news have changed."""

    def __init__(self, pane: Pane) -> None:
        super().__init__()
        self._pane = pane
        self.queue = Queue()
        self.search = SearchBar("filter by id or text")
        self.list = VirtualList[Row](draw_row)
        self._card = Detail()
        self._card.can_focus = False
        #: What was last done, in a few words.
        self.news = ""
        #: Set by a decision, whose effect on the queue is known without weighing the evidence again.
        self.has_just_decided = False
        self._reviewer = ""
        self._steps: list[_Step] = []
        self._writes: deque[Callable[[], None]] = deque()
        self._place = 0

    def compose(self) -> ComposeResult:
        yield self.search
        yield self.list
        yield self._card

    @property
    def item(self) -> Proposal | None:
        return self.list.current.item if self.list.current else None

    def fill(self, items: Sequence[Proposal], *, is_current: bool) -> None:
        if is_current and not self._writes:
            # Whatever is pending in spite of a decision here has been reopened since.
            self.queue.settled.difference_update(map(key_of, items))
        self.queue.fill(items)
        self.relist()

    def relist(self, *wanted: Key) -> None:
        """Put the cursor on the first of these pairs that is listed, or else leave it on its own."""
        rows = self.queue.rows()
        places = {key_of(row.item): place for place, row in enumerate(rows) if not row.is_heading}
        onward = (self.list.items[i].item for i in range(self.list.cursor, len(self.list.items)))
        found = (places[key] for key in (*wanted, *map(key_of, onward)) if key in places)
        self.list.show(rows, empty=self._why_empty())
        self._card.display = bool(rows)
        self.search.display = bool(self.queue.search) or self.search.field.has_focus
        self.search.show(Text(count(len(places), "match", "matches"), "dim"))
        self._move_to(next(found, 1))

    def settle(self, decision: Decision, *, whole_group: bool = False) -> None:
        row = self.list.current
        if row is None or not self._is_at_present():
            return
        if not whole_group:
            self.as_reviewer(lambda _: self._decide(decision, [row.item]))
            return
        view, verb = self._pane.bench.view(), decision.title()
        title = f"{verb} {count(len(row.group), 'dependent')} of {short_id(row.item.premise)}?"

        def agreed() -> None:
            self.as_reviewer(lambda _: self._decide(decision, row.group))

        self._pane.work(
            lambda: group_preview(view, row.group, decision),
            lambda body: self._pane.confirm(title, body, agreed, verb=f"{verb} all"),
            name="preview",
        )

    def defer(self) -> None:
        if (row := self.list.current) is None:
            return
        following = [
            key_of(self.list.items[i].item) for i in range(self.list.cursor + 1, len(self.list.items))
        ]
        if not row.is_deferred:
            self.queue.deferred.add(key_of(row.item))
            self._did(_Step("defer", [row.item]))
        self.list.show((), 0)
        self.relist(*following)

    def undo(self) -> None:
        if not self._steps:
            self._pane.tell("Nothing to undo here. `mnemoscope deps reopen` takes back an earlier decision.")
            return
        step = self._steps.pop()
        self.news = f"Undone: {step}"
        if step.action == "defer":
            self.queue.deferred.discard(key_of(step.items[0]))
            self.relist(key_of(step.items[0]))
            return

        def write() -> object:
            return step.run and undo_review(self._pane.opened, step.run, author=self._reviewer)

        self._write(write, lambda _: self._put_back(step), lambda: None)

    def as_reviewer(self, then: Callable[[str], object]) -> None:
        """The name is asked for once."""

        def check(values: Mapping[str, str]) -> str:
            if not values["name"]:
                raise invalid("Type your name. It goes on the receipt of each decision.")
            return values["name"]

        def named(name: str) -> None:
            self._reviewer = self._pane.bench.author = name
            then(name)

        if self._reviewer:
            then(self._reviewer)
        elif self._pane.may_write():
            field = Field("name", "Reviewer", self._pane.bench.author or "", "your name", suggested=True)
            body = "Each decision gets a signed receipt with this name. You are asked only once."
            self._pane.ask("Who is reviewing?", [field], check, named, verb="Start", body=body)

    def on_input_changed(self, changed: TextField.Changed) -> None:
        self.queue.search = changed.value
        self.relist()

    def on_virtual_list_highlighted(self, moved: VirtualList.Highlighted) -> None:
        place = self.list.cursor
        if (row := self.list.current) and row.is_heading:
            place += -1 if place and place == self._place - 1 else 1
        self._move_to(place)

    def _move_to(self, place: int) -> None:
        # The line above comes into view too, since it may be the group's heading.
        self.list.move_to(place - 1)
        self.list.move_to(place)
        self._place = self.list.cursor
        if item := self.item:
            view = self._pane.bench.view()
            self._pane.work(lambda: proposal_card(view, item), self._card.show, name="card")
        self.post_message(self.Moved())

    def _is_at_present(self) -> bool:
        bench = self._pane.bench
        if not self._pane.may_write():
            return False
        if not bench.live or bench.position.as_of:
            body = "This is the queue as it stood then, and a decision can only be made now."
            self._pane.confirm("Return to the present?", body, bench.move, verb="Return")
            return False
        return True

    def _decide(self, decision: Decision, items: Sequence[Proposal]) -> None:
        step, scope = _Step(decision, items), self._pane.bench.scope
        pairs = [Pair(item.dependent, item.premise, item.fingerprint) for item in items]

        def written(reviewed: Reviewed) -> None:
            step.run, self.has_just_decided = reviewed.run, True
            if reviewed.retired and self._steps[-1:] == [step]:
                self.news = f"{step}, retiring {len(reviewed.retired):,}"
            if reviewed.warnings:
                self._pane.tell(" ".join(reviewed.warnings[:3]))
            self.queue.drop_dependents(reviewed.retired)
            self.relist()

        def refused() -> None:
            self._steps = [other for other in self._steps if other is not step]
            self.news = ""
            self._put_back(step)

        self.queue.settled.update(map(key_of, items))
        self._did(step)
        self.relist()
        opened, reviewer = self._pane.opened, self._reviewer
        self._write(lambda: decide(opened, decision, pairs, reviewer=reviewer, scope=scope), written, refused)

    def _did(self, step: _Step) -> None:
        self._steps.append(step)
        self.news = str(step)

    def _put_back(self, step: _Step) -> None:
        self.has_just_decided = False
        keys = list(map(key_of, step.items))
        self.queue.settled.difference_update(keys)
        self.queue.restore(step.items)
        self.relist(*keys)

    def _write(
        self, job: Callable[[], Any], then: Callable[[Any], object], refused: Callable[[], object]
    ) -> None:
        """One at a time, so that receipts come in the order of the keys and an undo follows its decision."""

        def go_on() -> None:
            self._writes.popleft()
            if self._writes:
                self._writes[0]()

        def done(result: object) -> None:
            then(result)
            go_on()

        def failed(error: MnemoscopeError) -> None:
            refused()
            self._pane.fail(error)
            self._pane.bench.take_in_writes()
            go_on()

        self._writes.append(lambda: self._pane.write(job, done, failed=failed))
        if len(self._writes) == 1:
            self._writes[0]()

    def _why_empty(self) -> tuple[str, str]:
        if self.queue.items is None:
            return "The evidence is not weighed yet.", "Escape stops it, and ctrl+r starts it again."
        if self.queue.waiting():
            return "No proposal matches the filter.", "Press Escape to clear it."
        if self.queue.settled:
            return (
                "✓ All reviewed.",
                f"{count(len(self.queue.settled), 'decision')}, each with a receipt. u undoes the last.",
            )
        return (
            "Nothing awaits review.",
            "A proposal needs a memory that quotes another's value, or successful tasks that used both.",
        )
