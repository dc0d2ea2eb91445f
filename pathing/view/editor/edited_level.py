"""The level being edited: its grid, its history, and whether it is on disk."""

from collections import deque
from pathlib import Path

from pathing.grid import Grid
from pathing.scan.rescan import rescan
from pathing.view.editor.storage import Saver, as_seen
from scene import Scene

_MOST_UNDOS = 200


class EditedLevel:
    """A grid made from an array has no objects to edit; its `level` holds just the two ends."""

    def __init__(self, grid: Grid, level: Scene) -> None:
        self.has_scene = grid.scene is not None
        self.saver = Saver(level)
        self.past: deque[Scene] = deque(maxlen=_MOST_UNDOS)
        self.future: list[Scene] = []
        self.grid = grid
        self._saved = level
        self.preview(level)
        self._committed = level

    @property
    def is_unsaved(self) -> bool:
        return self.has_scene and self.level is not self._saved

    def preview(self, level: Scene) -> None:
        """Show an edit that is still under way."""
        if self.has_scene and level is not self.grid.scene:
            self.grid = rescan(self.grid, level)
        self.level = level

    def commit(self) -> None:
        """Make everything previewed since the last commit one step of the history."""
        if self.level is not self._committed:
            self.past.append(self._committed)
            self.future.clear()
            self._committed = self.level

    def revert(self) -> None:
        self.preview(self._committed)

    def undo(self) -> None:
        self.future.append(self._committed)
        self._committed = self.past.pop()
        self.revert()

    def redo(self) -> None:
        self.past.append(self._committed)
        self._committed = self.future.pop()
        self.revert()

    def save(self, *, overwrite: bool = False) -> Path:
        path = self.saver.save(as_seen(self.level, self.grid), overwrite=overwrite)
        self._saved = self.level
        return path

    def rescue(self) -> Path | None:
        """Write unsaved edits, if there are any, to where they will not be lost."""
        if not self.is_unsaved:
            return None
        path = self.saver.rescue(as_seen(self.level, self.grid))
        self._saved = self.level
        return path
