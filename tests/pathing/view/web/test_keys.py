from pathing.view.drawing.coloring import LegendLine, Scale
from pathing.view.results.keys import Key, shared_out

PLAYER, WALL = LegendLine("red", "player"), LegendLine("tan", "wall")
HEIGHT = Scale("height", "0 m", "2 m")


def test_what_panels_agree_on_is_said_once():
    shared, own = shared_out([Key([PLAYER], [HEIGHT], ["Note"]), Key([PLAYER, WALL], [HEIGHT], ["Note"])])
    assert shared == Key([PLAYER, WALL], [HEIGHT], ["Note"])
    assert own == [Key([], [], [])] * 2


def test_what_differs_stays_with_its_panel():
    keys = [
        Key([LegendLine("blue", "route: 3 m")], [HEIGHT], ["Mine"]),
        Key([LegendLine("blue", "route: 5 m")], [HEIGHT._replace(high="9 m")], []),
    ]
    assert shared_out(keys) == (Key([], [], []), keys)


def test_a_lone_panel_keeps_nothing():
    key = Key([PLAYER, LegendLine("red", "roof")], [HEIGHT], ["Note"])
    assert shared_out([key]) == (key, [Key([], [], [])])
