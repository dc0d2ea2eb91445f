"""A scene's colliders, kept up with its edits."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from pathing.cells.cells import Cells
from pathing.view.drawing import palette
from pathing.view.drawing.colliders import ColliderBatch
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.parts import SQUARE, Part, merged, plain, quads, shaded
from pathing.view.drawing.roles import Role, RoleRules
from scene import SceneObject

_MOST_LOOSE = 32
_MOST_NAMED = 7
_MOST_TILE_BOXES = 8_000
_NEVER_CUT = 1e6  # Metres of leeway.


class Scenery:
    """Objects at rest are one batch and those lately edited another, so a drag rebuilds only what is dragged."""

    def __init__(self, rules: RoleRules) -> None:
        self.rules = rules
        self._objects: set[SceneObject] = set()
        self._still = self._loose = ColliderBatch((), rules, None)
        self._maps: dict[SceneObject, Part] = {}

    def update(self, objects: Collection[SceneObject], cells: Cells | None) -> None:
        present = set(objects)
        gone, new = self._objects - present, present - self._objects
        if not gone and not new:
            return
        # In the scene's order, so that the same scene always gives the same picture.
        added = [item for item in objects if item in new and item._inner.live and item._inner.solid]
        self._maps = {item: part for item, part in self._maps.items() if item in present}
        self._maps |= {item: _tile_sheets(item, self.rules) for item in added if _is_large_map(item)}
        added = [item for item in added if item not in self._maps]
        resting = [item for item in self._loose.slots if item in present]
        if len(gone) == len(self._objects):
            self._still = ColliderBatch(added, self.rules, cells)
            added = []
            resting = []
        elif len(resting) > _MOST_LOOSE:
            still = [item for item in self._still.slots if item in present]
            self._still = ColliderBatch([*still, *resting], self.rules, cells)
            resting = []
        elif left := gone & self._still.slots.keys():
            self._still.drop(left)
        self._loose = ColliderBatch([*resting, *added], self.rules, cells)
        self._objects = present

    def highlight(self, items: Collection[SceneObject], color: str) -> tuple[Part | None, Part]:
        """A ghost of those objects that a tint would not show up, being faint or of another scene, and all edges."""
        unseen = [item for item in items if item._inner.solid and not _is_large_map(item)]
        unseen = [item for item in unseen if item not in self._objects or self.rules.role(item).see_through]
        ghosts = ColliderBatch(unseen, self.rules, None)
        ghosts.tint(dict.fromkeys(unseen, color))
        ghost = merged(map(ghosts.parts.get, ("solid", "see-through")))
        ends = np.concatenate([batch.edges_of(items) for batch in (self._still, self._loose, ghosts)])
        edges = plain(ends, np.arange(2 * len(ends)).reshape(-1, 2), color, width=1.5, on_top=True)
        return ghost and ghost._replace(opacity=0.2), edges._replace(colors=edges.colors // 3 * 2)

    def parts(self, tints: Mapping[SceneObject, str]) -> dict[str, Part]:
        batches = {"still": self._still, "loose": self._loose}
        for batch in batches.values():
            batch.tint(tints)
        parts = {f"{name} {kind}": part for name, batch in batches.items() for kind, part in batch.parts.items()}
        return parts | {f"map {count}": part for count, part in enumerate(self._maps.values())}

    def cut_parts(self, height: float, cells: Cells | None) -> tuple[Part, Part]:
        """The faces that close the colliders where they are cut at a height, and their outline."""
        sections = [batch.section(height, cells) for batch in (self._still, self._loose)]
        sides, faces = (np.insert(np.concatenate(plans), 1, height, axis=2) for plans in zip(*sections, strict=True))
        edges = plain(sides, np.arange(2 * len(sides)).reshape(-1, 2), palette.CUT_EDGE, leeway=_NEVER_CUT)
        return quads(faces, palette.CUT, leeway=_NEVER_CUT), edges

    def entries(self, below: float) -> list[LegendLine]:
        """One for each role under a height, and for each colour that objects have of their own."""
        maps = [self.rules.line_for(item, Role(item.color or palette.MAP_WALL, "wall")) for item in self._maps]
        found = dict.fromkeys([*self._still.entries(below), *self._loose.entries(below), *maps])
        own = self._still.own_colors | self._loose.own_colors
        names = defaultdict(list)
        for color, text in sorted(found, key=lambda entry: (entry.color in own, entry.text)):
            names[color].append(text)
        entries = [LegendLine(color, _some_of(texts)) for color, texts in names.items()]
        if (
            len(entries) > _MOST_NAMED or self._still.has_unnamed
        ):  # As in a furnished model, where each is plain to see.
            usual = [entry for entry in entries if entry.color not in own]
            return [*usual[:_MOST_NAMED], LegendLine(palette.NO_SWATCH, "Other colours are the objects' own")]
        return entries


def _some_of(names: list[str]) -> str:
    return ", ".join(names[:2]) + f" and {len(names) - 2:,} more" * (len(names) > 2)


def _is_large_map(item: SceneObject) -> bool:
    return item.tiles is not None and item._inner.solid is not None and len(item._inner.solid.parts) > _MOST_TILE_BOXES


def _tile_sheets(item: SceneObject, rules: RoleRules) -> Part:
    """A tile map's walls as stacked sheets with holes, which pass for boxes at a tiny share of the triangles."""
    assert item.tiles is not None and item.height is not None and item._inner.pose is not None
    uv = np.tile(SQUARE + 0.5, (4, 1))
    shares = np.repeat([1.0, 0.75, 0.5, 0.25], 4)
    corners = item._inner.pose.apply(np.insert(uv * item.tiles.shape, 1, shares * item.height, axis=1))
    part = quads(corners, item.color or palette.MAP_WALL, texture=item.tiles * palette.texel("white"), uv=uv)
    colors = shaded(part.colors, np.where(shares == 1, 1, 0.7))
    return part._replace(colors=colors, opacity=0.08 if rules.role(item).see_through else 1.0)
