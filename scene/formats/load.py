"""load_scene: finding a file or a sample, choosing its reader, and following its `base` files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from scene.errors import SceneError, emit, located
from scene.formats.draft import Draft
from scene.formats.layers import read_patterns
from scene.formats.model_scene import read_model_scene
from scene.formats.scene_file import PARSERS, SAVED_GRID, SceneFile
from scene.models.load import READERS as MODEL_READERS
from scene.models.load import unknown_format
from scene.scene import Scene
from scene.support import values
from scene.support.files import recording, stamp_of
from scene.support.garbage import uncollected
from scene.support.limits import MAX_DEPTH
from scene.support.words import chained, listing

_UNITY = (".unity", ".prefab")
_ROS = (".yaml", ".yml")
# Each takes a path and returns a Scene, and is imported when first used. Model formats are in `MODEL_READERS`.
_TILE_READERS = {  # These take a tile's width too.
    ".map": "scene.formats.tile_maps:read_moving_ai",
    ".txt": "scene.formats.tile_maps:read_maze",
    ".maze": "scene.formats.tile_maps:read_maze",
    **dict.fromkeys(
        [".png", ".bmp", ".gif", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".pbm", ".pgm", ".ppm"],
        "scene.formats.images:read_image",
    ),
}
_READERS = {
    **dict.fromkeys(_UNITY, "scene.formats.unity.load:read_unity"),
    **_TILE_READERS,
    **dict.fromkeys(_ROS, "scene.formats.occupancy:read_occupancy_map"),
}
SUFFIXES = (*PARSERS, *MODEL_READERS, *_READERS)
MAP_SUFFIXES = (*_TILE_READERS, *_ROS)  # The files that are grids already.
SAMPLES = Path(__file__).parents[2] / "scenes"


def load_scene(
    source: str | os.PathLike[str],
    *,
    layers: Mapping[str, str | Sequence[str]] | None = None,
    up: str = "y",
    scale: float = 1,
    navigation: str | os.PathLike[str] | None = None,
) -> Scene:
    """Open a scene file, a Unity scene, a model, a tile map or a ROS map by its path, or a sample by its name.

    `layers={"UnWalk": ["Wall*"]}` puts objects on layers by their own or an ancestor's name. `up` ("y" or "z") is a
    model's up axis, and `scale` the metres in its unit or in a tile. `navigation` is one of a Unity scene's
    `navigations`, the path of a baked NavMesh, or "colliders". A file that cannot be used raises SceneError;
    what was left out of one that can is in `.warnings`, and is raised as Python warnings too.

    >>> load_scene("tutorial")["Pillar"].layer
    'UnWalk'
    >>> load_scene("tutorial", layers={"Props": ["Pil*"]})["Pillar"].layer
    'Props'
    """
    if not isinstance(source, str | os.PathLike):
        raise values.wrong("source", "a file's path or a sample's name", source)
    patterns = read_patterns("layers", {} if layers is None else layers)
    up = values.keyword("up", up, ("y", "z"))
    scale = values.positive("scale", scale)
    if not isinstance(navigation, str | os.PathLike | None):
        raise values.wrong("navigation", "a name or a path", navigation)
    asked = None if navigation is None else os.fspath(navigation)
    # Numbers that overflow are refused by name, so numpy need not warn about them.
    with located(os.fspath(source) or "''"), recording() as files, np.errstate(all="ignore"), uncollected():
        path = _find(os.fspath(source))
        stamp = stamp_of(path)
        draft = _open(path, up, scale, asked).relayered(patterns)
        level = replace(draft, level=draft.level._inner.but(source=path.absolute())).finished(asked)
    level = level._inner.but(source=path.absolute(), stamp=stamp, files=tuple(files))
    emit(level.warnings)
    return level


def is_robot_map(level: Scene | None) -> bool:
    """Whether a scene was read from an occupancy map, whose users think with Z up."""
    source = level._inner.source if level is not None else None
    return source is not None and source.suffix.lower() in _ROS


def is_bake(source: str | os.PathLike[str]) -> bool:
    """Whether a path names a baked NavMesh, which is opened by `load_navmesh`."""
    return Path(source).suffix.lower() == ".asset"


def sample_names() -> list[str]:
    """The names of the levels that come with the package.

    >>> "tutorial" in sample_names()
    True
    """
    return sorted(_samples())


def _samples() -> dict[str, Path]:
    # A scene file comes last, so that it wins over the base of the same name that it builds on.
    paths = sorted(SAMPLES.iterdir(), key=lambda path: path.suffix in PARSERS)
    return {path.stem: path for path in paths if path.suffix in SUFFIXES}


def _find(source: str) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises for a name such as "~old.toml")
    if "://" in source:
        raise SceneError("network addresses are never opened; download the file and give its path")
    if os.path.isfile(path) or path.suffix or path.name != source:  # noqa: PTH113 (nor does this one raise)
        return path
    if sample := _samples().get(values.folded(source)):
        return sample
    if not os.path.isdir(path):  # noqa: PTH112
        raise SceneError(f"no such file or sample; the samples are {listing(sample_names(), most=30)}")
    return path


def _open(path: Path, up: str, scale: float, navigation: str | None) -> Draft:
    """Follow `base` keys down to a file that has none, then apply the scene files from there back up."""
    chain: list[SceneFile] = []
    draft = None
    below: Path | None = path
    while below and not draft:
        _check_chain([file.path for file in chain], below)
        with located(f"base {below}" if chain else None):
            if below.suffix.lower() in PARSERS:
                chain.append(SceneFile(below))
                below = chain[-1].base
            else:
                draft = _read(below, up, scale, navigation)
    suffix = below.suffix.lower() if below else ""
    if up != "y" and suffix not in (*MODEL_READERS, *_UNITY):
        raise SceneError("up corrects a model file or a Unity scene, and this neither is one nor has one as its base")
    if scale != 1 and suffix in _ROS:
        raise SceneError("a ROS map takes no scale, since its own resolution gives the metres in a pixel")
    if scale != 1 and suffix not in (*MODEL_READERS, *_TILE_READERS):
        raise SceneError("scale corrects a model file or a tile map, and this neither is one nor has one as its base")
    for file in reversed(chain):
        with located(None if file is chain[0] else f"base {file.path}"):
            draft = file.over(draft)
    assert draft
    return draft


def _read(path: Path, up: str, scale: float, navigation: str | None) -> Draft:
    suffix = path.suffix.lower()
    if suffix in MODEL_READERS:
        return read_model_scene(path, up=up, scale=scale)
    if is_bake(path):
        raise SceneError(
            "an .asset is no scene; open a baked NavMesh with load_navmesh, `unwalk view` or `unwalk path`"
        )
    if suffix == ".scen":
        raise SceneError("a .scen holds queries and no map; open its .map, and read this with load_queries")
    if suffix == ".npz" and path.is_file():
        raise SceneError(SAVED_GRID)
    if suffix not in _READERS:
        raise unknown_format(path, list(SUFFIXES))
    read = resolve_name(_READERS[suffix])
    options = (navigation, up) if suffix in _UNITY else (scale,) if suffix in _TILE_READERS else ()
    level = read(path, *options)
    # A file that places a grid names its mask too.
    return Draft(level, unsettled=level.settings.center is None, has_layers=suffix in _UNITY, as_read=level)


def _check_chain(above: list[Path], path: Path) -> None:
    names = [other.name for other in (*above, path)]
    chain = chained(names)
    if len(above) > MAX_DEPTH:
        raise SceneError(f"base files nest more than {MAX_DEPTH} deep: {chain}")
    if any(other.name == path.name and os.path.realpath(other) == os.path.realpath(path) for other in above):
        raise SceneError(f"base files form a cycle: {chain}")
