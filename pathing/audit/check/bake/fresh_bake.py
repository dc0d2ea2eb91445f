"""The finding for each of a scene's bakes: it matches, it is stale, or it cannot be told."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pathing.audit.check.bake.changed_settings import as_saved, changed_settings, lost_links
from pathing.audit.check.bake.changes import BakeComparison, Change
from pathing.audit.check.report import Finding, FindingInner, Outcome
from scene import Scene, SceneError
from scene.formats.unity.navmesh_data import read_navmesh_data
from scene.navigation import Bake, Navigation
from scene.settings import Settings
from scene.support.words import counted, listing

NAME = "The baked NavMesh matches the scene"
_MOST_NAMED = 5
_WIDEST = 250.0  # Metres that a model is taken to reach from its origin.


def bake_findings(label: str, level: Scene, *, is_required: bool) -> Iterator[Finding]:
    """A stale bake is a warning, unless a fresh one `is_required`. If a navigation was named, only that is judged."""
    inner = level._inner
    judged = [
        item for item in inner.navigations if item.bake and (item is inner.navigation or not inner.navigation_is_asked)
    ]
    if is_required and not judged:
        yield Finding(label, NAME, "fail", "the scene has no NavMesh to judge")
    for navigation in judged:
        name = f"{NAME} ({navigation.name})" if len(inner.navigations) > 1 else NAME
        yield _judged(partial(Finding, label, name), level, navigation, is_required)


def _judged(finding: partial[Finding], level: Scene, navigation: Navigation, is_required: bool) -> Finding:
    bake = navigation.bake
    assert bake is not None
    stale: Outcome = "fail" if is_required else "warning"
    if bake.asset is None:
        return finding("fail" if is_required else "skip", "this NavMesh has no saved bake to compare with")
    try:
        data = read_navmesh_data(bake.asset).placed(bake.origin, bake.rotation)
        saved, settings = data.settings, navigation.settings
        reasons = [] if bake.agent_is_unknown else list(changed_settings(saved, settings))
        settings = as_saved(saved, settings) if reasons or bake.agent_is_unknown else settings
        reasons += [] if bake.agent_is_unknown or bake.unread else lost_links(data.links.kinds, settings)
        level = level._inner.but(navigation=navigation, fields=level._inner.fields | {"links": ()})
        comparison = BakeComparison(level, settings, bake, data)
        changes, least = comparison.changes(), saved.min_region_area
        if changes and least is not None and not math.isclose(least, bake.min_region_area, rel_tol=1e-3):
            reasons.append(f"the least region was {least:g} and is now {bake.min_region_area:g} square metres")
            changes = BakeComparison(level, settings, replace(bake, min_region_area=least), data).changes()
    except SceneError as error:
        return finding(stale, f"not compared: {error}")
    if not changes and not reasons:
        return finding("pass", f"{counted(len(data.corners), 'polygon')} in {bake.asset.name}")
    certain = [change for change in changes if change.is_certain or not _unread_near(bake, change)]
    if not certain and not reasons:
        cause = f"what could not be read may explain the difference: {listing(_unread_near(bake, changes[0]), 3)}"
        outcome: Outcome = "warning" if is_required else "skip"
        return _about(partial(finding, outcome), [f"cannot tell, as {cause}"], changes, settings)
    if certain and not comparison.has_sources:
        reasons.append("no object is a source of it now, so a new bake would be empty")
    return _about(partial(finding, stale), ["it is stale; bake it again", *reasons], certain, settings)


def _unread_near(bake: Bake, change: Change) -> list[str]:
    """The unread sources that could reach a patch, the nearest first. Nothing is known of their sizes."""
    gaps = {one.path: math.dist(one.position, change.place.middle) if one.position else _WIDEST for one in bake.unread}
    return sorted((path for path in gaps if gaps[path] <= _WIDEST + math.sqrt(change.place.area)), key=gaps.__getitem__)


def _about(finding: partial[Finding], lines: list[str], changes: list[Change], settings: Settings) -> Finding:
    rest = len(changes) - _MOST_NAMED
    lines = [*lines, *(change.words for change in changes[:_MOST_NAMED]), *[f"and {rest:,} more"] * (rest > 0)]
    if not changes:
        return finding("\n".join(lines))
    objects = tuple(dict.fromkeys(change.object for change in changes if change.object))
    patch = np.vstack([change.place.points for change in changes]), 2 * settings.node_radius
    return finding("\n".join(lines), objects, changes[0].place.middle, _inner=FindingInner(patch=patch))
