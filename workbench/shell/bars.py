"""The header and the key bar. Each is one widget that draws lines, since both repaint on every scrub."""

from datetime import UTC

from rich.style import Style
from rich.text import Text

from mnemoscope.kernel.text.display import count, one_line
from mnemoscope.screens.bench import Bench
from mnemoscope.screens.jobs import Job, Jobs
from mnemoscope.screens.keys import is_typing, key_name
from mnemoscope.screens.panes import PANES
from mnemoscope.screens.widgets.layout import Lines
from mnemoscope.screens.widgets.text import dotted, spread

_HISTORY = {"full": "", "partial": "partial history", "none": "no history"}
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_TICK_SECONDS = 0.15
_BAR_CELLS = 16


def _clickable(text: Text, action: str) -> Text:
    text.stylize(Style(meta={"@click": action}))
    return text


class StoreHeader(Lines):
    """Which store, what its format can prove, whether it can be changed, and where the cut stands."""

    def __init__(self) -> None:
        super().__init__()
        self.bench: Bench | None = None
        self.pane = ""
        #: Set when evidence has changed on disk since it was read.
        self.outdated = False
        self.caveats: list[str] = []

    def line(self, y: int, width: int) -> Text:
        name = Text.assemble(("Mnemoscope  ", "bold blue"))
        if self.bench is None:
            return spread(name if y == 0 else Text(), Text(), width)
        if y == 0:
            mode, store = self._mode(self.bench), self._store(self.bench)
            ranking = Text(" · approximate ranking" * (self.bench.opened.profile.ranking != "exact"), "dim")
            forms = (name + store + ranking, name + store, store)
            return spread(
                next((f for f in forms if f.cell_len + mode.cell_len < width - 1), store), mode, width
            )
        tabs = Text().join(self._tab(key, pane) for key, pane in enumerate(PANES, 1))
        return spread(tabs, self._cut(self.bench, width - tabs.cell_len - 1), width)

    def _tab(self, key: int, pane: str) -> Text:
        if pane == self.pane:
            tab = Text.assemble((f" {key} {pane.title()} ", "bold reverse blue"))
        else:
            tab = Text.assemble((f" {key} ", "dim"), f"{pane.title()} ")
        return _clickable(tab, f"app.pane('{pane}')")

    @staticmethod
    def _store(bench: Bench) -> Text:
        profile, scope = bench.opened.profile, bench.scope
        narrowed = (scope.workspace or scope.agent) and f"{scope.workspace or '*'}/{scope.agent or '*'}"
        about = dotted(
            Text(one_line(bench.opened.path.absolute().name, 24), "bold"),
            narrowed and Text(one_line(narrowed, 24), "magenta"),
            profile.format,
            Text(_HISTORY[profile.history], "yellow"),
        )
        return _clickable(about, "app.about")

    def _mode(self, bench: Bench) -> Text:
        if self.outdated:
            note = _clickable(Text("changed on disk: ctrl+r", "bold yellow"), "app.refresh")
        elif self.caveats:
            note = _clickable(Text(f"i {count(len(self.caveats), 'warning')}", "bold yellow"), "app.about")
        else:
            note = _clickable(Text.assemble(("i", "bold blue"), (" about", "dim")), "app.about")
        mode = (
            (" WRITABLE ", "bold reverse yellow")
            if bench.opened.writable
            else (" READ-ONLY ", "reverse green")
        )
        return Text.assemble(note, " ", mode)

    @staticmethod
    def _cut(bench: Bench, room: int) -> Text:
        cut, pinned = bench.cut, bench.position.as_of
        if bench.live and not pinned:
            return Text("now", "dim")
        known = "now" if bench.live else f"@{cut.write}"
        when = f" {cut.known_at.astimezone(UTC):%d %b %Y %H:%M}" if cut.known_at and not bench.live else ""
        as_of = f" as of {pinned.astimezone(UTC):%d %b %Y}" if pinned else ""
        forms = (known + when + as_of, known + (as_of or when[:-6]), known)
        return Text(next((form for form in forms if len(form) <= room), known), "bold magenta")


class KeyBar(Lines):
    """The keys that work now, as many as fit; or the progress of a long job."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._job: Job | None = None
        self._seen: list[Job] = []
        self._ticks = 0

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())
        self.set_interval(_TICK_SECONDS, self.show_progress)

    def show_progress(self) -> None:
        """A job is shown once it has outlasted a tick, so that quick ones do not flicker."""
        seen, self._seen = self._seen, self._jobs.labelled()
        job = next((job for job in reversed(self._seen) if job in seen), None)
        if job or self._job:
            self._job, self._ticks = job, self._ticks + 1
            self.refresh()

    def line(self, y: int, width: int) -> Text:
        always = self._key("?", "help", "question_mark")
        if self._job:
            stop = self._key("esc", "cancel", "escape") if self._job.on_cancel else always
            return spread(self._progress(self._job), stop, width)
        keys = Text()
        for key in self._keys():
            if keys.cell_len + key.cell_len + 2 + always.cell_len > width:
                break
            keys.append_text(key).append("  ")
        keys.rstrip()
        return spread(keys, always, width)

    def _keys(self) -> list[Text]:
        """Neighbours with one description share an entry, as in "← → write"."""
        entries: dict[str, list[tuple[str, str]]] = {}
        typing = is_typing(self.screen)
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if (
                binding.show
                and enabled
                and binding.description
                and not (typing and len(key_name(binding)) == 1)
            ):
                entries.setdefault(binding.description, []).append((key_name(binding), binding.key))
        if typing:
            entries["leave the field"] = [("esc", "escape")]
        return [
            self._key(" ".join(dict.fromkeys(shown for shown, _ in keys)), description, keys[0][1])
            for description, keys in entries.items()
        ]

    @staticmethod
    def _key(shown: str, description: str, key: str) -> Text:
        return _clickable(
            Text.assemble((shown, "bold blue"), f" {description}"), f"app.simulate_key({key!r})"
        )

    def _progress(self, job: Job) -> Text:
        text = Text.assemble((_SPINNER[self._ticks % len(_SPINNER)], "blue"), f" {one_line(job.label)}… ")
        if job.total:
            filled = min(_BAR_CELLS * job.done // job.total, _BAR_CELLS)
            text.append("━" * filled, "blue").append("─" * (_BAR_CELLS - filled), "dim")
            return text.append(f" {job.done:,} of {job.total:,}")
        return text.append(f"{job.done:,}" if job.done else "")
