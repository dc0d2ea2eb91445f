"""Writing a scene file that loads back as the same scene."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from scene.bake_parts import EVERY_BAKE, SOURCE, WALKABLE, BakePart
from scene.errors import SceneError
from scene.formats.scene_file import FORMAT
from scene.graph_input import as_graph_sees
from scene.grid_graph import GridGraph
from scene.keys import keys_of_doors
from scene.models.load import fingerprint, read_mesh
from scene.models.nodes import MIRROR, transformed
from scene.models.ply import ply_bytes
from scene.navigation import Bake, Navigation
from scene.notes import Note, is_unread
from scene.objects import SceneObject, given_keys
from scene.scene import Scene
from scene.sections import keys_of
from scene.shapes.geometry import Geometry
from scene.shapes.tiles import tile_rows
from scene.support import values
from scene.support.files import replacing
from scene.support.syntax import quoted, toml_key

# Triangles, counted once for each use. A scene with more keeps its larger meshes in files, which load far faster.
_INLINE_IN_ALL, _INLINE_EACH = 20_000, 48
_LINE_WIDTH = 100


def save_scene(level: Scene, path: str | os.PathLike[str]) -> None:
    """Write a scene as a `.toml` or `.json` scene file. Loading it gives the same grid, agents, checks and warnings.

    A mesh that came from a file is referred to by its relative path. Others are written inline, or, when they
    are large, into a folder beside the file: `level.meshes` for `level.toml`.

    >>> import tempfile
    >>> from scene import load_scene
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_scene(load_scene("tutorial").remove("Pillar"), f"{folder}/edited.toml")
    ...     "Pillar" in load_scene(f"{folder}/edited.toml")
    False
    """
    if not isinstance(level, Scene):
        raise values.wrong("level", "a Scene", level)
    path = Path(path)
    layout = {".toml": _toml, ".json": _json}.get(path.suffix.lower())
    if not layout:
        raise SceneError(f"{path}: a scene is saved as .toml or .json")
    level._inner.check_links()  # Or the file would not load.
    keys_of_doors(level.objects, level._inner.tree)
    with replacing(path) as draft:
        draft.touch()  # If the folder is missing or locked, find out before any mesh is written.
        text = "\n".join(layout(_document(level, path.absolute()))) + "\n"
        draft.write_bytes(text.encode(errors="replace"))


def _document(level: Scene, path: Path) -> dict[str, Any]:
    navigation = level._inner.navigation_for(level.settings)
    if navigation and navigation.graph:  # A scene file cannot say which objects are triggers, but by their layers.
        level = as_graph_sees(level, navigation.graph)
    objects = [_keys_of(item, level, navigation) for item in level.objects]
    shapes = [shape for keys in objects for shape in (keys, *keys.get("navmesh", ()))]
    uses = Counter(shape["mesh"] for shape in shapes if "mesh" in shape)
    meshes = {mesh: {"mesh": name} for mesh in uses if (name := _reference(mesh, path))}
    loose = {mesh: len(mesh.faces) * count for mesh, count in uses.items() if mesh not in meshes}
    all_inline = sum(loose.values()) <= _INLINE_IN_ALL
    for mesh, triangles in loose.items():
        if all_inline or triangles <= _INLINE_EACH:
            meshes[mesh] = {"vertices": mesh.vertices.tolist(), "faces": mesh.faces.tolist()}
        else:
            meshes[mesh] = {"mesh": _written_beside(mesh, path)}
    for shape in shapes:
        _spell_out(shape, meshes)
    target = {"position": level.target, "patrol": level.target_patrol and keys_of(level.target_patrol)}
    document = {
        "format": FORMAT,
        "grid": level.settings.plain(),
        "graph": navigation and _graph(navigation, path),
        "navmesh": navigation and _bake(navigation, path),
        "player": level.player and {"position": level.player},
        "target": {key: value for key, value in target.items() if value},
        "agents": list(map(keys_of, level.agents)),
        "checks": list(map(keys_of, level.checks)),
        "links": list(map(keys_of, level._inner.links_of(navigation))),
        "warnings": list(map(_warning, level._inner.notes_of(navigation))),
        "objects": objects,
    }
    return {key: value for key, value in document.items() if value}


def _keys_of(item: SceneObject, level: Scene, navigation: Navigation | None) -> dict[str, Any]:
    """Only the parts of the bake in use are kept. A Unity scene that is scanned by its colliders keeps none."""
    keys = given_keys(item)
    if item.patrol:
        keys["patrol"] = keys_of(item.patrol)
    parts = keys.pop("navmesh", None)
    if parts is not None and (navigation or not level._inner.navigations):
        bake = navigation.name if navigation else EVERY_BAKE
        tables = [_part_keys(part, bake) for part in parts if part.area_in(bake)]
        if tables or item.shape:
            keys["navmesh"] = tables
    return keys


def _part_keys(part: BakePart, bake: str) -> dict[str, Any]:
    usual = {"role": SOURCE, "area": WALKABLE, "generates_links": True}
    own = {"role": part.role, "area": part.area_in(bake), "generates_links": part.generates_links}
    return {key: value for key, value in own.items() if value != usual[key]} | dict(part.shape)


def _spell_out(shape: dict[str, Any], meshes: dict[Geometry, dict[str, Any]]) -> None:
    if "tiles" in shape:
        shape["tiles"] = tile_rows(shape.pop("tiles"))
    if "mesh" in shape:
        shape.pop("shape", None)
        shape |= meshes[shape.pop("mesh")]


def _bake(navigation: Navigation, path: Path) -> dict[str, Any] | None:
    if not (bake := navigation.bake):
        return None
    keys = {key: value for key, value in vars(bake).items() if value != getattr(Bake, key)}
    if bake.asset:
        keys["asset"] = _relative(bake.asset, path)
    if bake.unread:
        keys["unread"] = [{key: value for key, value in item._asdict().items() if value} for item in bake.unread]
    return {"name": navigation.name} | keys


def _graph(navigation: Navigation, path: Path) -> dict[str, Any] | None:
    if not (graph := navigation.graph):
        return None
    keys = {key: value for key, value in vars(graph).items() if value != getattr(GridGraph, key)}
    return {"name": navigation.name} | keys | ({"cache": _relative(graph.cache, path)} if graph.cache else {})


def _relative(file: Path, path: Path) -> str:
    """How the scene file at `path` names another file."""
    with suppress(ValueError):  # It is on another drive.
        return Path(os.path.relpath(file.resolve(), path.parent.resolve())).as_posix()
    return file.absolute().as_posix()


def _warning(note: Note) -> dict[str, Any]:
    if note.kind == "guess":
        return {"text": note, "guess": True}
    if not is_unread(note):
        return {"text": note, "advice": True}
    return {"text": note, "layer": note.layer} if note.layer else {"text": note}


def _reference(mesh: Geometry, path: Path) -> str | None:
    """How the scene file can name the mesh's own file, if that still holds it."""
    with suppress(ValueError):  # The file is gone or damaged, or is on another drive.
        if mesh.source and fingerprint(read_mesh(mesh.source)[0]) == fingerprint(mesh):
            return Path(os.path.relpath(mesh.source, path.parent.resolve())).as_posix()
    return None


