"""The tree around one memory, as lines: premises above it and dependents below."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from rich.text import Text

from mnemoscope.kernel.dependencies.graph import EdgeKind, Graph, Neighbour, Refusal
from mnemoscope.kernel.dependencies.guard import Guard
from mnemoscope.kernel.model import Memory
from mnemoscope.screens.widgets.text import BAD, HELD, id_text, line, memory_text, spread

#: "up" or "down", then the ids that lead from the centre to a line.
Path = tuple[str, ...]

PAGE = 30
#: With no more neighbours than this, theirs are shown as well.
_FEW = 4
_ROOM_TO_NAME_EDGES = 60
_ALONE = "  No edge, declared or proposed, touches it. g goes elsewhere."
_EDGES: dict[EdgeKind, Text] = {
    "declared": Text("──", "dim"),
    "accepted": Text("══", "green"),
    "proposed": Text("╌?", "yellow"),
    "suspected": Text("·?", "yellow"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    path: Path
    #: None for a line of words alone.
    memory: Memory | None = None
    words: Text | None = None
    stem: str = ""
    edge: EdgeKind | None = None
    is_held: bool = False
    #: How many neighbours lie beyond it, and whether they are shown.
    beyond: int = 0
    is_open: bool = False
    is_shared_ancestor: bool = False
    #: For a line that stands for neighbours left out, the path whose list it would lengthen.
    more_of: Path | None = None


class Tree:
    """Reads the store, so use it in a job. `shown` says how many neighbours to list under a path."""

    def __init__(self, graph: Graph, guard: Guard, centre: Memory, shown: Mapping[Path, int]) -> None:
        self._graph, self._guard, self._centre, self._shown = graph, guard, centre, shown
        self._refusal = graph.refusal(centre)

    def lines(self) -> list[Line]:
        above, below = (
            list(self._branch((way, self._centre.id), self._neighbours(way, self._centre), "", PAGE))
            for way in ("up", "down")
        )
        return [
            *reversed([replace(one, stem=one.stem.replace("└", "┌")) for one in above]),
            self._line((), self._centre),
            *below,
            *([] if above or below else [Line(path=("alone",), words=Text(_ALONE, "dim"))]),
            *(self._refusal_lines(self._refusal) if self._refusal else ()),
        ]

    def _neighbours(self, way: str, memory: Memory) -> list[Neighbour]:
        return self._graph.premises(memory.row) if way == "up" else self._graph.dependents(memory.row)

    def _branch(self, path: Path, neighbours: list[Neighbour], indent: str, usual: int) -> Iterator[Line]:
        listed = neighbours[: self._shown.get(path, usual)]
        memories = self._graph.view.read([neighbour.row for neighbour in listed])
        for place, (neighbour, memory) in enumerate(zip(listed, memories, strict=True), start=1):
            is_last, onward = place == len(neighbours), (*path, memory.id)
            # Evidence may hold a cycle.
            beyond = [] if memory.id in path[1:] else self._neighbours(path[0], memory)
            opens_itself = len(path) <= 3 and len(neighbours) <= _FEW and len(beyond) <= _FEW
            is_open = bool(beyond and self._shown.get(onward, opens_itself))
            yield replace(
                self._line(onward, memory),
                stem=indent + ("└" if is_last else "├"),
                edge=neighbour.kind,
                beyond=len(beyond),
                is_open=is_open,
            )
            if is_open:
                yield from self._branch(onward, beyond, indent + ("    " if is_last else "│   "), PAGE)
        if left_out := len(neighbours) - len(listed):
            words = Text(f"… {left_out:,} more: space shows the next {min(left_out, PAGE)}", "dim")
            yield Line(path=(*path, ""), stem=indent + "└", words=words, more_of=path)

    def _line(self, path: Path, memory: Memory) -> Line:
        is_shared = bool(self._refusal and memory.id in self._refusal.ancestors)
        return Line(
            path=path, memory=memory, is_held=bool(self._guard.holds_on(memory)), is_shared_ancestor=is_shared
        )

    def _refusal_lines(self, refusal: Refusal) -> Iterator[Line]:
        yield Line(path=("refusal", "gap"), words=Text())
        title = Text.assemble(
            BAD, (" Promotion refused", "bold red"), (f" at write {refusal.write:,}", "dim")
        )
        yield Line(path=("refusal",), words=title)
        for role, ids in (("shared ancestor", refusal.ancestors), ("corroborator", refusal.corroborators)):
            for memory in filter(None, map(self._graph.view.get, ids)):
                yield Line(path=("refusal", role, memory.id), memory=memory, stem=f"  {role:<15}")
        named = {
            "shared source": refusal.sources,
            "shared author": refusal.authors,
            "reason": refusal.reasons,
        }
        for role, names in named.items():
            for name in names:
                yield Line(path=("refusal", role, name), stem=f"  {role:<15} ", words=line(name))


def draw_line(one: Line, width: int) -> Text:
    memory, stem = one.memory, Text(one.stem, "dim")
    if memory is None:
        return stem + (one.words or Text())
    name, text = id_text(memory.id, 22), memory_text(memory)
    if not one.path:
        stem = Text("●", "bold blue")
        name.stylize("bold")
        text.stylize("bold")
    if memory.state != "active":
        text.stylize("dim")
    standing = Text.assemble(HELD, (" held ", "bold yellow")) if one.is_held else Text()
    if memory.state != "active":
        standing = Text(f"✗ {memory.state} ", "red")
    if one.is_shared_ancestor:
        standing += Text("! shared ancestor ", "bold red")
    edge = _EDGES[one.edge] if one.edge else Text()
    closed = Text(f"+{one.beyond:,} ", "bold blue") if one.beyond and not one.is_open else Text()
    left = Text.assemble(stem, edge, " ", name, " ", standing, text)
    named = one.edge if one.edge and width >= _ROOM_TO_NAME_EDGES else ""
    return spread(left, closed + Text(named, edge.style), width)
