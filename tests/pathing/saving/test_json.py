"""The `.json` grid: nothing is lost, a game's reader gets our answers, and damage is named."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from pathing import Grid, SceneError, build_grid, find_path, load_grid, load_scene, save_grid
from pathing.grid import grid_of
from pathing.saving import json_writer
from pathing.search.table import Stepping
from scene.support.axes import showing
from tests.support import DATA, ROOT
from tests.support.commands import unwalk
from tests.support.graphs import WALLS, add_graphs, archive, graph_scene, grid_graph
from tests.support.grids import random_grid
from tests.support.towers import moves_of, random_tower, with_links

SAMPLES = DATA / "json_grids"
SAMPLE_FILES = [SAMPLES / "version-1.json", SAMPLES / "version-1-right-handed.json"]


def stepping(grid, *rules):
    inner = grid._inner
    return grid_of(inner.cells, grid.settings, None, ("a doubt",), stacked_by_default=True, stepping=Stepping(*rules))


def scanned(**keys):
    return build_grid(load_scene(SAMPLES / "bridge.toml"), **keys)


def by_a_graph():
    with tempfile.TemporaryDirectory() as folder:
        scene = graph_scene(Path(folder))
        scene.cube("Wall", layer=WALLS, position=(2, 1, 1), size=(1, 2, 3))
        add_graphs(scene, archive(grid_graph(center=(1, -0.1, 0))))
        return build_grid(scene.load())


GRIDS = {
    "graph": by_a_graph,
    "one cell": lambda: Grid.from_array([[True]]),
    "flat": lambda: random_grid(1),
    "endless cost": lambda: Grid.from_array(np.ones((2, 2), bool), cost=[[1, np.inf], [1e-7, 1e20]]),
    "hilly": lambda: random_grid(2, costs=True, heights=True, barred=True),
    "four moves": lambda: stepping(random_grid(3, barred=True), 4, False),
    "cut corners": lambda: stepping(random_tower(4), 8, True),
    "rival links": lambda: with_links(
        Grid.from_array([[True, True, False, True]]), (0, 1, 0.5), (1, 0, 2), (1, 3, 4), (1, 3, 3), (3, 2, 1)
    ),
    **{f"tower {seed}": lambda seed=seed: random_tower(seed, costs=seed % 2, links=4 * seed) for seed in range(4)},
    "scanned": scanned,
    "cells that do not fill the size": lambda: scanned(node_radius=0.3),
    "navmesh": lambda: scanned(method="navmesh", node_radius=0.15),
}
either_axes = pytest.mark.parametrize("right_handed", [False, True])


def saved(grid, path, right_handed=False):
    with showing(right_handed=right_handed):
        save_grid(grid, path)
    return json.loads(path.read_text("ascii"), parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def assert_same(ours, theirs):
    assert ours._inner.cells.same_as(theirs._inner.cells)
    assert (ours.settings, ours.warnings) == (theirs.settings, theirs.warnings)
    assert ours._inner.stepping == theirs._inner.stepping
    assert ours._inner.stacked_by_default == theirs._inner.stacked_by_default


@either_axes
@pytest.mark.parametrize("name", GRIDS)
def test_a_grid_comes_back_whole(tmp_path, name, right_handed):
    grid, path = GRIDS[name](), tmp_path / "grid.json"
    keys = saved(grid, path, right_handed)
    assert_same(load_grid(path), grid)
    assert keys["axes"] == ("right-handed" if right_handed else "left-handed")
    # What JsonUtility needs: the same keys every time, no list in a list, and no null.
    assert list(keys) == list(json.loads(SAMPLE_FILES[0].read_text()))
    assert "[[" not in path.read_text() and "null" not in path.read_text()


def test_long_lists_are_written_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(json_writer, "_NUMBERS_AT_ONCE", 7)
    grid = GRIDS["hilly"]()
    saved(grid, tmp_path / "grid.json")
    assert_same(load_grid(tmp_path / "grid.json"), grid)


def test_a_file_too_large_to_load_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(json_writer, "MAX_FILE_BYTES", 200)
    with pytest.raises(ValueError, match="over the limit"):
        save_grid(GRIDS["flat"](), tmp_path / "grid.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", SAMPLE_FILES, ids=lambda path: path.name)
def test_version_1_still_opens(path):
    grid = load_grid(path)
    route = find_path(grid, (5.5, 0, -1.5), (3.5, 3, 1.5))
    assert (grid.shape, len(grid.surfaces), grid.settings.center) == ((7, 4), 30, (3.5, 0, 0))
    assert (grid.height[5, 0], grid.cost[4, 1], grid.cost[0, 0]) == (0.25, 3, np.inf)
    assert [link.name for link in route.links] == ['Échelle "1"']
    assert route.cost == pytest.approx(15.273417)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_another_program_saved_again_is_the_same_grid(tmp_path, encoding):
    keys = json.loads(SAMPLE_FILES[1].read_text(), parse_int=float) | {"my_game": {"level": 3}}
    text = json.dumps(keys, indent="\t", sort_keys=True, ensure_ascii=False)
    (tmp_path / "grid.JSON").write_text(text, encoding, newline="\r\n")
    assert_same(load_grid(tmp_path / "grid.JSON"), load_grid(SAMPLE_FILES[0]))


def test_a_scene_and_a_grid_are_told_apart(tmp_path):
    for command in ("path", "scan", "check", "explain", "compare", "simulate", "view"):
        ran = unwalk(command, SAMPLE_FILES[0])
        assert ran.status == 2 and "version-1.json: this is a saved grid, not a scene" in ran.err
    assert unwalk("scan", "tutorial", "-o", tmp_path / "grid.npz").status == 0
    assert "grid.npz: this is a saved grid, not a scene" in unwalk("path", tmp_path / "grid.npz").err
    assert unwalk("convert", "tutorial", tmp_path / "level.json").status == 0
    with pytest.raises(SceneError, match=r"level\.json: this is not a saved grid.*load_scene"):
        load_grid(tmp_path / "level.json")
    assert "would be overwritten" in unwalk("scan", tmp_path / "level.json", "-o", tmp_path / "level.json").err


def load_changed(tmp_path, keys):
    (tmp_path / "grid.json").write_text(json.dumps(keys))
    return load_grid(tmp_path / "grid.json")


@pytest.mark.parametrize("sample", SAMPLE_FILES, ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("version", lambda _: 2, "version 2, which needs a newer unwalk"),
        ("axes", lambda _: "z-up", "axes"),
        ("nx", lambda nx: nx + 1, "nx is 8, but the settings make it 7"),
        ("origin_x", lambda x: x + 0.01, "origin_x is"),
        ("height", lambda old: old[1:], "height has 38 numbers, where 39 are needed"),
        ("height", lambda old: [float("nan"), *old[1:]], r"height\[0\] must be a finite number"),
        ("height", lambda old: [*old[:-1], "3"], r"height\[38\] must be a number, not '3'"),
        ("walkable", lambda old: [2, *old[1:]], r"walkable\[0\] must be 0 or 1"),
        ("cost", lambda old: [-1] * len(old), "or -1 in a blocked cell"),
        ("steps", lambda old: [old[0] ^ 1, *old[1:]], "in 1 cell, steps does not follow"),
        ("barred", lambda old: [64, *old[1:]], "barred has a bit"),
        ("neighbors", lambda old: [99, *old[1:]], "holds 99"),
        ("links", lambda old: [old[0] | {"head": 99}], "holds 99"),
        ("links", lambda old: [old[0] | {"head": 0}], "two walkable cells"),
        ("links", lambda old: [old[0] | {"kind": "lift"}], r"links\[0\]: kind"),
        ("moves", lambda _: 6, "its stepping is"),
    ],
)
def test_damage_is_named(tmp_path, sample, key, change, cause):
    keys = json.loads(sample.read_text())
    with pytest.raises(SceneError, match=rf"grid\.json: .*{cause}"):
        load_changed(tmp_path, keys | {key: change(keys[key])})


def test_no_key_can_go_missing_or_change_its_type(tmp_path):
    keys = json.loads(SAMPLE_FILES[1].read_text())
    for key in keys:
        with pytest.raises(SceneError, match=key):
            load_changed(tmp_path, {other: keys[other] for other in keys if other != key})
        for value in (None, "text", {"a": 1}, 10**400, -0.5):
            with pytest.raises(SceneError, match=key):
                load_changed(tmp_path, keys | {key: value})


def test_a_file_cut_short_is_refused(tmp_path):
    whole = SAMPLE_FILES[0].read_bytes()
    for length in range(1, len(whole) - 2, 41):
        (tmp_path / "grid.json").write_bytes(whole[:length])
        with pytest.raises(SceneError, match="truncated"):
            load_grid(tmp_path / "grid.json")


@pytest.fixture(scope="module")
def ask_csharp(tmp_path_factory):
    """What the C# reader answers for each of some files. C# 6 is the least that any Unity since 2018 takes."""
    if not (shutil.which("mcs") and shutil.which("mono")):
        pytest.skip("needs mono's C# compiler (apt install mono-mcs)")
    program = tmp_path_factory.mktemp("csharp") / "ask.exe"
    sources = ROOT / "examples" / "UnwalkGrid.cs", Path(__file__).with_name("AskGrid.cs")
    subprocess.run(["mcs", "-langversion:6", "-warnaserror", f"-out:{program}", *sources], check=True)

    def ask(*files):
        ran = subprocess.run(["mono", program, *files], check=True, stdout=subprocess.PIPE, text=True)
        return [json.loads(line) for line in ran.stdout.splitlines()]

    return ask


