"""The MCP reference memory server's file: a line for each entity, with its observations, or relation.

MCP Think Tank writes the same graph with `_type` for `type`, and each observation as a text with its time.
Other servers leave `type` out, and a line's fields then show what it is. Some keep all in one JSON array, or in
an object with `entities` and `relations`, as the server's `read_graph` gives it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pydantic_core import from_json

from mnemoscope.kernel.events import Event
from mnemoscope.kernel.formats.capture import json_files
from mnemoscope.kernel.formats.capture.evidence import Capture
from mnemoscope.kernel.formats.capture.json_files import Fields
from mnemoscope.kernel.formats.chronology import in_time_order
from mnemoscope.kernel.formats.column_names import listed
from mnemoscope.kernel.formats.reader import Flaw, Profile, Reading

PROFILE = Profile(
    format="mcp-memory",
    history="none",
    records=("today's entities, observations and relations",),
    inferred=(
        "each observation is a memory, with the id ENTITY#POSITION",
        "an entity's relations are shown on its first observation",
    ),
    unknown=("when or by whom anything was written", "anything that was changed or deleted"),
    stable_ids=False,
)

_FIELDS = {"entity": {"name", "entityType", "observations"}, "relation": {"from", "to", "relationType"}}
#: `_savedAt` is when the whole file was last written.
_NOT_METADATA = ("type", "_type", "_savedAt", "name", "observations")


class _Relation(NamedTuple):
    kind: str
    target: str


def detect(capture: Capture) -> bool:
    return any(
        len(_FIELDS.get(str(_kind(line)), set()) & set(line)) > 1
        for line in _first_of_a_document(capture) or json_files.first_objects(capture)
    )


def read(capture: Capture) -> Reading:
    entities: list[tuple[str, Fields]] = []
    relations: dict[str, list[_Relation]] = defaultdict(list)
    for origin, line in _records(capture):
        kind = _kind(line)
        if kind == "entity" and _has_text(line, "name") and isinstance(line.get("observations", []), list):
            entities.append((origin, line))
        elif kind == "relation" and _has_text(line, "from", "to"):
            relations[line["from"]].append(_Relation(str(line.get("relationType", "")), line["to"]))
        elif kind in ("entity", "relation"):
            capture.damaged(f"{origin}: This {kind} lacks a field, or has one of the wrong type.")
        else:
            capture.warn(f"{origin}: It is neither an entity nor a relation. The server skips it too.")
    sizes = Counter[str]()
    for _, entity in entities:
        sizes[entity["name"]] += len(entity.get("observations", ()))
    capture.expect(sizes.total())
    flaws = {"broken_link": list(_dangling(relations, sizes))}
    profile, events = _profile(sizes), _events(capture, entities, relations, sizes)
    if any("_type" in entity for _, entity in entities):
        profile = replace(
            profile,
            records=(*PROFILE.records, "when each observation was added"),
            unknown=("by whom anything was written", *PROFILE.unknown[1:]),
        )
        return Reading(profile, in_time_order(events), flaws=flaws)
    return Reading(profile, events, flaws=flaws)


def _first_of_a_document(capture: Capture) -> list[Fields]:
    with suppress(ValueError):
        first = _items(from_json(capture.head, allow_partial=True))[:1]
        return [record for record in first if isinstance(record, dict)]
    return []


def _items(document: object) -> list[object]:
    """A line of another file may have such lists too, beside fields of its own."""
    if isinstance(document, dict) and document.keys() <= {"entities", "relations"}:
        parts = (document.get("entities"), document.get("relations"))
        return [item for part in parts if isinstance(part, list) for item in part]
    return document if isinstance(document, list) else []


def _records(capture: Capture) -> Iterator[tuple[str, Fields]]:
    if not _first_of_a_document(capture):
        yield from json_files.objects(capture, keep_cut=True)
        return
    for number, record in enumerate(_items(json_files.document(capture)[0]), 1):
        if isinstance(record, dict):
            yield f"item {number}", record
        else:
            capture.damaged(f"item {number}: It is not a JSON object.")


def _kind(line: Fields) -> object:
    by_fields = (kind for kind, fields in _FIELDS.items() if fields <= line.keys())
    return line.get("type") or line.get("_type") or next(by_fields, None)


def _profile(sizes: Counter[str]) -> Profile:
    """The server's search also returns an entity that has only a name, so say that there are some."""
    if not (bare := [name for name, size in sizes.items() if not size]):
        return PROFILE
    note = f"an entity without observations is no memory, so these and their relations are left out: {listed(bare)}"
    return replace(PROFILE, inferred=(*PROFILE.inferred, note))


def _has_text(line: Fields, *keys: str) -> bool:
    return all(isinstance(line.get(key), str) for key in keys)


def _events(
    capture: Capture,
    entities: list[tuple[str, Fields]],
    relations: dict[str, list[_Relation]],
    sizes: Counter[str],
) -> Iterator[Event]:
    # An entity can occur twice, so its positions run on.
    positions = Counter[str]()
    for origin, entity in entities:
        name = entity["name"]
        extra = {key: value for key, value in entity.items() if key not in _NOT_METADATA}
        for observation in entity.get("observations", ()):
            own = relations.get(name, []) if not positions[name] else []
            related = {"relations": [f"{kind} {target}" for kind, target in own]} if own else {}
            targets = tuple(f"{target}#0" for _, target in own if sizes[target] and target != name)
            is_timed = isinstance(observation, dict) and _has_text(observation, "text")
            fields = observation if is_timed else {"text": observation}
            yield Event(
                id=f"{name}#{positions[name]}",
                text=str(fields["text"]),
                at=capture.time(fields.get("timestamp"), naive="utc", origin=origin),
                trust="unknown",
                names=(name,),
                links={"links_to": targets} if targets else None,
                metadata={"entity": name, **extra, **related},
                origin=origin,
            )
            positions[name] += 1


def _dangling(relations: dict[str, list[_Relation]], sizes: Counter[str]) -> Iterator[Flaw]:
    """One flaw for each missing entity."""
    naming: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for name, own in relations.items():
        for kind, target in own:
            if missing := [end for end in (name, target) if end not in sizes]:
                naming[missing[0]].append((name, kind, target))
    for absent, (first, *others) in naming.items():
        message = f"The relation “{' '.join(first)}” names {absent}, which is no entity."
        if others:
            message += f" It is one of {len(others) + 1:,} that do."
        ends = dict.fromkeys(end for name, _, target in (first, *others) for end in (name, target))
        yield Flaw(message, tuple(f"{end}#0" for end in ends if sizes[end]))
