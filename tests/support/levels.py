"""Small levels for the audits."""

import numpy as np

from pathing import Scene, SceneObject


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