def probes(grid):
    """Points on and round the grid: at random, at each centre, and on each cell's corner."""
    cells = grid._inner.cells
    centers, width = cells.centers(np.arange(len(cells))), cells.layout.width
    scattered = centers + np.random.default_rng(0).uniform(-2, 2, centers.shape)
    corner = np.array([width / 2, 0, width / 2])
    return np.vstack([scattered, centers, centers - corner, centers + corner + np.array([0, 0.5, 0])])


def assert_agrees(answers, grid, signs):
    cells = grid._inner.cells
    centers = cells.centers(np.arange(len(cells)))
    # Cells are matched by where they are, since a right-handed file numbers them its own way.
    theirs = np.array([center for _, center, _ in answers["cells"]]) * signs
    ours = np.empty(len(cells), int)
    ours[np.lexsort(theirs.round(6).T)] = np.lexsort(centers.round(6).T)
    assert theirs == pytest.approx(centers[ours])
    assert [walkable for walkable, _, _ in answers["cells"]] == cells.walkable[ours].tolist()
    assert [ours[cell] if cell >= 0 else cell for cell in answers["found"]] == cells.at(probes(grid)).tolist()
    moves = [
        ((ours[tail], ours[head]), cost) for tail, (*_, own) in enumerate(answers["cells"]) for head, cost, *_ in own
    ]
    expected = moves_of(grid, **grid._inner.stepping._asdict())
    assert len(moves) == len(expected) and dict(moves) == pytest.approx(expected)
    named = {(tuple(centers[tail]), tuple(centers[head])): cost for (tail, head), cost in moves}
    public = {(here, there): cost for here in map(tuple, grid.surfaces) for there, cost in grid.neighbors(here)}
    assert named == pytest.approx(public)


