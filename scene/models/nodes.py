"""What every model reader returns: a tree of nodes, in the file's own right-handed coordinates and units."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.shapes.geometry import Geometry
from scene.support.arrays import Floats, Ints, read_only
from scene.support.values import folded

NO_PARENT = -1
IDENTITY = read_only(np.eye(4))
Z_UP = read_only(np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]))  # The `axes` of a model with Z up.
# Negating X takes right-handed coordinates to the scene's, as Unity's importers do.
MIRROR = read_only(np.diag([-1.0, 1.0, 1.0, 1.0]))


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """`matrix` (4, 4) takes this node's coordinates to its parent's. Instances share one `mesh`."""

    name: str
    parent: int = NO_PARENT  # A position in `Model.nodes`, always before this node's.
    matrix: Floats = field(default_factory=lambda: IDENTITY)
    mesh: Geometry | None = None  # All its materials joined.
    layer: str | None = None  # From a custom property.
    color: str | None = None
    pivot: Floats = field(default_factory=lambda: IDENTITY[:3, 3])  # What it turns about, in its own coordinates.
    is_skinned: bool = False


@dataclass(frozen=True, eq=False)
class Model:
    """`unit` is the file's unit in metres, and `axes` (3, 3) turns its coordinates so that Y is up."""

    nodes: Sequence[Node]
    unit: float = 1.0
    axes: Floats = field(default_factory=lambda: IDENTITY[:3, :3])
    blender: bool = False  # Whether Blender exported it.
    notes: tuple[str, ...] = ()

    def world_matrices(self) -> list[Floats]:
        """Each node's (4, 4) transform into metres with Y up, still right-handed."""
        top = affine(self.axes * self.unit)
        matrices: list[Floats] = []
        for node in self.nodes:
            matrices.append((top if node.parent == NO_PARENT else matrices[node.parent]) @ node.matrix)
        return matrices


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Any part of a file may be absent or of the wrong type; one handler is clearer than a test at each use."""
    try:
        yield
    except SceneError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise SceneError(f"{what} is damaged ({cause[:200]}); export the model again") from None


def named_like_unwalk(name: str) -> bool:
    """Whether a name holds "UnWalk", however it is spelled.

    >>> [named_like_unwalk(name) for name in ("Unwalkable", "Wall_UNWALK", "un-walk", "Run walk", "GunWalk")]
    [True, True, True, False, True]
    """
    return re.search(r"unwalk|(?<![a-z])un[ _-]walk", folded(name)) is not None


def affine(linear: Floats, origin: Sequence[float] = (0, 0, 0)) -> Floats:
    """The (4, 4) matrix that applies a (3, 3) one and then moves by `origin`."""
    matrix = IDENTITY.copy()
    matrix[:3, :3], matrix[:3, 3] = linear, origin
    return matrix


def transformed(mesh: Geometry, matrix: Floats) -> Geometry:
    """A mesh under a (4, 4) matrix. Its faces still face outwards if that mirrors it."""
    faces = mesh.faces[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else mesh.faces
    return Geometry(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3], faces)


def concatenated(meshes: Iterable[Geometry | None]) -> Geometry | None:
    """Several meshes as one, or None for none."""
    parts = [mesh for mesh in meshes if mesh]
    if len(parts) < 2:
        return parts[0] if parts else None
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    faces = [part.faces + start for part, start in zip(parts, starts, strict=True)]
    return Geometry(np.concatenate([part.vertices for part in parts]), np.concatenate(faces))


def compact(vertices: NDArray[Any], faces: Ints) -> Geometry | None:
    """The mesh of (m, 3) faces with only the vertices that they use, or None for no faces."""
    if not len(faces):
        return None
    low, high = int(faces.min()), int(faces.max())
    if low < 0 or high >= len(vertices):
        raise SceneError(f"face index {low if low < 0 else high} is out of range: there are {len(vertices)} vertices")
    if high - low > 8 * faces.size:
        used, renumbered = np.unique(faces, return_inverse=True)
        return Geometry(vertices[used], renumbered.reshape(-1, 3))
    wanted = np.zeros(high - low + 1, dtype=bool)  # Several times faster than sorting.
    wanted[faces - low] = True
    return Geometry(vertices[low : high + 1][wanted], (np.cumsum(wanted) - 1)[faces - low])
