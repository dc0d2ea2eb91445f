import io
import math

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from pathing import SceneWarning, build_grid, find_path, load_grid
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw
from scene import SceneError, load_scene, save_scene
from tests.support.commands import unwalk
from tests.support.model_files import write

PAGE = np.array([[254] * 5, [254, 254, 205, 254, 0], [254, 254, 205, 254, 254]], np.uint8)
FREE = (PAGE == 254)[::-1].T
YAML = "image: map.pgm\nresolution: 0.05\norigin: [-1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"


def encoded(page, kind="PNG", mode=None):
    stream, image = io.BytesIO(), Image.fromarray(page)
    (image.convert(mode) if mode else image).save(stream, kind)
    return stream.getvalue()


def saved(folder, text=YAML, image=None):
    write(folder / "map.pgm", image or encoded(PAGE, "PPM"))
    return write(folder / "map.yaml", text)


def test_a_map_keeps_its_unknown_cells_its_scale_and_its_place(tmp_path):
    page = np.where(PAGE == 0, 254, PAGE).astype(np.uint8)
    grid = load_grid(saved(tmp_path, image=encoded(page, "PPM")))
    assert (np.argwhere(~grid.walkable).tolist(), grid.warnings) == ([[2, 0], [2, 1]], ())
    assert find_path(grid, (0, 0), (4, 0)).length == pytest.approx(0.3414, abs=1e-4)
    assert grid.center_of((0, 0)) == pytest.approx((-0.975, 0, 2.025))


SAME_MAP = {
    "text pgm": (YAML, b"P2\n# made by hand\n5 3\n255\n" + " ".join(map(str, PAGE.ravel())).encode() + b"\n"),
    "pgm to 1000": (YAML, b"P5 5 3 1000\n" + np.rint(PAGE / 0.255 - 0.5 * (PAGE > 0)).astype(">u2").tobytes()),
    "16 bits": (YAML, encoded(PAGE.astype(np.uint16) * 257)),
    **{mode: (YAML, encoded(PAGE, mode=mode)) for mode in ("P", "LA", "RGB", "RGBA")},
    "negated": (YAML.replace("negate: 0", "negate: true"), encoded(255 - PAGE)),
    "scale": (YAML + "mode: Scale\n", encoded(np.dstack([np.where(PAGE, 255, PAGE), (PAGE != 205) * np.uint8(255)]))),
    "raw": (YAML + "mode: raw\n", encoded(np.select([PAGE == 0, PAGE == 205], [100, 255], 0).astype(np.uint8))),
    "typed": ("%YAML:1.0\n" + YAML.replace(": ", ":\t").replace("0.05", "5e-2 # m").replace("map.", ".\\Map."), None),
    "block list": (YAML.replace("[-1, 2, 0]", "\n- -1.0\n- '2'\n- -0.0") + "robot: {name: r2}\n", None),
    "windows": (YAML.replace("\n", "\r\n").encode("utf-16"), None),
}


@pytest.mark.parametrize("name", SAME_MAP)
def test_a_map_reads_alike_however_it_is_saved(tmp_path, name):
    level = load_scene(saved(tmp_path, *SAME_MAP[name]))
    assert np.argwhere(level["Walls"].tiles).tolist() == [[4, 1]]
    assert np.argwhere(level["Unknown"].tiles).tolist() == [[2, 0], [2, 1]]
    assert (level.settings.center, level.warnings) == (pytest.approx((-0.875, 0, 2.075)), ())


@pytest.mark.parametrize("negate", [0, 1])
def test_every_grey_follows_the_thresholds(tmp_path, negate):
    greys = np.arange(256, dtype=np.uint8)
    text = YAML.replace("negate: 0", f"negate: {negate}").replace("0.196", "0.2").replace("0.65", "0.6")
    level = load_scene(saved(tmp_path, text, encoded(greys[None])))
    occupancy = (greys if negate else 255 - greys) / 255
    assert np.array_equal(build_grid(level).walkable[:, 0], occupancy < 0.2)
    assert np.array_equal(level["Walls"].tiles[:, 0], occupancy > 0.6)


@pytest.mark.parametrize("yaw", [1.5707963, 3.141593, -1.570796, 0.4, -2.2])
def test_a_yaw_turns_the_map_about_its_corner(tmp_path, yaw):
    free = np.kron(np.random.default_rng(0).random((4, 7)) > 0.3, np.ones((5, 5), bool))
    grid = load_grid(saved(tmp_path, YAML.replace("2, 0]", f"2, {yaw}]"), encoded(free[::-1])))
    x, z = (grid.surfaces[:, ::2] - (-1, 2)).T / 0.05
    column = np.floor(x * math.cos(yaw) + z * math.sin(yaw)).astype(int)
    row = np.floor(z * math.cos(yaw) - x * math.sin(yaw)).astype(int)
    assert min(row.min(), column.min()) >= 0 and free[row, column].all()
    is_slanted = "no longer line up" in grid.warnings[0]
    assert is_slanted == (yaw in (0.4, -2.2))
    assert len(row) > 0.7 * free.sum() if is_slanted else len(row) == free.sum()


