"""A scene's colliders, merged into a few parts that are cheap to keep up with an edit."""

from collections.abc import Collection, Iterable

import numpy as np

from pathing.grid import Grid
from pathing.view import palette
from pathing.view.coloring import Entry
from pathing.view.parts import SQUARE, Indices, Part, joined, quads, shaded
from pathing.view.roles import Casting, overhead
from pathing.view.surfaces import creases, lit, normals_of
from scene import SceneObject

_KINDS = ("solid", "edges", "see-through", "see-through edges")
_MOST_LOOSE = 32
_MOST_OUTLINED = 100_000  # Triangles in a collider.
_MOST_TILE_BOXES = 8_000


class Batch:
    """Some objects as one part of each kind, remembering whose each triangle and edge is."""

    def __init__(self, items: Iterable[SceneObject], casting: Casting, grid: Grid | None) -> None:
        self.slots = {item: slot for slot, item in enumerate(items)}
        self._count = len(self.slots)
        self.parts: dict[str, Part] = {}
        self.entries: dict[Entry, None] = {}
        self._owners: dict[str, Indices] = {}
        if self.slots:
            self._build(casting, grid)

    def drop(self, items: Collection[SceneObject]) -> None:
        gone = np.zeros(self._count, bool)
        gone[[self.slots.pop(item) for item in items]] = True
        for kind, part in self.parts.items():
            kept = ~gone[self._owners[kind]]
            if not kept.all():
                self.parts[kind] = part._replace(cells=part.cells.compress(kept, axis=0))
                self._owners[kind] = self._owners[kind][kept]

    def _build(self, casting: Casting, grid: Grid | None) -> None:
        roles = [casting.role(item) for item in self.slots]
        meshes = [item._solid.triangles() for item in self.slots if item._solid]
        point_counts, face_counts = np.array([(len(points), len(faces)) for points, faces in meshes]).T
        point_owners, owners = (np.arange(len(meshes)).repeat(counts) for counts in (point_counts, face_counts))
        points = np.concatenate([points for points, _ in meshes])
        faces = np.concatenate([faces for _, faces in meshes]) + (np.cumsum(point_counts) - point_counts)[owners, None]
        points[:, 1] -= np.array([role.sink for role in roles])[point_owners]
        corners = points[faces]
        normals = normals_of(corners)
        faint = np.array([role.see_through for role in roles])[owners]
        if grid is not None:
            faint |= overhead(grid, corners, owners, np.array([item.shape == "mesh" for item in self.slots]))

        colors = np.array([palette.rgb(role.color) for role in roles])[point_owners]
        sources, split, brightness = lit(len(points), faces, normals)
        surface = Part(points[sources], split, shaded(colors[sources], brightness))
        outlined = np.flatnonzero((face_counts <= _MOST_OUTLINED)[owners])
        edges, beside = (
            creases(points, point_owners, faces[outlined], normals[outlined])
            if len(outlined)
            else (np.empty((0, 2), np.int64), outlined)
        )
        outline, beside = Part(points, edges, colors // 2), outlined[beside]
        choices = ((surface, ~faint, 1), (outline, ~faint, 1), (surface, faint, 0.16), (outline, faint, 0.45))
        for kind, (part, chosen, opacity) in zip(_KINDS, choices, strict=True):
            kept, whose = (chosen, owners) if part is surface else (chosen[beside], owners[beside])
            if kept.any():
                self.parts[kind] = part._replace(cells=part.cells[kept], opacity=opacity)
                self._owners[kind] = whose[kept]
        for item, role in zip(self.slots, roles, strict=True):
            self.entries[Entry(role.color, item.layer if item.color else role.label)] = None


class Scenery:
    """Objects at rest are one batch and those lately edited another, so a drag rebuilds only what is dragged."""

    def __init__(self, casting: Casting) -> None:
        self.casting = casting
        self._objects: set[SceneObject] = set()
        self._still = self._loose = Batch((), casting, None)
        self._maps: dict[SceneObject, Part] = {}

    def update(self, objects: Collection[SceneObject], grid: Grid | None) -> None:
        present = set(objects)
        gone, new = self._objects - present, present - self._objects
        if not gone and not new:
            return
        # In the scene's order, so that the same scene always gives the same picture.
        come = [item for item in objects if item in new and item._live and item._solid]
        self._maps = {item: part for item, part in self._maps.items() if item in present}
        self._maps |= {item: _tile_sheets(item, self.casting) for item in come if _is_large_map(item)}
        come = [item for item in come if item not in self._maps]
        resting = [item for item in self._loose.slots if item in present]
        if len(gone) == len(self._objects):
            self._still, come, resting = Batch(come, self.casting, grid), [], []
        elif len(resting) > _MOST_LOOSE:
            still = [item for item in self._still.slots if item in present]
            self._still, resting = Batch([*still, *resting], self.casting, grid), []
        elif left := gone & self._still.slots.keys():
            self._still.drop(left)
        self._loose = Batch([*resting, *come], self.casting, grid)
        self._objects = present

    @property
    def parts(self) -> dict[str, Part]:
        batches = {"still": self._still, "loose": self._loose}
        parts = {f"{name} {kind}": part for name, batch in batches.items() for kind, part in batch.parts.items()}
        return parts | {f"map {count}": part for count, part in enumerate(self._maps.values())}

    @property
    def entries(self) -> list[Entry]:
        """One for each role, and for each layer whose objects share a colour of their own."""
        maps = [Entry(item.color or palette.MAP_WALL, "wall") for item in self._maps]
        entries = list(dict.fromkeys([*self._still.entries, *self._loose.entries, *maps]))
        texts = [entry.text for entry in entries]
        return [entry for entry in entries if texts.count(entry.text) == 1][:5] if len(entries) < 200 else []


def tinted(items: Iterable[SceneObject], color: str, casting: Casting) -> tuple[Part | None, Part | None]:
    """The surfaces and the edges of some objects, in one colour."""
    solid = [item._but(color=color) for item in items if item._solid and not _is_large_map(item)]
    parts = Batch(solid, casting, None).parts
    return joined(map(parts.get, _KINDS[::2])), joined(map(parts.get, _KINDS[1::2]))


def _is_large_map(item: SceneObject) -> bool:
    return item.tiles is not None and item._solid is not None and len(item._solid.parts) > _MOST_TILE_BOXES


def _tile_sheets(item: SceneObject, casting: Casting) -> Part:
    """A tile map's walls as stacked sheets with holes, which pass for boxes at a tiny share of the triangles."""
    assert item.tiles is not None and item.height is not None and item._pose is not None
    uv, shares = np.tile(SQUARE + 0.5, (4, 1)), np.repeat([1.0, 0.75, 0.5, 0.25], 4)
    corners = item._pose.apply(np.insert(uv * item.tiles.shape, 1, shares * item.height, axis=1))
    part = quads(corners, item.color or palette.MAP_WALL, texture=item.tiles * palette.texel("white"), uv=uv)
    colors = shaded(part.colors, np.where(shares == 1, 1, 0.7))
    return part._replace(colors=colors, opacity=0.08 if casting.role(item).see_through else 1.0)
