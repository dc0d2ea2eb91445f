"""Grids as values: coordinates, immutability and files."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pathing import Grid, Scene, SceneError, build_grid, find_path, load_grid, load_scene, save_grid
from tests.support.grids import drawn, least_costs, random_grid


@given(st.floats(-1e5, 1e5), st.floats(0.05, 3), st.integers(0, 6), st.integers(0, 4), st.floats(-0.999, 0.999))
def test_a_point_maps_to_the_cell_that_contains_it(center, radius, x, z, offset):
    grid = build_grid(Scene(), center=[center, 3, -center], size=[14.3 * radius, 10 * radius], node_radius=radius)
    assert grid.cell_at(np.add(grid.center_of((x, z)), [offset * radius, 99, -offset * radius])) == (x, z)


def test_a_border_typed_in_decimals_belongs_to_the_higher_cell():
    grid = build_grid(Scene(), center=[1, 0, 1], size=[2, 2], node_radius=0.05)
    assert grid.cell_at([[n / 10, 0, 0] for n in range(-3, 21)])[:, 0].tolist() == list(range(-3, 21))


@pytest.mark.parametrize("seed", range(8))
def test_regions_are_what_can_be_walked_between(seed):
    grid = random_grid(seed, most=14, barred=seed % 2)
    assert ((grid.regions == -1) == ~grid.walkable).all()
    for cell in grid.sample(4, seed=seed):
        assert ((grid.regions == grid.regions[tuple(cell)]) == np.isfinite(least_costs(grid, cell))).all()


def test_samples_are_walkable_and_repeat_with_their_seed():
    grid = random_grid(3)
    cells = grid.sample(50, seed=1)
    assert grid.walkable[tuple(cells.T)].all()
    assert cells.tolist() == grid.sample(50, seed=1).tolist() != grid.sample(50, seed=2).tolist()


def test_grids_and_routes_are_immutable_even_after_pickling():
    free, cost = np.ones((3, 4), bool), np.arange(1.0, 13).reshape(3, 4)
    grid = Grid.from_array(free, cost=cost).prepare()
    free[:], cost[:] = False, 9
    route = find_path(grid, (0, 0), (2, 3), trace=True)
    for a_grid, a_route in ((grid, route), pickle.loads(pickle.dumps((grid, route)))):
        assert find_path(a_grid, (0, 0), (2, 3)).cost == a_route.cost < 9 * a_route.length
        arrays = [getattr(a_grid, name) for name in ("walkable", "height", "cost", "clearance", "regions")]
        assert not any(array.flags.writeable for array in (*arrays, a_route.cells, a_route.points, a_route.trace.f))
        with pytest.raises(AttributeError):
            a_route.length = 0


def test_uniform_arrays_take_no_memory():
    grid = build_grid(load_scene("tutorial"))
    assert grid.height.strides == grid.cost.strides == (0, 0)


@pytest.mark.parametrize(
    ("walkable", "cost", "cause"),
    [
        (np.ones((2, 2), int), None, "must hold booleans, not int"),
        (np.ones(4, bool), None, r"2D array.*\(4,\)"),
        (np.ones((0, 4), bool), None, "2D array"),
        (np.ones((2, 3), bool), np.ones((3, 2)), r"\(3, 2\) but walkable has shape \(2, 3\)"),
    ],
)
def test_bad_arrays_are_refused(walkable, cost, cause):
    with pytest.raises(ValueError, match=cause):
        Grid.from_array(walkable, cost=cost)


@pytest.mark.parametrize("name", ["tutorial", "hills", "courtyard"])
def test_npz_keeps_all_that_a_route_depends_on(name, tmp_path):
    level = load_scene(name)
    grid = build_grid(level)
    save_grid(grid, tmp_path / "网格 1.NPZ")
    loaded = load_grid(tmp_path / "网格 1.NPZ")
    before, after = (find_path(each, level.player, level.target) for each in (grid, loaded))
    assert (after.cost, after.points.tolist(), loaded.settings) == (before.cost, before.points.tolist(), grid.settings)
    assert [path.name for path in tmp_path.iterdir()] == ["网格 1.NPZ"]


def test_pictures_and_text_read_as_seen_from_above(tmp_path):
    grid, _, _ = drawn("#.. ...")
    for suffix in ("png", "csv", "map"):
        save_grid(grid, tmp_path / f"grid.{suffix}")
        assert load_grid(tmp_path / f"grid.{suffix}").walkable.tolist() == grid.walkable.tolist()
    assert np.array(Image.open(tmp_path / "grid.png")).tolist() == [[0, 255, 255], [255, 255, 255]]
    assert (tmp_path / "grid.csv").read_text() == "0,1,1\n1,1,1\n"
    assert (tmp_path / "grid.map").read_text() == "type octile\nheight 2\nwidth 3\nmap\n@..\n...\n"


@pytest.mark.parametrize(
    "text",
    [
        '"0";1;1\r\n\r\n1; 1; 1',
        "sep=:\n0:1:1\n1:1:1\n",
        "0,0;1,0;1,0\n1,0;1,0;1,0\n",
        "0.0e+00 1.0e+00  1.0e+00 \n 1 1 1\n",
        "FALSE\tTRUE\tTRUE\nTrue\ttrue\t１\n",
        ",,,,\n,0,1,1,\n,1,1,1,,\n,,,,\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "grid.csv").write_bytes(text.encode(encoding))
    assert load_grid(tmp_path / "grid.csv").walkable.tolist() == [[True, False], [True, True], [True, True]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,,1\n1,1,\n", "line 1, column 2 is empty"),
        ("0,1,1\n,1,1\n", "line 2, column 1 is empty"),
        ("sep=,\n0,1,1\n\n1,1\n", "line 4 has 2 values, but line 2 has 3"),
        ("x,z\n1,1\n", "line 1, column 1 is 'x'"),
        ("0,1\n1,2\n", "line 2, column 2 is '2'"),
        ("0,nan\n", "line 1, column 2 is 'nan'"),
        ("011\n111\n", "line 1, column 1 is '011'"),
        (",,\n", "no values"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_at_its_place(tmp_path, text, cause):
    (tmp_path / "grid.csv").write_text(text)
    with pytest.raises(SceneError, match=rf"grid\.csv.*{cause}"):
        load_grid(tmp_path / "grid.csv")


def test_damaged_grid_files_are_refused_by_name(tmp_path):
    path = tmp_path / "grid.npz"
    save_grid(random_grid(0, costs=True), path)
    whole, data = dict(np.load(path)), path.read_bytes()
    for change in ({"walkable": whole["walkable"][1:]}, {"cost": -whole["cost"]}, {"about": "[]"}):
        np.savez(path, **(whole | change))
        with pytest.raises(SceneError, match=r"grid\.npz"):
            load_grid(path)
    path.write_bytes(data[:-40])
    with pytest.raises(SceneError, match="damaged"):
        load_grid(path)
    with pytest.raises(ValueError, match=r"'\.npz'.*not as '\.xls'"):
        save_grid(random_grid(0), tmp_path / "grid.xls")


def test_counterparts_and_clamped_cells_agree_with_cell_at():
    coarse = build_grid(Scene(), size=[90, 70], center=[3, 0, -2])
    fine = build_grid(Scene(), size=[100, 60], node_radius=0.2)
    ours, theirs = fine._inner.cells, coarse._inner.cells
    centers = ours.centers(np.arange(len(ours)))
    columns = coarse.cell_at(centers)
    assert ours.counterparts(theirs).tolist() == [theirs.in_column(x, z) for x, z in columns.tolist()]
    assert np.array_equal(theirs.columns(theirs.at_clamped(centers)), columns.clip(0, (89, 69)))


def test_one_point_s_column_is_the_one_that_many_points_give():
    layout = build_grid(Scene(), center=[0.3, 0, -7], size=[3, 2], node_radius=0.05)._inner.layout
    points = np.random.default_rng(0).integers(-100, 100, (500, 3)) / 10  # All on borders.
    assert [layout.column_at(x, z) for x, _, z in points] == list(map(tuple, layout.columns_at(points)))
