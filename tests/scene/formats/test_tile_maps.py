import io

import numpy as np
import pytest
from PIL import Image

from pathing import build_grid, find_path
from scene import SceneError, load_scene
from tests.support import SHARED, needs_shared
from tests.support.model_files import blocked, write
from tests.support.scene_files import MAZE, MOVING_AI, picture


def encoded(page, kind="PNG", **options):
    stream = io.BytesIO()
    Image.fromarray(page).save(stream, kind, **options)
    return stream.getvalue()


WALLS = np.array([[tile == "#" for tile in row] for row in MAZE.split()])
TURNED = Image.Exif()
TURNED[0x0112] = 6  # Shown a quarter turn clockwise from how it is stored.
PAGES = {
    "a.txt": MAZE,
    "indented.maze": "\n\n" + "".join(f"   {row} \n" for row in MAZE.lower().replace("#", "█").split()),
    "spaced.txt": "".join(" ".join(row) + "\n" for row in MAZE.split()),
    "a.map": MOVING_AI,
    "reordered.map": MOVING_AI.replace("height 3\nwidth 7", "width  7\nHeight 3").rstrip(),
    **{f"{mode}.png": picture(mode) for mode in ("1", "L", "P", "RGB", "RGBA")},
    **{f"a.{kind}": picture(kind=kind) for kind in ("bmp", "gif", "tiff", "ppm")},
    "a.jpg": picture(kind="JPEG"),
    "ink.png": encoded(np.dstack([WALLS * 0, WALLS * 255]).astype(np.uint8)),
    "deep.png": encoded(np.where(WALLS, 900, 65535).astype(np.uint16)),
    "ones.png": encoded((~WALLS).astype(np.uint8)),
    "turned.png": encoded(np.rot90(~WALLS).copy(), exif=TURNED),
}


@pytest.mark.parametrize("name", PAGES)
def test_report_2_a_page_reads_as_it_looks(tmp_path, name):
    level = load_scene(write(tmp_path / name, PAGES[name]))
    grid = build_grid(level)
    assert (grid.walkable.shape, blocked(level), level.warnings) == ((7, 3), [(3, 1), (3, 2)], ())
    assert tuple(grid.center_of((0, 0))) == (0.5, 0, 0.5)


def test_only_a_maze_has_ends(tmp_path):
    level = load_scene(write(tmp_path / "a.txt", MAZE))
    assert (level.player, level.target) == ((0.5, 0, 1.5), (6.5, 0, 2.5))
    assert find_path(build_grid(level), level.player, level.target).length == pytest.approx(7.2426, abs=1e-4)
    assert load_scene(write(tmp_path / "a.map", MOVING_AI)).player is None


def test_spaces_are_floor_even_where_an_editor_trimmed_them(tmp_path):
    level = load_scene(write(tmp_path / "a.txt", " ##\n\n #\n  #\n"))
    assert (blocked(level), level.warnings) == ([(1, 1), (1, 3), (2, 0), (2, 3)], ())


@pytest.mark.parametrize("seed", range(5))
def test_any_page_scans_back_to_its_cells(tmp_path, seed):
    random = np.random.default_rng(seed)
    free = random.random(random.integers(1, 90, size=2)) >= seed / 4
    level = load_scene(write(tmp_path / "a.png", encoded(free)))
    assert np.array_equal(build_grid(level).walkable, free[::-1].T)


@needs_shared
@pytest.mark.parametrize("name", ["brc202d", "Berlin_0_1024"])
def test_real_maps_scan_back_to_their_cells(name):
    path = SHARED / "movingai" / f"{name}.map"
    free = np.isin([list(row) for row in path.read_text().splitlines()[4:]], list(".GS"))
    assert np.array_equal(build_grid(load_scene(path)).walkable, free[::-1].T)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "S.#\n.x.\n", "line 2, column 2: 'x' is not part of a maze"),
        ("a.txt", "\nS.#\n..S\n", "line 3: there is a second S; the first is in line 2"),
        ("a.map", MAZE, "not a Moving AI map"),
        ("a.map", MOVING_AI.replace("T.", "T"), "line 6 has 6 tiles"),
        ("a.map", MOVING_AI[:-8], "truncated: it has 2 of its 3 rows"),
        ("a.map", MOVING_AI + ".......", "more rows"),
        ("a.png", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 5 5\n", "not an image"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(SceneError, match=message):
        load_scene(write(tmp_path / name, content))


def test_doubtful_pages_warn(tmp_path):
    assert "line 3 is short" in load_scene(write(tmp_path / "a.txt", MAZE[:-3])).warnings[0]
    ramp = encoded(np.arange(256, dtype=np.uint8)[None])
    assert "neither black nor white" in load_scene(write(tmp_path / "a.png", ramp)).warnings[0]


@pytest.mark.parametrize("scale", [0.03, 2.5])
@pytest.mark.parametrize("name", ["a.txt", "a.map", "L.png"])
def test_scale_is_a_tile_s_width(tmp_path, name, scale):
    level = load_scene(write(tmp_path / name, PAGES[name]), scale=scale)
    grid = build_grid(level)
    assert np.array_equal(grid.walkable, ~WALLS[::-1].T)
    assert find_path(grid, level.player or (0, 1), level.target or (6, 2)).length == pytest.approx(7.2426 * scale, 1e-4)
