"""unwalk check"""

from pathlib import Path
from typing import Annotated

import typer

from pathing.cli.options import JsonFlag, LevelOptions, ResultOptions, refuse_to_overwrite
from pathing.cli.output import remark, say, say_json
from pathing.cli.progress import working


def check(
    scenes: Annotated[list[str], typer.Argument(metavar="SCENE", help="Files, samples or Unity project folders.")],
    level: LevelOptions,
    picture: ResultOptions,
    junit: Annotated[Path | None, typer.Option(metavar="FILE.xml", help="Write the findings as JUnit XML.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on a warning too.")] = False,
    json: JsonFlag = False,
) -> bool:
    """Run each level's checks, or the usual ones if it has none. Exits with 1 when any fails."""
    from pathing.audit.check.check import check_each
    from pathing.audit.check.report import report_json
    from pathing.audit.subject import Subject
    from scene.formats.load import SUFFIXES
    from scene.settings import read_settings

    sources: list[Path] = []
    begun: list[str] = []

    def scan(source: str) -> Subject:
        begun.append(source)
        loaded = level.load(source)
        sources.extend(loaded._inner.files)
        with working(f"Scanning {source}"):
            return Subject.of(loaded, {})

    if junit and junit.suffix.lower() in SUFFIXES:  # As when `--junit *.toml` lacks its own name.
        raise ValueError(f"--junit takes the XML file to write, and {junit} is named like a level")
    level.reading()  # Refuse a mistyped flag now, or it would be reported as a fault of each level.
    read_settings(level.settings())
    with working(lambda: f"Checking level {len(begun)}, {begun[-1]}" if begun else "Finding the levels"):
        report = check_each(list(scenes), scan)
    refuse_to_overwrite(sources, picture.screenshot)
    if json:
        say_json(report_json(report))
    elif report._inner.grid is not None or len(report.findings) > 1:
        say(report)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        report.save_junit(junit)
        remark(f"saved {junit}")
    if report._inner.grid is None:
        first, *others = report.findings
        raise ValueError("none of the levels could be opened" if others else f"{first.level}: {first.message}")
    picture.present(report)
    return bool(report) and not (strict and report.warnings)
