"""Saved grids with storeys and links: nothing is lost, and damage never reaches a kernel."""

import io
import json
import zipfile

import numpy as np
import pytest

from pathing import Grid, SceneError, SceneWarning, load_grid, save_grid
from pathing.cells.links import DROP, JUMP, WRITTEN, all_links, links_of
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.grid import grid_of, with_arrays
from pathing.saving import entries
from tests.support.towers import random_tower


@pytest.fixture
def path(tmp_path):
    return tmp_path / "grid.npz"


def saved(grid, path):
    save_grid(grid, path)
    with np.load(path) as archive:
        return dict(archive)


def linked_row():
    kinds, names = [WRITTEN, DROP, JUMP], ['梯子 "1"', None, ""]
    links = links_of([0, 2, 2], [2, 0, 3], [1, 2, 0.5], seconds=[0, np.nan, 4], kind=kinds, name=names)
    return with_arrays(Grid.from_array([[True, False, True, True]]), links=all_links([links]))


@pytest.mark.parametrize("seed", range(12))
def test_a_tower_comes_back_whole(path, seed):
    tower = random_tower(seed, costs=seed % 2, links=seed % 3)
    by_default = seed < 6
    grid = grid_of(tower._inner.cells, tower.settings, None, ("a doubt",), stacked_by_default=by_default)
    arrays, loaded = saved(grid, path), load_grid(path)
    assert loaded._inner.cells.same_as(grid._inner.cells)
    assert (loaded.settings, loaded.warnings) == (grid.settings, grid.warnings)
    assert loaded._inner.stacked_by_default == by_default
    assert json.loads(str(arrays["about"]))["format"] == 2
    assert np.array_equal(arrays["walkable"], grid.walkable) and np.array_equal(arrays["height"], grid.height)


def test_links_alone_need_format_2(path):
    grid = linked_row()
    assert json.loads(str(saved(grid, path)["about"]))["format"] == 2
    assert load_grid(path)._inner.cells.same_as(grid._inner.cells)


def test_format_1_keeps_later_settings_apart(path):
    flat = Grid.from_array([[True]])
    later = {"stacked": False, "max_drop": 2, "max_jump": 1}
    grid = grid_of(flat._inner.cells, flat.settings.overridden(later))
    about = json.loads(str(saved(grid, path)["about"]))
    assert about["format"] == 1 and about["settings"].keys().isdisjoint(later)
    assert load_grid(path).settings == grid.settings


def test_a_file_of_the_first_release_opens(path):
    about = {"format": 1, "settings": {"center": [0, 0, 0], "size": [1, 2]}, "warnings": []}
    np.savez(path, about=json.dumps(about), walkable=[[True, False]])
    assert load_grid(path).walkable.tolist() == [[True, False]]


@pytest.mark.parametrize("suffix", [".png", ".csv", ".map"])
def test_formats_that_hold_only_the_face_warn(path, suffix):
    tower, path = random_tower(0, links=0), path.with_suffix(suffix)
    with pytest.warns(SceneWarning, match=f"leaves out {len(tower.surfaces) - tower.walkable.sum()} walkable cells"):
        save_grid(tower, path)
    assert np.array_equal(load_grid(path).walkable, tower.walkable)
    with pytest.warns(SceneWarning, match="leaves out 3 one-way links"):
        save_grid(linked_row(), path)


def test_the_limit_counts_hidden_cells(path, monkeypatch):
    tower = random_tower(0)
    save_grid(tower, path)
    monkeypatch.setattr(entries, "MAX_CELLS", len(tower._inner.cells) - 1)
    with pytest.raises(SceneError, match="on all its storeys, beyond the limit"):
        load_grid(path)


def test_a_shape_larger_than_its_data_takes_no_memory(path):
    np.savez(path, about=saved(linked_row(), path)["about"])
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|b1", "fortran_order": False, "shape": (10**7, 10**7)})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("walkable.npy", header.getvalue())
    with pytest.raises(SceneError, match="walkable is not as long as its shape"):
        load_grid(path)


def test_no_entry_can_go_missing(path):
    arrays = saved(random_tower(1, costs=True), path)
    for lost in arrays:
        np.savez(path, **{name: array for name, array in arrays.items() if name != lost})
        with pytest.raises(SceneError, match=rf"grid\.npz.*{lost}"):
            load_grid(path)


