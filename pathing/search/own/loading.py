"""NamedFunction: a function that the command line names as FILE.py:FUNCTION. No other file's code is ever run."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from pathing.search.own.faults import SearchError, error_from, is_the_users
from scene.support.words import listing, one_line

SEARCH_ARGUMENTS, HEURISTIC_ARGUMENTS = ("graph", "start", "goal"), ("cell", "goal")


class NamedFunction:
    """It prints to stderr, which keeps the command's own output, such as JSON, whole."""

    def __init__(self, path: Path, name: str | None, arguments: tuple[str, ...]) -> None:
        self.path, self._arguments = path, arguments
        self._imported: dict[str, Path] = {}
        module = self._run_file()
        self._function = _function_in(module, path, name, arguments)
        self.__name__ = str(name)

    @property
    def files(self) -> tuple[Path, ...]:
        """Its own file, and those beside it that it imported."""
        return self.path, *self._imported.values()

    def reloaded(self) -> "NamedFunction":
        """The function as its files are now."""
        for name in self._imported:
            sys.modules.pop(name, None)
        return NamedFunction(self.path, self.__name__, self._arguments)

    def __call__(self, *arguments: Any) -> Any:
        with redirect_stdout(sys.stderr):
            return self._function(*arguments)

    def __repr__(self) -> str:
        return f"{self.path}:{self.__name__}"

    def _run_file(self) -> ModuleType:
        source, folder = self.path.read_bytes(), self.path.resolve().parent
        # Under a name of its own, so that a file called queue.py replaces nothing. Dataclasses look for it there.
        module = sys.modules[f"unwalk_own_{self.path.stem}"] = ModuleType(f"unwalk_own_{self.path.stem}")
        module.__file__ = str(self.path.resolve())
        before = set(sys.modules)
        try:
            with _importing_from(folder), redirect_stdout(sys.stderr):
                exec(compile(_as_utf8(source), module.__file__, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit, KeyboardInterrupt) as raised:
            for name in _imported_from(folder, before):
                del sys.modules[name]
            raise error_from(raised, one_line(self.path.name)) from raised
        self._imported = _imported_from(folder, before)
        return module


def named_function(text: Any, arguments: tuple[str, ...]) -> Any:
    """The function that text such as "my_search.py:astar" names. Any other text is a built-in's name, and stays so."""
    named = file_and_name(text)
    return NamedFunction(*named, arguments) if named else text


def file_and_name(text: Any) -> tuple[Path, str | None] | None:
    """The two halves of "my_search.py:astar". None for text that names no file."""
    if not isinstance(text, str) or not (":" in text or text.strip().lower().endswith(".py")):
        return None
    file, _, name = text.strip().rpartition(":")
    if text.strip().lower().endswith(".py"):
        file, name = text.strip(), ""
    path = Path(file.rstrip(":").strip()).expanduser()
    if not path.suffix and not path.is_file():
        path = path.with_name(f"{path.name}.py")
    if path.suffix.lower() != ".py":
        raise ValueError(f"a function is named as FILE.py:FUNCTION, not as {text!r}")
    return path, name.strip().removesuffix("()") or None


def _function_in(module: ModuleType, path: Path, name: str | None, arguments: tuple[str, ...]) -> Any:
    function, wanted = vars(module).get(name or ""), f"({', '.join(arguments)})"
    if not callable(function):
        own = [key for key, value in vars(module).items() if inspect.isfunction(value) and _takes(value, arguments)]
        own = [key for key in own if is_the_users(vars(module)[key].__code__.co_filename)]
        lack = f"{path} has no function {name!r}" if name else f"name the function too, as {path}:FUNCTION"
        raise SearchError(f"{lack}; " + (f"it has {listing(own)}" if own else f"none there takes {wanted}"))
    if not _takes(function, arguments):
        raise SearchError(f"{name} must take {wanted}, but it takes {inspect.signature(function)}")
    return function


def _takes(function: Any, arguments: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    except ValueError:  # It is built into Python, and does not say.
        pass
    return True


def _as_utf8(source: bytes) -> bytes:
    """Python reads a UTF-8 mark and a coding line itself, but not the UTF-16 that PowerShell writes."""
    return source.decode("utf-16").encode() if source[:2] in (b"\xff\xfe", b"\xfe\xff") else source


def _imported_from(folder: Path, before: set[str]) -> dict[str, Path]:
    files = {name: getattr(sys.modules[name], "__file__", None) for name in sys.modules.keys() - before}
    return {
        name: Path(file) for name, file in files.items() if file and is_the_users(file) and folder in Path(file).parents
    }


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a file import those beside it. Afterwards they come last, so that none takes the place of a library."""
    # Compiled files go by the second of a save, so a quick second save would be missed.
    sys.dont_write_bytecode, usual = True, sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.path_importer_cache.pop(str(folder), None)
    try:
        yield
    finally:
        sys.dont_write_bytecode = usual
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
