"""Write the model files of the `building` and `hills` samples. Run it from the repository's root."""

from pathlib import Path

import numpy as np
import trimesh
from numpy.typing import NDArray

MODELS = Path("scenes/models")
Floats = NDArray[np.float64]


def save(name: str, *parts: trimesh.Trimesh) -> None:
    """Parts are in scene coordinates. Files are right-handed, so X is negated on the way out."""
    mesh = trimesh.util.concatenate(parts)
    mirrored = trimesh.Trimesh(mesh.vertices.round(3) * (-1, 1, 1) + 0.0, mesh.faces[:, ::-1], process=False)
    mirrored.export(MODELS / name, **({"digits": 3, "header": None} if name.endswith(".obj") else {}))


def block(x0: float, x1: float, y0: float, y1: float, z0: float, z1: float) -> trimesh.Trimesh:
    return trimesh.creation.box(bounds=[[x0, y0, z0], [x1, y1, z1]])


def turned(*profile: tuple[float, float], sides: int = 20) -> trimesh.Trimesh:
    """A profile of (radius, height) turned about Y."""
    upright = trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])
    return trimesh.creation.revolve(profile, sections=sides, transform=upright)


def legs(x: float, z: float, height: float, half: float = 0.04) -> list[trimesh.Trimesh]:
    return [block(a - half, a + half, 0, height, b - half, b + half) for a in (-x, x) for b in (-z, z)]


def building() -> None:
    along_x = {-5: [(-7, -5.4), (-4, 7)], 5: [(-7, 7)], 0.5: [(-7, -3.2), (-1.9, 4.4), (5.7, 7)]}
    along_z = {-7: [(-5, 5)], 7: [(-5, 5)], 1: [(-5, -3.9), (-2.6, 0.5)], -0.5: [(0.5, 3.1), (4.4, 5)], 3: [(0.5, 5)]}
    save(
        "walls.obj",
        *(block(a - 0.1, b + 0.1, 0, 1.3, z - 0.1, z + 0.1) for z, runs in along_x.items() for a, b in runs),
        *(block(x - 0.1, x + 0.1, 0, 1.3, a + 0.1, b - 0.1) for x, runs in along_z.items() for a, b in runs),
    )
    save("table.glb", block(-1, 1, 0.7, 0.76, -0.5, 0.5), *legs(0.9, 0.4, 0.7))
    seat = block(-0.22, 0.22, 0.42, 0.47, -0.22, 0.22)
    save("chair.glb", seat, block(-0.22, 0.22, 0.47, 0.95, -0.22, -0.17), *legs(0.19, 0.19, 0.42, 0.025))
    arms = [block(x, x + 0.2, 0, 0.62, -0.45, 0.45) for x in (-1.2, 1)]
    save("sofa.glb", block(-1, 1, 0, 0.42, -0.25, 0.45), block(-1, 1, 0, 0.85, -0.45, -0.25), *arms)
    pillows = [block(x, x + 0.6, 0.45, 0.58, 0.55, 0.95) for x in (-0.68, 0.08)]
    save("bed.glb", block(-0.8, 0.8, 0, 0.45, -1, 1), block(-0.8, 0.8, 0, 0.95, 1, 1.08), *pillows)
    save("column.stl", turned((0, 0), (0.32, 0), (0.32, 0.15), (0.2, 0.22), (0.18, 1.6), (0.3, 1.7), (0, 1.7)))
    pot, leaves = [(0, 0), (0.16, 0), (0.22, 0.35)], [(0.06, 0.36), (0.36, 0.65), (0.3, 0.95), (0, 1.2)]
    save("plant.ply", turned(*pot, *leaves, sides=9))


def elevation(x: Floats, z: Floats) -> Floats:
    def hill(cx: float, cz: float, spread: float) -> Floats:
        return np.exp(-((x - cx) ** 2 + (z - cz) ** 2) / spread**2)

    rolling = 4.2 * hill(-13, 11, 8) + 2.6 * hill(14, -13, 8) - 1.0 * hill(-1, -5, 8)
    # A plateau: a cliff towards the south-east, which eases into a slope at its western end.
    inland = z - 8 + 0.25 * (x - 10) + 0.8 * np.sin(x / 3)
    edge = np.interp(x, [-5, 6], [14, 1.2])
    plateau = 4 * np.clip(inland / edge + 0.5, 0, 1) * np.clip((x + 14) / 16, 0, 1)
    return np.maximum(rolling, 0) * (1 - plateau / 6) + np.minimum(rolling, 0) + plateau


def sheet(x: Floats, y: Floats, z: Floats) -> trimesh.Trimesh:
    """Triangles over a 2D array of points, facing up."""
    at = np.arange(x.size).reshape(x.shape)
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]
    faces = np.concatenate([np.stack(face, axis=-1).reshape(-1, 3) for face in ((a, b, c), (a, c, d))])
    mesh = trimesh.Trimesh(np.stack([x, y, z], axis=-1).reshape(-1, 3), faces, process=False)
    if mesh.face_normals[:, 1].sum() < 0:
        mesh.invert()
    return mesh


def hills() -> None:
    from scipy.interpolate import CubicSpline

    x, z = np.meshgrid(np.linspace(-24, 24, 65), np.linspace(-24, 24, 65), indexing="ij")
    save("terrain.ply", sheet(x, elevation(x, z), z))

    bends = [(-20, -23), (-18.5, -15), (-15, -7), (-10, 0), (-4.5, 6), (-2, 13), (3, 17.5), (12, 18), (23, 18.5)]
    road, along = CubicSpline(np.arange(len(bends)), bends), np.linspace(0, len(bends) - 1, 90)
    heading = road(along, 1) / np.linalg.norm(road(along, 1), axis=1, keepdims=True)
    x, z = (road(along)[:, None] + np.linspace(-1.5, 1.5, 5)[:, None] * (heading[:, None, ::-1] * (1, -1))).T
    save("road.ply", sheet(x, elevation(x, z) + 0.08, z))

    angle, share = np.meshgrid(np.linspace(0, 2 * np.pi, 49), np.linspace(0.01, 1, 9), indexing="ij")
    radius = share * (7.5 + 1.2 * np.sin(3 * angle) + 0.7 * np.cos(5 * angle))
    x, z = -1 + 1.15 * radius * np.cos(angle), -6 + 0.85 * radius * np.sin(angle)
    save("marsh.ply", sheet(x, np.maximum(elevation(x, z) + 0.08, -0.55), z))

    save("pine.ply", turned((0, -0.5), (0.25, -0.5), (0.25, 0.7), (1.3, 0.7), (0.55, 2), (0.95, 2), (0, 3.8), sides=8))


if __name__ == "__main__":
    building()
    hills()