@either_axes
def test_the_csharp_reader_gives_our_answers(tmp_path, ask_csharp, right_handed):
    signs = (-1 if right_handed else 1, 1, 1)
    grids = {tmp_path / f"{name}.json": make() for name, make in GRIDS.items()}
    for path, grid in grids.items():
        saved(grid, path, right_handed)
        np.savetxt(path.with_suffix(".points"), probes(grid) * signs)
    for answers, grid in zip(ask_csharp(*grids), grids.values(), strict=True):
        assert_agrees(answers, grid, signs)


def test_the_csharp_reader_takes_a_file_saved_again_and_refuses_others(tmp_path, ask_csharp):
    text = SAMPLE_FILES[0].read_text()
    keys = json.loads(text, parse_int=float)
    texts = {
        "again": "\ufeff" + json.dumps(keys, indent=2, sort_keys=True, ensure_ascii=False),
        "same": text,
        "newer": json.dumps(keys | {"version": 2}),
        "cut short": text[:500],
        "'format' is missing": '{"objects": []}',
        "one number for each cell": json.dumps(keys | {"steps": [0]}),
    }
    files = [tmp_path / f"{number}.json" for number in range(len(texts))]
    for file, text in zip(files, texts.values(), strict=True):
        file.write_text(text, "utf-8", newline="\r\n")
        file.with_suffix(".points").touch()
    again, same, *refused = ask_csharp(*files)
    assert again == same
    kinds = {(kind, name) for *_, moves in same["cells"] for *_, kind, name in moves}
    assert kinds == {("step", ""), ("drop", ""), ("link", 'Échelle "1"')}
    assert all(cause in answer["error"] for cause, answer in zip(list(texts)[2:], refused, strict=True))
