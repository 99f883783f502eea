import json

import pytest

from mnemoscope.kernel import Store
from tests.kernel.formats.support import FIXTURES, read, saved


@pytest.mark.parametrize("name", ["mcp-memory.jsonl", "mcp-memory-old.json"])
def test_files_of_the_real_server(name):
    found = read(FIXTURES / name)
    assert (found.info.format, found.info.history, found.info.first_write_at) == ("mcp-memory", "none", None)
    assert list(found.memories) == ["Vesna#0", "Vesna#1", "Kiln#0", "Kiln#1"] and not found.info.warnings
    assert found.memories["Vesna#1"].text == "Signs off with\u2028two lines"
    assert found.memories["Vesna#0"].links == {"links_to": ("Kiln#0",)}


def test_an_observation_is_recalled_by_its_entity_and_a_dangling_relation_is_found():
    with Store.open(FIXTURES / "mcp-memory-old.json") as store:
        assert {memory.id for memory in store.recall("Vesna")} == {"Vesna#0", "Vesna#1"}
        found = {finding.check: finding for finding in store.audit().findings}
    assert found["conflict"].ids == ("Kiln#0", "Kiln#1") and "Nobody" in found["broken_link"].message


def test_an_interrupted_write_keeps_the_whole_observations(tmp_path):
    text = (FIXTURES / "mcp-memory-old.json").read_text()
    found = read(saved(tmp_path, text[: text.index("900 degrees")]))
    assert list(found.memories) == ["Vesna#0", "Vesna#1", "Kiln#0"] and found.warned("line 2")


def test_an_entity_that_occurs_twice_keeps_every_observation(tmp_path):
    line = '{"type":"entity","name":"A","entityType":"x","observations":["o"]}\n'
    assert list(read(saved(tmp_path, line * 2)).memories) == ["A#0", "A#1"]


def test_an_entity_without_observations_is_named_as_left_out(tmp_path):
    found = read(saved(tmp_path, '{"type":"entity","name":"Bare","entityType":"x","observations":[]}\n'))
    assert found.texts == [] and found.info.inferred[-1].endswith("left out: Bare")


def test_think_tanks_variant_has_a_time_for_each_observation(tmp_path):
    lines = (
        '{"name":"Kiln","entityType":"tool","_type":"entity","observations":['
        '{"text":"Is blue","timestamp":"2025-05-06T14:00:00.000Z"}]}\n'
        '{"name":"Van","entityType":"tool","_type":"entity","observations":['
        '{"text":"Is hired","timestamp":"2025-05-01T09:00:00.000Z"},"Is white"]}\n'
        '{"from":"Van","to":"Kiln","relationType":"carries","_type":"relation"}\n'
    )
    found = read(saved(tmp_path, lines))
    assert sorted(found.texts) == ["Is blue", "Is hired", "Is white"] and not found.info.warnings
    assert [found.memories[name].written_at.day for name in ("Kiln#0", "Van#0")] == [6, 1]
    assert found.memories["Van#0"].links == {"links_to": ("Kiln#0",)}


def test_lines_without_a_type(tmp_path):
    lines = (
        '{"name":"Kiln","entityType":"tool","observations":["Is blue"]}\n'
        '{"name":"Van","entityType":"tool","observations":["Is hired"]}\n'
        '{"from":"Van","to":"Kiln","relationType":"carries"}\n'
    )
    found = read(saved(tmp_path, lines))
    assert found.info.format == "mcp-memory" and not found.info.warnings
    assert found.memories["Van#0"].links == {"links_to": ("Kiln#0",)}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("is_an_array", [True, False])
def test_a_graph_in_one_document_with_two_relations_to_one_missing_entity(tmp_path, is_an_array, indent):
    entities = [{"type": "entity", "name": name, "entityType": "x", "observations": [name]} for name in "AB"]
    relations = [{"type": "relation", "from": name, "to": "Gone", "relationType": "uses"} for name in "AB"]
    graph = entities + relations if is_an_array else {"entities": entities, "relations": relations}
    with Store.open(saved(tmp_path, json.dumps(graph, indent=indent))) as store:
        assert [(found.check, found.ids) for found in store.audit().findings] == [
            ("broken_link", ("A#0", "B#0"))
        ]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ({"id": "a", "text": "Warm", "entities": [{"name": "Kiln", "entityType": "tool"}]}, "a"),
        (
            {"name": "Kiln", "entityType": "tool", "observations": ["Warm"], "relations": [{"to": "Van"}]},
            "Kiln#0",
        ),
    ],
)
def test_a_line_with_lists_of_its_own_is_no_graph(tmp_path, line, name):
    with Store.open(saved(tmp_path, json.dumps(line) + "\n")) as store:
        assert [(memory.id, memory.text) for memory in store.list()] == [(name, "Warm")]
