"""Why a graph has no walkable node."""

from collections import Counter

import numpy as np

from pathing.cells.cells import Cells
from pathing.scan.graph.nodes import NodeTests
from scene.support.words import listing


def why_no_node(tests: NodeTests, cells: Cells) -> str:
    rules = tests.rules
    if rules.ground and tests.graph.needs_ground and not tests.level._inner.index.holds(rules.ground):
        held = f"its layers are {listing(tests.level.layers, most=32)}" if tests.level.layers else "it has no colliders"
        return f"the scene has no ground on {listing(rules.ground)}; {held}"
    feet, ground = tests.placed(np.unique(np.linspace(0, len(cells) - 1, 61).astype(np.int64)))
    if tests.groundless(ground).mean() > 0.5:
        return (
            f"nothing on {listing(rules.ground)} lies between the graph's plane, at y = {rules.default_height:g}, and "
            f"y = {rules.ground_below:g}; lower its center, unless the game builds its level while running"
        )
    touched = tests.collisions(feet)
    if len({row for row, _, _ in touched}) * 2 > len(feet):
        culprit = tests.level._inner.owners[Counter(solid for _, solid, _ in touched).most_common(1)[0][0]]
        return (
            f"{culprit.path!r}, on layer {culprit.layer!r}, overlaps the most. If it is the floor, take its layer off "
            "the graph's obstacle mask, since the capsule reaches under the ground"
        )
    return "the graph's slope limit, rules or erosion leave no node"
