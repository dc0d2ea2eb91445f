"""The steps from a Unity file to a scene.

`text` and `binary` turn a file into records, `prefabs` expands instances, `tree` links the GameObjects,
`colliders` makes the scene's objects, and `grid_script` and `walkers` read what the scene's scripts say.
"""

from contextlib import closing
from pathlib import Path

from scene.formats.unity.assets import Assets
from scene.formats.unity.colliders import ObjectBuilder
from scene.formats.unity.grid_doubts import not_understood
from scene.formats.unity.grid_script import find_grid
from scene.formats.unity.omissions import Omissions
from scene.formats.unity.prefabs import expand
from scene.formats.unity.project import Project
from scene.formats.unity.tree import game_objects
from scene.formats.unity.walkers import find_walkers
from scene.scene import Scene, assemble
from scene.settings import Settings


def read_unity(path: Path, navigation: str | None = None) -> Scene:
    """Return a .unity or .prefab file as a scene. Without a grid script, its settings are the defaults."""
    with closing(Project(path)) as project:
        return _read(project)


def _read(project: Project) -> Scene:
    assets = Assets(project)
    records = expand(project.scene, assets)
    objects, by_id = game_objects(records)
    omissions = Omissions(project.layers)
    builder = ObjectBuilder(assets, records, omissions)
    for item in objects:
        builder.add(item)

    grid, notes = find_grid(objects)
    settings, penalised = Settings(), set()
    if grid:
        settings = grid.settings(project.layers, used={item.layer for item in objects})
        penalised = grid.penalties.keys() - grid.mask
        notes += grid.notes(project.layers, builder.solid_layers)
    else:
        notes += not_understood(objects, project.layers)
    builder.add_terrains(settings)
    omitted = omissions.notes(solid=builder.solid_layers, penalised=penalised)
    notes = [*project.notes, *omitted, *builder.notes, *notes]
    walkers = find_walkers(objects, by_id, grid)
    level = assemble(builder.objects, builder.parents, notes=notes, settings=settings, **walkers)
    return level._inner.but(triggers=frozenset(builder.triggers))
