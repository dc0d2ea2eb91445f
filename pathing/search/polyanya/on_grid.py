"""`algorithm="navmesh"`: the shortest route across a grid as seen from above, checked against what the mesh ignores."""

from itertools import pairwise

import numpy as np

from pathing.cells.neighbours import NO_CELL
from pathing.search import astar, theta
from pathing.search.contract import FOUND, NO_CELLS, Found, Options
from pathing.search.graph import Graph
from pathing.search.polyanya.grid_meshes import BoxMesh, FlatMesh, box_mesh, mesh_for_centres
from pathing.search.polyanya.ground_track import follow
from pathing.search.polyanya.mesh import grain_for, heads_of
from pathing.search.polyanya.polyanya import LINK, NOTHING, SCRATCH, Ends, polyanya
from pathing.search.polyanya.supercover import flat_route
from pathing.search.recording import CELL, PARENT, in_cell_widths
from pathing.search.scratch import COST_SO_FAR, lineage
from pathing.search.string_pulling import legs_of, taut
from scene.support.arrays import Floats, Ints

_ROUNDING = 1 + 1e-9


def search(graph: Graph, start: int, goal: int, options: Options, spots: Floats | None = None) -> Found:
    """`spots` are where in their cells the two ends are, in grid coordinates, if not at the centres."""
    if graph.swept and graph.sweep is None:  # Only the steps are known to leave room for the body.
        return _from_spots(graph, astar.search(graph, start, goal, options)._replace(optimal=False), spots)
    meshed = mesh_for_centres(graph) if spots is None else box_mesh(graph)
    ends = _ends(graph, meshed, start, goal, spots)
    mesh_fields, end_fields = tuple(meshed.mesh), tuple(ends)

    def attempt(log: Floats | None) -> tuple[int, int, int]:
        frontier, intervals = SCRATCH.queue
        most = options.max_expanded
        return polyanya(mesh_fields, end_fields, most, SCRATCH.nodes, SCRATCH.stamp, frontier, intervals, log)

    last = len(meshed.mesh.points) + 1
    (outcome, expanded, _), events = SCRATCH.run(attempt, last + 1, options.trace)
    if events is not None:
        events = in_cell_widths(_in_cells(graph, meshed, ends, events), graph.least_cost / 2)
    if outcome != FOUND:
        return Found(outcome, expanded, events=events)
    length = SCRATCH.nodes.item(last, COST_SO_FAR) / 2
    if isinstance(meshed, FlatMesh):
        cells, line = flat_route(graph.steps, graph.lattice[0], meshed.mesh.points, *ends[:2], SCRATCH.nodes)
        found = Found(FOUND, expanded, cells, length, length * graph.least_cost, line, events)
        is_stopped = graph.collides(line)
    else:
        found, is_stopped = _followed(graph, meshed, ends, lineage(SCRATCH.nodes, last), start)
        # No route costs less than the shortest would if it were level, and on the cheapest cells all the way.
        found = found._replace(expanded=expanded, events=events)
        found = found._replace(optimal=found.cost <= length * graph.least_cost * _ROUNDING)
    if not is_stopped and (found.optimal or graph.cost is None):
        return found
    others = [taut(graph, legs_of(found.cells, *found.links[:2])), theta.search(graph, start, goal, Options())]
    choices = [*([] if is_stopped else [found]), *(_from_spots(graph, other, spots) for other in others)]
    return min(choices, key=lambda choice: choice.cost)._replace(expanded=expanded, events=events, optimal=False)


def _ends(graph: Graph, meshed: FlatMesh | BoxMesh, start: int, goal: int, spots: Floats | None) -> Ends:
    (start_x, start_z), (goal_x, goal_z) = graph.cells.column(start), graph.cells.column(goal)
    first, last = (2.0 * start_x + 1, 2.0 * start_z + 1), (2.0 * goal_x + 1, 2.0 * goal_z + 1)
    if spots is not None:
        grain, centres = grain_for(2 * max(graph.cells.layout.shape)), np.array([first, last])
        shifts = (np.rint((2 * spots + 1 - centres) / grain) * grain).clip(grain - 1, 1 - grain)
        first, last = map(tuple, (centres + shifts).tolist())
    return Ends(first, last, meshed.homes(start, first), meshed.homes(goal, last))


