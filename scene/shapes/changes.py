"""Where two sets of colliders differ, so that a rescan after one tile has changed need not cover the whole map."""

from collections.abc import Collection

import numpy as np

from scene.shapes.kinds import BOX
from scene.shapes.solids import Solid, solid_of_boxes

_MOST_COMPARED = 20_000  # Boxes. Comparing more would take longer than the scan that it spares.


def changed_parts(before: Collection[Solid], after: Collection[Solid]) -> list[Solid]:
    """The colliders that went and those that came, with each map of tiles cut down to the boxes that differ."""
    return [*_without_shared(before, after), *_without_shared(after, before)]


def _without_shared(solids: Collection[Solid], others: Collection[Solid]) -> list[Solid]:
    shared = {(other.layer, row.tobytes()) for other in others if _is_compared(other) for row in other.parts}
    kept = []
    for solid in solids:
        if not (shared and _is_compared(solid)):
            kept.append(solid)
        elif rows := [row for row in solid.parts if (solid.layer, row.tobytes()) not in shared]:
            kept.append(solid_of_boxes(solid.layer, np.array(rows)))
    return kept


def _is_compared(solid: Solid) -> bool:
    return solid.kind == BOX and 1 < len(solid.parts) <= _MOST_COMPARED
