"""The work of a check, a diff and an explanation grows no faster than the level. It is counted, and not timed."""

import pytest
import trimesh

from pathing import Scene, SceneObject, build_grid, check, diff, explain
from scene.errors import quietly
from scene.physics.index import SolidSet
from tests.support.counting import growth


def crates(count, layer="UnWalk", shift=0):
    """In a row along X, three metres apart."""
    return [
        SceneObject(f"Crate {n}", layer=layer.format(n), shape="box", position=[3 * n + shift, 0, 0])
        for n in range(count)
    ]


def level_of(objects, count, **keys):
    settings = {"size": [3 * count + 6, 8], "center": [1.5 * count, 0, 0]} | keys.pop("settings", {})
    return Scene(objects, player=[0, 0, 3], settings=settings, **{"target": [3, 0, 3]} | keys)


def many_layers(count):
    mask = [f"Layer {n}" for n in range(0, 2 * count, 2)]
    return lambda: build_grid(level_of(crates(count, "Layer {}"), count, settings={"unwalkable": mask}))


def checks_of_solid_goals(count):
    return lambda: check(level_of(crates(count), count, checks=[{"to": f"Crate {n}"} for n in range(count)]))


def checks_of_unknown_names(count):
    return lambda: check(level_of(crates(5 * count), count, checks=[{"to": f"Crait {n}"} for n in range(count // 10)]))


def many_agents(count):
    agents = [{"position": [3 * n, 0, -3], "target": f"Crate {n}"} for n in range(count)]
    return lambda: check(level_of(crates(count), count, agents=agents))


def hidden_coins(count):
    coins = [SceneObject(f"Coin {n}", position=[3 * n, 0, 0]) for n in range(0, count, 5)]
    return lambda: check(level_of(crates(count) + coins, count, checks=[{"to": "Coin*"}]))


def hollow_huts(count):
    hut = trimesh.creation.box([2.5, 4, 4])
    return lambda: check(
        level_of([SceneObject(layer="UnWalk", mesh=hut, position=[3 * n, 0, -1]) for n in range(count)], count)
    )


def roof_tiles(count):
    tiles = [SceneObject(layer="UnWalk", shape="box", position=[3 * n, 4, 0], size=[3, 0.2, 3]) for n in range(count)]
    return lambda: check(level_of([*crates(1), *tiles], count))


def all_moved(count):
    return lambda: diff(level_of(crates(count), count), level_of(crates(count, shift=1), count))


def a_wall_among_crates(count):
    wall = SceneObject("Wall", layer="UnWalk", shape="box", position=[1.5, 0, 0], size=[0.2, 1, 20])
    return lambda: explain(build_grid(level_of([*crates(count), wall], count)))


@pytest.mark.parametrize(
    "prepare",
    [
        many_layers,
        checks_of_solid_goals,
        checks_of_unknown_names,
        many_agents,
        hidden_coins,
        hollow_huts,
        roof_tiles,
        all_moved,
        a_wall_among_crates,
    ],
)
def test_work_grows_no_faster_than_the_level(prepare, monkeypatch):
    # As on large levels, only a few failures are explained in full.
    monkeypatch.setattr("pathing.audit.check.route_checks._CELLS_EXPLAINED", 0)
    with quietly():
        assert growth(prepare, 50, 200) < 1.3


def test_a_query_about_one_place_does_not_look_at_every_solid(monkeypatch):
    level, looks, ranks = Scene(crates(20)), [], SolidSet.ranks
    monkeypatch.setattr(SolidSet, "ranks", lambda self, mask: looks.append(mask) or ranks(self, mask))
    for n in range(20):
        assert level.raycast([3 * n, 5, 0], [0, -1, 0], "UnWalk").object.name == f"Crate {n}"
        assert level.check_sphere([3 * n, 0, 0], 0.1, "UnWalk")
    assert len(looks) == 1


@pytest.mark.parametrize("typed", ["Crate 77x", "Krate 77", "crate77"])
def test_a_near_name_is_found_among_many(typed):
    with pytest.raises(KeyError, match="near names: 'Crate 77'"):
        Scene(crates(500))[typed]