def assert_sound(cells):
    """All that kernels rely on, one cell at a time."""
    stack, links, count, (nx, nz) = cells.stack, cells.links, len(cells), cells.layout.shape
    faces = [*range(nx * nz), *stack.hidden.tolist()]
    assert len(faces) == count == len(stack.rows) and all(len(array) == count for array in cells.arrays.values())
    assert all(0 <= face < nx * nz for face in faces) and faces[nx * nz :] == sorted(faces[nx * nz :])
    neighbours = [cells.neighbours(np.arange(count), direction).tolist() for direction in range(8)]
    for direction, cell in np.ndindex(8, count):
        if (other := neighbours[direction][cell]) != NO_CELL:
            x, z = divmod(faces[cell], nz)
            assert 0 <= other < count and divmod(faces[other], nz) == (x + DX[direction], z + DZ[direction])
            assert neighbours[direction ^ 4][other] == cell
    assert np.isfinite(cells.height).all() and (cells.cost > 0).all() and np.isfinite(cells.cost[cells.walkable]).all()
    for tail, head, cost, seconds, kind, _ in zip(*links, strict=True):
        assert 0 <= tail < count and 0 <= head < count and tail != head and 0 <= kind < 3
        assert 0 < cost < np.inf and (np.isnan(seconds) or 0 <= seconds < np.inf)


def mutated(array, rng):
    how = rng.integers(10)
    if how < 3:
        return (array[1:], array[::-1], array.astype(np.float32))[how]
    odd = [0, -1, np.nan, np.inf, 7] if array.dtype == float else [-2, -1, 0, 2**31 - 1, *rng.integers(0, 90, 4)]
    array = array.copy()
    array.flat[rng.integers(array.size)] = np.array(rng.choice(odd)).astype(array.dtype)
    return array


@pytest.mark.parametrize("seed", range(4))
def test_a_changed_entry_is_refused_or_harmless(path, seed):
    rng = np.random.default_rng(seed)
    arrays = saved(random_tower(seed, most=5, storeys=2, costs=True), path)
    refused = set()
    for name in [*sorted(arrays.keys() - {"about"}), *["neighbours"] * 6] * 6:
        np.savez(path, **arrays | {name: mutated(arrays[name], rng)})
        try:
            assert_sound(load_grid(path)._inner.cells)
        except SceneError as error:
            assert str(error).startswith(f"{path}: ")
            refused.add(name)
    assert refused >= {"neighbours", "hidden_faces", "irregular", "link_tails", "link_heads", "link_cost"}


def test_a_changed_byte_is_refused_or_changes_nothing(path):
    rng, grid = np.random.default_rng(0), random_tower(2, most=4, costs=True)
    save_grid(grid, path)
    whole = path.read_bytes()
    for place in rng.integers(len(whole), size=300):
        data = bytearray(whole)
        data[place] ^= 1 << rng.integers(8)
        path.write_bytes(data)
        try:
            assert load_grid(path)._inner.cells.same_as(grid._inner.cells), place
        except SceneError as error:
            assert str(error).startswith(f"{path}: ")


@pytest.mark.parametrize("hint", ["", "sep=,\n"])
def test_a_table_past_the_limit_is_refused_before_it_is_parsed(hint, tmp_path, monkeypatch):
    monkeypatch.setattr("pathing.saving.csv_table.MAX_CELLS", 12)
    path = tmp_path / "big.csv"
    path.write_text(hint + ",,,,\n" + ",1,0,1,1,\n" * 3 + "\n")
    assert load_grid(path).shape == (4, 3)
    path.write_text(hint + "1,0,1,1\n" * 3 + "never read\n")
    with pytest.raises(ValueError, match=r"big\.csv: the table has 4 × 4 cells; the limit is 12"):
        load_grid(path)


def test_an_archive_that_asks_for_an_unknown_zip_version_is_named(tmp_path):
    path = tmp_path / "grid.npz"
    save_grid(Grid.from_array([[True, False]]), path)
    data = bytearray(path.read_bytes())
    data[data.index(b"PK\x01\x02") + 6] = 99
    path.write_bytes(data)
    with pytest.raises(ValueError, match=r"grid\.npz: this is damaged"):
        load_grid(path)
