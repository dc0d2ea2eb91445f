"""Tile maps: Moving AI `.map` files and text mazes, and the scene that any page of tiles becomes."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError
from scene.objects import SceneObject
from scene.scene import Scene, assemble
from scene.support.arrays import Bools
from scene.support.files import line_at, read_bytes, text_of, truncated
from scene.support.limits import MAX_CELLS

_WALL_HEIGHT = 1.0  # Metres.
_HEADER_LINE = re.compile(r"\s*(type|height|width)[ \t]+(\S+)[ \t]*\n", re.IGNORECASE)


def read_moving_ai(path: Path, scale: float) -> Scene:
    """`.`, `G` and `S` are all open ground in this format, not a goal and a start. Everything else blocks."""
    text = text_of(read_bytes(path))
    width, height, offset = moving_ai_header(text)
    check_size(width, height)
    rows = text[offset:].split(None, height)
    for number, row in enumerate(rows[:height]):
        if len(row) < width and number == len(rows) - 1:
            raise truncated(f"row {number + 1} has {len(row)} of its {width} tiles")
        if len(row) != width:
            place = line_at(text, offset) + number
            raise SceneError(f"line {place} has {len(row)} tiles, but the header gives a width of {width}")
    if len(rows) < height:
        raise truncated(f"it has {len(rows)} of its {height} rows")
    if len(rows) > height:
        raise SceneError(f"there are more rows than the header's height of {height}")
    page = _characters(rows, width)
    return tile_scene((page != b".") & (page != b"G") & (page != b"S"), scale)


def moving_ai_header(text: str) -> tuple[int, int, int]:
    """The map's width and height, and the offset of its first row."""
    header, offset = {}, 0
    while line := _HEADER_LINE.match(text, offset):
        header[line[1].lower()], offset = line[2], line.end()
    opening = re.compile(r"\s*map\s+", re.IGNORECASE).match(text, offset)
    if not opening or not all(re.fullmatch("0*[1-9][0-9]{0,17}", header.get(key, "")) for key in ("height", "width")):
        raise SceneError(
            "this is not a Moving AI map, or it is truncated: it must start with the lines 'type octile', "
            "'height H', 'width W' and 'map' (a text maze needs a name that ends in .txt)"
        )
    return int(header["width"]), int(header["height"]), opening.end()


def read_maze(path: Path, scale: float) -> Scene:
    """`#` blocks, `.` and spaces are free, `S` is the player and `G` the target."""
    text = text_of(read_bytes(path)).replace("█", "#").replace("\N{NO-BREAK SPACE}", " ")
    if stray := re.search(r"[^#.SGsg \t\n]|\t(?=[#.SGsg])", text):
        column = stray.start() - text.rfind("\n", 0, stray.start())
        raise SceneError(
            f"line {line_at(text, stray.start())}, column {column}: {stray[0]!r} is not part of a maze, "
            "which has # for a wall, . or a space for floor, S for the start and G for the goal"
        )
    check_size(1, text.count("\n"))
    dotted = "." in text  # Then spaces round the page are only its margin.
    lines = [line.rstrip() for line in (textwrap.dedent(text) if dotted else text).upper().split("\n")]
    if dotted and not any(line[1::2].strip() for line in lines):  # Typed with a space between tiles, to look square.
        lines = [line[::2] for line in lines]
    filled = [number for number, line in enumerate(lines) if line]
    rows = lines[filled[0] : filled[-1] + 1]
    width = max(map(len, lines))
    check_size(width, len(rows))
    notes = []
    short = [number for number, row in enumerate(rows, filled[0] + 1) if len(row) < width]
    if short and (dotted or (short == [filled[-1] + 1] and set(rows[0]) == {"#"})):
        notes.append(f"line {short[0]} is short of the maze's {width} tiles, as if truncated; the rest count as free")
    page = _characters(rows, width)
    ends = {}
    for end, letter in (("player", b"S"), ("target", b"G")):
        found = np.argwhere(page == letter)
        if len(found) > 1:
            first, second = found[:2, 0] + filled[0] + 1
            raise SceneError(f"line {second}: there is a second {letter.decode()}; the first is in line {first}")
        if len(found):
            ends[end] = ((found[0, 1] + 0.5) * scale, 0, (len(rows) - found[0, 0] - 0.5) * scale)
    return tile_scene(page == b"#", scale, notes).replace(**ends)


def tile_scene(page: Bools, scale: float, notes: Iterable[str] = ()) -> Scene:
    """The scene for walls indexed [row, column] from the top left, `scale` metres wide. Its corner is at the origin."""
    depth, width = (count * scale for count in page.shape)
    settings = {"center": (width / 2, 0, depth / 2), "size": (width, depth), "node_radius": scale / 2}
    return assemble([tiles_of("Walls", page, scale)], notes=notes, settings=settings)


def tiles_of(name: str, page: Bools, scale: float, **keys: Any) -> SceneObject:
    """The obstacle for such a page."""
    # Small tiles are higher than wide, or a capsule's round foot would overhang them. No body is wider than the map.
    height = max(scale, min(_WALL_HEIGHT, scale * max(page.shape) / 2))
    return SceneObject(name, layer="UnWalk", tiles=page[::-1].T, scale=(scale, height, scale), **keys)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_CELLS:
        raise SceneError(f"the map has {width:,} x {height:,} tiles; the limit is {MAX_CELLS:,} (8192 x 8192) in all")


def _characters(rows: list[str], width: int) -> NDArray[np.bytes_]:
    data = "".join(row.ljust(width) for row in rows).encode("ascii", errors="replace")
    return np.frombuffer(data, "S1").reshape(len(rows), width)
