"""Files as they are really saved, files that are not what they seem, the limits, and a short fuzz."""

import codecs
import json
import random
import re
import struct
import tracemalloc
import warnings
import zlib

import numpy as np
import pytest

from scene import Scene, SceneError, load_scene
from scene.errors import SceneWarning
from scene.support.files import read_bytes, recording
from tests.support.model_files import Gltf, binary_fbx, collada, fbx_text, write
from tests.support.scene_files import FILES, TEXT_FILES, picture, summary

SAVED = {
    "marked": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "padded": lambda text: ("\n" + text.replace("\n", " \n") + "\n\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_each_way_of_saving_gives_the_clean_result(tmp_path, name):
    clean = summary(load_scene(write(tmp_path / name, FILES[name])))
    for way, save in SAVED.items():
        path = (tmp_path / "我的 关卡" / name).with_suffix(name[5:].upper())
        assert summary(load_scene(write(path, save(TEXT_FILES[name])))) == clean, way


@pytest.mark.parametrize("name", FILES)
def test_a_missing_empty_or_lfs_file(tmp_path, name):
    with pytest.raises(SceneError, match=f"{name}: no such file"):
        load_scene(tmp_path / name)
    with pytest.raises(SceneError, match=f"{name}: the file is empty"):
        load_scene(write(tmp_path / name, b""))
    with pytest.raises(SceneError, match="git lfs pull"):
        load_scene(write(tmp_path / name, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"))


@pytest.mark.parametrize("name", TEXT_FILES)
def test_a_merge_conflict(tmp_path, name):
    first, _, rest = TEXT_FILES[name].partition("\n")
    with pytest.raises(SceneError, match="line 2 starts an unresolved merge conflict"):
        load_scene(write(tmp_path / name, f"{first}\n<<<<<<< HEAD\n{rest}=======\n{rest}>>>>>>> other\n"))


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_called_truncated(tmp_path, name):
    lost = {"png": 28, "stl": 20, "obj": 9}.get(name[-3:], 3)
    path = write(tmp_path / name, FILES[name].rstrip()[:-lost])
    with warnings.catch_warnings(action="error"), pytest.raises((SceneError, SceneWarning), match="truncated"):
        load_scene(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.blend", b"PK", "not a Blender file"),
        ("a.dae", b"<html/>", "not a COLLADA file"),
        ("a.bak", b"BLENDER-v402", "a Blender project"),
        ("a.max", b"x", "export it as GLB"),
        ("a.docx", b"x", r"\.toml \.json \.gltf"),
        ("a.toml", "# 关卡\n".encode("gbk"), "line 1 is not UTF-8"),
    ],
)
def test_a_file_of_another_kind(tmp_path, name, content, message):
    with pytest.raises(SceneError, match=message):
        load_scene(write(tmp_path / name, content))


@pytest.mark.parametrize(
    "source",
    ["", ".", "a\0.toml", "x" * 5000, "https://example.invalid/a.toml", None, 3],
    ids=lambda source: repr(source)[:12],
)
def test_a_source_that_is_no_file(source):
    with pytest.raises(SceneError):
        load_scene(source)


def test_recordings_nest_and_include_what_was_missing(tmp_path):
    path = write(tmp_path / "a.toml", 'base = "gone.obj"')
    with recording() as outer, pytest.raises(SceneError):
        load_scene(path)
    read_bytes(write(tmp_path / "later", "x"))
    assert list(outer) == [path, tmp_path / "gone.obj"]


def huge_file(folder):
    with (folder / "a.glb").open("wb") as file:
        file.truncate(2**30 + 1)
    return folder / "a.glb"


def many_instances(folder):
    gltf = Gltf([{"mesh": 0}] * 2001)
    gltf.primitive["indices"] = gltf.accessor(np.zeros(30_000, "<u2"))
    return write(folder / "a.glb", gltf.glb())


def many_uses(folder):
    write(folder / "a.obj", "v 0 0 0\n" + "f 1 1 1\n" * 10_000)
    return write(folder / "a.json", json.dumps({"objects": [{"mesh": "a.obj"}] * 2001}))


def many_fbx_instances(folder):
    return write(folder / "a.fbx", fbx_text([("A", None, True, {})] * 2001, polygons=[[0, 1, 2]] * 10_000))


def packed_fbx(folder):
    return write(folder / "a.fbx", binary_fbx(b"A").replace(b"d\x18\0\0\0", b"d\xff\xff\xff\x0f"))


def deep_fbx(folder):
    return write(folder / "a.fbx", fbx_text([("A", n - 1 if n else None, True, {}) for n in range(257)]))


def nested_dae(folder, depth, copies, leaf=""):
    nodes = [f'<node id="{n}">' + f'<instance_node url="#{n + 1}"/>' * copies + "</node>" for n in range(depth)]
    library = f'<library_nodes>{"".join(nodes)}<node id="{depth}">{leaf}</node></library_nodes>'
    return write(folder / "a.dae", collada('<node><instance_node url="#0"/></node>', libraries=library))


def huge_image(folder, side):
    header = b"IHDR" + struct.pack(">2I5B", side, side, 8, 0, 0, 0, 0)
    return write(folder / "a.png", picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:])


def deep_bases(folder, depth):
    for step in range(depth):
        write(folder / f"{step}.toml", f'base = "{step + 1}.toml"')
    write(folder / f"{depth}.toml", "format = 1")
    return folder / "0.toml"


def deep_nodes(folder, depth):
    return write(folder / "a.glb", Gltf([*({"children": [n]} for n in range(1, depth)), {"mesh": 0}]).glb())


BEYOND = {
    "bytes": (huge_file, "the limit is 1 GiB"),
    "instances": (many_instances, "20,010,000 triangles after instancing"),
    "uses": (many_uses, "20,010,000 triangles after instancing"),
    "ply": (lambda f: write(f / "a.ply", FILES["level.ply"].replace(b"face 8", b"face 20000001")), "the limit is 20,"),
    "fbx instances": (many_fbx_instances, "20,010,000 triangles after instancing"),
    "fbx array": (packed_fbx, "the limit is 1 GiB"),
    "fbx nodes": (deep_fbx, "more than 256 deep"),
    "dae instances": (lambda f: nested_dae(f, 40, 2, '<instance_geometry url="#cube"/>' * 9), "triangles after inst"),
    "dae empties": (lambda f: nested_dae(f, 40, 2), "nodes after instancing"),
    "dae nodes": (lambda f: nested_dae(f, 255, 1), "more than 256 deep"),
    "map": (lambda f: write(f / "a.map", "type octile\nheight 99999\nwidth 99999\nmap\n."), "8192 x 8192"),
    "maze": (lambda f: write(f / "a.txt", "#" * 9000 + "\n#" * 9000), "8192 x 8192"),
    "image": (lambda f: huge_image(f, 8193), "8192 x 8192"),
    "image bomb": (lambda f: huge_image(f, 100_000), "8192 x 8192"),
    "bases": (lambda f: deep_bases(f, 257), r"more than 256 deep: 0\.toml -> 1\.toml .* -> 257\.toml"),
    "nodes": (lambda f: deep_nodes(f, 257), "more than 256 deep: 0 -> 1 .* -> 256"),
}


@pytest.mark.parametrize("case", BEYOND)
def test_a_limit_is_refused_in_little_memory(tmp_path, case):
    make, message = BEYOND[case]
    path = make(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(SceneError, match=message):
            load_scene(path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_the_deepest_nesting_allowed_loads(tmp_path):
    assert load_scene(deep_bases(tmp_path, 256)).objects == ()
    assert len(load_scene(deep_nodes(tmp_path, 256)).objects) == 256
    assert len(load_scene(nested_dae(tmp_path, 254, 1, '<instance_geometry url="#cube"/>')).objects) == 256


TOKENS = [b"-1", b"0", b"1e308", b"nan", b"99999999999999999999", b"[]", b"{}", b'""', b"true", b"null", b"\xff", b"\n"]


def mutated(content, dice):
    """Swap a word or value for another, change a byte, or drop, repeat or cut off a stretch."""
    words = list(re.finditer(rb'"[^"\n]*"|\[[^][]*]|[\w.+-]+', content))
    start, end = sorted(dice.randrange(len(content) + 1) for _ in range(2))
    if words and dice.random() < 0.6:
        word = dice.choice(words)
        return (
            content[: word.start()] + dice.choice([dice.choice(TOKENS), dice.choice(words)[0]]) + content[word.end() :]
        )
    changed = content[:start] + dice.randbytes(1) + content[start + 1 :]
    return dice.choice(
        [changed, changed, content[:start] + content[end:], content[:end] + content[start:], content[:end]]
    )


@pytest.mark.parametrize("name", FILES)
def test_fuzz_gives_a_scene_or_a_scene_error(tmp_path, name, rounds=120):
    refused = 0
    for seed in range(rounds):
        dice = random.Random(seed)
        content = mutated(FILES[name], dice)
        path = write(tmp_path / f"{seed}-{name}", mutated(content, dice) if seed % 3 == 0 else content)
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", SceneWarning)
            try:
                assert isinstance(load_scene(path), Scene)
            except SceneError as error:
                assert str(error).startswith(f"{path}: ")
                refused += 1
    assert refused
