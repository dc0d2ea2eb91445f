"""check: a level's own rules, or the usual ones when it has written none."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pathing.audit.check.bake.fresh_bake import bake_findings
from pathing.audit.check.graph_cache import cache_findings
from pathing.audit.check.lints import lints
from pathing.audit.check.report import Finding, FindingInner, Report, ReportInner
from pathing.audit.check.route_checks import RouteChecker
from pathing.audit.subject import Level, Subject
from pathing.grid import Grid
from scene import Scene
from scene.errors import SceneError, quietly
from scene.formats.folders import levels_in
from scene.notes import is_unread
from scene.settings import read_settings
from scene.support.words import counted


def check(*levels: Level | Iterable[Level], **settings: Any) -> Report:
    """Run each level's `[[checks]]`. With none written, check that the player reaches the target and that nothing on
    the mask was unreadable, and warn of the usual mistakes.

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
    findings: list[Finding] = []
    drawn = ReportInner()
    for label, level in _listed(levels):
        started = time.perf_counter()
        try:
            if isinstance(level, SceneError):
                raise level
            with quietly():  # The report has the warnings.
                subject = scan(level)
                own = tuple(_timed(_findings(label, subject), started))
        except (ValueError, OSError, ImportError) as error:
            unopened = Finding(label, "The level opens", "error", str(error).removeprefix(f"{label}: "))
            findings += _timed([unopened], started)
            continue
        # Routes keep their grid alive, which a folder of large levels cannot afford.
        findings += (replace(finding, _inner=FindingInner(seconds=finding._inner.seconds)) for finding in own)
        if drawn.grid is None or (all(drawn.findings) and not all(own)):
            drawn = ReportInner(subject.grid, own)
    return Report(tuple(findings), drawn)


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


def _findings(label: str, subject: Subject) -> Iterator[Finding]:
    grid, level = subject.grid, subject.grid.scene
    finding = partial(Finding, label)
    if level is None:
        yield finding("The player reaches the target", "skip", "this grid has no scene")
        return
    checker = RouteChecker(label, subject)
    unread = [note for note in grid.warnings if is_unread(note)]
    if level.checks:
        for rule in level.checks:
            is_bake = rule.kind == "fresh_bake"
            yield from bake_findings(label, level, is_required=True) if is_bake else checker.written(rule)
        if unread:
            yield finding("Something on the mask was not read", "warning", "\n".join(unread))
    else:
        yield (reach := checker.usual())
        count = counted(len(subject.index.solids(subject.mask)), "source" if subject.rules.is_bake else "collider")
        outcome: Any = "fail" if unread else "pass"
        yield finding("Everything on the mask was read", outcome, "\n".join(unread) or count)
        yield from bake_findings(label, level, is_required=False)
        for lint in lints(subject, reach._inner.route, checker.ever_open):
            yield finding(lint.name, "warning", lint.message, lint.objects, lint.position)
    yield from cache_findings(label, subject)
    read = level._inner.notes_of(level._inner.navigation_for(grid.settings))
    for note in grid.warnings:
        if not is_unread(note):
            name = "From reading" if note in read else "The grid may miss the level"
            yield finding(name, "warning", note)
