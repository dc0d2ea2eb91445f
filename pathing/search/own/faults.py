"""SearchError: what went wrong in a user's function, told by their own lines."""

import linecache
import sysconfig
import traceback
from pathlib import Path
from typing import Any

from pathing.search.contract import GAVE_UP, Found
from scene.support.values import Vector
from scene.support.words import nearest, one_line

_OURS = Path(__file__).parents[3]
_NOT_THE_USERS = (
    *(str(_OURS / package) for package in ("pathing", "scene")),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)
_MOST_FRAMES = 3


class SearchError(ValueError):
    """A function raised an exception, which is then the `__cause__`, or it gave an answer that cannot be used."""

    found: Found = Found(GAVE_UP, 0)  # The trace so far, and as much of the route as is legal.
    step: tuple[Vector, Vector] | None = None  # The two ends of an illegal step.
    route: Any = None  # `found` as a Route that can be drawn. The router sets it.
    is_stall = False  # Whether the watchdog stopped it, which takes a while.
    reraises = False  # Whether the function was given in code, whose author expects its own exception back.

    @property
    def is_interrupt(self) -> bool:
        return isinstance(self.__cause__, KeyboardInterrupt)

    def for_the_caller(self) -> BaseException:
        return self.__cause__ if self.reraises and self.__cause__ else self

    def __reduce__(self) -> tuple[Any, ...]:
        return SearchError, self.args, {"step": self.step}


def is_the_users(filename: str) -> bool:
    return not filename.startswith(_NOT_THE_USERS)


def error_from(raised: BaseException, name: str) -> SearchError:
    """The exception in a sentence, and under it the user's last few lines that led there."""
    lines = [(frame.f_code.co_filename, number) for frame, number in traceback.walk_tb(raised.__traceback__)]
    what = f"{name} raised {_described(raised)}"
    if isinstance(raised, KeyboardInterrupt):
        what = f"Ctrl-C stopped {name}"
    elif isinstance(raised, SyntaxError) and raised.filename and raised.lineno:
        what = f"{name} has a syntax error: {raised.msg}"
        lines.append((raised.filename, raised.lineno))
    own = list(dict.fromkeys(line for line in reversed(lines) if is_the_users(line[0])))[:_MOST_FRAMES]
    error = SearchError("\n".join([what, *(source_line(*line) for line in reversed(own))]))
    error.__cause__ = raised
    return error


def source_line(filename: str, number: int) -> str:
    linecache.checkcache(filename)  # It may have been saved again since it was last shown.
    text = linecache.getline(filename, number).strip().expandtabs(4)
    return f"  {one_line(Path(filename).name)}, line {number}" + (f": {one_line(text)}" if text else "")


def _described(raised: BaseException) -> str:
    text = f"{type(raised).__name__}: {raised}".removesuffix(": ")
    if isinstance(raised, AttributeError) and raised.name and raised.obj is not None:
        known = [name for name in dir(raised.obj) if not name.startswith("_")]
        text += "".join(f"; did you mean {name!r}?" for name in nearest(raised.name, known, cutoff=0.75))
    return text
