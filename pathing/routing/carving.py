"""Which of a scene's obstacles would carve a bake when the game runs."""

import numpy as np

from pathing.routing.navmesh import PlacedBake
from scene import Scene
from scene.bake_input import CARVERS, as_scanned
from scene.navigation import Navigation
from scene.support.arrays import Floats

_TURNS = np.linspace(0, 2 * np.pi, 64, endpoint=False)
_ALL_ROUND = np.stack([np.cos(_TURNS), np.sin(_TURNS)])


def carvers_of(level: Scene, navigation: Navigation, bake: PlacedBake) -> list[str]:
    """Their paths."""
    owners = as_scanned(level._inner.but(navigation=navigation), navigation.settings)._inner.owners
    carvers = ((item.path, solid) for solid, item in owners.items() if solid.layer == CARVERS)
    return list(dict.fromkeys(path for path, solid in carvers if _touches(bake, bake.to_own(solid.triangles()[0]))))


def _touches(bake: PlacedBake, hull: Floats) -> bool:
    """Whether an agent somewhere on the bake would meet a convex shape, given its (n, 3) corners."""
    agent, triangles = bake.mesh.data.settings, bake.mesh.data.triangles
    reach = max(agent.radius - agent.voxel / 2, 0)  # A hole that was baked round the shape is no narrower than this.
    low = hull.min(axis=0) - np.array([reach, agent.height, reach])
    high = hull.max(axis=0) + np.array([reach, agent.voxel, reach])
    near = triangles[((triangles.max(axis=1) > low) & (triangles.min(axis=1) < high)).all(axis=1)][:, :, ::2]
    # Two convex shapes are apart if a gap shows along some direction: here those all round, and each edge's normal.
    sides = np.roll(near, -1, axis=1) - near
    normals = np.stack([-sides[..., 1], sides[..., 0]], axis=1) / np.linalg.norm(sides, axis=2).clip(1e-12)[:, None]
    directions = np.concatenate([normals, np.broadcast_to(_ALL_ROUND, (len(near), *_ALL_ROUND.shape))], axis=2)
    gaps = (hull[:, ::2] @ directions).min(axis=1) - (near @ directions).max(axis=1)
    return bool((gaps.max(axis=1) <= reach).any())
