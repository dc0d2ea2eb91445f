"""Colliders merged into a few parts, so that thousands of them cost a handful of actors."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from pathing.cells.cells import Cells
from pathing.view.drawing import palette
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.parts import Indices, Part, shaded
from pathing.view.drawing.roles import RoleRules, overhead, underfoot
from pathing.view.drawing.sections import NO_SECTION, Section, section_of
from pathing.view.drawing.shading import creases, lit, normals_of
from scene import SceneObject
from scene.support.arrays import Bytes, Floats

# Each kind of part: whether it is of edges, whether it is seen through, and its opacity.
_KINDS = {
    "solid": (False, False, 1.0),
    "edges": (True, False, 1.0),
    "see-through": (False, True, 0.16),
    "see-through edges": (True, True, 0.45),
}
_MOST_ENTRIES = 64
_MOST_OUTLINED = 100_000  # Triangles in a collider.


class ColliderBatch:
    """Some objects as one part of each kind, remembering whose each triangle and edge is."""

    def __init__(self, items: Iterable[SceneObject], rules: RoleRules, cells: Cells | None) -> None:
        self.slots = {item: slot for slot, item in enumerate(items)}
        self._count = len(self.slots)
        self.parts: dict[str, Part] = {}
        self._entries: dict[LegendLine, Floats] = {}  # For each slot, the lowest Y at which it has that colour.
        self.own_colors: set[str] = set()  # Those that objects have of their own, other than ground.
        self.has_unnamed = False  # Whether there were too many names to keep.
        self._owners: dict[str, Indices] = {}
        self._lighting: tuple[Indices, Floats]  # For each point of the surfaces, its owner and its brightness.
        self._tints: dict[SceneObject, str] = {}
        self._colors: Bytes  # Those points' colours without the tints.
        self._is_mesh = np.array([item.shape == "mesh" for item in self.slots], bool)
        self._section: tuple[float, Section] | None = None  # The last one, with its height.
        if self.slots:
            self._build(rules, cells)

    def drop(self, items: Collection[SceneObject]) -> None:
        self._section = None
        gone = np.zeros(self._count, bool)
        gone[[self.slots.pop(item) for item in items]] = True
        for lowest in self._entries.values():
            lowest[gone] = np.inf
        for kind, part in self.parts.items():
            kept = ~gone[self._owners[kind]]
            if not kept.all():
                self.parts[kind] = part._replace(indices=part.indices.compress(kept, axis=0))
                self._owners[kind] = self._owners[kind][kept]

    def entries(self, below: float) -> list[LegendLine]:
        """The lines of the legend for what is drawn under a height, in its usual colour."""
        tinted = [self.slots[item] for item in self._tints if item in self.slots]
        return [entry for entry, lowest in self._entries.items() if (np.delete(lowest, tinted) < below).any()]

    def tint(self, tints: Mapping[SceneObject, str]) -> None:
        """Give some objects other colours, and the rest their own again."""
        own = {item: color for item, color in tints.items() if item in self.slots}
        if own == self._tints:
            return
        self._tints = own
        (owners, brightness) = self._lighting
        colors = self._colors.copy()
        for color in set(own.values()):
            chosen = np.isin(owners, [self.slots[item] for item in own if own[item] == color])
            colors[chosen] = shaded(palette.rgb(color), brightness[chosen])
        for kind, part in self.parts.items():
            self.parts[kind] = part if _KINDS[kind][0] else part._replace(colors=colors)

    def edges_of(self, items: Iterable[SceneObject]) -> Floats:
        """The (n, 2, 3) ends of the edges of those objects that are here."""
        slots = [self.slots[item] for item in items if item in self.slots]
        ends = [np.empty((0, 2, 3))]
        for kind, part in self.parts.items():
            if slots and _KINDS[kind][0]:
                ends.append(part.points[part.indices[np.isin(self._owners[kind], slots)]])
        return np.concatenate(ends)

    def section(self, height: float, cells: Cells | None) -> Section:
        """Where a level plane cuts the solid colliders."""
        if "solid" not in self.parts:
            return NO_SECTION
        if self._section is None or self._section[0] != height:
            part, owners = self.parts["solid"], self._owners["solid"]
            self._section = height, section_of(part.points, part.indices, owners, height, self._is_mesh, cells)
        return self._section[1]

    def _build(self, rules: RoleRules, cells: Cells | None) -> None:
        roles = [rules.role(item) for item in self.slots]
        meshes = [item._inner.solid.triangles() for item in self.slots if item._inner.solid]
        point_counts, face_counts = np.array([(len(points), len(faces)) for points, faces in meshes]).T
        point_owners, owners = (np.arange(len(meshes)).repeat(counts) for counts in (point_counts, face_counts))
        points = np.concatenate([points for points, _ in meshes])
        faces = np.concatenate([faces for _, faces in meshes]) + (np.cumsum(point_counts) - point_counts)[owners, None]
        points[:, 1] -= np.array([role.sink for role in roles])[point_owners]
        corners = points[faces]
        normals = normals_of(corners)
        faint = np.array([role.see_through for role in roles])[owners]
        if cells is not None and not rules.has_storeys:
            faint |= overhead(cells, corners, owners, self._is_mesh)
        is_floor = np.zeros(len(faces), bool)
        if cells is not None and rules.is_ground_unmarked:
            is_plain = np.array([role.color == palette.OBSTACLE for role in roles])
            is_floor = underfoot(cells, corners, normals, owners) & is_plain[owners]

        colors = np.array([palette.rgb(role.color) for role in roles])[point_owners]
        # Floors are lit as a second copy of the points, so that their colour stops at the foot of a wall.
        copies = 2 if is_floor.any() else 1
        sources, split, brightness = lit(copies * len(points), faces + len(points) * is_floor[:, None], normals)
        on_floor, sources = np.divmod(sources, len(points))
        unlit = np.where(on_floor[:, None], palette.rgb(palette.GROUND), colors[sources])
        surface = Part(points[sources], split, shaded(unlit, brightness))
        outlined = np.flatnonzero((face_counts <= _MOST_OUTLINED)[owners])
        edges, beside = (
            creases(points, point_owners, faces[outlined], normals[outlined])
            if len(outlined)
            else (np.empty((0, 2), np.int64), outlined)
        )
        outline = Part(points, edges, colors // 2)
        beside = outlined[beside]
        self._lighting = (point_owners[sources], brightness)
        self._colors = surface.colors
        for kind, (of_edges, see_through, opacity) in _KINDS.items():
            part, faces_beside = (outline, beside) if of_edges else (surface, slice(None))
            kept, whose = faint[faces_beside] == see_through, owners[faces_beside]
            if kept.any():
                self.parts[kind] = part._replace(indices=part.indices[kept], opacity=opacity)
                self._owners[kind] = whose[kept]
        bottoms = np.full((2, len(roles)), np.inf)  # Of what is no floor, and of what is.
        np.minimum.at(bottoms, (is_floor.astype(np.int64), owners), corners[:, 0, 1])
        np.minimum.at(bottoms, (is_floor.astype(np.int64), owners), np.minimum(corners[:, 1, 1], corners[:, 2, 1]))
        for slot, (item, role) in enumerate(zip(self.slots, roles, strict=True)):
            if item.color and role.label != "ground":
                self.own_colors.add(item.color)
            if not role.label:
                continue
            if (entry := rules.line_for(item, role)) not in self._entries:
                if item.color and len(self._entries) >= _MOST_ENTRIES:
                    self.has_unnamed = True
                    continue
                self._entries[entry] = np.full(len(roles), np.inf)
            self._entries[entry][slot] = bottoms[0, slot]
        ground = self._entries.setdefault(
            LegendLine(palette.GROUND, rules.as_ground("ground")), np.full(len(roles), np.inf)
        )
        np.minimum(ground, bottoms[1], out=ground)
