import pytest

from pathing import find_path, load_scene
from pathing.view.editor import commands
from tests.support.editing import Hands


@pytest.fixture
def hands():
    return Hands(load_scene("tutorial"), options={"algorithm": "astar"})


@pytest.mark.parametrize(
    ("names", "options", "promise"),
    [
        (["heuristic=none"], {"heuristic": "none"}, "Always the cheapest route"),
        (["heuristic"], {"heuristic": "manhattan"}, "No promise: it overestimates diagonals"),
        (["heuristic", "moves"], {"heuristic": "manhattan", "moves": 4}, "Always the cheapest route"),
        (["more weight"] * 2, {"weight": 1.5}, "At most 1.5 × the cheapest cost"),
        (["less weight"] * 5, {"weight": 0}, "Always the cheapest route"),
        (["more weight", "heuristic"], {"weight": 1.2, "heuristic": "manhattan"}, "No promise"),
    ],
)
def test_the_heuristic_and_its_weight_change_the_search_and_the_promise(hands, names, options, promise):
    hands.do(*names)
    route, wanted = (
        hands.editor.routes[0],
        find_path(hands.editor.grid, "player", "target", algorithm="astar", **options),
    )
    assert (route.cost, route.expanded) == (wanted.cost, wanted.expanded)
    assert hands.editor.searches.promise.startswith(promise)


def test_an_algorithm_with_no_heuristic_to_choose_says_so_and_the_choice_outlasts_it(hands):
    hands.do("heuristic=euclidean", "more weight", "algorithm=dijkstra")
    assert not any(choice.enabled for choice in commands.choices(hands.editor, "heuristic"))
    for name in ("heuristic", "more weight"):
        hands.editor.notice = None
        hands.do(name)
        assert "dijkstra cannot honour a heuristic or a weight" in hands.editor.notice.text
    hands.do("algorithm=astar")
    assert (hands.editor.query.heuristic, hands.editor.query.weight) == ("euclidean", 1.2)
