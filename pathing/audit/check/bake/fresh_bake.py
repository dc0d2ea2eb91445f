"""The finding for each of a scene's bakes: it matches, it is stale, or it cannot be told."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from pathing.audit.check.bake.changed_settings import as_saved, changed_settings
from pathing.audit.check.bake.changes import BakeComparison, Change
from pathing.audit.check.report import Finding, FindingInner, Outcome
from scene import Scene, SceneError
from scene.formats.unity.navmesh_data import read_navmesh_data
from scene.navigation import Navigation
from scene.settings import Settings
from scene.support.words import counted, listing

NAME = "The baked NavMesh matches the scene"
_MOST_NAMED = 5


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
        return finding("fail" if is_required else "skip", "there is no saved bake to compare it with")
    try:
        data = read_navmesh_data(bake.asset).placed(bake.origin, bake.rotation)
        reasons = list(changed_settings(data.settings, navigation.settings))
        settings = as_saved(data.settings, navigation.settings) if reasons else navigation.settings
        level = level._inner.but(navigation=navigation, fields=level._inner.fields | {"links": ()})
        comparison = BakeComparison(level, settings, data)
    except SceneError as error:
        return finding(stale, f"not compared: {error}")
    changes = comparison.changes()
    if not changes and not reasons:
        return finding("pass", f"{counted(len(data.corners), 'polygon')} in {bake.asset.name}")
    certain = [change for change in changes if change.is_certain or not bake.unread]
    if not certain and not reasons:
        middle = changes[0].place.middle
        unread = sorted(bake.unread, key=lambda one: math.dist(one.position, middle) if one.position else math.inf)
        cause = f"what could not be read may explain the difference: {listing((one.path for one in unread), 3)}"
        outcome: Outcome = "warning" if is_required else "skip"
        return _about(partial(finding, outcome), [f"cannot tell, as {cause}"], changes, settings)
    if certain and not comparison.has_sources:
        reasons.append("no object is a source of it now, so a new bake would be empty")
    return _about(partial(finding, stale), ["it is stale; bake it again", *reasons], certain, settings)


def _about(finding: partial[Finding], lines: list[str], changes: list[Change], settings: Settings) -> Finding:
    rest = len(changes) - _MOST_NAMED
    lines = [*lines, *(change.words for change in changes[:_MOST_NAMED]), *[f"and {rest:,} more"] * (rest > 0)]
    if not changes:
        return finding("\n".join(lines))
    objects = tuple(dict.fromkeys(change.object for change in changes if change.object))
    patch = np.vstack([change.place.points for change in changes]), 2 * settings.node_radius
    return finding("\n".join(lines), objects, changes[0].place.middle, _inner=FindingInner(patch=patch))
