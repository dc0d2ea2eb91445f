"""Blender's .blend, read as Unity reads it: Blender exports it to FBX. The export is cached by the file's content."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from scene.errors import SceneError
from scene.models.blender import WORKER, export
from scene.models.fbx import parse_fbx
from scene.models.nodes import Model, named_like_unwalk
from scene.support.files import read_bytes, replacing
from scene.support.words import listing

_STARTS = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # Plain, or compressed with gzip or Zstandard.
_SECONDS = 120  # Blender gets this long, and a second more for each megabyte.


def read_blend(path: Path) -> Model:
    """Return the objects of the file's scene, with modifiers applied. A collection named like UnWalk marks its own."""
    data = read_bytes(path)
    if not data.startswith(_STARTS):
        raise SceneError("this is not a Blender file: it does not start with 'BLENDER'")
    entry = platformdirs.user_cache_path("unwalk", appauthor=False) / "blend" / _digest(WORKER.read_bytes() + data)
    fbx, facts = _cached(entry, path) or _exported(entry, path, _SECONDS + len(data) / 1e6)
    model = parse_fbx(fbx)
    marked = {name for title, names in facts["collections"].items() if named_like_unwalk(title) for name in names}
    nodes = [replace(node, layer=node.layer or "UnWalk") if node.name in marked else node for node in model.nodes]
    return replace(model, nodes=nodes, blender=False, notes=(*model.notes, *_doubts(facts)))


def _cached(entry: Path, path: Path) -> tuple[bytes, dict[str, Any]] | None:
    """An entry is a checksum, a line of facts and the FBX. It is stale once a library that the file links changes."""
    with suppress(OSError, ValueError):
        checksum, content = entry.read_bytes().split(b"\n", 1)
        line, fbx = content.split(b"\n", 1)
        if checksum.decode() == _digest(content):
            facts = json.loads(line)
            libraries = facts["libraries"]
            if not libraries or (facts["folder"] == _folder(path) and libraries == _library_digests(libraries)):
                return fbx, facts
    return None


def _exported(entry: Path, path: Path, seconds: float) -> tuple[bytes, dict[str, Any]]:
    fbx, facts = export(path, seconds)
    facts |= {"folder": _folder(path), "libraries": _library_digests(facts["libraries"])}
    if facts["saved_by"] <= facts["read_by"]:  # Otherwise a newer Blender should have its turn.
        content = json.dumps(facts).encode() + b"\n" + fbx
        with suppress(OSError):  # Without a cache, the next load is only slower.
            entry.parent.mkdir(parents=True, exist_ok=True)
            with replacing(entry) as draft:
                draft.write_bytes(_digest(content).encode() + b"\n" + content)
    return fbx, facts


def _library_digests(paths: list[str]) -> dict[str, str | None]:
    """Each library's digest, or None if it cannot be read."""
    digests = dict.fromkeys(map(os.path.normpath, paths))
    for path in digests:
        with suppress(SceneError):
            digests[path] = _digest(read_bytes(Path(path)))
    return digests


def _doubts(facts: dict[str, Any]) -> list[str]:
    notes = []
    if missing := [Path(path).name for path, digest in facts["libraries"].items() if not digest]:
        notes.append(f"objects linked from files that cannot be read are left out: {listing(missing)}")
    if facts["saved_by"] > facts["read_by"]:
        newer, older = (".".join(map(str, facts[key])) for key in ("saved_by", "read_by"))
        notes.append(f"Blender {newer} saved it and Blender {older} read it, which may lose meshes; update Blender")
    if facts["scripts_skipped"]:
        notes.append("its Python scripts and drivers are not run; if they shape the level, export it as FBX")
    return notes


def _folder(path: Path) -> str:
    return str(path.absolute().parent)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
