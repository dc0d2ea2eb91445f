"""`--right-handed`: a model's own coordinates go in and come out, and no command leaves a point unconverted."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import ImageColor

from pathing import build_grid, load_grid, load_scene
from pathing.cli.app import COMMANDS
from pathing.view.drawing import palette
from pathing.view.render.cards import compass
from scene.support.axes import showing
from tests.support.commands import unwalk

START, GOAL, IN_THE_WALL = (3.5, 0, 1.5), (12.5, 0, 1.5), (6.5, 0, 2.5)
NUMBER = r"(-?\d+(?:\.\d+)?)"


def room():
    """All at positive X, so that a mirrored point lies outside it. The way round the wall is at its far end."""
    boxes = {"Floor": ([2, -1, 0], [14, 0, 8]), "Wall": ([6, 0, 0], [7, 3, 5]), "Crate": ([11, 0, 6], [13, 3, 7])}
    return trimesh.Scene({name: trimesh.creation.box(bounds=bounds) for name, bounds in boxes.items()})


def typed(point):
    return ",".join(map(str, point))


@pytest.fixture(params=["as it is", "Z up, in centimetres"])
def model(request, tmp_path):
    """The arguments that open the room."""
    scene, flags = room(), []
    if request.param != "as it is":
        scene.apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, [1, 0, 0]))
        scene, flags = scene.scaled(100), ["--up", "z", "--scale", "0.01"]
    scene.export(tmp_path / "room.glb")
    return [tmp_path / "room.glb", "--right-handed", "--node-radius", "0.25", *flags]


def is_in(name, points):
    low, high = room().geometry[name].bounds[:, ::2]
    return ((np.array(points)[..., ::2] > low) & (np.array(points)[..., ::2] < high)).all(axis=-1)


def test_a_route_is_in_the_model_s_coordinates_and_on_the_saved_grid_s_cells(model, tmp_path):
    route = unwalk("path", *model, "--from", typed(START), "--to", typed(GOAL), "--json").json
    points = np.array(route["points"])
    assert points[[0, -1]] == pytest.approx(np.array([START, GOAL]), abs=0.26)
    assert is_in("Floor", points).all() and not is_in("Wall", points).any() and points[:, 2].max() > 5
    assert unwalk("scan", *model, "-o", tmp_path / "grid.json").status == 0
    grid = json.loads((tmp_path / "grid.json").read_text())
    centers = (np.array(route["cells"]) + 0.5) * grid["cell_size"] + (grid["origin_x"], grid["origin_z"])
    assert centers == pytest.approx(points[:, ::2])
    assert all(grid["walkable"][x * grid["nz"] + z] for x, z in route["cells"])
    assert "'Wall'" in unwalk("explain", *model, "--at", typed(IN_THE_WALL)).out


def test_saved_grids(tmp_path):
    room().export(level := tmp_path / "room.glb")
    flags = ["--layer", "UnWalk=Wall", "--center", "8,1,4", "--size", "12,8", "--node-radius", "0.5"]
    for name in ("grid.json", "grid.csv"):
        assert unwalk("scan", level, *flags, "--right-handed", "-o", tmp_path / name).status == 0
    ours = build_grid(load_scene(level, layers={"UnWalk": "Wall"}), center=(-8, 1, 4), size=(12, 8), node_radius=0.5)
    assert load_grid(tmp_path / "grid.json")._inner.cells.same_as(ours._inner.cells)
    rows = np.loadtxt(tmp_path / "grid.csv", delimiter=",")
    assert np.argwhere(rows == 0).mean(axis=0).round().tolist() == [
        2,
        4,
    ]  # The wall: row from z = 0, column from x = 2.


@pytest.mark.parametrize("arguments", [("convert", "tutorial", "out.toml"), ("scan", "tutorial", "-o", "out.npz")])
def test_what_is_always_left_handed_is_refused(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    ran = unwalk(*arguments, "--right-handed")
    assert ran.status == 2 and "always left-handed" in ran.err and not list(tmp_path.iterdir())


LEVEL = """
player = [3.5, 0, 1.5]
target = [12.5, 0, 1.5]
agents = [{ name = "Stuck", position = [6.4, 0, 2.5] }, { name = "Free", position = [3.5, 0, 6.5] }]
links = [{ from = [3.5, 0, 3.5], to = [40, 0, 3.5] }]
objects = [{ name = "Wall", shape = "box", layer = "UnWalk", position = [6.5, 1, %s], scale = [1, 2, 9] }]
grid = { center = [%s, 0, 4], size = [12, 8] }
"""
NX = 12
RUNS = [
    "path open.toml --from 4.5,0,1.5",
    "path open.toml --to 30,0,2",
    "path open.toml --to 6.5,0,1.5",
    "path shut.toml --partial",
    "compare shut.toml --from 4.5,9,1.5 --algorithm astar",
    "scan open.toml --center 90,0,4",
    "explain open.toml",
    "explain shut.toml",
    "explain open.toml --at 6.5,0,1.5",
    "explain open.toml --at 30,0,2",
    "check open.toml shut.toml --junit out.xml",
    "diff open.toml shut.toml --to 11.5,0,1.5",
    "simulate open.toml --seconds 1",
]


def mirrored_text(text):
    """Whatever reads as a point, a cell or a span of X, with no regard to what the command meant by it."""
    text = re.sub(rf"(?<=[(\[]){NUMBER}(?=, {NUMBER}, {NUMBER}[)\]])", lambda x: negated(x[1]), text)
    text = re.sub(r"(?<=\()-?\d+(?=, -?\d+\))", lambda x: str(NX - 1 - int(x[0])), text)
    return re.sub(rf"x = {NUMBER} to {NUMBER}", lambda x: f"x = {negated(x[2])} to {negated(x[1])}", text)


def negated(number):
    return number if float(number) == 0 else number[1:] if number.startswith("-") else f"-{number}"


def mirrored_json(value, key=None):
    if isinstance(value, dict):
        return {key: mirrored_json(item, key) for key, item in value.items()}
    if not isinstance(value, list):
        return mirrored_text(value) if isinstance(value, str) else value
    if len(value) == 3 and all(isinstance(item, int | float) for item in value):
        return [-value[0], *value[1:]]
    if len(value) == 2 and all(isinstance(item, int) for item in value) and key != "cells":  # A scan's is its shape.
        return [NX - 1 - value[0], value[1]]
    items = [mirrored_json(item) for item in value]
    return sorted(items) if key in ("opened_cells", "closed_cells") else items


@pytest.fixture
def levels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("open.toml").write_text(LEVEL % (0, 8))
    Path("shut.toml").write_text(LEVEL % (4, 8.25))


def both_ways(line):
    """What a command prints and saves without the flag, and with it and with its own points mirrored."""
    flipped = re.sub(rf" {NUMBER}(?=,)", lambda x: f" {negated(x[1])}", line)
    for arguments in (line, f"{flipped} --right-handed"):
        ran = unwalk(*arguments.split())
        files = "".join(path.read_text("utf-8") for path in Path().glob("out.*"))
        assert ran.status != 2, ran.err
        yield ran, re.sub(r'[\d.,]+ ms| time="[\d.]+"|  +', "", f"{ran.status}{ran.out}{ran.err}{files}")


def test_the_runs_cover_every_command():
    assert {line.split()[0] for line in RUNS} == set(COMMANDS) - {"convert", "view"}  # Those have tests of their own.


@pytest.mark.parametrize("line", RUNS)
def test_every_point_and_cell_is_mirrored(levels, line):
    (_, plain), (_, flipped) = both_ways(line)
    assert flipped == mirrored_text(plain) != plain
    plain, flipped = (re.sub(r'"seconds": [^,]+', '"seconds": 0', ran.out) for ran, _ in both_ways(f"{line} --json"))
    assert json.loads(flipped) == mirrored_json(json.loads(plain))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("view open.toml --from 4.5,0,1.5 --to 6.5,0,1.5", "goal is on cell (4, 1)"),
        ("explain open.toml --at 6.5,0,1.5", "cell (4, 1) at (6.5, 0, 1.5)"),
        ("check shut.toml", "from (3.5, 0, 1.5) to (12.5, 0, 1.5)"),
    ],
)
def test_pages_speak_in_the_same_axes(levels, line, words):
    (_, plain), (_, flipped) = both_ways(f"{line} --html out.html")
    assert words in plain and words not in flipped and mirrored_text(words) in flipped


def test_a_fault_of_one_s_own_search_is_named_in_the_same_axes(levels):
    Path("leap.py").write_text("def leap(graph, start, goal):\n    return [start, goal]\n")
    assert (
        "from (10, 1) to (1, 1), is illegal"
        in unwalk("path", "open.toml", "--algorithm", "leap.py:leap", "--right-handed").err
    )
    assert unwalk("compare", "--trials", "1", "--algorithm", "leap.py:leap", "--right-handed").status == 2


def test_the_compass_points_along_the_user_s_x():
    def side_of_x():
        is_red = (np.array(compass(np.eye(3), 1))[..., :3] == ImageColor.getrgb(palette.AXES[0])).all(axis=-1)
        return np.sign(np.nonzero(is_red)[1].mean() - is_red.shape[1] / 2)

    with showing(right_handed=True):
        assert side_of_x() == -1
    assert side_of_x() == 1
