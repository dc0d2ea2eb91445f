"""A report as one web page: its findings in a list, beside a frame that shows the chosen one in its level.

The frame holds the usual page. That is stored once, and filled with a level's data only when the level is chosen.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from pathing.audit.check.report import CheckedLevel, Finding, Report, rank_of, summary_of, tally_of
from pathing.view.drawing.drawing import CUT_ENTRY, Drawing
from pathing.view.results.dispatch import draw
from pathing.view.results.findings import VERDICTS, CloseUp, draw_finding, draw_level
from pathing.view.web.page import CUT_PARTS, SCRIPTS, Store, as_json, filled, page_data, part_data, template
from scene import Scene
from scene.support.arrays import Floats

MOST_BYTES = 20_000_000  # Of the page.
_LIST_SHARE = 0.1  # Of those bytes, for the findings' words and again for the levels'.
_MOST_LISTED = 2000
_MOST_LETTERS = 4000  # Of one text.
# Bytes as the browser unpacks them: of a level, and of its findings' own parts, beyond which only spots are marked.
_MOST_UNPACKED, _MOST_DETAIL = 300_000_000, 32_000_000


class _Row(NamedTuple):
    """A line of the list."""

    level: int
    finding: Finding | None  # None for the level as a whole.
    words: dict[str, str]


def report_page(report: Report, **options: Any) -> str:
    """The HTML for all the levels of a report, in at most `MOST_BYTES`. `options` are those of `draw`."""
    levels = report._inner.levels
    worst_first = sorted(range(len(levels)), key=lambda number: levels[number].rank)
    findings = [(number, finding) for number, level in enumerate(levels) for finding in level.findings]
    findings.sort(key=lambda pair: rank_of(pair[1]))
    rows = list(_fitting(_Row(number, one, _finding_words(one)) for number, one in findings))
    wholes = list(_fitting(_Row(number, None, _level_words(levels[number])) for number in worst_first))
    own_rows: dict[int, list[_Row]] = {}
    entries = []
    for row in (*rows, *wholes):
        own = own_rows.setdefault(row.level, [])
        entries.append({**row.words, "level": row.level, "view": len(own)})
        own.append(row)
    data: dict[str, Any] = {
        "summary": _clipped(summary_of(report)),
        "findings": entries[: len(rows)],
        "wholes": entries[len(rows) :],
        "unlisted": [len(findings) - len(rows), len(levels) - len(wholes)],
        "frame": template("page", (*SCRIPTS, "finding.js")),
        "notDrawn": "This level is not drawn, to keep the report small. Check fewer levels, or use larger cells.",
        "levels": {},
    }
    source = template("report", ("dom.js", "report.js"))
    title = _clipped(f"Checks of {levels[0].label if len(levels) == 1 else f'{len(levels):,} levels'}")
    room = MOST_BYTES - len(filled(source, title, data))
    for number in worst_first:
        if number in own_rows and (picture := _picture(levels[number], own_rows[number], options, room)):
            data["levels"][number] = picture
            room -= _size(picture)
    return filled(source, title, data)


def _fitting(rows: Iterator[_Row]) -> Iterator[_Row]:
    """The first rows, as many as the list has room for."""
    room = _LIST_SHARE * MOST_BYTES
    for row, _ in zip(rows, range(_MOST_LISTED), strict=False):
        room -= _size(row.words)
        if room < 0:
            return
        yield row


def _finding_words(finding: Finding) -> dict[str, str]:
    words = {"outcome": finding.outcome, "name": finding.name, "where": finding.level, "message": finding.message}
    return {key: _clipped(text) for key, text in words.items()} | {"badge": VERDICTS[finding.outcome]}


def _level_words(level: CheckedLevel) -> dict[str, str]:
    size = f"for {level.character}" if level.character else ""
    words = {
        "outcome": "level",
        "badge": "Level",
        "name": level.label,
        "where": size,
        "message": tally_of(level.findings),
    }
    return {key: _clipped(text) for key, text in words.items()}


def _picture(level: CheckedLevel, rows: Sequence[_Row], options: dict[str, Any], room: int) -> dict[str, Any] | None:
    """A level's data in `room` bytes: with its colliders if they fit, or else with only its cells."""
    if level.grid is None:
        return None
    drawing = Drawing()
    draw(drawing, [level.grid], **options)
    for note in ("", "Only the cells are drawn, to keep the report small."):
        if note:
            drawing.set_scene(Scene())
        store = Store()
        data = page_data([drawing], store, partial(_views, drawing, level, rows, note, store))
        if store.size <= _MOST_UNPACKED and _size(data) <= room:
            return data
    return None


def _views(
    base: Drawing, level: CheckedLevel, rows: Sequence[_Row], note: str, store: Store, origin: Floats
) -> dict[str, Any]:
    views = []
    most = store.size + _MOST_DETAIL
    for row in rows:
        drawing, close_up = base.fork(), None
        if row.finding is None:
            draw_level(drawing, level)
        else:
            close_up = draw_finding(drawing, row.finding, in_full=store.size < most)
        lines = [f"The cells are those for {level.character}.", note]
        view = _changes(base, drawing, origin, store) | {"title": "{badge}: {name}".format(**row.words), "lines": lines}
        views.append(view | {"closeUp": close_up and _close_up_data(base, close_up, origin)})
    return {"views": views}


def _changes(base: Drawing, drawing: Drawing, origin: Floats, store: Store) -> dict[str, Any]:
    """How a fork differs from the drawing that it was made of."""
    own = {name: part for name, part in drawing.parts.items() if part is not base.parts.get(name)}
    usual = {entry for entry in base.legend if entry.text not in (*base.end_names, "agent")}  # A phone does without.
    return {
        "parts": [part_data(name, part, origin, store) for name, part in own.items() if name not in CUT_PARTS],
        "without": [name for name in base.parts if name in own or name not in drawing.parts],
        "legend": [(*entry, entry in usual) for entry in drawing.legend if entry != CUT_ENTRY],
    }


def _close_up_data(drawing: Drawing, close_up: CloseUp, origin: Floats) -> dict[str, Any]:
    return {
        "focus": (close_up.middle - origin).tolist(),
        "radius": close_up.radius,
        "angles": close_up.angles,
        "notch": drawing.cutaway and drawing.cutaway.notches.index(close_up.below),
    }


def _clipped(text: str) -> str:
    return text if len(text) <= _MOST_LETTERS else f"{text[:_MOST_LETTERS]}…"


def _size(value: Any) -> int:
    """Bytes in the page, with room for the keys and numbers that go with it."""
    return len(as_json(value)) + 40
