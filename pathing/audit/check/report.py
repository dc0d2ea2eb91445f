"""Report: what `check` found, as text, as JSON and as JUnit XML."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple
from xml.etree import ElementTree

from pathing.audit.explain.explanation import Explanation, explanation_json
from pathing.grid import Grid
from pathing.routing.route import Route
from scene.support.arrays import Floats
from scene.support.files import replacing
from scene.support.values import Vector
from scene.support.words import listing

Outcome = Literal["pass", "fail", "error", "warning", "skip"]
_COUNTED = {"pass": "passed", "fail": "failed", "error": "not opened", "warning": "to look at", "skip": "skipped"}
_WORST_FIRST = ("error", "fail", "warning", "pass", "skip")
_COLUMNS = ("level", "name", "outcome", "message", "objects", "position")
_UNTESTED = "no route was tested"
_TO_TEST = "Give a level a player and a target, or write [[checks]] between two places."
# What XML cannot hold even when escaped, with the other controls, which a CI page would hide or obey.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class FindingInner(NamedTuple):
    route: Route | None = None  # Kept only for the levels that the report can draw.
    seconds: float = 0.0  # Since the finding before it, so a level's first includes its scan.
    patch: tuple[Floats, float] | None = None  # The (n, 3) middles of squares to mark, and their width.
    agents: tuple[str, ...] = ()  # The names of those that it is about.


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """The outcome of one check on one level. An "error" is a file that could not be opened or scanned."""

    level: str
    name: str
    outcome: Outcome
    message: str
    objects: tuple[str, ...] = ()  # The paths of those that it is about.
    position: Vector | None = None
    explanation: Explanation | None = None  # For a route that should be there and is not.
    _inner: FindingInner = field(default_factory=FindingInner)

    def __bool__(self) -> bool:
        return self.outcome not in ("fail", "error")

    def __repr__(self) -> str:
        word = self.outcome if self else self.outcome.upper()
        # Escaped, so that a name cannot pass itself off as another line of the report.
        head = f"{word:8}{_one_line(self.name)}"
        if self and "\n" not in self.message:
            return f"{head}: {self.message}"
        return f"{head}\n{textwrap.indent(self.message, ' ' * 10)}"


class CheckedLevel(NamedTuple):
    label: str
    findings: tuple[Finding, ...]
    character: str | None = None  # Its size, in words. None if the level could not be opened.
    routes_tested: int = 0
    grid: Grid | None = None  # To draw. None also when there was no room to keep it.

    @property
    def rank(self) -> int:
        """That of its worst finding."""
        return min(map(rank_of, self.findings), default=len(_WORST_FIRST))

    @property
    def heading(self) -> str:
        return f"Checks of {_one_line(self.label)}" + (f", for {self.character}:" if self.character else ":")


class ReportInner(NamedTuple):
    levels: tuple[CheckedLevel, ...] = ()

    @property
    def drawn(self) -> CheckedLevel | None:
        """The level for a single picture: the first of the worst. None if none could be opened."""
        return min((one for one in self.levels if one.grid is not None), key=lambda one: one.rank, default=None)

    @property
    def grid(self) -> Grid | None:
        return self.drawn.grid if self.drawn else None

    @property
    def routes_tested(self) -> int:
        return sum(level.routes_tested for level in self.levels)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The findings for one or more levels, in order. True when none failed; warnings and skips do not count."""

    findings: tuple[Finding, ...]
    _inner: ReportInner = field(default_factory=ReportInner)

    @property
    def failures(self) -> tuple[Finding, ...]:
        """The checks that failed, and the files that could not be opened."""
        return tuple(finding for finding in self.findings if not finding)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.outcome == "warning")

    def table(self) -> dict[str, list[Any]]:
        """Columns for `pandas.DataFrame`, with a row for each finding, named as its attributes."""
        return {name: [getattr(finding, name) for finding in self.findings] for name in _COLUMNS}

    def save_junit(self, path: str | os.PathLike[str]) -> None:
        """Write JUnit XML, with a suite for each level. A warning is a passed case that has output."""
        cases = list(self.findings)
        if not self._inner.routes_tested:
            cases.append(Finding("unwalk", "A route was tested", "skip", summary_of(self)))
        root = _tallied("testsuites", "unwalk", cases)
        taken: Counter[tuple[str, str]] = Counter()
        for level, findings in _by_level(cases):
            suite = _tallied("testsuite", level, findings)
            root.append(suite)
            for finding in findings:
                name = _unused_name(_text(level), _text(finding.name), taken)
                case = ElementTree.SubElement(
                    suite, "testcase", classname=_text(level), name=name, time=_time([finding])
                )
                message = _text(finding.message)
                if tag := {"fail": "failure", "error": "error", "skip": "skipped"}.get(finding.outcome):
                    ElementTree.SubElement(case, tag, message=message.partition("\n")[0]).text = message
                else:
                    ElementTree.SubElement(case, "system-out").text = f"{finding.outcome}: {message}"
        ElementTree.indent(root)
        with replacing(path) as draft:
            draft.write_bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        lines = []
        headings = {level.label: level.heading for level in self._inner.levels}
        for level, findings in _by_level(self.findings):
            lines.append(headings.get(level, _one_line(level)))
            lines += (textwrap.indent(repr(finding), "  ") for finding in findings)
        return "\n".join([*lines, summary_of(self)])


