"""load_navmesh: a NavMesh that Unity baked, placed in the world with its costs and links."""

import os
from contextlib import closing
from pathlib import Path

import numpy as np

from pathing.routing.carving import carvers_of
from pathing.routing.navmesh import NavMesh, PlacedBake, navmesh_of_bake
from pathing.search.polyanya.bake_mesh import BakeLink, BakeMesh
from scene import Scene, SceneError, load_scene
from scene.errors import emit, located
from scene.formats.choosing import named_navigation
from scene.formats.load import is_bake
from scene.formats.unity.navmesh_data import NavMeshData, read_navmesh_data
from scene.formats.unity.navmesh_project import NavMeshProject, read_navmesh_project
from scene.formats.unity.project import Project
from scene.navigation import Navigation
from scene.sections import link_label
from scene.shapes.transforms import rotation_matrix
from scene.support import values
from scene.support.arrays import Floats
from scene.support.words import counted, listing


def load_navmesh(
    source: Scene | str | os.PathLike[str], *, navigation: str | os.PathLike[str] | None = None
) -> NavMesh:
    """Open a NavMesh as Unity baked it, to draw, save or give to `find_path`.

    From a Scene or its path, it stands where the scene puts it, with the scene's links and area costs. `navigation`
    chooses among several bakes, as for `load_scene`. A bare `.asset` stands where it was baked, with only the links
    that the bake generated. Obstacles do not carve it; a warning names those that would.

    >>> load_navmesh("tutorial")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    scene.errors.SceneError: tutorial: this scene has no baked NavMesh; ...
    """
    if not isinstance(source, Scene | str | os.PathLike):
        raise values.wrong("source", "a Scene, or the path of a scene or a baked NavMesh", source)
    if not isinstance(navigation, str | os.PathLike | None):
        raise values.wrong("navigation", "a name or a path", navigation)
    name = None if navigation is None else os.fspath(navigation)
    if not isinstance(source, Scene) and is_bake(source):
        if name is not None:
            raise ValueError(f"navigation chooses among a scene's bakes, and {os.fspath(source)} is one bake")
        mesh = _of_asset(Path(os.path.expanduser(source)))  # noqa: PTH111 (Path's own raises for "~old.asset")
    else:
        level = source if isinstance(source, Scene) else load_scene(source, navigation=name)
        with located(level._inner.source if isinstance(source, Scene) else os.fspath(source)):
            mesh = _of_scene(level, _chosen(level, name))
    emit(mesh._inner.warnings)
    return mesh


def _chosen(level: Scene, name: str | None) -> Navigation:
    """The one named, or else the scene's own, or else the likeliest that has been baked."""
    bakes = [item for item in level._inner.navigations if item.bake]
    own = level._inner.navigation
    if name is not None:
        own = named_navigation(level, name)
        if own is None or own.bake is None:
            others = f"choose from {listing([item.name for item in bakes])}" if bakes else "the scene has none"
            raise SceneError(f"navigation {name!r} is not a NavMesh; {others}")
    if own and own.bake and (own.bake.asset or name is not None or level._inner.navigation_is_asked):
        return own
    if not bakes:
        raise SceneError("this scene has no baked NavMesh; build_navmesh(build_grid(level)) makes a navmesh of it")
    return next((item for item in bakes if item.bake and item.bake.asset), bakes[0])


def _read(path: Path) -> tuple[NavMeshData, NavMeshProject, list[str]]:
    with closing(Project(path)) as project:
        data, shared = read_navmesh_data(path, project), read_navmesh_project(project)
    return data, shared, [] if len(data.corners) else [f"{path.name} is empty: the bake found nowhere to walk"]


def _of_asset(path: Path) -> NavMesh:
    data, shared, warnings = _read(path)
    costs = np.array(shared.costs)
    rotation = data.saved_rotation if data.saved_rotation and any(data.saved_rotation) else (0, 0, 0, 1)
    mesh = BakeMesh(data, costs[data.areas], _generated_links(data, costs))
    bake = PlacedBake(
        mesh, np.array(data.saved_position or (0.0, 0, 0)), rotation_matrix(rotation), shared.areas, costs
    )
    if data.areas.any() or len(data.links.ends):
        warnings += shared.notes
    return navmesh_of_bake(bake, None, tuple(warnings))


def _of_scene(level: Scene, navigation: Navigation) -> NavMesh:
    assert navigation.bake is not None
    if navigation.bake.asset is None:
        raise SceneError(
            f"{navigation.name!r} has not been baked, or its asset is missing; bake it in Unity, "
            "or predict it with build_navmesh(build_grid(level))"
        )
    data, shared, warnings = _read(navigation.bake.asset)
    areas = (*navigation.bake.areas, *shared.areas[len(navigation.bake.areas) :])
    settings = level.settings if navigation is level._inner.navigation else navigation.settings
    given = {values.folded(area): cost for area, cost in (settings.costs or {}).items()}
    costs = np.array([given.get(values.folded(area), cost) for area, cost in zip(areas, shared.costs, strict=False)])
    origin, turn = np.array(navigation.bake.origin), rotation_matrix(navigation.bake.rotation)

    links, labels = [], []
    for number, link, ends in level._inner.active_links(navigation):
        start, end = (np.array(ends) - origin) @ turn
        links.append(BakeLink(start, end, link.name, "link", link.both_ways, cost=link.cost, width=link.width or 0.0))
        labels.append(link_label(link.name, number))
    mesh = BakeMesh(data, costs[data.areas], [*links, *_generated_links(data, costs)])
    bake = PlacedBake(mesh, origin, turn, areas, costs)

    if idle := [labels[number] for number in np.setdiff1d(np.arange(len(links)), mesh.lanes.links)]:
        warnings.append(
            f"{counted(len(idle), 'link')} cannot be taken, as an end is off the mesh: {'; '.join(idle[:5])}"
        )
    if carvers := carvers_of(level, navigation, bake):
        warnings.append(
            f"when the game runs, {listing(carvers, most=5)} will carve this NavMesh, and routes here go through; "
            "build_grid predicts it with the holes"
        )
    return navmesh_of_bake(bake, level, tuple(warnings))


def _generated_links(data: NavMeshData, costs: Floats) -> list[BakeLink]:
    links = data.links
    rows = zip(links.ends, links.kinds, links.both_ways.tolist(), costs[links.areas].tolist(), strict=True)
    return [BakeLink(start, end, None, kind, both_ways, factor) for (start, end), kind, both_ways, factor in rows]
