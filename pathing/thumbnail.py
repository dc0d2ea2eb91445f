"""Grids and routes from above, drawn with Pillow, for the end of a notebook's cell."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageColor

from pathing.grid import Grid
from pathing.routing.ends import point_of
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.route import Route
from pathing.wording import describe_grid, describe_route
from scene.support.words import counted
from scene.thumbnail import SLAB, TopView, captioned

if TYPE_CHECKING:
    from pathing.routing.navmesh import NavMesh

# Shared with the 3D views.
WALKABLE = "#d0d3d8"
ROUTES = ("#2665f0", "#ff9414", "#e750c9", "#111929", "#30c6e7", "#6b28ad")

_ROOM_FOR_GAPS = 10  # Pixels across a cell.


def top_view_of(grid: Grid, routes: Sequence[Route] = ()) -> TopView:
    """Walkable cells in grey, darker where they cost more or lie lower, on the slab's green."""
    cells, layout = grid._inner.cells, grid._inner.layout
    plan = TopView(layout.corner, np.multiply(grid.shape, layout.width), SLAB)
    # Where each pixel lies, in cells.
    across, up = ((np.arange(count) + 0.5) * n / count for count, n in zip(plan.pixels, grid.shape, strict=True))
    x, z = across.astype(np.int64), up[::-1, None].astype(np.int64)
    shown = grid.walkable[x, z]
    if plan.pixels[0] / grid.shape[0] >= _ROOM_FOR_GAPS:
        shown &= (np.abs(across % 1 - 0.5) < 0.45) & (np.abs(up[::-1, None] % 1 - 0.5) < 0.45)
    shades = np.ones(shown.shape)
    for values, sign in ((cells.cost, 1), (cells.height, -1)):
        if values is not None and shown.any():
            seen = sign * cells.face(values)[x, z][shown]
            shades[shown] *= 1 - 0.3 * (seen - seen.min()) / max(np.ptp(seen), 1e-6)
    colors = (shades[..., None] * ImageColor.getrgb(WALKABLE)).astype(np.uint8)
    plan.image.paste(Image.fromarray(colors), mask=Image.fromarray(shown))
    for position, route in enumerate(routes):
        plan.line(route.points, ROUTES[position % len(ROUTES)], 3.5)
    for route in routes:
        if isinstance(route, MeshRoute):
            plan.ends(*route._inner.ends)
        else:
            plan.ends(*(point_of(grid, end._replace(position=None)) for end in route._inner.ends))
    return plan


def top_view_of_navmesh(mesh: "NavMesh", routes: Sequence[Route] = ()) -> TopView:
    """Its triangles in grey, the highest last."""
    spots = np.vstack([mesh.vertices, np.zeros((0 if len(mesh.vertices) else 1, 3))])[:, ::2]
    plan = TopView(spots.min(axis=0) - 1, np.ptp(spots, axis=0) + 2, SLAB)
    corners = mesh.vertices[mesh.triangles]
    for triangle in plan.place(corners[np.argsort(corners[:, :, 1].sum(axis=1))]).reshape(-1, 6).tolist():
        plan.pen.polygon(triangle, WALKABLE, WALKABLE)
    for position, route in enumerate(routes):
        plan.line(route.points, ROUTES[position % len(ROUTES)], 3.5)
        if isinstance(route, MeshRoute):
            plan.ends(*route._inner.ends)
    return plan


def bundle_of(thing: Grid | Route) -> dict[str, Any]:
    if isinstance(thing, MeshRoute):
        return captioned(top_view_of_navmesh(thing._inner.mesh, [thing]), describe_route(thing))
    grid, routes = (thing, []) if isinstance(thing, Grid) else (thing._inner.grid, [thing])
    words = describe_grid(thing) if isinstance(thing, Grid) else describe_route(thing)
    cells = grid._inner.cells
    if hidden := int(cells.walkable[cells.face_count :].sum()):
        others = counted(hidden, "walkable cell")
        words += f"\nThe picture shows the face, one surface to a column. show() also draws the {others} that it hides."
    return captioned(top_view_of(grid, routes), words)
