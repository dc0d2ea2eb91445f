"""Whether the nodes that a game loads from a graph's cache are those that a scan gives now."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from pathing.audit.blockers import blockers_of
from pathing.audit.check.report import Finding
from pathing.audit.subject import Subject
from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.scan.build import build_grid
from pathing.wording import position
from scene import Scene
from scene.errors import SceneError
from scene.formats.unity.astar_archive import read_nodes
from scene.grid_graph import GridGraph
from scene.navigation import Navigation
from scene.notes import is_unread
from scene.physics.index import Index
from scene.support.arrays import Bools, Floats, Ints
from scene.support.files import read_bytes
from scene.support.words import counted, listing

_ROUNDING = 0.002  # Metres. Unity tests in float32, so it may decide a nearer graze either way.
_LEAST_RISE = 0.1  # Metres. Less may be due to how a terrain or a round mesh is cut into triangles.


def cache_findings(label: str, subject: Subject) -> Iterator[Finding]:
    """One for each graph that is loaded from a cache or, if the user named a navigation, for that one alone."""
    level = subject.grid.scene
    assert level is not None
    inner = level._inner
    for navigation in [inner.navigation] if inner.navigation_is_asked else inner.navigations:
        if navigation and navigation.graph and navigation.graph.cache:
            own = inner.but(navigation=navigation).replace(settings=navigation.settings)
            is_same = own.settings == subject.grid.settings and navigation is inner.navigation
            yield _judged(label, subject if is_same else Subject(build_grid(own)), navigation)


def _judged(label: str, subject: Subject, navigation: Navigation) -> Finding:
    assert navigation.graph and navigation.graph.cache
    name, file = f"The cached graph matches the scene ({navigation.name})", navigation.graph.cache.name
    try:
        cached = _cached(subject.cells, navigation.graph)
    except SceneError as error:
        return Finding(label, name, "warning", f"{file} cannot be read: {error}; generate the cache again in Unity")
    if cached is None:
        return Finding(label, name, "skip", f"{file} holds only settings, and no nodes")
    walkable, heights = cached
    cells = subject.cells
    differs = _beyond_rounding(subject, walkable)
    closed, opened = np.flatnonzero(differs & walkable), np.flatnonzero(differs & ~walkable)
    moved = np.flatnonzero(walkable & cells.walkable & (np.abs(heights - cells.heights) > _LEAST_RISE))
    if not (differs.any() or len(moved)):
        return Finding(label, name, "pass", f"{file} agrees at {counted(len(cells), 'node')}")
    if any(map(is_unread, subject.grid.warnings)):
        return Finding(label, name, "skip", f"{file} differs, which may be due to what could not be read")
    blockers = (one.object for found in blockers_of(subject, closed) for one in found if one.object)
    risen = moved[cells.heights[moved] > heights[moved]]
    grounds = (subject.owner(solid).path for solid in subject.ground_under(risen)[1] if solid)
    parts = [
        (closed, "now blocked", "by", _commonest(blockers)),
        (opened, "now free", "without the inactive", _switched_off(subject, opened)),
        (moved, "at another height", "on", _commonest(grounds)),
    ]
    phrases = [
        f"{counted(len(some), 'node')} {state}, from {position(cells.center(some[0]))}"
        + (f", {word} {listing(paths, most=3)}" if paths else "")
        for some, state, word, paths in parts
        if len(some)
    ]
    message = f"the game loads {file}, which is stale: {'; '.join(phrases)}. Generate the cache again in Unity"
    objects = tuple(dict.fromkeys(path for *_, paths in parts for path in paths))
    return Finding(label, name, "warning", message, objects, cells.center(np.concatenate([closed, opened, moved])[0]))


def _cached(cells: Cells, graph: GridGraph) -> tuple[Bools, Floats] | None:
    """Whether each cell was walkable, and its height. Nodes are matched by place, as the graph may be turned."""
    assert graph.cache
    nodes = read_nodes(read_bytes(graph.cache), graph.number, len(cells))
    if nodes is None:
        return None
    own = cells.at(nodes.positions)
    if (own == NO_CELL).any() or (np.bincount(own) != 1).any():
        raise SceneError("its nodes do not lie where the graph's are")
    order = np.argsort(own)
    return nodes.walkable[order], nodes.positions[order, 1]


def _beyond_rounding(subject: Subject, walkable: Bools) -> Bools:
    """The cells that differ from the cache, and would with a slightly wider or narrower body too."""
    differs, radius = subject.cells.walkable != walkable, subject.grid.settings.agent_radius
    for change in (_ROUNDING, -_ROUNDING):
        if radius and radius + change > 0 and differs.any():
            differs &= subject.but(agent_radius=radius + change).cells.walkable != walkable
    return differs


def _switched_off(subject: Subject, cells: Ints) -> list[str]:
    """The inactive objects that would block some cells."""
    level: Scene = subject.level
    paths = {item._inner.solid: item.path for item in level.objects if item._inner.solid and not item._inner.live}
    touched = subject.rules.bodies[0].contacts(Index(list(paths)), subject.cells.centers(cells))
    return _commonest(paths[solid] for _, solid, _ in touched)


def _commonest(paths: Iterator[str]) -> list[str]:
    return [path for path, _ in Counter(paths).most_common()]
