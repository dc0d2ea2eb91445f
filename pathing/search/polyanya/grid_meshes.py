"""A grid's meshes: the one that is searched, which ignores heights and costs, and the one that is drawn and saved."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pathing.cells.steps import STRAIGHT_STEPS, legal_steps
from pathing.search.graph import Graph
from pathing.search.polyanya.mesh import Mesh, mesh_of, side_of, with_links
from pathing.search.polyanya.rectangles import DEPTH, FIRST, STRIDE, WIDTH, Rectangles, X, Z, rectangles_of, rings_of
from pathing.search.polyanya.relief import relief_of
from pathing.search.polyanya.rings import triangles_of
from pathing.search.polyanya.triangles import triangles_by_column, triangulate
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel


class FlatMesh(NamedTuple):
    """For a grid that `is_flat`. Both kinds are in half cells: cell (x, z) is centred on (2x + 1, 2z + 1)."""

    mesh: Mesh
    triangle_at: Any  # [x, z]: a triangle that holds each walkable cell's centre.

    def homes(self, cell: int, spot: tuple[float, float]) -> tuple[int, int]:
        """As `Mesh.homes`, for a cell's centre."""
        triangle = self.triangle_at.item(cell)
        return _homes(self.mesh.points, self.mesh.corners, self.mesh.twins, triangle, triangle + 1, *spot)

    def cells_at(self, graph: Graph, columns: Ints, triangles: Ints) -> Ints:
        return graph.cells.in_columns(columns)


class BoxMesh(NamedTuple):
    """For any grid."""

    mesh: Mesh
    rectangles: Rectangles
    owners: Ints  # Each triangle's rectangle.
    firsts: Ints  # Each rectangle's first triangle, and the number of triangles.
    site_cells: Ints

    def homes(self, cell: int, spot: tuple[float, float]) -> tuple[int, int]:
        """As `Mesh.homes`, for a spot within a cell."""
        box = self.rectangles.owners.item(cell)
        among = self.firsts.item(box), self.firsts.item(box + 1)
        return _homes(self.mesh.points, self.mesh.corners, self.mesh.twins, *among, *spot)

    def cells_at(self, graph: Graph, columns: Ints, triangles: Ints) -> Ints:
        """For each column, the nearest cell of a triangle's rectangle."""
        boxes = self.rectangles.boxes[self.owners[triangles]]
        across, up = (columns - boxes[:, [X, Z]]).clip(0, boxes[:, [WIDTH, DEPTH]] - 1).T
        return self.rectangles.cells[boxes[:, FIRST] + across * boxes[:, STRIDE] + up].astype(np.int64)


def is_flat(graph: Graph) -> bool:
    """Whether `walkable` alone gives the shape of the ground, with no heights, storeys or barred straight steps."""
    if graph.height is not None or graph.cells.stack is not None:
        return False
    straight = graph.steps & np.uint8(STRAIGHT_STEPS)
    return not graph.barred or np.array_equal(straight, legal_steps(graph.cells.but(barred=None), 4, True))


def surface_of(graph: Graph) -> tuple[Floats, Ints]:
    """Vertices, laid out as a `Found.line` is, and three of them for each triangle, anticlockwise."""
    if not is_flat(graph):
        return _kept(graph, "relief", lambda: relief_of(graph, _rectangles(graph)))
    points, corners, _ = _delaunay(graph)
    return (points - 1) / 2, corners


def mesh_for_centres(graph: Graph) -> FlatMesh | BoxMesh:
    """The quicker of the two that serves routes between the centres of a graph's cells."""
    return graph.tables.get("mesh") or graph.tables.setdefault("mesh", _quickest_mesh(graph))


def _quickest_mesh(graph: Graph) -> FlatMesh | BoxMesh:
    # A route on the flat mesh is not followed over the cells, so only a scene can tell that it takes a barred diagonal.
    if not is_flat(graph) or graph.cost is not None or graph.links or (graph.barred and not graph.sweep):
        return box_mesh(graph)
    points, corners, twins = _delaunay(graph)
    return FlatMesh(mesh_of(points[corners], twins), triangles_by_column(points, corners, graph.cells.layout.shape))


def box_mesh(graph: Graph) -> BoxMesh:
    def make() -> BoxMesh:
        rectangles = _rectangles(graph)
        points, corners, twins, owners, _ = triangles_of(rings_of(rectangles, graph.steps, graph.lattice)[0])
        firsts = np.searchsorted(owners, np.arange(len(rectangles.boxes) + 1))
        bare = BoxMesh(mesh_of(points[corners], twins), rectangles, owners, firsts, np.empty(0, np.int64))
        if graph.links is None:
            return bare
        cells, sites = np.unique(np.concatenate([graph.links.tails, graph.links.heads]), return_inverse=True)
        spots = 2.0 * graph.cells.columns(cells) + 1
        homes = np.array([bare.homes(cell, spot) for cell, spot in zip(cells.tolist(), spots.tolist(), strict=True)])
        tails, heads = sites.reshape(2, -1)
        mesh = with_links(bare.mesh, spots, homes, tails, heads, 2 * graph.links.cost / graph.least_cost)
        return bare._replace(mesh=mesh, site_cells=cells)

    return _kept(graph, "box mesh", make)


def _delaunay(graph: Graph) -> tuple[Floats, Ints, Ints]:
    return _kept(graph, "delaunay", lambda: triangulate(graph.cells.face(graph.cells.walkable)))


def _rectangles(graph: Graph) -> Rectangles:
    return _kept(graph, "rectangles", lambda: rectangles_of(graph.cells, graph.steps))


def _kept(graph: Graph, key: str, make: Callable[[], Any]) -> Any:
    return graph.tables[key] if key in graph.tables else graph.tables.setdefault(key, make())


@kernel
def _homes(points: Floats, corners: Ints, twins: Ints, first: int, stop: int, x: float, z: float) -> tuple[int, int]:
    """The triangle of a range that holds a spot, and that across the edge which it lies on, or else the same again."""
    for triangle in range(first, stop):
        other, is_inside = triangle, True
        for edge in range(3 * triangle, 3 * triangle + 3):
            side = side_of(points, corners, edge, x, z)
            is_inside &= side >= 0
            if side == 0:
                other = twins[edge] // 3
        if is_inside:
            return triangle, other
    return first, first