@pytest.mark.parametrize("agent_height", [None, 1.2])
def test_a_body_keeps_clear_of_walls_and_of_unknown_space(tmp_path, agent_height):
    page = np.random.default_rng(1).choice(np.uint8([254, 205, 0]), (60, 50), p=[0.99, 0.005, 0.005])
    grid = build_grid(load_scene(saved(tmp_path, image=encoded(page))), agent_radius=0.16, agent_height=agent_height)
    gaps = (np.abs(np.mgrid[-4:5, -4:5]) - 0.5).clip(0) * 0.05
    assert np.array_equal(~grid.walkable, ndimage.binary_dilation((page != 254)[::-1].T, np.hypot(*gaps) <= 0.16))


def test_a_map_can_be_built_on_converted_and_opened_up(tmp_path):
    path = saved(tmp_path)
    level = load_scene(write(tmp_path / "a.toml", 'base = "map.yaml"\nplayer = [-0.98, 0, 2.02]'))
    save_scene(level, tmp_path / "b.toml")
    assert np.array_equal(build_grid(load_scene(tmp_path / "b.toml")).walkable, FREE)
    assert {file.name for file in level._inner.files} == {"a.toml", "map.yaml", "map.pgm"}
    assert np.count_nonzero(~build_grid(load_scene(path, layers={"Default": "Unknown"})).walkable) == 1
    with pytest.raises(SceneError, match="its own resolution"):
        load_scene(path, scale=2)


@pytest.mark.parametrize(
    ("old", "new", "blocked", "warning"),
    [
        ("map.pgm", "/home/robot/maps/map.pgm", 3, "beside the map's file is used"),
        ("2, 0]", "2, -nan]", 3, "taken as 0"),
        ("0.196", "0.25", 1, "frees 2 pixels"),
        ("negate", "mode: scale\nnegate", 3, "'Uncertain' blocks 2 pixels"),
    ],
)
def test_doubtful_maps_warn(tmp_path, old, new, blocked, warning):
    grid = load_grid(saved(tmp_path, YAML.replace(old, new)))
    assert np.count_nonzero(~grid.walkable) == blocked and warning in grid.warnings[0]


def test_the_legend_tells_walls_from_unknown_space(tmp_path):
    drawing = Drawing()
    draw(drawing, [load_grid(saved(tmp_path))])
    assert {"Walls", "Unknown"} <= {entry.text for entry in drawing.legend}


def test_the_image_alone_points_to_its_map(tmp_path):
    saved(tmp_path).rename(tmp_path / "site.yml")
    write(tmp_path / "broken.yaml", "image: [")
    assert "open 'site.yml' instead" in load_grid(tmp_path / "map.pgm").warnings[0]
    assert load_scene(write(tmp_path / "other.png", encoded(FREE))).warnings == ()
    (tmp_path / "site.yml").unlink()
    assert "looks like part of a ROS map" in load_scene(tmp_path / "map.pgm").warnings[0]


@pytest.mark.parametrize(
    ("text", "image", "message"),
    [
        ("on: push\n", None, "no ROS occupancy map"),
        (YAML[:-19], None, "no value for 'free_thresh'"),
        (YAML[:44], None, "line 3: not valid YAML, or truncated"),
        (YAML.replace(": ", ":"), None, "colon needs a space"),
        (YAML + "negate: 1\n", None, "line 7: the key 'negate' is given twice"),
        (YAML.replace("0.05", "0,05"), None, "resolution must be a number"),
        (YAML.replace("0.05", "0"), None, "resolution must be above 0"),
        (YAML.replace(", 0]", "]"), None, r"origin must be 3 numbers \[x, y, yaw\]"),
        (YAML.replace("0.65", "65"), None, "must rise from 0 to 1"),
        (YAML + "mode: binary\n", None, "mode must be one of"),
        (YAML.replace("map.pgm", "gone.pgm"), None, "gone.pgm: no such file"),
        (YAML, encoded(PAGE, "PPM")[:-3], "map.pgm: the image is damaged or truncated"),
    ],
)
def test_faults_are_named(tmp_path, text, image, message):
    with pytest.raises(SceneError, match=message):
        load_scene(saved(tmp_path, text, image))


def test_a_robot_s_axes_are_not_mistaken_for_ours(tmp_path):
    grid = build_grid(load_scene(path := saved(tmp_path, YAML.replace("[-1, 2, 0]", "[0, -0.1, 0]"))))
    with pytest.warns(SceneWarning, match=r"a robot's \(x, y\) is \(x, 0, y\)"):
        find_path(grid, (0.02, -0.05, 0), (0, 0))
    ran = unwalk("scan", path, "--right-handed")
    assert ran.status == 2 and "would mirror" in ran.err
