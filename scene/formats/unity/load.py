"""The steps from a Unity file to a scene.

`text` and `binary` turn a file into records, `prefabs` expands instances, `tree` links the GameObjects,
`colliders` makes the scene's objects, `grid_script` and `walkers` read what the scene's scripts say,
`astar_graphs` reads its graphs, and `navmesh_bakes` reads what its NavMeshes are made from.
"""

from contextlib import closing
from pathlib import Path

from scene.formats.unity.assets import Assets
from scene.formats.unity.astar_graphs import find_graphs
from scene.formats.unity.colliders import ObjectBuilder
from scene.formats.unity.grid_doubts import not_understood
from scene.formats.unity.grid_script import find_grids
from scene.formats.unity.navmesh_bakes import Bakes
from scene.formats.unity.omissions import Omissions
from scene.formats.unity.prefabs import expand
from scene.formats.unity.project import Project
from scene.formats.unity.tree import game_objects
from scene.formats.unity.upright import lay_flat, upright_notes
from scene.formats.unity.walkers import find_walkers
from scene.navigation import COLLIDERS, Navigation
from scene.notes import about_colliders
from scene.scene import Scene, assemble
from scene.settings import Settings
from scene.support.values import folded


def read_unity(path: Path, navigation: str | None = None, up: str = "y") -> Scene:
    """Return a .unity or .prefab file as a scene, with all that it could navigate by.

    It follows its likeliest grid script, or the one that `navigation` names. Otherwise its settings are the defaults.
    An `up` of "z" lays flat a level that was built in the XY plane.
    """
    with closing(Project(path)) as project:
        return _read(project, navigation, up)


def _read(project: Project, asked: str | None, up: str) -> Scene:
    assets = Assets(project)
    records = expand(project.scene, assets)
    objects, by_id = game_objects(records)
    if up == "z":
        lay_flat(objects)
    omissions = Omissions(project.layers)
    builder = ObjectBuilder(assets, records, omissions)
    for item in objects:
        builder.add(item)

    grids = find_grids(objects)
    used = {item.layer for item in objects}
    navigations = [
        Navigation(name, grid.settings(project.layers, used), **find_walkers(objects, by_id, grid, builder.is_scenery))
        for name, grid in grids.items()
    ]
    applied = next((item for item in navigations if asked is None or folded(asked) == folded(item.name)), None)
    # A graph is placed by its own settings, so it does not turn with the level.
    graphs, graph_notes = find_graphs(objects, by_id, project) if up == "y" else ([], [])
    navigations += graphs
    if applied:
        grid = grids[applied.name]
        settings, penalised = applied.settings, grid.penalties.keys() - grid.mask
        walkers = {"player": applied.player, "target": applied.target, "agents": applied.agents}
        doubts = grid.notes(project.layers, builder.solid_layers)
    else:
        settings, penalised = Settings(), set()
        walkers = find_walkers(objects, by_id, None, builder.is_scenery)
        doubts = [] if navigations or graph_notes or asked else not_understood(objects, project.layers)
    builder.add_terrains(settings)
    omitted = omissions.notes(solid=builder.solid_layers, penalised=penalised)
    notes = [*project.notes, *graph_notes, *map(about_colliders, (*omitted, *builder.notes, *doubts))]

    bakes = Bakes(objects, records, builder, assets)
    baked, placed = bakes.navigations([COLLIDERS, *(item.name for item in navigations)], by_id)
    notes += [] if navigations or asked else bakes.notes
    level = assemble(placed, builder.parents, notes=notes, settings=settings, **walkers)
    if applied or not graphs:
        level = level._inner.with_notes([*notes, *upright_notes(level)])
    return level._inner.but(
        triggers=frozenset(builder.triggers), navigations=(*navigations, *baked), navigation=applied
    )
