"""Scenes for agents that keep apart. The tests use them too."""

import math
from typing import Any

import numpy as np

from pathing import Scene, SceneObject, build_grid

BODY = {"agent_radius": 0.3, "agent_height": 1.8, "node_radius": 0.25}
STACKED = BODY | {"stacked": True, "ground": ["Solid"], "unwalkable": ["Solid"]}
NAVMESH = {"method": "navmesh", "agent_radius": 0.3, "agent_height": 1.8}


def solid(name: str, position: Any, size: Any, layer: str = "Solid", **keys: Any) -> SceneObject:
    return SceneObject(name, layer=layer, shape="box", position=position, size=size, **keys)


def wall(x: float, z: float, width: float, depth: float, **keys: Any) -> SceneObject:
    return solid("Wall", [x, 1, z], [width, 2, depth], "UnWalk", **keys)


def agent(start: Any, target: Any, **keys: Any) -> dict[str, Any]:
    start, target = (
        [spot[0], 0, spot[1]] if len(spot) == 2 and not isinstance(spot, str) else spot for spot in (start, target)
    )
    return {"position": start, "target": target, "radius": 0.3, "speed": 2} | keys


def swapping(pairs: Any, **keys: Any) -> list[dict[str, Any]]:
    return [agent(*ends, **keys) for start, goal in pairs for ends in ((start, goal), (goal, start))]


def tiled(rows: list[str], agents: Any) -> Scene:
    """A map of 1 m cells, with cell (x, z) centred on (x, z) and the last row at z = 0."""
    tiles = [wall(x, z, 0.9, 0.9) for z, row in enumerate(rows[::-1]) for x, mark in enumerate(row) if mark == "#"]
    size = [len(rows[0]), len(rows)]
    return Scene(tiles, agents=agents, settings={"size": size, "center": [size[0] / 2 - 0.5, 0, size[1] / 2 - 0.5]})


def door(count: int = 25, gap: float = 2) -> Scene:
    walls = [wall(0, side * (gap / 2 + 4), 0.4, 8) for side in (-1, 1)]
    pairs = [((-8.25 + n // 5, n % 5 - 1.75), (4.25 + n // 5, n % 5 - 1.75)) for n in range(count)]
    return Scene(walls, agents=swapping(pairs), settings=BODY | {"size": [22, 12]})


def catwalk(count: int = 6, rise: float = 0, settings: dict[str, Any] = STACKED) -> Scene:
    """Two decks joined by a way too narrow for two, which is a staircase if the far deck is higher."""
    decks = [solid("Deck", [x, y - 0.1, 0.25], [6, 0.2, 6.5]) for x, y in ((-7, 0), (7, rise))]
    treads = [
        solid(
            "Tread", [-3.75 + n / 2, rise * (n + 1) / 16 - 0.1, 0.25], [0.5, 0.2, 0.9 if settings is STACKED else 1.1]
        )
        for n in range(16)
    ]
    pairs = [([-8.25 + n // 3, 0, n % 3 - 0.75], [8.25 - n // 3, rise, n % 3 - 0.75]) for n in range(count)]
    return Scene(decks + treads, agents=swapping(pairs), settings=settings)


def circle(count: int = 100) -> Scene:
    radius = max(count * 0.9 / (2 * math.pi), 4)
    turns = np.arange(count) * 2 * math.pi / count
    spots = (radius * np.column_stack([np.cos(turns), np.sin(turns)])).tolist()
    agents = [agent((x, z), (-x, -z)) for x, z in spots]
    return Scene(agents=agents, settings=BODY | {"size": [2 * math.ceil(radius) + 8] * 2})


def random_rooms(seed: int) -> Scene:
    """Nine rooms with doors of random widths and some clutter, and up to 40 agents of mixed sizes and speeds."""
    random = np.random.default_rng(seed)
    walls = [wall(*random.uniform(-8, 8, 2), *random.uniform(0.4, 2, 2)) for _ in range(8)]
    for line in (-3, 3):
        for low in (-9, -3, 3):
            for turned in (False, True):
                gap = random.uniform(1.1, 2)
                start = random.uniform(low + 0.5, low + 5.5 - gap)
                for a, b in ((low, start), (start + gap, low + 6)):
                    walls.append(wall(line, (a + b) / 2, 0.3, b - a) if turned else wall((a + b) / 2, line, b - a, 0.3))
    level = Scene(walls, settings=BODY | {"size": [18, 18], "node_radius": random.choice([0.125, 0.25])})
    grid = build_grid(level)
    regions = grid._inner.graph().regions
    spots = random.permutation(
        grid._inner.cells.centers(np.flatnonzero(regions == np.bincount(regions[regions >= 0]).argmax()))
    )
    count = int(random.integers(10, 41))
    apart: list[list[float]] = []
    for spot in spots.tolist():
        if len(apart) < 2 * count and all(math.dist(spot, other) > 0.61 for other in apart):
            apart.append(spot)
    sizes, speeds = random.uniform(0.2, 0.3, count), random.uniform(1, 3.5, count)
    return level.replace(
        agents=[agent(apart[n], apart[count + n], radius=sizes[n], speed=speeds[n]) for n in range(count)]
    )
