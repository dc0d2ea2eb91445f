"""Giving a grid the centre and the size that its settings leave open."""

import dataclasses

import numpy as np

from scene import Scene
from scene.settings import Settings

_MARGIN_CELLS = 2


def fitted(level: Scene, settings: Settings) -> Settings:
    """Without a size, fit the grid round the active objects, the player, the target, the agents and links' ends."""
    if settings.size is not None:
        return dataclasses.replace(settings, center=settings.center or (0.0, 0.0, 0.0))
    places = [level.player, level.target, *(agent.position for agent in level.agents)]
    places += [agent.target for agent in level.agents if isinstance(agent.target, tuple)]
    places += level.target_patrol.points if level.target_patrol else ()
    places += [end for _, _, ends in level._inner.active_links(level._inner.navigation_for(settings)) for end in ends]
    points = np.vstack([level._inner.index.bounds().reshape(-1, 3), *filter(None, places)])[:, ::2]
    x, y, z = settings.center or (0.0, 0.0, 0.0)
    width = 2 * settings.node_radius
    # Rounded, so that an edge which lies on a cell border on paper does not add a cell.
    cells = ((points - (x, z)) / width).round(9) if len(points) else np.zeros((1, 2))
    low, high = np.floor(cells.min(axis=0)) - _MARGIN_CELLS, np.ceil(cells.max(axis=0)) + _MARGIN_CELLS
    if settings.center is None:
        x, z = ((low + high) / 2 * width).tolist()
        size_x, size_z = ((high - low) * width).tolist()
    else:
        size_x, size_z = (2 * np.maximum(-low, high) * width).tolist()
    return dataclasses.replace(settings, center=(x, y, z), size=(size_x, size_z))
