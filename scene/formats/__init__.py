"""One reader per file format, each returning a Scene."""

import json
import os
import tomllib
from pathlib import Path

from scene.errors import emit, located
from scene.files import decode, read_bytes
from scene.level import Scene
from scene.objects import SceneObject

SAMPLES = Path(__file__).parents[2] / "scenes"


def load_scene(source: str | os.PathLike[str]) -> Scene:
    path = Path(source) if Path(source).exists() else SAMPLES / f"{source}.toml"
    with located(source):
        text = decode(read_bytes(path))
        keys = json.loads(text) if path.suffix == ".json" else tomllib.loads(text)
        ends = {end: keys[end]["position"] for end in ("player", "target") if end in keys}
        level = Scene([SceneObject(**item) for item in keys.get("objects", [])], settings=keys.get("grid"), **ends)
    emit(level.warnings)
    return level


def save_scene(level: Scene, path: str | os.PathLike[str]) -> None:
    raise NotImplementedError
