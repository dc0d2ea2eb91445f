"""From a scene to a graph's cells, and from one such scan to the next after an edit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout
from pathing.scan.graph.nodes import Nodes, NodeTests
from pathing.scan.graph.steps import joined_cells
from pathing.scan.rules import HAIR, Rules
from pathing.scan.wall_cost import with_wall_cost
from scene import Scene
from scene.errors import SceneError
from scene.graph_input import as_graph_sees, graph_of
from scene.settings import Settings
from scene.support.arrays import Ints
from scene.support.values import folded


class Tested(NamedTuple):
    """What a rescan starts from."""

    tests: NodeTests
    nodes: Nodes


def node_tests(level: Scene, settings: Settings, layout: Layout) -> NodeTests:
    graph = graph_of(level, settings)
    if graph is None:
        raise SceneError(
            'method "graph" needs a level, square A* Pathfinding Project grid graph or a [graph] table, and this '
            "scene has neither; leave the method out"
        )
    if settings.stacked or settings.floor is not None:
        raise SceneError('a graph has one storey and no floor; set method = "colliders" to use stacked or floor')
    return NodeTests(as_graph_sees(level, graph), Rules.of(settings, graph), graph, layout)


def scan_graph(level: Scene, settings: Settings, layout: Layout, last: Tested | None = None) -> tuple[Cells, Tested]:
    """`last` is an earlier scan with these settings. Only the nodes near what has changed since are tested again."""
    tests = node_tests(level, settings, layout)
    if last is None or last.tests.graph != tests.graph:
        nodes = tests.everywhere()
    else:
        stale = np.zeros(len(last.nodes.free), dtype=bool)
        for cells in _near_changes(last, tests):
            stale[cells] = True
        nodes = tests.again(last.nodes, np.flatnonzero(stale))
    return with_wall_cost(joined_cells(tests, nodes), tests.rules), Tested(tests, nodes)


def _near_changes(last: Tested, tests: NodeTests) -> Iterator[Ints]:
    """The cells round each collider that came or went."""
    cells = Cells(tests.layout, 0.0, walkable=last.nodes.free.view())
    layers = set(map(folded, tests.rules.layers))
    reach = max(tests.rules.bodies[0].radius, tests.graph.thick_radius) + HAIR
    for solid in last.tests.level._inner.index.difference(tests.level._inner.index):
        if solid.layer in layers:
            yield cells.under(np.subtract(solid.bounds[:3], reach), np.add(solid.bounds[3:], reach))
