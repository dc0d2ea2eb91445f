"""Pictures of navmeshes: a grid's as its triangles, and a bake by area, with its polygons and links."""

from collections.abc import Sequence

import numpy as np

from pathing.cells.links import KINDS
from pathing.routing.navmesh import NavMesh, PlacedBake, build_navmesh
from pathing.routing.route import Route, is_by
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import depth_bias, thickness
from pathing.view.drawing.coloring import Coloring, LegendLine
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.links import arcs_between, arrows_along
from pathing.view.drawing.parts import Part, light, merged, plain, shaded
from scene.formats.unity.navmesh_data_tile import next_corners
from scene.support.arrays import Bytes, Floats
from scene.support.words import counted, one_line

_UP = np.array([0, 1, 0])
_ON_EDGE = 1e-3  # Metres.


def draw_navmesh(drawing: Drawing, mesh: NavMesh) -> None:
    if mesh._inner.bake is not None:
        _draw_bake(drawing, mesh, mesh._inner.bake)
        return
    # The triangles take the place of the cells.
    assert mesh._inner.grid is not None
    cells, count = mesh._inner.grid._inner.cells, len(mesh.triangles)
    drawing.set_coloring(Coloring(np.zeros(len(cells), np.uint32)))
    vertices = drawing.feet(mesh.vertices) if cells.height is None else mesh.vertices + _UP * thickness(cells)
    faces = _faces(vertices[mesh.triangles], palette.rgb(palette.NAVMESH), np.arange(count))
    drawing.put("navmesh", faces, LegendLine(palette.NAVMESH, "navmesh"))
    sides = np.unique(np.sort(mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1), axis=0)
    drawing.put("navmesh edges", plain(vertices + _UP * 2 * depth_bias(cells), sides, palette.NAVMESH_EDGE))
    drawing.set_status(f"{drawing.summary}\n{count:,} triangles over {round(mesh.area, 2):,.10g} m²")


def erase_navmesh(drawing: Drawing) -> None:
    for name in ("navmesh", "navmesh edges"):
        drawing.put(name, None)


def navmeshes_of(routes: Sequence[Route]) -> list[NavMesh]:
    """The triangles behind those of a grid's routes that were found on a navmesh."""
    return [build_navmesh(route._inner.grid) for route in routes if is_by(route, "navmesh")]


def _faces(corners: Floats, colors: Bytes, groups: np.ndarray) -> Part:
    """(n, 3, 3) triangles, lit, in tints that tell neighbouring groups apart."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    # Steps of the golden ratio never bring two near numbers the same tint.
    tinted = shaded(colors, light(normals) * (1 - 0.12 * (groups * 0.618 % 1)))
    return Part(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), tinted.repeat(3, axis=0))


def _draw_bake(drawing: Drawing, mesh: NavMesh, bake: PlacedBake) -> None:
    data = bake.mesh.data
    used = np.unique(data.areas)
    # The first area keeps its colour, and the others that are there share the rest out.
    others = palette.AREAS[1:]
    colors = {area: others[place % len(others)] for place, area in enumerate(used[used > 0].tolist())}
    colors[0] = palette.AREAS[0]
    by_area = np.array([palette.rgb(colors.get(area, palette.INK)) for area in range(len(bake.areas))])
    owners = data.triangle_polygons
    faces = _faces(mesh.vertices[mesh.triangles], by_area[data.areas[owners]], owners)
    drawing.put("bake", faces, *(LegendLine(colors[area], _area_name(bake, area)) for area in used.tolist()))
    outlines = bake.to_world(_outlines(bake)) + _UP * 0.02 * mesh._inner.marker_width
    drawing.put("bake edges", plain(outlines, np.arange(outlines.size // 3).reshape(-1, 2), palette.NAVMESH_EDGE))
    arrows, entries = _link_arrows(mesh, bake)
    drawing.put("bake links", arrows, *entries)
    words = f"{counted(len(data.corners), 'polygon')} over {mesh.area:,.1f} m², for an agent {data.settings.radius:g} m"
    drawing.set_status("\n".join(filter(None, (drawing.summary, f"{words} in radius"))))


def _area_name(bake: PlacedBake, area: int) -> str:
    cost = bake.costs[area]
    return one_line(bake.areas[area]) + ("" if cost == 1 else ", closed" if cost == np.inf else f", cost {cost:g}")


def _outlines(bake: PlacedBake) -> Floats:
    """(n, 2, 3): the edges of the detail triangles that lie along their polygon's, and so follow the surface."""
    data = bake.mesh.data
    sides = data.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2, 3)
    corners = data.corners[data.triangle_polygons.repeat(3)]
    starts = data.vertices[corners, ::2]
    along = data.vertices[next_corners(corners), ::2] - starts
    offsets = sides[:, None, :, ::2] - starts[:, :, None]
    aside = along[..., None, 0] * offsets[..., 1] - along[..., None, 1] * offsets[..., 0]
    return sides[(np.abs(aside).max(axis=2) < _ON_EDGE * np.linalg.norm(along, axis=2)).any(axis=1)]


def _link_arrows(mesh: NavMesh, bake: PlacedBake) -> tuple[Part | None, list[LegendLine]]:
    """Each link where it was put, whatever its width. One that cannot be taken is grey."""
    links, width = bake.mesh.links, mesh._inner.marker_width
    usable = set(bake.mesh.lanes.links.tolist())
    kinds = [link.kind if number in usable else "blocked link" for number, link in enumerate(links)]
    parts, entries = [], []
    for kind, color in zip((*KINDS, "blocked link"), (*palette.LINKS, palette.PATROL), strict=True):
        own = [link for link, its_kind in zip(links, kinds, strict=True) if its_kind == kind]
        ends = [(link.start, link.end) for link in own] + [(link.end, link.start) for link in own if link.both_ways]
        if ends:
            tails, heads = bake.to_world(np.array(ends)).transpose(1, 0, 2)
            parts.append(arrows_along(arcs_between(tails, heads, width), 0.06 * width, color))
            entries.append(LegendLine(color, kind))
    return merged(parts), entries
