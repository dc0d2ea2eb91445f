"""A scene's A* Pathfinding Project graphs as navigations."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from scene.errors import SceneError
from scene.formats.unity.astar_agents import Seekers, node_links
from scene.formats.unity.astar_archive import read_graphs
from scene.formats.unity.astar_settings import Scanning, Surroundings, scanning_of
from scene.formats.unity.project import Project
from scene.formats.unity.records import SCRIPT, Fields, blob, flag, integers, ref, table
from scene.formats.unity.tree import GameObject
from scene.navigation import Navigation
from scene.notes import Note, about_2d
from scene.support.files import read_bytes
from scene.support.words import listing


def find_graphs(
    objects: list[GameObject], by_id: dict[int, GameObject], project: Project
) -> tuple[list[Navigation], list[str]]:
    """The graphs, those that we mirror first, and warnings for the scene as a whole."""
    scripts = [(item, part.fields) for item in objects for part in item.components if part.kind == SCRIPT]
    found = [(item, fields) for item, fields in scripts if _data(fields)]
    if not found:
        return [], []
    owner, fields = max(found, key=lambda pair: (pair[0].live, flag(pair[1], "m_Enabled", True)))
    seekers = Seekers(objects, by_id)
    layers_of = partial(_layers_of, project.layers, {item.layer for item in objects})
    around = Surroundings(layers_of, project.triggers_block, project.rays_hit_back_faces, seekers.size)
    graphs, cache, notes = _Source(project, owner, _data(fields), around).read()
    running = [(item, fields) for item, fields in scripts if item.live and flag(fields, "m_Enabled", True)]
    updates = [item.path for item, fields in running if _blocks_nodes(fields)]
    links = node_links(running, by_id)
    navigations = []
    for number, scanning in sorted(graphs.items(), key=lambda pair: (not pair[1].graph, bool(pair[1].mismatch))):
        name, graph = f"graph {number}", scanning.graph
        unapplied = [*scanning.unapplied, *([f"the GraphUpdateScene on {listing(updates, most=3)}"] if updates else [])]
        if graph and scanning.has_its_nodes and not unapplied:  # Otherwise a cache would differ, however fresh.
            graph = replace(graph, cache=cache)
        own = [*_notes(name, scanning, unapplied), *map(Note, notes)]
        walkers = seekers.walkers(number)
        navigations.append(
            Navigation(name, scanning.settings, scanning.bake, graph=graph, links=links, notes=tuple(own), **walkers)
        )
    return navigations, [] if navigations else notes


class _Source:
    """Where the game gets its graphs from: a cache if one is linked and switched on, and otherwise the script."""

    def __init__(self, project: Project, owner: GameObject, data: Fields, around: Surroundings) -> None:
        self._project, self._data, self._around = project, data, around
        self._script = f"the A* Pathfinding Project script on {owner.path!r} in {project.label(project.scene)}"

    def read(self) -> tuple[dict[int, Scanning], Path | None, list[str]]:
        """The graphs by number, the cache that they came from, and what was wrong."""
        own, problem = {}, "has no graph; if the game makes one while it runs, that is not seen"
        try:
            own = self._graphs(archive) if (archive := _archive(self._data)) else {}
        except SceneError as error:
            problem = f"has graphs that cannot be read: {error}; save the scene again in Unity"
        notes: list[str] = []
        if cache := self._cache():
            label = self._project.label(cache)
            try:
                if cached := self._graphs(read_bytes(cache)):
                    text = f"the game loads its graphs from {label}, so its settings are used and not the Inspector's"
                    return (
                        cached,
                        cache,
                        [f"{text}, which differ; generate the cache again"] if own and own != cached else [],
                    )
            except SceneError as error:
                if cache.exists():  # Often the flag is set and the file is gone. The game then scans.
                    notes.append(f"the graph cache {label} cannot be read: {error}; the Inspector's settings are used")
        return own, None, notes if own else [*notes, Note(f"{self._script} {problem}", "unsure", keys=("unwalkable",))]

    def _graphs(self, archive: bytes) -> dict[int, Scanning]:
        graphs = {}
        for saved in read_graphs(archive):
            try:
                graphs[saved.number] = scanning_of(saved, self._around)
            except SceneError as error:
                raise SceneError(f"graph{saved.number}.json: {error}") from None
        return graphs

    def _cache(self) -> Path | None:
        with suppress(SceneError):
            if flag(self._data, "cacheStartup") and (guid := ref(self._data, "file_cachedStartup").guid):
                return self._project.locate(guid)
        return None


def _data(script: Fields) -> Fields:
    """The struct in which an AstarPath script keeps its graphs. Empty for any other script."""
    structs = (table(script, name) for name in ("data", "astarData"))
    return next((struct for struct in structs if struct.keys() & {"cacheStartup", "dataString"}), {})


def _archive(data: Fields) -> bytes:
    """The zip of the settings, which is base64 text or, in old versions, an array of bytes."""
    try:
        if text := data.get("dataString"):
            return base64.b64decode(text)
        name = "data" if data.get("data") else "upgradeData"
        return bytes(integers(data, name)) if isinstance(data.get(name), list) else blob(data, name)
    except (TypeError, ValueError):
        raise SceneError("they are not saved as base64 or as bytes") from None


def _layers_of(names: list[str], used: set[int], mask: int) -> list[str]:
    """A mask of Everything would otherwise list two dozen layers that have neither a name nor an object."""
    bits = [bit for bit in range(32) if mask >> bit & 1]
    return [names[bit] for bit in [bit for bit in bits if bit in used or names[bit] != f"Layer {bit}"] or bits]


def _blocks_nodes(script: Fields) -> bool:
    """Whether a script is a GraphUpdateScene that changes what can be walked on as the graph is scanned."""
    return flag(script, "modifyWalkability") and (flag(script, "applyOnScan") or flag(script, "applyOnStart"))


def _notes(name: str, scanning: Scanning, unapplied: list[str]) -> Iterator[Note]:
    if scanning.mismatch:
        advice = "" if scanning.has_its_nodes else "; check its routes in Unity"
        yield (about_2d if scanning.is_2d else Note)(f"{name} {scanning.mismatch}{advice}")
    if unapplied:
        text = f"{name} is scanned without {' and '.join(unapplied)}, so some cells may differ from its nodes"
        yield Note(f"{text}; block them with colliders on its mask instead")
