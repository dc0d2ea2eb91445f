"""The editor's files: where edits are saved, where unsaved ones are kept, and noticing that a file has changed."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

import platformdirs

from pathing.grid import Grid
from pathing.scan.fitting import fitted
from scene import Scene, save_scene
from scene.formats.load import SAMPLES
from scene.support.files import recording

Loaded = TypeVar("Loaded")
Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """A value that changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def words_for(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def as_seen(level: Scene, grid: Grid) -> Scene:
    """The scene with whatever settings it needs to give this grid again."""
    return level if fitted(level, level.settings) == grid.settings else level.replace(settings=grid.settings)


class Saver:
    """Saves beside the loaded file, and never over a file that it did not itself write last."""

    def __init__(self, source: Path | None) -> None:
        is_sample = source is not None and SAMPLES.resolve() in source.resolve().parents
        self._stem = re.sub(r"\.edited(-\d+)?$", "", source.stem) if source else "level"
        self._folder = source.parent if source and not is_sample else Path.cwd()
        self._written: tuple[Path, Stamp] | None = None
        # The loaded file, if it is one that the user may choose to replace.
        self.original = source if source and not is_sample and source.suffix.lower() in (".toml", ".json") else None

    def save(self, level: Scene) -> Path:
        if self._written and stamp_of(self._written[0]) == self._written[1]:
            path = self._written[0]
        else:
            path = unused_path(self._folder, f"{self._stem}.edited")
        save_scene(level, path)
        self._written = path, stamp_of(path)
        return path

    def rescue(self, level: Scene) -> Path:
        """Keep edits that nobody saved, out of the way of the user's project."""
        name = f"{self._stem}-{time.strftime('%Y%m%d-%H%M%S')}"
        try:
            folder = Path(platformdirs.user_data_dir("unwalk", appauthor=False)) / "unsaved"
            folder.mkdir(parents=True, exist_ok=True)
            save_scene(level, path := unused_path(folder, name))
        except OSError:
            save_scene(level, path := unused_path(Path(tempfile.mkdtemp(prefix="unwalk-")), name))
        return path


def unused_path(folder: Path, stem: str, suffix: str = ".toml") -> Path:
    """A name that no file has, numbered if need be."""
    paths = (folder / f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


class Watcher(Generic[Loaded]):
    """Loads something again once its files have changed and then kept still from one poll to the next."""

    def __init__(self, files: Iterable[Path], load: Callable[[], Loaded]) -> None:
        self._load = load
        self._loaded = self._seen = {path: stamp_of(path) for path in files}

    def poll(self) -> Loaded | None:
        """The new one, if there is one. A file that cannot be used raises, once."""
        before, self._seen = self._seen, {path: stamp_of(path) for path in self._seen}
        if self._seen != before or self._seen == self._loaded:
            return None
        with recording() as files:
            try:
                return self._load()
            finally:
                self.include(files)

    def include(self, files: Iterable[Path]) -> None:
        """Watch all that a load has just read. The stamps from before it are kept, so a save during it is noticed."""
        self._loaded = self._seen = {path: stamp_of(path) for path in files} | self._seen

    def overlook(self, path: Path) -> None:
        """Take a change that the editor made itself as loaded."""
        self._loaded, self._seen = (stamps | {path: stamp_of(path)} for stamps in (self._loaded, self._seen))
