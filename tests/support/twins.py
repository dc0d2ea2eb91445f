"""Seeded random scenes, and plain numpy twins of the physics that share no code with it."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from pathing import Scene, SceneObject

KINDS = ("box", "sphere", "capsule", "cylinder", "plane", "surface", "convex", "solid")


def box(name, position, size, layer="UnWalk", **keys):
    return SceneObject(name, layer=layer, shape="box", position=position, size=size, **keys)


def random_object(rng, name, kind, layer="UnWalk", spread=7.0, most=3.0):
    keys = {"shape": kind}
    if kind in ("surface", "convex", "solid"):
        keys = {"mesh": trimesh.creation.torus(0.6, 0.3, major_sections=6, minor_sections=4), "collider": kind}
    elif kind == "plane":
        keys["size"] = [2, 1]
    position = rng.uniform(-1, 1, 3) * (spread, 1, spread)
    scale = rng.uniform(0.1, most, 3) * rng.choice([1, 1, -1], 3)
    return SceneObject(name, layer=layer, position=position, rotation=rng.uniform(-180, 180, 3), scale=scale, **keys)


def random_scene(seed, count=10, most=3.0, **settings):
    rng = np.random.default_rng(seed)
    objects = [random_object(rng, f"o{n}", KINDS[(n + seed) % len(KINDS)], most=most) for n in range(count)]
    return Scene(objects, settings={"size": [16, 14]} | settings)


def terrain(seed, layer="Ground", roughness=0.5):
    """A bumpy sheet of 18 x 18 m."""
    x, z = np.meshgrid(*[np.linspace(-9, 9, 8)] * 2, indexing="ij")
    y = np.random.default_rng(seed).normal(0, roughness, x.shape)
    at = np.arange(64).reshape(8, 8)
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]
    faces = np.concatenate([np.stack(face, -1).reshape(-1, 3) for face in ((a, b, c), (a, c, d))])
    return SceneObject("Terrain", layer=layer, vertices=np.stack([x, y, z], -1).reshape(-1, 3), faces=faces)


def gaps(item, points):
    """The distance from each of (n, 3) points to an object that has no parent."""
    local = Rotation.from_euler("zxy", np.roll(item.rotation, 1), degrees=True).inv().apply(points - item.position)
    scale = np.abs(item.scale)
    if item.shape == "box":
        return np.linalg.norm(np.maximum(np.abs(local) - scale * item.size / 2, 0), axis=1)
    if item.shape == "sphere":
        return np.maximum(np.linalg.norm(local, axis=1) - item.radius * scale.max(), 0)
    if item.shape == "capsule":
        radius = item.radius * scale[::2].max()
        half = max(item.height * scale[1] / 2 - radius, 0)
        local[:, 1] -= local[:, 1].clip(-half, half)
        return np.maximum(np.linalg.norm(local, axis=1) - radius, 0)
    mesh = item.mesh
    pairs = np.tile(mesh.triangles, (len(points), 1, 1)), np.repeat(points, len(mesh.faces), axis=0)
    distances = np.linalg.norm(trimesh.triangles.closest_point(*pairs) - pairs[1], axis=1).reshape(len(points), -1)
    return np.where(_inside(item, points), 0, distances.min(axis=1))


def _inside(item, points):
    """By the solid angle of the surface, which is 4π from inside and 0 from outside."""
    if item.shape != "cylinder" and item.collider not in ("convex", "solid"):
        return np.zeros(len(points), bool)
    corners = item.mesh.triangles - points[:, None, None]
    a, b, c = (corners / np.linalg.norm(corners, axis=-1, keepdims=True)).transpose(2, 0, 1, 3)
    halves = np.arctan2((a * np.cross(b, c)).sum(-1), 1 + (a * b + b * c + c * a).sum(-1))
    return np.abs(halves.sum(axis=1)) > np.pi


def least_gaps(objects, points):
    return np.min([gaps(item, points) for item in objects], axis=0)


def all_cells(grid):
    return np.argwhere(np.ones(grid.shape, bool))
