from pathing import Grid, find_path


def test_a_route_remembers_how_it_was_asked_for():
    options = {"algorithm": "astar", "moves": 4, "cut_corners": False, "heuristic": "euclidean", "weight": 2}
    options |= {"max_expanded": 50, "trace": True, "snap": False, "partial": True}
    assert find_path(Grid.from_array([[True, True]]), (0, 0), (0, 1), **options)._inner.query._asdict() == options
