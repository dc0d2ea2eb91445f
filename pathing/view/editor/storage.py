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
from scene.support.files import recording, stamp_of

Loaded = TypeVar("Loaded")


def words_for(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def as_seen(level: Scene, grid: Grid) -> Scene:
    """The scene with whatever settings it needs to give this grid again."""
    return level if fitted(level, level.settings) == grid.settings else level.replace(settings=grid.settings)


class Saver:
    """Saves a copy beside the loaded file, or that file if it is such a copy. It spares what others have saved."""

    def __init__(self, level: Scene) -> None:
        source = level._inner.source
        is_sample = source is not None and SAMPLES.resolve() in source.resolve().parents
        self._stem = re.sub(r"\.edited(-\d+)?$", "", source.stem) if source else "level"
        self._folder = source.parent if source and not is_sample else Path.cwd()
        self._stamps = {source: level._inner.stamp} if source else {}  # Of files as they were last read or written.
        # The loaded file, if it is one that the user may choose to replace.
        self.original = source if source and not is_sample and source.suffix.lower() in (".toml", ".json") else None
        is_copy = source is not None and source.stem != self._stem and source.suffix.lower() == ".toml"
        self.copy = self.original if is_copy else None  # Where the next save goes, unless that file has changed.

    def has_changed(self, path: Path) -> bool:
        """Whether something else has written a file since it was read or written here."""
        return stamp_of(path) not in (None, self._stamps[path])

    def save(self, level: Scene, *, overwrite: bool = False) -> Path:
        """To the copy, or to the loaded file."""
        if overwrite and self.original:
            return self._write(level, self.original)
        if self.copy is None or self.has_changed(self.copy):
            self.copy = self._write(level, unused_path(self._folder, f"{self._stem}.edited"))
            return self.copy
        return self._write(level, self.copy)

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

    def _write(self, level: Scene, path: Path) -> Path:
        save_scene(level, path)
        self._stamps[path] = stamp_of(path)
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
