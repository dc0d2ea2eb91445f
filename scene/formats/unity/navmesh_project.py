"""What a project's Navigation window holds: its areas and its agent types."""

from contextlib import suppress
from dataclasses import dataclass

from scene.bake_parts import NOT_WALKABLE, WALKABLE
from scene.errors import SceneError
from scene.formats.unity.project import Project, distinct
from scene.formats.unity.records import NAVMESH_PROJECT, Fields, entries, number, whole
from scene.notes import Note

NOT_WALKABLE_AREA, JUMP_AREA = 1, 2
HUMANOID = {"agentRadius": 0.5, "agentHeight": 2, "agentSlope": 45, "agentClimb": 0.75}
_BUILT_IN_AREAS: list[Fields] = [{"name": WALKABLE}, {"name": NOT_WALKABLE}, {"name": "Jump", "cost": 2}]
_LEAST_COST = 0.001


@dataclass(frozen=True)
class NavMeshProject:
    areas: tuple[str, ...]  # All 32 names.
    costs: tuple[float, ...]
    agent_types: dict[int, Fields]  # Build settings, by id.
    notes: tuple[Note, ...]


def read_navmesh_project(project: Project) -> NavMeshProject:
    """Unity's defaults stand in for whatever the project does not say."""
    fields, notes = {}, []
    try:
        fields = project.settings("NavMeshAreas.asset", NAVMESH_PROJECT)
    except SceneError as error:
        notes.append(Note(f"{error}; without it, Unity's default agent and area costs are used", "unread"))
    areas = ((entries(fields, "areas") or _BUILT_IN_AREAS) + [{}] * 32)[:32]
    written = [str(area.get("name", "")).strip() or f"Area {bit}" for bit, area in enumerate(areas)]
    # Area 1 is known by its name, so it takes that name before any other area can.
    blocked, first, *rest = distinct([NOT_WALKABLE, written[0], *written[2:]], [1, 0, *range(2, 32)])
    agent_types: dict[int, Fields] = {0: HUMANOID}
    for settings in entries(fields, "m_Settings"):
        with suppress(SceneError):  # A surface of that type reports it as unknown.
            agent_types[whole(settings, "agentTypeID")] = settings
    return NavMeshProject((first, blocked, *rest), tuple(map(_cost, areas)), agent_types, tuple(notes))


def _cost(area: Fields) -> float:
    try:
        return max(number(area, "cost", 1), _LEAST_COST)
    except SceneError:
        return 1.0