def rank_of(finding: Finding) -> int:
    """A key that sorts the worst first."""
    return _WORST_FIRST.index(finding.outcome)


def tally_of(findings: Iterable[Finding]) -> str:
    counts: Counter[str] = Counter(finding.outcome for finding in findings)
    return ", ".join(f"{counts[key]:,} {words}" for key, words in _COUNTED.items() if counts[key])


def summary_of(report: Report) -> str:
    """A report's last line. It does not read as a clean pass where no route was tested."""
    tally = tally_of(report.findings)
    opened = [level for level in report._inner.levels if level.character]
    untested = [level.label for level in opened if not level.routes_tested]
    if not opened:
        return f"{tally}; {_UNTESTED}"
    if len(untested) == len(opened):
        return f"{_UNTESTED.capitalize()} ({tally}). {_TO_TEST}"
    return f"{tally}; {_UNTESTED} in {listing(untested, 3)}" if untested else tally


def report_json(report: Report) -> dict[str, Any]:
    findings = [
        {key: getattr(finding, key) for key in _COLUMNS}
        | {"explanation": None if finding.explanation is None else explanation_json(finding.explanation)}
        | {"agents": finding._inner.agents}
        for finding in report.findings
    ]
    levels = [
        {"level": level.label, "character": level.character, "routes_tested": level.routes_tested}
        for level in report._inner.levels
    ]
    return {
        "ok": bool(report),
        "failures": len(report.failures),
        "routes_tested": report._inner.routes_tested,
        "summary": summary_of(report),
        "levels": levels,
        "findings": findings,
    }


def _by_level(findings: Iterable[Finding]) -> list[tuple[str, list[Finding]]]:
    return [(level, list(own)) for level, own in groupby(findings, lambda finding: finding.level)]


def _tallied(tag: str, name: str, findings: list[Finding]) -> ElementTree.Element:
    counts = Counter(finding.outcome for finding in findings)
    tally = {"tests": len(findings), "failures": counts["fail"], "errors": counts["error"], "skipped": counts["skip"]}
    attributes = {"name": _text(name)} | {key: str(count) for key, count in tally.items()}
    return ElementTree.Element(tag, attributes, time=_time(findings))


def _time(findings: list[Finding]) -> str:
    return f"{sum(finding._inner.seconds for finding in findings):.3f}"


def _unused_name(level: str, name: str, taken: Counter[tuple[str, str]]) -> str:
    """GitLab keeps only one case of each class and name, so a later one is numbered."""
    taken[level, name] += 1
    return name if taken[level, name] == 1 else _unused_name(level, f"{name} ({taken[level, name]})", taken)


def _text(text: str) -> str:
    return _NOT_TEXT.sub(lambda match: ascii(match[0])[1:-1], text)


def _one_line(text: str) -> str:
    return _text(text).replace("\n", "\\n")
