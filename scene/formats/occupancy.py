"""ROS occupancy maps, read by map_server's rules. A map's x and y are our X and Z."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scene.errors import SceneError, located
from scene.formats.images import SAVED_UNKNOWN, opened
from scene.formats.occupancy_yaml import MapInfo, read_info
from scene.formats.tile_maps import check_size, tiles_of
from scene.scene import Scene, assemble
from scene.support.arrays import Bools, Bytes, Floats
from scene.support.files import read_bytes
from scene.support.words import counted

_FREE, _OCCUPIED, _UNKNOWN, _UNCERTAIN = range(4)
# The object that each blocked state becomes, and its colour.
_OBJECTS = {_OCCUPIED: ("Walls", "#3d4148"), _UNKNOWN: ("Unknown", "#8fa3a6"), _UNCERTAIN: ("Uncertain", "#c79a55")}
_MOST_DRIFT = 0.005  # Pixels. A yaw that moves no pixel further than this from a quarter turn is one.


def read_occupancy_map(path: Path) -> Scene:
    """A cell to a pixel. Only free pixels are walkable."""
    info = read_info(read_bytes(path), path.parent)
    with located(f"image {info.image}"), opened(read_bytes(info.image)) as image:
        levels, white, clear = _levels(image)
    by_level = _states(np.arange(white + 1) / white, info)
    page = by_level[levels]
    if clear is not None and info.mode != "raw":
        page[clear] = _UNKNOWN
    notes = list(info.notes)
    if count := np.count_nonzero(page == _UNCERTAIN):
        notes.append(f"the object 'Uncertain' blocks {counted(int(count), 'pixel')} of partly occupied space")
    grey = SAVED_UNKNOWN * white // 255
    if info.mode == "trinary" and (count := np.count_nonzero((levels == grey) & (page == _FREE))):
        notes.append(
            f"free_thresh {info.free_thresh:g} frees {counted(int(count), 'pixel')} of the grey that map_saver writes "
            "for unknown space, as it does in ROS; set it to 0.196 to block that grey"
        )
    return _placed(page, info, notes)


def _levels(image: Image.Image) -> tuple[NDArray[Any], int, Bools | None]:
    """Each pixel's brightness as a whole number, the number for white, and the pixels that are not opaque."""
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image)
        if image.mode == "F" or levels.min() < 0 or levels.max() > 0xFFFF:
            raise SceneError("its pixels have more than 16 bits; save it again as PGM or PNG")
        return levels, 0xFFFF, levels == image.info["transparency"] if "transparency" in image.info else None
    if image.mode == "L" and not image.has_transparency_data:
        return np.asarray(image), 0xFF, None
    pixels = np.asarray(image.convert("RGBA"))
    return pixels[..., :3].sum(axis=2, dtype=np.uint16), 3 * 0xFF, pixels[..., 3] < 0xFF


def _states(shades: Floats, info: MapInfo) -> Bytes:
    """What each shade, from 0 for black to 1 for white, stands for."""
    if info.mode == "raw":
        percent = np.rint(255 * shades)
        states = np.select([percent == 0, percent < 100, percent == 100], [_FREE, _UNCERTAIN, _OCCUPIED], _UNKNOWN)
        return states.astype(np.uint8)
    occupancy = shades if info.negate else shades[::-1]  # Unlike 1 - shades, this rounds as map_server does.
    between = _UNKNOWN if info.mode == "trinary" else _UNCERTAIN
    states = np.select([occupancy > info.occupied_thresh, occupancy < info.free_thresh], [_OCCUPIED, _FREE], between)
    return states.astype(np.uint8)


def _placed(page: Bytes, info: MapInfo, notes: list[str]) -> Scene:
    """Stand the states, indexed [row, column] from the top left, in the world, with a grid that just holds them."""
    yaw, quarters = info.yaw, round(info.yaw / (math.pi / 2))
    is_square_on = abs(yaw - quarters * math.pi / 2) * math.hypot(*page.shape) < _MOST_DRIFT
    if is_square_on:
        yaw = quarters * math.pi / 2
    cos, sin = round(math.cos(yaw), 15), round(math.sin(yaw), 15)
    turn = np.array([[cos, -sin], [sin, cos]])
    pixels = np.array(page.shape[::-1])
    middle = info.origin + turn @ pixels * info.resolution / 2
    cells = np.ceil(np.abs(turn) @ pixels)
    # The grid round a slanted image has corners that the image does not cover, and they are unknown too.
    margin = np.ceil((np.abs(turn.T) @ cells - pixels) / 2).astype(np.int64)
    check_size(*(pixels + 2 * margin).tolist())
    page = np.pad(page, margin[::-1, None], constant_values=_UNKNOWN)
    x, z = (info.origin - turn @ margin * info.resolution).tolist()
    pose = {"position": (x, 0, z), "rotation": (0, 0 - math.degrees(yaw), 0)}
    objects = [
        tiles_of(name, page == state, info.resolution, color=color, **pose)
        for state, (name, color) in _OBJECTS.items()
        if state == _OCCUPIED or (page == state).any()
    ]
    if yaw:
        slant = "" if is_square_on else "; cells and pixels no longer line up, so walls grow by up to half a cell"
        notes.append(f"the map is turned by its yaw of {math.degrees(yaw):.4g}°, which much of ROS ignores{slant}")
    settings = {
        "center": (middle[0], 0, middle[1]),
        "size": tuple(cells * info.resolution),
        "node_radius": info.resolution / 2,
    }
    return assemble(objects, notes=notes, settings=settings)
