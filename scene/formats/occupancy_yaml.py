"""The YAML file that describes a ROS occupancy map, and finding the one that belongs to an image."""

import math
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from scene.errors import SceneError, located
from scene.support import values
from scene.support.files import referenced, text_of
from scene.support.words import listing

_SUFFIXES = (".yaml", ".yml")
_REQUIRED = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_TRUTHS = {"0": False, "false": False, "no": False, "off": False, "1": True, "true": True, "yes": True, "on": True}
_LARGEST = 1 << 16  # Bytes. A map's file has seven short lines.


class MapInfo(NamedTuple):
    image: Path
    resolution: float  # Metres to a pixel.
    origin: tuple[float, float]  # The image's bottom left corner, in metres.
    yaw: float  # Radians, anticlockwise about that corner.
    negate: bool
    occupied_thresh: float
    free_thresh: float
    mode: str
    notes: tuple[str, ...]


def read_info(data: bytes, folder: Path) -> MapInfo:
    """Read the keys of a file in `folder`. As in map_server, only `mode` is optional and other keys are ignored."""
    keys = _keys(text_of(data))
    if not keys.keys() & {"image", "resolution"}:
        raise SceneError("this is no ROS occupancy map, which has the keys 'image' and 'resolution'; scenes are TOML")
    if missing := [key for key in _REQUIRED if not keys.get(key)]:
        raise SceneError(f"there is no value for {listing(missing)}, which a ROS map needs; is the file truncated?")
    if not isinstance(keys["origin"], list) or len(keys["origin"]) != 3:
        raise values.wrong("origin", "3 numbers [x, y, yaw]", keys["origin"])
    with located("image"):
        image, notes = _image(values.text("this", keys["image"]), folder)
    x, y, yaw = keys["origin"]
    if re.fullmatch(r"[-+.]*nan", str(yaw), re.IGNORECASE):  # As saved from a map that was given no orientation.
        yaw = "0"
        notes.append("the origin's yaw is not a number, and is taken as 0")
    free, occupied = (_number(key, keys[key]) for key in ("free_thresh", "occupied_thresh"))
    if not 0 <= free <= occupied <= 1:
        raise SceneError(
            f"free_thresh ({free:g}) and occupied_thresh ({occupied:g}) must rise from 0 to 1 in that order"
        )
    return MapInfo(
        image=image,
        resolution=values.positive("resolution", _number("resolution", keys["resolution"])),
        origin=(_number("origin", x), _number("origin", y)),
        yaw=math.remainder(_number("origin", yaw), math.tau),
        negate=_TRUTHS[values.keyword("negate", keys["negate"], _TRUTHS)],
        occupied_thresh=occupied,
        free_thresh=free,
        mode=values.keyword("mode", keys.get("mode", "trinary"), ("trinary", "scale", "raw")),
        notes=tuple(notes),
    )


def file_describing(image: Path) -> Path | None:
    """The map's file beside an image that names it, if there is one."""
    with suppress(OSError):
        files = [path for path in image.parent.iterdir() if path.suffix.lower() in _SUFFIXES and path.is_file()]
        for path in sorted(files, key=lambda path: (path.stem != image.stem, path.name)):
            with suppress(OSError, SceneError):
                named = _keys(text_of(path.read_bytes())).get("image") if path.stat().st_size < _LARGEST else None
                if isinstance(named, str) and _image(named, path.parent)[0].samefile(image):
                    return path
    return None


def _image(written: str, folder: Path) -> tuple[Path, list[str]]:
    """map_saver writes the path that it was given, which is often one on the robot."""
    path = referenced(os.path.expanduser(written), folder)  # noqa: PTH111 (Path's own raises for "~old.pgm")
    if os.path.exists(path) or not path.name or not os.path.isfile(beside := referenced(path.name, folder)):  # noqa: PTH110, PTH113
        return path, []
    return beside, [f"there is no image {written!r}, so the {beside.name!r} beside the map's file is used"]


def _keys(text: str) -> dict[str, Any]:
    """Each key's text, or list of texts. Values stay text, as YAML 1.1 would take `5e-2` for a word."""
    # map_server takes tabs as spaces, and passes over OpenCV's malformed directive.
    text = re.sub(r"\A%YAML:.*", "", re.sub("[\t\xa0]", " ", text))
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise SceneError(f"{line}not valid YAML, or truncated: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise SceneError("this is not YAML text") from None
    if isinstance(root, yaml.ScalarNode) and re.match(r"\w+:\S", root.value):
        raise SceneError("not valid YAML: each colon needs a space after it")
    keys: dict[str, Any] = {}
    for name, node in root.value if isinstance(root, yaml.MappingNode) else ():
        key = values.folded(_text(name))
        if key in keys:
            raise SceneError(f"line {name.start_mark.line + 1}: the key {key!r} is given twice")
        keys[key] = list(map(_text, node.value)) if isinstance(node, yaml.SequenceNode) else _text(node)
    return keys


def _text(node: yaml.Node) -> str:
    return node.value if isinstance(node, yaml.ScalarNode) else "…"


def _number(key: str, written: Any) -> float:
    try:
        number = float(written.replace("−", "-"))
    except (AttributeError, ValueError):
        raise values.wrong(key, "a number, such as 0.05", written) from None
    return values.number(key, number)
