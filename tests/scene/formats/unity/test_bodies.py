"""The quick reader of a record's body, against a real YAML parser."""

import random
import re

import pytest

from benchmarks.unity_scenes import STYLES, make_project
from pathing import load_scene
from scene.formats.unity import bodies
from scene.formats.unity.bodies import Bodies, read_fields
from scene.formats.unity.records import BOX, FIELDS, SCRIPT

PIECES = [
    *("a", "-1.5e-3", " ", "(2)", "-", ": ", ", ", "#", "é", "'", "''", '"', "[]", "[0]", "{}", "|", "*", "&", "/"),
    *("{x: 1, y: -2}", "{x: 1, y: 2, z: 3}", "{fileID: 7, guid: AB, type: 3}", "{r: 1, fileID: 2}", "fileID: 3"),
    *("\n", "\n  ", "\n    ", "\n      ", "\n  - ", "\n    - ", "k: ", "k:", "<k>k: 1"),
    *("\n  m_GameObject: {fileID: 5}", "\n  m_Size:"),
]


def quick_and_right(reader, kind, body):
    """Whether the quick reader took the body. If it did, it has to agree."""
    quick = reader.fields(kind, body)
    assert not quick or quick == read_fields(body, FIELDS[kind]), body
    return bool(quick)


@pytest.mark.parametrize("kind", [BOX, SCRIPT])
def test_odd_values_are_read_as_yaml_reads_them(kind):
    generator, reader = random.Random(kind), Bodies()
    values = ("".join(generator.choices(PIECES, k=generator.randint(0, 4))) for _ in range(6000))
    texts = (f"\nType:\n  m_Size:{generator.choice(['', ' ', ' '])}{value}\n  m_Center: 1" for value in values)
    assert sum(quick_and_right(reader, kind, text) for text in texts) > 1000


@pytest.mark.parametrize("style", STYLES)
def test_what_the_editor_writes_is_read_as_yaml_reads_it_even_when_mutated(style, tmp_path):
    text = make_project(tmp_path, style, 30).read_text()
    records = re.findall(r"--- !u!(\d+) &.*((?:\n(?!---).+)+)", text)
    generator, reader = random.Random(1), Bodies()
    assert all(quick_and_right(reader, int(kind), body) for kind, body in records)
    for kind, body in generator.choices(records, k=1000):
        words = re.split(r"(\W)", body)
        words[generator.randrange(len(words))] = generator.choice([*PIECES, ""])
        quick_and_right(reader, int(kind), "".join(words))


@pytest.mark.parametrize("style", STYLES)
def test_a_larger_scene_needs_yaml_no_more_often(style, tmp_path, monkeypatch):
    parsed, parse = [], bodies._parse
    monkeypatch.setattr(bodies, "_parse", lambda source: parsed.append(source) or parse(source))
    level = load_scene(make_project(tmp_path, style, 200))
    assert sum(item.shape is not None for item in level.objects) >= 200
    assert len(parsed) <= 21  # The last record of each file.
