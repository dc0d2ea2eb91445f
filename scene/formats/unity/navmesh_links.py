"""NavMeshLinks and OffMeshLinks, which Unity adds to a bake when the game runs."""

import math
from collections.abc import Sequence

from scene.errors import SceneError
from scene.formats.unity.navmesh_components import LINK, running
from scene.formats.unity.navmesh_project import NOT_WALKABLE_AREA
from scene.formats.unity.records import OFF_MESH_LINK, Fields, flag, number, ref, vector, whole
from scene.formats.unity.tree import GameObject
from scene.notes import Note
from scene.sections import Link, read_link
from scene.support.values import Vector

_LEAST_COST = 0.001  # Metres. Unity allows a link that costs nothing.


def find_links(
    objects: list[GameObject], by_id: dict[int, GameObject], agent_type: int, costs: Sequence[float]
) -> tuple[list[Link], list[Note]]:
    """The links that one type of agent may take, where each area has these `costs`, and those that cannot be read."""
    links, notes = [], []
    for kind, label, read in ((LINK, LINK, _navmesh_link), (OFF_MESH_LINK, "OffMeshLink", _off_mesh_link)):
        for item, fields in running(objects, kind):
            try:
                area = whole(fields, "m_Area" if kind == LINK else "m_AreaIndex") & 31
                is_open = flag(fields, "m_Activated", True) and area != NOT_WALKABLE_AREA and costs[area] < math.inf
                if is_open and whole(fields, "m_AgentTypeID") == agent_type:
                    links += read(item, fields, by_id, costs[area])
            except SceneError as error:
                notes.append(Note(f"the {label} on {item.path!r} is left out: {error}"))
    return links, notes


def _navmesh_link(item: GameObject, fields: Fields, by_id: dict[int, GameObject], area_cost: float) -> list[Link]:
    def end(name: str) -> Vector:
        if ref(fields, f"m_{name}Transform").id:
            return _position(by_id.get(ref(fields, f"m_{name}Transform").id))
        origin = _position(item)
        x, y, z = (item.pose.rotation @ vector(fields, f"m_{name}Point") + origin).tolist()
        return x, y, z

    override = number(fields, "m_CostModifier", -1) if flag(fields, "m_IsOverridingCost", True) else -1
    keys = {"both_ways": flag(fields, "m_Bidirectional", True), "width": abs(number(fields, "m_Width")) or None}
    return [_link(item, end("Start"), end("End"), area_cost if override < 0 else override, keys)]


def _off_mesh_link(item: GameObject, fields: Fields, by_id: dict[int, GameObject], area_cost: float) -> list[Link]:
    ends = [ref(fields, name).id for name in ("m_Start", "m_End")]
    if not all(ends):
        return []  # Unity makes nothing of it either.
    start, goal = (_position(by_id.get(end)) for end in ends)
    override = number(fields, "m_CostOverride", -1)
    keys = {"both_ways": flag(fields, "m_BiDirectional", True)}
    return [_link(item, start, goal, area_cost if override < 0 else override, keys)]


def _link(item: GameObject, start: Vector, goal: Vector, cost_factor: float, keys: Fields) -> Link:
    cost = None if cost_factor == 1 else max(math.dist(start, goal) * cost_factor, _LEAST_COST)
    return read_link({"name": item.name or None, "from": start, "to": goal, "cost": cost} | keys, 1)


def _position(item: GameObject | None) -> Vector:
    if item is None or item.unplaced:
        raise SceneError(item.unplaced if item else "one of its ends is not in the scene; assign it again in Unity")
    return item.world_position