def _followed(graph: Graph, meshed: BoxMesh, ends: Ends, chain: Ints, start: int) -> tuple[Found, bool]:
    """The route along a chain of nodes, and whether something that the mesh does not show is in its way."""
    mesh = meshed.mesh
    links = SCRATCH.nodes[chain[1:], LINK].astype(np.int64)
    arrivals = np.flatnonzero(links != NOTHING) + 1
    first_cells = [start, *meshed.site_cells[chain[arrivals] - len(mesh.walls)].tolist()]
    under = graph.arrays, meshed.rectangles.boxes, meshed.rectangles.cells, meshed.owners
    searched = tuple(mesh), tuple(ends), SCRATCH.nodes, SCRATCH.queue[1]
    legs, is_stopped = [], False
    for first_cell, (first, stop) in zip(first_cells, pairwise([0, *arrivals.tolist(), len(chain)]), strict=True):
        cells, line, length, cost, is_barred = follow(*under, *searched, chain[first:stop], first_cell)
        line = line[:, :2] if graph.height is None else line
        legs.append(Found(FOUND, 0, cells, length, cost * graph.common_cost, line))
        is_stopped = is_stopped or (graph.collides(line) if graph.sweep else is_barred)
    rows = graph.links.rows[mesh.links[links[arrivals - 1], 1]] if graph.links else NO_CELLS
    return graph.joined(legs, rows), is_stopped


def _from_spots(graph: Graph, found: Found, spots: Floats | None) -> Found:
    """A route between two cells' centres, led on to the spots within those cells."""
    if spots is None or found.outcome != FOUND:
        return found
    line = found.line
    if line is None:
        line = graph.cells.columns(found.cells).astype(np.float64)
        line = line if graph.height is None else np.column_stack([line, graph.height[found.cells]])
    tips = line[[0, -1]]
    lengths = np.linalg.norm(spots - tips[:, :2], axis=1)
    tips[:, :2] = spots
    before, after = (lengths > 0).tolist()
    return found._replace(
        line=np.vstack([tips[:before], line, tips[1 : 1 + after]]),
        length=found.length + float(lengths.sum()),
        cost=found.cost + float(lengths @ graph.cells.costs[found.cells[[0, -1]]]),
        links=found.links._replace(at_points=found.links.at_points + before),
    )


def _in_cells(graph: Graph, meshed: FlatMesh | BoxMesh, ends: Ends, events: Floats) -> Floats:
    """A trace with each edge in the cell at its middle, and each node in the cell beside it."""
    mesh = meshed.mesh
    spots = np.vstack([mesh.points, ends.start, ends.goal])
    spots[: len(mesh.walls)] -= np.sign(mesh.wedges[:, :2] + mesh.wedges[:, 2:])
    triangles = np.concatenate([mesh.walls // 3, mesh.homes[:, 0], [ends.start_in[0], ends.goal_in[0]]])

    def beside(nodes: Ints) -> Ints:
        return meshed.cells_at(graph, spots[nodes].astype(np.int64) // 2, triangles[nodes])

    items, parents = events[:, CELL].astype(np.int64), events[:, PARENT].astype(np.int64)
    edges = items[items >= 0]
    middles = (mesh.points[mesh.corners[edges]] + mesh.points[mesh.corners[heads_of(edges)]]).astype(np.int64) // 4
    events[items >= 0, CELL] = meshed.cells_at(graph, middles, edges // 3)
    events[items < 0, CELL] = beside(~items[items < 0])
    events[:, PARENT] = np.where(parents == NOTHING, NO_CELL, beside(parents))
    return events
