"""Report: what `check` found, as text, as JSON and as JUnit XML."""

import os
import re
import textwrap
from collections import Counter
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

Outcome = Literal["pass", "fail", "error", "warning", "skip"]
_COUNTED = {"pass": "passed", "fail": "failed", "error": "not opened", "warning": "to look at", "skip": "skipped"}
# What XML cannot hold even when escaped, with the other controls, which a CI page would hide or obey.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class FindingInner(NamedTuple):
    route: Route | None = None  # Kept only for the level that the report draws.
    seconds: float = 0.0  # Since the finding before it, so a level's first includes its scan.
    patch: tuple[Floats, float] | None = None  # The (n, 3) middles of squares to mark, and their width.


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


class ReportInner(NamedTuple):
    """The level to draw: the first that fails a check, or else the first. There is no grid if none could be opened."""

    grid: Grid | None = None
    findings: tuple[Finding, ...] = ()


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

    def save_junit(self, path: str | os.PathLike[str]) -> None:
        """Write JUnit XML, with a suite for each level. A warning is a passed case that has output."""
        root = _tallied("testsuites", "unwalk", list(self.findings))
        taken: Counter[tuple[str, str]] = Counter()
        for level, findings in self._by_level():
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
        for level, findings in self._by_level():
            lines += [_one_line(level), *(textwrap.indent(repr(finding), "  ") for finding in findings)]
        counts = Counter(finding.outcome for finding in self.findings)
        total = ", ".join(f"{counts[key]} {words}" for key, words in _COUNTED.items() if counts[key])  # type: ignore[index]
        return "\n".join([*lines, total])

    def _by_level(self) -> list[tuple[str, list[Finding]]]:
        return [(level, list(findings)) for level, findings in groupby(self.findings, lambda finding: finding.level)]


def report_json(report: Report) -> dict[str, Any]:
    keys = ("level", "name", "outcome", "message", "objects", "position")
    findings = [
        {key: getattr(finding, key) for key in keys}
        | {"explanation": None if finding.explanation is None else explanation_json(finding.explanation)}
        for finding in report.findings
    ]
    return {"ok": bool(report), "failures": len(report.failures), "findings": findings}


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
