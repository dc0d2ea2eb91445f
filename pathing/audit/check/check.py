"""check: a level's own rules, or the usual ones when it has written none."""

import heapq
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pathing.audit.check.agents import agent_findings
from pathing.audit.check.bake.fresh_bake import bake_findings
from pathing.audit.check.graph_cache import cache_findings
from pathing.audit.check.lints import lints
from pathing.audit.check.report import CheckedLevel, Finding, Report, ReportInner
from pathing.audit.check.route_checks import RouteChecker
from pathing.audit.subject import Level, Subject
from pathing.grid import Grid
from pathing.memory import is_out_of_memory
from pathing.wording import describe_character
from scene import Scene
from scene.errors import SceneError, quietly
from scene.formats.folders import levels_in
from scene.notes import is_unread
from scene.settings import read_settings
from scene.support.words import counted

# A report keeps its worst levels' grids, to draw them. A folder of large levels could not afford them all.
_MOST_KEPT = 20_000_000  # Cells.
_CELLS_AN_OBJECT = 200


def check(*levels: Level | Iterable[Level], **settings: Any) -> Report:
    """Run each level's `[[checks]]`. With none written, or one of the kind "usual", check that the player and the
    agents reach their targets and that no obstacle was unreadable, and warn of the usual mistakes.

    A level is a Scene, a Grid, a file's path, or a folder, which stands for the scenes in it. Keywords override
    `[grid]` keys. A file that cannot be opened is a failure in the report, not an exception.

    >>> report = check("tutorial")
    >>> bool(report), [finding.outcome for finding in report.findings]
    (True, ['pass', 'pass'])
    """
    read_settings(settings)
    flat = [one for level in levels for one in ([level] if _is_one(level) else level)]  # type: ignore[union-attr]
    return check_each(flat, partial(Subject.of, settings=settings))


def check_each(levels: list[Any], scan: Callable[[Any], Subject]) -> Report:
    """`check`, where `scan` opens a level."""
    if not levels:
        raise ValueError("there is no level to check")
    checked: list[CheckedLevel] = []
    kept: list[tuple[int, int, int]] = []  # A heap of the levels that have a grid, with the first to give it up on top.
    weight = 0
    for number, (label, level) in enumerate(_listed(levels)):
        checked.append(one := _checked(label, level, scan))
        if one.grid is not None:
            weight += (own := _weight(one.grid))
            heapq.heappush(kept, (-one.rank, -number, own))
        while weight > _MOST_KEPT and len(kept) > 1:
            _, last, own = heapq.heappop(kept)
            checked[-last] = _without_grid(checked[-last])
            weight -= own
    return Report(tuple(finding for one in checked for finding in one.findings), ReportInner(tuple(checked)))


def _checked(label: str, level: Any, scan: Callable[[Any], Subject]) -> CheckedLevel:
    started = time.perf_counter()
    try:
        if isinstance(level, SceneError):
            raise level
        with quietly():  # The report has the warnings.
            subject = scan(level)
            if subject.grid.scene is None:
                skipped = Finding(label, "The player reaches the target", "skip", "this grid has no scene")
                return CheckedLevel(label, (*_timed([skipped], started),), "a character", 0, subject.grid)
            checker = RouteChecker(label, subject)
            findings = tuple(_timed(_findings(label, subject, checker), started))
    except (ValueError, OSError, ImportError) as error:
        if is_out_of_memory(error):  # That is no verdict on the level.
            raise
        unopened = Finding(label, "The level opens", "error", str(error).removeprefix(f"{label}: "))
        return CheckedLevel(label, tuple(_timed([unopened], started)))
    return CheckedLevel(label, findings, describe_character(subject.grid), checker.routes_tested, subject.grid)


def _weight(grid: Grid) -> int:
    """Roughly the memory that a grid and its scene hold, in cells."""
    return len(grid._inner.cells) + _CELLS_AN_OBJECT * len(grid.scene.objects if grid.scene else ())


def _without_grid(level: CheckedLevel) -> CheckedLevel:
    """Routes keep their grid alive, so they go too."""
    findings = (replace(one, _inner=one._inner._replace(route=None, patch=None)) for one in level.findings)
    return level._replace(findings=tuple(findings), grid=None)


def _timed(findings: Iterable[Finding], since: float) -> Iterator[Finding]:
    for finding in findings:
        now = time.perf_counter()
        yield replace(finding, _inner=finding._inner._replace(seconds=now - since))
        since = now


def _is_one(level: object) -> bool:
    return isinstance(level, str | bytes | Scene | Grid) or not isinstance(level, Iterable)


def _listed(levels: list[Any]) -> Iterator[tuple[str, Any]]:
    """Each level once, with its label. A folder that holds none yields the error."""
    seen = set()
    for number, level in enumerate(levels, 1):
        if not isinstance(level, str | os.PathLike):
            scene = level.scene if isinstance(level, Grid) else level
            source = scene._inner.source if isinstance(scene, Scene) else None
            yield (source.name if source else "level") + f" {number}" * (len(levels) > 1), level
            continue
        try:
            names = levels_in(level)
        except SceneError as error:
            yield os.fspath(level), error
            continue
        yield from ((name, name) for name in names if name not in seen)
        seen.update(names)


def _findings(label: str, subject: Subject, checker: RouteChecker) -> Iterator[Finding]:
    grid, level = subject.grid, subject.scene
    finding = partial(Finding, label)
    kinds = [rule.kind for rule in level.checks]
    has_usual = not kinds or "usual" in kinds
    if has_usual:
        yield from _usual_findings(label, subject, checker, with_bake="fresh_bake" not in kinds)
    for rule in level.checks:
        if rule.kind == "fresh_bake":
            yield from bake_findings(label, level, is_required=True)
        elif rule.kind != "usual":
            yield from checker.written(rule)
    if not has_usual and (unread := list(filter(is_unread, grid.warnings))):
        yield finding(f"Something {_what_blocks(subject)} was not read", "warning", "\n".join(unread))
    yield from cache_findings(label, subject)
    read = level._inner.notes_of(level._inner.navigation_for(grid.settings))
    for note in grid.warnings:
        if not is_unread(note):
            name = "From reading" if note in read else "The grid may miss the level"
            yield finding(name, "warning", note)


def _usual_findings(label: str, subject: Subject, checker: RouteChecker, *, with_bake: bool) -> Iterator[Finding]:
    yield (reach := checker.usual())
    unread = "\n".join(filter(is_unread, subject.grid.warnings))
    count = len(subject.index.solids(subject.mask))
    read = (
        counted(count, "object") if subject.rules.is_bake else f"{counted(count, 'collider')} on the layers that block"
    )
    yield Finding(label, f"Everything {_what_blocks(subject)} was read", "fail" if unread else "pass", unread or read)
    if subject.scene.agents:
        yield from agent_findings(label, checker)
    if with_bake:
        yield from bake_findings(label, subject.scene, is_required=False)
    yield from checker.hazards.usual()
    for lint in lints(subject, reach._inner.route, checker.hazards):
        yield Finding(label, lint.name, "warning", lint.message, lint.objects, lint.position)


def _what_blocks(subject: Subject) -> str:
    return "that the NavMesh is baked from" if subject.rules.is_bake else "on the mask"
