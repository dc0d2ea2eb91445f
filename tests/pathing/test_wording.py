import numpy as np

from pathing import Grid, find_path
from pathing.grid import with_arrays
from pathing.wording import describe_turns


def test_a_change_of_slope_is_not_a_turn():
    flat = Grid.from_array(np.ones((9, 4), bool))
    height = np.repeat([[0.0]] * 3 + [[0.2]] * 6, 4, axis=1)
    route = find_path(with_arrays(flat, height=height), (0, 0), (8, 3), algorithm="theta")
    assert len(route.points) > 2
    assert describe_turns(route) == "(0.5, 0, 0.5) -> (8.5, 0.2, 3.5)"