def _written_beside(mesh: Geometry, path: Path) -> str:
    """Mesh files are named by their content, so a save that fails cannot spoil the one before."""
    name = f"{path.stem}.meshes/{fingerprint(mesh)}.ply"
    (path.parent / name).parent.mkdir(exist_ok=True)
    with replacing(path.parent / name) as draft:
        draft.write_bytes(ply_bytes(transformed(mesh, MIRROR)))
    return name


def _toml(document: dict[str, Any]) -> Iterator[str]:
    """Laid out here, as TOML libraries give each number of a position a line of its own."""
    for section, content in document.items():
        if not isinstance(content, dict | list):
            yield f"{section} = {content}"
            continue
        for table in content if isinstance(content, list) else [content]:
            yield f"\n[[{section}]]" if isinstance(content, list) else f"\n[{section}]"
            yield from (_pair(key, value, " =") for key, value in table.items())


def _json(document: dict[str, Any]) -> Iterator[str]:
    sections = []
    for section, content in document.items():
        if isinstance(content, list):
            rows = "\n" + ",\n".join(_value(row, ":") for row in content)
            sections.append(f'"{section}": [' + rows.replace("\n", "\n    ") + "\n  ]")
        else:
            sections.append(_pair(section, content, ":"))
    yield "{\n  " + ",\n  ".join(sections) + "\n}"


def _pair(key: str, value: Any, sign: str) -> str:
    written = toml_key(key) if sign == " =" else quoted(key)
    return f"{written}{sign} {_value(value, sign, tall=key == 'tiles')}"


def _value(value: Any, sign: str, *, tall: bool = False) -> str:
    """A value as TOML or JSON, which differ in the `sign` after a key."""
    if isinstance(value, float):
        if value == math.inf:
            return "inf" if sign == " =" else '"inf"'
        return "-0.0" if repr(value) == "-0.0" else repr(value).removesuffix(".0")
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(key, item, sign) for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        items = [_value(item, sign) for item in value]
        if tall or sum(map(len, items)) > _LINE_WIDTH:
            return "[\n" + ",\n".join(f"  {item}" for item in items) + "\n]"
        return f"[{', '.join(items)}]"
    return quoted(value) if isinstance(value, str) else json.dumps(value)
