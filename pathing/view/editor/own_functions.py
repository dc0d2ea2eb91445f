"""The user's own search and heuristic: kept for the menus, and loaded again when their files are saved.

They come only from the command line or from code. Nothing here reads a scene.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from pathing.search.own.faults import SearchError
from pathing.search.own.loading import HEURISTIC_ARGUMENTS, SEARCH_ARGUMENTS, NamedFunction, file_and_name
from pathing.search.table import Query, name_of
from pathing.view.editor.storage import Watcher, words_for

ARGUMENTS = {"algorithm": SEARCH_ARGUMENTS, "heuristic": HEURISTIC_ARGUMENTS}  # By the option that takes a function.


class BrokenFunction:
    """It holds the place of a function whose file will not load, until `reloaded` succeeds."""

    def __init__(self, error: str, name: str, files: Iterable[Path], load: Callable[[], NamedFunction]) -> None:
        self.error = error
        self.__name__ = name
        own, *others = files
        # The fault may lie in a file beside it, which it never finished importing.
        self.files = tuple(dict.fromkeys([own, *others, *own.parent.glob("*.py")]))
        self.reloaded = load

    def __call__(self, *_: Any) -> Any:
        raise SearchError(self.error)


def loaded(option: str, text: str | None) -> Any:
    """As `named_function`, but a fault in the file is kept for the window to show."""
    if not (named := file_and_name(text)):
        return text
    path, name = named
    load = partial(NamedFunction, path, name, ARGUMENTS[option])
    try:
        return load()
    except SearchError as error:
        if name is None:  # No edit of the file can mend that.
            raise
        return BrokenFunction(str(error), name, [path], load)


def label_of(choice: Any) -> str:
    """What a menu calls an algorithm or a heuristic. The user's may have the name of one of ours."""
    return f"{name_of(choice)} (yours)" if callable(choice) else name_of(choice)


class OwnFunctions:
    """Those that a query began with, by option. With `watch`, `poll` follows their files."""

    def __init__(self, query: Query, *, watch: bool) -> None:
        self.by_option = {option: getattr(query, option) for option in ARGUMENTS if callable(getattr(query, option))}
        self._watcher = Watcher(self._files(), self._reloaded) if watch else None

    def poll(self) -> bool:
        """Whether any has been loaded again."""
        if not (self._watcher and (functions := self._watcher.poll())):
            return False
        self.by_option |= functions
        self._watcher.include(self._files())
        return True

    def _in_files(self) -> dict[str, Any]:
        return {key: own for key, own in self.by_option.items() if isinstance(own, NamedFunction | BrokenFunction)}

    def _files(self) -> list[Path]:
        return [path for function in self._in_files().values() for path in function.files]

    def _reloaded(self) -> dict[str, Any]:
        """All of them, since only the first to import a file knows of it."""
        functions = {}
        for option, function in self._in_files().items():
            try:
                functions[option] = function.reloaded()
            except (ValueError, OSError) as error:
                functions[option] = BrokenFunction(
                    words_for(error), name_of(function), function.files, function.reloaded
                )
        return functions
