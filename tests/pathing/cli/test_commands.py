"""path, scan and convert, as typed; and what every command shares."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pathing import load_grid
from pathing.cli.app import COMMANDS
from scene.formats.load import sample_names
from tests.support import ROOT
from tests.support.commands import unwalk
from tests.support.unity import UnityProject


def python(*arguments, cwd=ROOT, **environment):
    variables = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    return subprocess.run([sys.executable, *arguments], cwd=cwd, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("name", [name for name in sample_names() if name not in ("doors", "dungeon")])
def test_every_sample_has_a_route_and_no_warning(name):
    ran = unwalk("path", name, "--json")
    assert (ran.status, ran.json["status"], ran.err) == (0, "found", "")
    assert len(ran.json["cells"]) == len(ran.json["points"]) > 10


def test_ends_may_be_negative_pasted_or_named():
    ends = ["-12.5,0,-12.5", "(-12.50, 0.00, -12.50)", "-12.5 0 -12.5", "player"]
    assert {unwalk("path", "tutorial", "--from", end).out for end in ends} == {unwalk("path", "tutorial").out}
    ran = unwalk("path", "tutorial", "--to", "Crate", "--json")
    assert (ran.status, ran.json["status"], ran.json["length"], ran.json["cells"]) == (1, "goal_blocked", None, [])
    assert unwalk("path", "tutorial", "--to", "Crate", "--snap").status == 0
    assert unwalk("path", "tutorial", "--to", "Crate", "--partial").status == 1


def test_it_says_when_only_corner_cutting_would_open_a_route(tmp_path):
    (tmp_path / "gap.txt").write_text("#..G\n.#..\n..#.\nS..#\n")
    (tmp_path / "wall.txt").write_text("S#G\n")
    ran = unwalk("path", tmp_path / "gap.txt")
    assert (ran.status, "--cut-corners" in ran.out) == (1, True)
    assert "4.24 m" in unwalk("path", tmp_path / "gap.txt", "--cut-corners").out
    assert "--cut-corners" not in unwalk("path", tmp_path / "wall.txt").out


def test_scan_takes_the_grid_flags_and_saves(tmp_path):
    flags = ["--size", "10,6", "--center", "-1,0,-1", "--node-radius", 0.25, "--unwalkable", "A,B"]
    ran = unwalk("scan", "tutorial", *flags, "--layer", "B=Pil*", "--json", "--out", tmp_path / "grid.npz")
    assert (ran.json["cells"], ran.json["warnings"]) == ([20, 12], [])
    assert ran.json["blocked"] == (~load_grid(tmp_path / "grid.npz").walkable).sum() > 0
    assert unwalk("scan", "hills", "--costs", "road=2", "--json").json["settings"]["costs"] == {"Marsh": 4, "road": 2}


def test_a_warning_goes_to_stderr_once_and_into_the_json():
    ran = unwalk("scan", "tutorial", "--unwalkable", "Walls", "--json")
    assert (ran.status, ran.err) == (0, f"warning: {ran.json['warnings'][0]}\n")


def test_convert_keeps_the_route_and_never_overwrites_its_source(tmp_path):
    out = tmp_path / "level.toml"
    assert unwalk("convert", "building", out).status == 0
    assert unwalk("path", out).out == unwalk("path", "building").out
    assert unwalk("path", tmp_path).out == unwalk("path", out).out  # A folder stands for its only scene.
    assert unwalk("convert", out, out).status == 2


@pytest.mark.parametrize(
    "line",
    [
        "scan map.png --out map.png",
        "scan level.toml --out map.png",
        "view map.png --screenshot ./map.png",
        "view map.gif --record map.gif",
        "simulate map.gif --record map.gif",
        "compare map.png --screenshot map.png",
        "explain map.png --screenshot map.png",
        "check map.png --screenshot map.png",
        "diff map.png map.gif --screenshot map.png",
        "diff map.gif map.png --screenshot map.png",
        "check --junit level.toml map.png",
    ],
)
def test_no_command_writes_over_a_level(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    for name in ("map.png", "map.gif"):
        Image.fromarray(np.array([[255, 255], [0, 255]], np.uint8)).save(name)
    (tmp_path / "level.toml").write_text('base = "map.png"')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    ran = unwalk(*line.split())
    assert (ran.status, ran.out, ran.err.count("\n"), "level" in ran.err) == (2, "", 1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("line", ["explain tutorial --at 0,0,0", "check tutorial", "diff tutorial tutorial"])
def test_show_opens_a_window_even_when_a_file_is_saved(monkeypatch, line):
    shown = []
    monkeypatch.setattr("pathing.show", lambda _, **where: shown.append(where["html"]))
    unwalk(*line.split(), "--html", "page.html", "--show")
    assert shown == [Path("page.html"), None]


def test_view_replays_what_it_can(tmp_path):
    page = ("--html", tmp_path / "page.html")
    ran = unwalk("view", "tutorial", "--step", 3, "--from", "Crate", *page)
    assert (ran.status, ran.out.startswith("start_blocked")) == (0, True)
    ran = unwalk("view", "tutorial", "--step", -1, *page)
    assert (ran.status, ran.out) == (2, "")


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (None, [], "level.toml: no such file"),
        ("", [], "level.toml: the file is empty"),
        ("[grid\n", [], "line 1"),
        ("[grid]\nnode_radius = nan", [], "node_radius must be a finite number"),
        ("[grid]\nsize = [1e5, 1e5]", [], "level.toml: [grid]: a grid of"),
        ("[grid]\nsize = [4, 4]\n[[objects]]\nshape = 'box'\nlayer = 'UnWalk'", [], "give --from and --to"),
        ("[grid]", ["--size", "4"], "--size takes X,Z, not '4'"),
        ("[grid]", ["--layer", "UnWalk"], "--layer takes LAYER=PATTERN"),
        ("[[objects]]\nshape = 'box'\nlayer = 'UnWalk'", ["--from", "1,2"], "--from takes X,Y,Z"),
    ],
)
def test_bad_input_is_one_message_and_status_2(tmp_path, text, flags, cause):
    if text is not None:
        (tmp_path / "level.toml").write_text(text)
    ran = unwalk("path", tmp_path / "level.toml", *flags)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


def test_a_folder_that_is_missing_is_named(tmp_path):
    ran = unwalk("scan", "tutorial", "--out", tmp_path / "no" / "grid.npz")
    assert (ran.status, ran.err) == (2, f"error: {tmp_path / 'no' / 'grid.npz'}: No such file or directory\n")


def test_names_print_as_text_on_any_console(tmp_path):
    layer = "墙\x1b[2J[red]"
    keys = {"grid": {"unwalkable": layer}, "objects": [{"shape": "box", "layer": layer}]}
    (tmp_path / "level.json").write_text(json.dumps(keys))
    ran = python("-m", "pathing", "scan", tmp_path / "level.json", PYTHONIOENCODING="cp1252")
    assert (ran.returncode, r"\u5899\x1b[2J[red]" in ran.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"numba", "numpy", "trimesh", "pyvista"}),
        (["path", "tutorial"], {"trimesh", "pyvista", "PIL", "rich"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, absent):
    ran = python("-X", "importtime", "-m", "pathing", *arguments)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert (ran.returncode, "typer" in imported, imported & absent) == (0, True, set())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    ran = unwalk(command, "--help")
    assert (ran.status, "--node-radius" in ran.out, "<bool>" in ran.out) == (0, True, False)


def test_a_script_named_scene_is_named_in_the_import_error(tmp_path):
    (tmp_path / "scene.py").write_text("from pathing import load_scene")
    assert f"{tmp_path / 'scene.py'} hides" in python("scene.py", cwd=tmp_path).stderr


def test_an_idle_unity_mask_is_warned_of_once(tmp_path):
    scene = UnityProject(tmp_path).file("Level.unity")
    scene.grid(bits=0)
    scene.cube()
    path = scene.load()._inner.source
    (warning,) = unwalk("scan", path, "--json").json["warnings"]
    assert "has the mask Nothing" in warning
    assert "nothing lies on the unwalkable layers ('Wals')" in unwalk("scan", path, "--unwalkable", "Wals").err


def test_a_layer_s_name_cannot_pass_for_another_line():
    assert len(unwalk("scan", "tutorial", "--unwalkable", "UnWalk,a\nb").out.splitlines()) == 2
