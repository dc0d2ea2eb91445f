import itertools
import math

import numpy as np
import pytest

from pathing import Grid, SceneWarning, find_path, load_grid, save_grid

OPEN = np.ones((6, 4), bool)
LEDGE = np.where(np.arange(6)[:, None] < 3, 0.0, 1.5) * OPEN


def test_cells_lie_where_they_are_put():
    grid = Grid.from_array(OPEN, cell_size=0.1, origin=(-3, 4_500_000.3), height=2)
    assert grid.center_of((0, 0)) == pytest.approx((-2.95, 2, 4_500_000.35), abs=1e-6)
    assert grid.cell_at((-3, 0, 4_500_000.3)) == (0, 0)
    assert find_path(grid, (0, 0), (5, 0)).length == pytest.approx(0.5)


def test_a_ledge_warns_until_there_is_a_limit():
    with pytest.warns(SceneWarning, match=r"4 steps steeper than 45°, such as one of 1.5 m beside cell \(2, 0\)"):
        free = Grid.from_array(OPEN, height=LEDGE)
    for grid in (
        free,
        Grid.from_array(OPEN, height=LEDGE, max_slope=90),
        Grid.from_array(OPEN, height=LEDGE, max_step=1.5),
    ):
        assert find_path(grid, (0, 0), (5, 0), algorithm="astar", moves=4).length == pytest.approx(
            4 + math.hypot(1, 1.5)
        )
        assert bool(grid.warnings) == (grid is free)
    # At 50° a diagonal step would be gentle enough, were the ledge a slope.
    for limit, cut_corners in itertools.product(({"max_step": 1.4}, {"max_slope": 50}), (False, True)):
        assert not find_path(Grid.from_array(OPEN, height=LEDGE, **limit), (0, 0), (5, 0), cut_corners=cut_corners)


@pytest.mark.parametrize(("max_step", "max_slope"), [(0.3, None), (None, 30), (0.35, 30), (0.1, 40)])
def test_steps_are_those_within_either_limit(max_step, max_slope):
    random = np.random.default_rng(0)
    free, height = random.random((9, 8)) > 0.2, random.random((9, 8))
    grid = Grid.from_array(free, height=height, cell_size=0.5, max_step=max_step, max_slope=max_slope)

    def allowed(a, b):
        rise = abs(height[a] - height[b])
        slope = math.degrees(math.atan2(rise, 0.5 * math.dist(a, b)))
        return free[a] and free[b] and (rise <= (max_step or 0) or slope <= (max_slope or 0))

    for a, b in itertools.product(np.ndindex(free.shape), repeat=2):
        if 0 < math.dist(a, b) < 2:
            corners = [(a[0], b[1]), (b[0], a[1])]
            expected = allowed(a, b) and all(allowed(a, corner) and allowed(corner, b) for corner in corners)
            assert (len(find_path(grid, a, b, algorithm="astar").cells) == 2) == expected


def test_it_is_all_saved_and_none_of_it_is_shared(tmp_path):
    height = LEDGE.copy()
    grid = Grid.from_array(OPEN, height=height, cell_size=0.3, origin=(1, -2), max_step=0.4)
    height[:] = 0
    save_grid(grid, tmp_path / "a.npz")
    loaded = load_grid(tmp_path / "a.npz")
    assert np.array_equal(loaded.height, LEDGE) and np.array_equal(loaded.surfaces, grid.surfaces)
    assert loaded.regions.max() == 1


def test_only_blocked_cells_may_lack_a_height():
    height = np.ma.masked_equal([[5, -9999, 6]], -9999)
    assert Grid.from_array(height > 0, height=height).height.tolist() == [[5, 5, 6]]
    with pytest.raises(ValueError, match=r"cell \(0, 1\) is walkable but has height nan"):
        Grid.from_array([[True] * 3], height=height)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"height": LEDGE.T}, r"shape \(4, 6\) but walkable has shape \(6, 4\).*transposing"),
        ({"height": [["high"] * 4] * 6}, "height must be an array of numbers"),
        ({"cell_size": 0}, "cell_size must be above 0"),
        ({"origin": (0, 0, 0)}, r"origin must be 2 numbers \[x, z\]"),
        ({"max_slope": 91}, "between 0 and 90"),
    ],
)
def test_faults_are_named(keys, message):
    with pytest.raises(ValueError, match=message):
        Grid.from_array(OPEN, **keys)
