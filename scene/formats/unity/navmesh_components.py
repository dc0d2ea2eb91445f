"""Finding the components that have to do with a NavMesh."""

from collections.abc import Iterable, Iterator

from scene.formats.unity.records import SCRIPT, Fields, Record, flag, integers, ref
from scene.formats.unity.tree import GameObject

SURFACE, MODIFIER, MODIFIER_VOLUME, LINK = "NavMeshSurface", "NavMeshModifier", "NavMeshModifierVolume", "NavMeshLink"
# Each script's guid, and the fields that give it away when it was copied into a project without its .meta file.
_SCRIPTS = {
    SURFACE: ("7a5ac11cc976e418e8d13136b07e1f52", {"m_AgentTypeID", "m_CollectObjects", "m_UseGeometry"}),
    MODIFIER: ("1e3fdca004f2d45fe8abbed571a8abd5", {"m_AffectedAgents", "m_OverrideArea", "m_IgnoreFromBuild"}),
    MODIFIER_VOLUME: ("35e95dc5ff2b64380880dd7ac5922847", {"m_AffectedAgents", "m_Area", "m_Size", "m_Center"}),
    LINK: ("6eeb5dc026fdf4b488bc7ae0138ab719", {"m_AgentTypeID", "m_StartPoint", "m_EndPoint", "m_Bidirectional"}),
}
_EVERY_AGENT = -1


def enabled(item: GameObject, kind: int | str) -> list[Fields]:
    """An object's enabled components of a class, or of one of the scripts above."""
    return [part.fields for part in item.components if _is(part, kind) and flag(part.fields, "m_Enabled", True)]


def running(objects: Iterable[GameObject], kind: int | str) -> Iterator[tuple[GameObject, Fields]]:
    """Those on active objects, each with its object."""
    wanted = kind if isinstance(kind, int) else SCRIPT
    parts = ((item, part) for item in objects if item.live for part in item.components if part.kind == wanted)
    return ((item, part.fields) for item, part in parts if _is(part, kind) and flag(part.fields, "m_Enabled", True))


def affects(modifier: Fields, agent_type: int) -> bool:
    listed = integers(modifier, "m_AffectedAgents") if "m_AffectedAgents" in modifier else [_EVERY_AGENT]
    return listed[:1] == [_EVERY_AGENT] or agent_type in listed


def _is(component: Record, kind: int | str) -> bool:
    if isinstance(kind, int) or component.kind != SCRIPT:
        return component.kind == kind
    guid, signs = _SCRIPTS[kind]
    return ref(component.fields, "m_Script").guid == guid or component.fields.keys() >= signs
