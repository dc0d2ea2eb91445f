"""The settings of a bake that have changed since it was saved."""

import dataclasses
import math
from collections.abc import Collection, Iterator

from pathing.scan.rules import USUAL_SLOPE, USUAL_STEP
from scene.bake_parts import JUMP_AREA
from scene.formats.unity.navmesh_data import BuildSettings
from scene.settings import Settings


def changed_settings(saved: BuildSettings, settings: Settings) -> Iterator[str]:
    step, rounding = settings.get("max_step", USUAL_STEP), saved.voxel / 2 * saved.rounded
    # Unity keeps the step below the agent's height, and may have saved it so.
    is_capped = min(step, saved.climb) >= saved.height - saved.voxel
    compared = (
        ("agent's radius", saved.radius, settings.body_radius, "m", 0.0),
        ("agent's height", saved.height, settings["agent_height"], "m", rounding),
        ("step height", None if is_capped else saved.climb, step, "m", rounding),
        ("maximum slope", saved.slope, settings.get("max_slope", USUAL_SLOPE), "degrees", 0.0),
        ("voxel size", saved.voxel, 2 * settings.node_radius, "m", 0.0),
        ("drop height", saved.drop_height, settings.max_drop, "m", 0.0),
        ("jump distance", saved.jump_distance, settings.max_jump, "m", 0.0),
    )
    for name, was, now, unit, leeway in compared:
        if was is not None and now is not None and abs(was - now) > leeway + 2e-3 * max(was, now):
            yield f"the {name} was {was:.4g} {unit} and is now {now:.4g} {unit}"


def lost_links(kinds: Collection[str], settings: Settings) -> Iterator[str]:
    """`kinds` are those of the links that the bake generated."""
    is_masked = (settings.costs or {}).get(JUMP_AREA) == math.inf
    for kind, reach in (("drop", settings.max_drop), ("jump", settings.max_jump)):
        if kind in kinds and reach is None and not is_masked:
            yield f"it has {kind}s, which would no longer be generated"


def as_saved(saved: BuildSettings, settings: Settings) -> Settings:
    """The settings with the agent that the bake was made for, so that what still differs is the objects' doing."""
    return dataclasses.replace(
        settings,
        agent_radius=saved.radius,
        agent_height=saved.height,
        max_step=saved.climb,
        max_slope=settings.max_slope if saved.slope is None else saved.slope,
        node_radius=saved.voxel / 2,
    )
