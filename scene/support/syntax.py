"""TOML and JSON text to plain values, with errors that give the line, and the quoting of text in both."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scene.errors import SceneError
from scene.support.files import truncated

_NO_BREAK_SPACE = "\xa0"  # It comes with text copied from a web page, and cannot be seen.


def parse_toml(text: str) -> dict[str, Any]:
    with _refusing_extremes():
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            if _NO_BREAK_SPACE in text:
                return parse_toml(text.replace(_NO_BREAK_SPACE, " "))
            if place := re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error), re.DOTALL):
                raise _malformed("TOML", place[1], text, int(place[2]), int(place[3])) from None
            raise _unfinished(text, str(error).removesuffix(" (at end of document)")) from None


def parse_json(text: str, **hooks: Any) -> Any:
    """`hooks` are those of `json.loads`. Without any, a key that is given twice is an error."""
    with _refusing_extremes():
        try:
            return json.loads(text, **hooks or {"object_pairs_hook": _without_repeats})
        except json.JSONDecodeError as error:
            if _NO_BREAK_SPACE in text:
                return parse_json(text.replace(_NO_BREAK_SPACE, " "), **hooks)
            if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.+\\-]*\s*", text[error.pos :]):
                raise _unfinished(text, error.msg.removesuffix(" starting at")) from None
            raise _malformed("JSON", error.msg.removesuffix(" at"), text, error.lineno, error.colno) from None


def quoted(text: str) -> str:
    """Text as a string of TOML or JSON."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def toml_key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else quoted(name)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        raise SceneError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return table


def _malformed(language: str, cause: str, text: str, line: int, column: int) -> SceneError:
    near = text.split("\n", line)[line - 1][max(column - 50, 0) : column + 30].strip()
    return SceneError(f"line {line}, column {column}: not valid {language}: {cause[:1].lower()}{cause[1:]}: {near!r}")


def _unfinished(text: str, cause: str) -> SceneError:
    line = text.rstrip().count("\n") + 1
    return truncated(f"it stops in line {line} with something unfinished ({cause[:1].lower()}{cause[1:]})")


@contextmanager
def _refusing_extremes() -> Iterator[None]:
    try:
        yield
    except SceneError:
        raise
    except RecursionError:
        raise SceneError("its lists or tables nest too deeply") from None
    except ValueError:
        raise SceneError("it holds a number of thousands of digits") from None
