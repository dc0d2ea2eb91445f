"""Text FBX as a tree of records."""

import re
from typing import Any

import numpy as np

from scene.errors import SceneError
from scene.models.fbx_records import ARRAYS, WANTED, FbxRecord, damaged
from scene.support.files import line_at, truncated
from scene.support.limits import MAX_DEPTH

# A run of numbers is one token, so that a mesh's thousands are never stepped through in Python.
_TOKEN = re.compile(
    r"""[\s,]* (?:
        (?P<key> [A-Za-z_][\w|-]* ) [ \t]* :
      | " (?P<text> [^"]* ) "
      | (?P<numbers> [-+.\d] [-+.\deE,\s]* (?<![eE]) )
      | (?P<open> { )
      | (?P<close> } )
      | \* (?P<count> \d{1,18} )
      | ; .*
      | (?P<word> [^\s,{}";]+ | " )
      | \Z
    )""",
    re.VERBOSE | re.ASCII,
)


def read_text(text: str) -> tuple[int, FbxRecord]:
    """Return the file's version, and a nameless record that holds the file's own."""
    version = re.search(r"FBXVersion:\s*(\d{1,9})", text)
    if not version:
        raise SceneError("this is not an FBX file: it has no FBX header")
    root = FbxRecord("")
    above: list[FbxRecord | None] = [root]  # The records whose braces are open. None is one that is not wanted.
    record: FbxRecord | None = None
    counts: dict[FbxRecord, int] = {}
    for token in _TOKEN.finditer(text.replace("\xa0", " ")):
        kind = token.lastgroup
        if kind == "key":
            record = _begin(token[kind], above[-1])
        elif kind == "open":
            above.append(record)
            record = None
        elif kind == "close":
            above.pop()
            record = None
        elif record and kind == "count":
            counts[record] = int(token[kind])
        elif record and kind == "numbers":
            try:
                record.values += _numbers(token[kind], record.name in ARRAYS)
            except ValueError:
                raise damaged(f"line {line_at(text, token.start(kind))}: {record.name} has a broken number") from None
        elif record and kind:
            record.values.append(token[kind].replace("&quot;", '"'))
        if not 0 < len(above) <= MAX_DEPTH:
            raise damaged(f"line {line_at(text, token.end())}: its braces do not match")
    if len(above) > 1:
        raise truncated("its last section is never closed")
    for record, count in counts.items():
        if sum(map(np.size, record.values)) != count:
            raise damaged(f"{record.name} does not hold its {count:,} numbers")
    return int(version[1]), root


def _begin(name: str, parent: FbxRecord | None) -> FbxRecord | None:
    """The record that the values after a key belong to, if they are wanted."""
    if parent and parent.name in ARRAYS:  # FBX 7 puts an array's numbers under a key of their own.
        return parent
    if not parent or name not in WANTED:
        return None
    parent.children.append(FbxRecord(name))
    return parent.children[-1]


def _numbers(run: str, as_array: bool) -> list[Any]:
    spaced = run.replace(",", " ").replace("\n", " ")
    if as_array:
        return [np.loadtxt([spaced], ndmin=1)]
    return [int(word) if word.lstrip("-").isdigit() else float(word) for word in spaced.split()]
