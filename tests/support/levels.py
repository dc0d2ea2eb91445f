"""Small levels for the audits."""

import numpy as np

from pathing import Scene, SceneObject
from scene.grid_graph import GridGraph
from scene.navigation import Navigation


def box(name, position, size, layer="UnWalk", **keys):
    return SceneObject(name, layer=layer, shape="box", position=position, size=size, **keys)


def doorway(gap, at=0.0, **settings):
    """A wall across a 9 x 7 grid, between the player and the target, with a door `gap` wide centred on x = `at`."""
    walls = [box(name, [at + side * (gap / 2 + 5), 0, 0], [10, 4, 0.2]) for name, side in (("West", -1), ("East", 1))]
    return Scene(walls, player=[0, 0, -3], target=[0, 0, 3], settings={"size": [9, 7]} | settings)


def room(x, z, width, name="Room", **keys):
    """Four walls round a square."""
    half = width / 2
    sides = {"north": (0, half), "south": (0, -half), "east": (half, 0), "west": (-half, 0)}
    return [
        box(f"{name} {side}", [x + dx, 1, z + dz], [0.4 if dx else width, 2, 0.4 if dz else width], **keys)
        for side, (dx, dz) in sides.items()
    ]


def cluttered(seed, count=9, **settings):
    """Long walls, some of them thin, thrown across each other between two corners of a 12 x 12 grid."""
    random = np.random.default_rng(seed)
    walls = [
        box(
            f"Wall {number}",
            [random.uniform(-4, 4), 1, random.uniform(-4, 4)],
            [random.uniform(5, 18), 2, random.choice([0.05, 0.5])],
            rotation=[0, random.uniform(0, 180), 0],
        )
        for number in range(count)
    ]
    floor = [box("Floor", [0, -0.5, 0], [12, 1, 12], "Ground")]
    return Scene(walls + floor, player=[-5.5, 0, -5.5], target=[5.5, 0, 5.5], settings={"size": [12, 12]} | settings)


BARE = {"floor": "auto", "unwalkable": ["Ground"]}
STACKED = {"ground": ["Ground"], "stacked": True}
PERSON = {"node_radius": 0.25, "agent_radius": 0.3, "agent_height": 1.8}


def slab(name, position, size, **keys):
    return box(name, position, size, "Ground", **keys)


def on_a_graph(level):
    """The level with an A* Pathfinding Project graph that follows its `[grid]` keys, if their method is "graph"."""
    if level.settings.method != "graph":
        return level
    navigation = Navigation("graph 0", level.settings, graph=GridGraph())
    return level._inner.but(navigations=(navigation,), navigation=navigation)


def ramp(name="Ramp"):
    """From the floor of `two_storeys` up to its deck."""
    return slab(name, [-1.94, 1.42, 2], [5, 0.2, 2], rotation=[0, 0, 36.87])


def two_storeys(*more, kind=BARE, links=(), **settings):
    """A floor with the player on it, and over its east half, 3 m up, a deck with the target."""
    parts = [slab("Floor", [0, -0.1, 0], [16, 0.2, 6]), slab("Deck", [4, 2.9, 0], [8, 0.2, 6]), *more]
    parts += [box("Post", [-7.75, 1, 2.75], [0.2, 2, 0.2])] * ("unwalkable" not in kind)  # So that the mask has a use.
    keys = kind | PERSON | settings
    return Scene(parts, player=[-6.25, 0, -2.25], target=[6.25, 3, -2.25], links=links, settings=keys)
