"""Giving a grid the centre and the size that its settings leave open."""

import dataclasses

import numpy as np

from scene import Scene
from scene.bake_input import GROUND, as_scanned, bake_of
from scene.navigation import Bake
from scene.notes import BACKDROP, TRIGGERS
from scene.settings import Settings
from scene.shapes.transforms import rotation_matrix
from scene.support.arrays import Floats
from scene.support.values import folded

_MARGIN_CELLS = 2


def fitted(level: Scene, settings: Settings) -> Settings:
    """Without a size, fit the grid round the active objects, the player, the target, the agents and links' ends."""
    if settings.size is not None:
        return dataclasses.replace(settings, center=settings.center or (0.0, 0.0, 0.0))
    places = [level.player, level.target, *(agent.position for agent in level.agents)]
    places += [agent.target for agent in level.agents if isinstance(agent.target, tuple)]
    places += level.target_patrol.points if level.target_patrol else ()
    navigation = level._inner.navigation_for(settings)
    places += [end for _, _, ends in level._inner.active_links(navigation) for end in ends]
    x, y, z = settings.center or (0.0, 0.0, 0.0)
    if settings.method == "navmesh":
        bake = bake_of(level, settings)
        corners = _collected(as_scanned(level, settings)._inner.index.bounds([GROUND]), bake)
        x, y, z = settings.center or bake.origin  # So that cells lie where Unity's voxels do.
    else:
        corners = level._inner.index.bounds(_fitted_layers(level, settings)).reshape(-1, 3)
    points = np.vstack([corners, *filter(None, places)])[:, ::2]
    width = 2 * settings.node_radius
    # Rounded, so that an edge which lies on a cell border on paper does not add a cell.
    cells = ((points - (x, z)) / width).round(9) if len(points) else np.zeros((1, 2))
    low, high = np.floor(cells.min(axis=0)) - _MARGIN_CELLS, np.ceil(cells.max(axis=0)) + _MARGIN_CELLS
    if settings.center is None:
        x, z = ((x, z) + (low + high) / 2 * width).tolist()
        size_x, size_z = ((high - low) * width).tolist()
    else:
        size_x, size_z = (2 * np.maximum(-low, high) * width).tolist()
    return dataclasses.replace(settings, center=(x, y, z), size=(size_x, size_z))


def _fitted_layers(level: Scene, settings: Settings) -> list[str] | None:
    """All but a guess's backdrops and triggers. Those count once they are ground, and triggers once they block."""
    if not level._inner.is_guessed:
        return None
    ground, blocking = set(map(folded, settings.ground or ())), set(map(folded, settings.unwalkable))

    def is_set_aside(layer: str) -> bool:
        is_idle_trigger = layer.endswith(TRIGGERS) and folded(layer) not in blocking
        return (is_idle_trigger or layer.endswith(BACKDROP)) and folded(layer) not in ground

    return [layer for layer in level.layers if not is_set_aside(layer)]


def _collected(bounds: Floats, bake: Bake) -> Floats:
    """The corners of (n, 6) bounds, drawn in to a bake's box."""
    if bake.size is None:
        return bounds.reshape(-1, 3)
    turn = rotation_matrix(bake.rotation)
    middle, half = bake.origin + turn @ bake.center, np.abs(turn) @ bake.size / 2
    return bounds.reshape(-1, 3).clip(middle - half, middle + half)


def stray_source(level: Scene, settings: Settings) -> str | None:
    """The path of the one source of a bake, if there is one, that makes the level many times as large by itself."""
    owners = as_scanned(level, settings)._inner.owners
    solids = [solid for solid in owners if solid.layer == GROUND]
    if len(solids) < 2:
        return None
    plans = np.array([solid.bounds for solid in solids]).reshape(-1, 2, 3)[..., ::2]
    row = int(np.abs(plans - np.median(plans, axis=(0, 1))).max(axis=(1, 2)).argmax())
    whole, rest = (np.ptp(some.reshape(-1, 2), axis=0).prod() for some in (plans, np.delete(plans, row, axis=0)))
    return owners[solids[row]].path if whole > 10 * rest else None
