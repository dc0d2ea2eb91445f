"""Finding the levels that a path stands for: a folder stands for the scenes in it."""

import glob
import os
import re
from pathlib import Path

from scene.errors import SceneError
from scene.formats.load import sample_names
from scene.support.files import decode, read_bytes
from scene.support.words import listing

# Loose, so that a scene file with a typo in it is still found, and reported.
_SCENE_KEYS = re.compile(
    r"^\s*(\[+\s*(objects?|checks?|agents?|grid|player|target|layers)\s*\]|(base|node_radius|unwalkable)\s*=)",
    re.MULTILINE | re.IGNORECASE,
)
# What the window saves beside a level.
_EDITED_COPY = re.compile(r"\.edited(-\d+)?\.toml$")
# What Unity generates or downloads beside a project's Assets.
_NOT_THE_USERS = {"library", "packages", "temp", "logs", "obj"}


def levels_in(source: str | os.PathLike[str]) -> list[str]:
    """The Unity scenes and TOML scene files under a folder, in order. Anything else stands for itself.

    Wildcards are expanded, as the shells of Windows leave that to the program.
    """
    name = os.fspath(source)
    top = os.path.expanduser(name)  # noqa: PTH111 (Path's own raises for a name such as "~old.toml")
    if not os.path.lexists(top) and (matches := sorted(glob.glob(top.replace("[", "[[]")))):  # noqa: PTH207
        return [level for match in matches for level in levels_in(match)]
    if not os.path.isdir(top):  # noqa: PTH112
        return [name]
    found = []
    for folder, subfolders, names in os.walk(top):
        skipped = _NOT_THE_USERS if "assets" in map(str.casefold, subfolders) else ()
        subfolders[:] = sorted(
            sub for sub in subfolders if not (sub.startswith(".") or sub.endswith("~") or sub.casefold() in skipped)
        )
        found += [str(Path(folder, file)) for file in sorted(names) if _is_level(Path(folder, file))]
    if not found and name not in sample_names():
        raise SceneError(f"{name}: this folder holds no Unity scene and no scene file; name the level's own file")
    return found or [name]


def only_level_in(source: str | os.PathLike[str]) -> str:
    found = levels_in(source)
    if len(found) > 1:
        holds = "this folder holds" if os.path.isdir(os.path.expanduser(source)) else "this matches"  # noqa: PTH111, PTH112
        raise SceneError(f"{os.fspath(source)}: {holds} {len(found)} scenes; name one: {listing(found)}")
    return found[0]


def _is_level(path: Path) -> bool:
    if path.name.startswith(".") or _EDITED_COPY.search(path.name) or path.suffix.lower() not in (".unity", ".toml"):
        return False
    try:
        return path.suffix.lower() == ".unity" or bool(_SCENE_KEYS.search(decode(read_bytes(path), errors="replace")))
    except SceneError:
        return True  # It may be one, so it is reported rather than passed over.
