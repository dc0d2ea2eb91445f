"""The groups of options that commands share. A command takes a group by naming its type."""

import dataclasses
import math
import re
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pathing.cli.output import remark
from pathing.cli.progress import working

if TYPE_CHECKING:
    from pathing import Grid, NavMesh, Route, Scene

# Numbers up to a comma, even if what follows it is mistyped; or nothing but numbers, parted by spaces.
_POSITION = re.compile(r"[-−+.,，\d\s()\[\]eE]*[,，][^,]*|[\s(\[]*[-−+.\d]+(\s+[-−+.\d]+)+[\s)\]]*")

SceneArgument = Annotated[
    str,
    typer.Argument(metavar="SCENE", help="A scene file, Unity scene or project, model, tile map, ROS map, or sample."),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def option(panel: str, metavar: str | None, explanation: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=explanation, rich_help_panel=panel, show_default=False)


SnapFlag = Annotated[bool, option("Route", None, "Move a blocked or outside end to the nearest cell.", "--snap")]
RightHandedFlag = Annotated[
    bool, option("Reading", None, "Points as in Godot and three.js: in metres, with Y up.", "--right-handed")
]
PartialFlag = Annotated[bool, option("Route", None, "Go as near as possible to an unreachable goal.", "--partial")]
HeuristicOption = Annotated[
    str | None, option("Route", "NAME", "For A*: octile, manhattan, euclidean, chebyshev, none or FILE.py:FUNCTION.")
]
WeightOption = Annotated[float | None, option("Route", "FACTOR", "For A*: a factor on the heuristic.")]


def numbers(flag: str, text: str, form: str) -> list[float]:
    """Read numbers typed as `form`, such as "X,Y,Z", with or without the brackets and spaces that Unity copies."""
    try:
        parsed = [float(word) for word in re.split(r"\s*[,，]\s*|\s+", text.strip(" ()[]").replace("−", "-"))]
    except ValueError:
        parsed = []
    if len(parsed) != len(form.split(",")):
        raise ValueError(f"{flag} takes {form}, not {text!r}")
    return parsed


def point(flag: str, text: str) -> tuple[float, ...]:
    """Read a position that is typed in the user's axes."""
    from scene.support.axes import shown_point

    return shown_point(numbers(flag, text, "X,Y,Z"))


def place(flag: str, text: str, level: "Scene") -> Any:
    """Read a position, or an object's name."""
    is_position = text not in level and _POSITION.fullmatch(text)
    return point(flag, text) if is_position else text


def refuse_to_overwrite(sources: Collection[Path], *outputs: Path | None) -> None:
    """Refuse to write over a file that a level was read from. A picture or a grid can be a level too."""
    for output in outputs:
        if output and output.exists() and any(source.exists() and output.samefile(source) for source in sources):
            raise ValueError(f"{output} is one of the level's own files, and would be overwritten; name another")


def _pair(flag: str, text: str, form: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals and value):
        raise ValueError(f"{flag} takes {form}, not {text!r}")
    return name, value


@dataclass(frozen=True)
class LevelOptions:
    """How to read a file and scan it."""

    layer: Annotated[
        list[str] | None, option("Reading", "LAYER=PATTERN", "Put objects on a layer by name. May be repeated.")
    ] = None
    up: Annotated[str, option("Reading", "y|z", "A model's up axis. z lays an XY Unity level flat.")] = "y"
    scale: Annotated[float, option("Reading", "METRES", "The size of a model's unit, or of a tile or pixel.")] = 1
    navigation: Annotated[
        str | None, option("Reading", "NAME", "A Unity scene's grid script, graph or NavMesh, or colliders.")
    ] = None
    method: Annotated[str | None, option("Grid", "colliders|graph|navmesh", "The rules to scan by.")] = None
    center: Annotated[str | None, option("Grid", "X,Y,Z", "Where the grid stands.")] = None
    size: Annotated[str | None, option("Grid", "X,Z", "The grid's size in metres.")] = None
    node_radius: Annotated[float | None, option("Grid", "METRES", "Half a cell, and the test sphere's radius.")] = None
    unwalkable: Annotated[list[str] | None, option("Grid", "LAYER,...", "The layers that block.")] = None
    ground: Annotated[list[str] | None, option("Grid", "LAYER,...", "The layers that cells drop onto.")] = None
    ground_below: Annotated[float | None, option("Grid", "Y", "Ignore ground above this height.")] = None
    floor: Annotated[str | None, option("Grid", "Y|auto", "Keep to what can be walked to from this height.")] = None
    stacked: Annotated[
        bool | None, option("Grid", None, "Keep floors that lie over other floors.", "--stacked/--no-stacked")
    ] = None
    max_slope: Annotated[float | None, option("Grid", "DEGREES", "The steepest ground to stand on.")] = None
    max_step: Annotated[float | None, option("Grid", "METRES", "The highest ledge to climb.")] = None
    max_drop: Annotated[float | None, option("Grid", "METRES", "The highest ledge to drop from.")] = None
    max_jump: Annotated[float | None, option("Grid", "METRES", "The longest jump across a gap.")] = None
    agent_radius: Annotated[float | None, option("Grid", "METRES", "The character's radius.")] = None
    agent_height: Annotated[float | None, option("Grid", "METRES", "The character's height.")] = None
    costs: Annotated[list[str] | None, option("Grid", "LAYER=FACTOR", "A layer's cost. May be repeated.")] = None
    wall_cost: Annotated[float | None, option("Grid", "FACTOR", "The cost next to a blocked cell.")] = None
    wall_distance: Annotated[float | None, option("Grid", "METRES", "How far that cost reaches.")] = None

    def reading(self) -> dict[str, Any]:
        """The keywords for `load_scene`."""
        layers: dict[str, list[str]] = {}
        for layer, pattern in (_pair("--layer", text, "LAYER=PATTERN") for text in self.layer or ()):
            layers.setdefault(layer, []).append(pattern)
        return {"layers": layers, "up": self.up, "scale": self.scale, "navigation": self.navigation}

    def settings(self) -> dict[str, Any]:
        """The `[grid]` keys that were given."""
        reading = ("layer", "up", "scale", "navigation")
        keys = {key: value for key, value in vars(self).items() if value is not None and key not in reading}
        if self.center is not None:
            keys["center"] = list(point("--center", self.center))
        if self.size is not None:
            keys["size"] = numbers("--size", self.size, "X,Z")
        for key in keys.keys() & {"unwalkable", "ground"}:
            keys[key] = [name for text in keys[key] for name in text.split(",") if name.strip()]
        if self.floor is not None and self.floor.lower() != "auto":
            keys["floor"] = numbers("--floor", self.floor, "Y")[0]
        if self.costs:
            pairs = [_pair("--costs", text, "LAYER=FACTOR") for text in self.costs]
            keys["costs"] = {layer: numbers("--costs", factor, "FACTOR")[0] for layer, factor in pairs}
        return keys

    def load(self, source: str | Path, *outputs: Path | None) -> "Scene":
        """The scene, with the grid flags as its own settings. Prints the warnings that apply under them.

        `outputs` are the files that the command will write, none of which may be the scene's own.
        """
        from pathing import load_scene
        from scene.errors import emit, located, quietly
        from scene.formats.folders import only_level_in
        from scene.formats.load import is_robot_map
        from scene.support.axes import is_right_handed

        reading, keys = self.reading(), self.settings()
        with working(f"Reading {source}"), quietly():
            level = load_scene(only_level_in(source), **reading)
        refuse_to_overwrite(level._inner.files, *outputs)
        if is_right_handed() and is_robot_map(level):
            raise ValueError("--right-handed would mirror a robot's map, whose (x, y) is (x, 0, y) here; leave it out")
        if "costs" in keys:
            named = {layer.casefold() for layer in keys["costs"]}
            own = level.settings.costs or {}
            keys["costs"] = {layer: own[layer] for layer in own if layer.casefold() not in named} | keys["costs"]
        with located(source):
            level = (level._inner.settled_by(keys) or level).replace(settings=level._inner.settings_with(keys))
        emit(level.warnings)
        return level

    def scan(self, source: str | Path, *outputs: Path | None) -> "Grid":
        from pathing import build_grid

        level = self.load(source, *outputs)
        with working("Scanning"):
            return build_grid(level)


@dataclass(frozen=True)
class EndOptions:
    """Where a route runs."""

    start: Annotated[str | None, option("Route", "X,Y,Z|NAME", "The start; the player if absent.", "--from")] = None
    goal: Annotated[str | None, option("Route", "X,Y,Z|NAME", "The goal; the target if absent.", "--to")] = None

    def given(self, level: "Scene") -> tuple[Any, Any]:
        """Each end as a position or a name, or None where the scene lacks it too."""
        start = level.player if self.start is None else place("--from", self.start, level)
        return start, level.target if self.goal is None else place("--to", self.goal, level)

    def required(self, level: "Scene") -> tuple[Any, Any]:
        ends = self.given(level)
        needed = ("player", "--from"), ("target", "--to")
        missing = [words for end, words in zip(ends, needed, strict=True) if end is None]
        if missing:
            roles, flags = zip(*missing, strict=True)
            raise ValueError(
                f"the scene has no {' and no '.join(roles)}; give {' and '.join(flags)}, as X,Y,Z or an object's name"
            )
        return ends


@dataclass(frozen=True)
class SearchOptions:
    """The options of `find_path`."""

    algorithm: Annotated[
        str,
        option(
            "Route",
            "NAME",
            "auto, astar, dijkstra, jps, bstar, dstar, theta, navmesh, tutorial, bfs, greedy or FILE.py:FUNCTION.",
        ),
    ] = "auto"
    moves: Annotated[int | None, option("Route", "4|8", "The steps from a cell.")] = None
    cut_corners: Annotated[
        bool | None, option("Route", None, "Step diagonally past a blocked cell.", "--cut-corners/--no-cut-corners")
    ] = None
    snap: SnapFlag = False
    partial: PartialFlag = False
    heuristic: HeuristicOption = None
    weight: WeightOption = None
    max_expanded: Annotated[int | None, option("Route", "CELLS", "Give up after expanding this many.")] = None

    def keywords(self) -> dict[str, Any]:
        """The keywords for `find_path`. Files that `--algorithm` and `--heuristic` name are run."""
        from pathing.search.own.loading import HEURISTIC_ARGUMENTS, SEARCH_ARGUMENTS, named_function

        algorithm = named_function(self.algorithm, SEARCH_ARGUMENTS)
        heuristic = named_function(self.heuristic, HEURISTIC_ARGUMENTS)
        return dataclasses.asdict(self) | {"algorithm": algorithm, "heuristic": heuristic}

    def find(self, grid: "Grid | NavMesh", start: Any, goal: Any) -> "Route":
        from pathing import find_path

        with working("Searching"):
            return find_path(grid, start, goal, **self.keywords())


@dataclass(frozen=True)
class PictureOptions:
    """Where to draw."""

    screenshot: Annotated[Path | None, option("Picture", "FILE.png", "Save a picture; needs no display.")] = None
    html: Annotated[Path | None, option("Picture", "FILE.html", "Save a page that rotates offline.")] = None
    below: Annotated[float | None, option("Picture", "Y", "Cut away all that is higher; inf cuts nothing.")] = None

    def __post_init__(self) -> None:
        if self.below is not None and not self.below > -math.inf:
            raise ValueError(f"--below takes a height in metres, or inf, not {self.below}")

    def __bool__(self) -> bool:
        return bool(self.screenshot or self.html)

    def draw(self, *things: Any, **options: Any) -> None:
        """Write the files that were named, or open the window if none was."""
        import pathing

        with working("Drawing") if self else nullcontext():
            pathing.show(*things, screenshot=self.screenshot, html=self.html, below=self.below, **options)
        for path in filter(None, (self.screenshot, self.html)):
            remark(f"saved {path}")


@dataclass(frozen=True)
class ResultOptions(PictureOptions):
    """Where to draw a result that has been printed, if anywhere."""

    show: Annotated[bool, option("Picture", None, "Draw the result in a window.", "--show")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.below is not None and not (self or self.show):
            raise ValueError("--below cuts a picture, so it needs --screenshot, --html or --show")

    def present(self, result: Any) -> None:
        if self:
            self.draw(result)
        if self.show:
            PictureOptions(below=self.below).draw(result)
