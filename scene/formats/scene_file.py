"""The scene file, as TOML or JSON."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from scene.errors import SceneError, located
from scene.formats.draft import Draft
from scene.formats.layers import read_patterns
from scene.formats.object_columns import read_in_columns
from scene.grid_graph import GridGraph, read_graph_keys
from scene.hierarchy import ROOT, Hierarchy
from scene.keys import following_keys, keys_of_doors
from scene.link_ends import followed
from scene.models.load import read_mesh
from scene.navigation import Bake, Navigation, read_bake_keys
from scene.notes import Kind, Note
from scene.objects import READERS, SceneObject, given_keys
from scene.scene import Scene, assemble
from scene.sections import Agent, Check, Link, read_agents, read_checks, read_link, read_patrol
from scene.settings import Settings
from scene.shapes.geometry import Geometry
from scene.support import values
from scene.support.files import line_at, read_bytes, referenced, text_of
from scene.support.frozen import replaced
from scene.support.syntax import parse_json, parse_toml
from scene.support.values import folded

FORMAT = 1
GRID_FORMAT = "unwalk-grid"  # The `format` of a saved grid, which is JSON too.
SAVED_GRID = "this is a saved grid, not a scene; name the level that it was scanned from, or use load_grid"
PARSERS = {".toml": parse_toml, ".json": parse_json}

Named = TypeVar("Named", Agent, Check)

_OBJECT_KEYS = dict.fromkeys(READERS, values.anything)
_PATH_VALUE = re.compile(
    r'((?:\b(?:mesh|base|asset|cache)[ \t]*=|"(?:mesh|base|asset|cache)"\s*[:=])\s*")((?:[^"\\\n]|\\.)*")',
    re.IGNORECASE,
)


class SceneFile:
    """One parsed file. Its objects are made by `over`, once its base is known."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = _with_forward_slashes(text_of(read_bytes(path)))
        keys = PARSERS[path.suffix.lower()](self._text)
        if not isinstance(keys, dict):
            raise values.wrong("a scene file", "a table of keys", keys)
        if not keys:
            raise SceneError("the file is empty: it has no keys")
        if keys.get("format") == GRID_FORMAT:
            raise SceneError(SAVED_GRID)
        _format("format", keys.get("format") or FORMAT)  # First, as a later format's keys would be called unknown.
        self._keys = values.table(keys, _READERS)
        with located("base"):
            self.base = referenced(self._keys["base"], path.parent) if "base" in self._keys else None
        self._meshes: dict[str, Geometry] = {}
        self._notes: list[str] = self._keys.get("warnings", [])

    def over(self, base: Draft | None) -> Draft:
        """Return the base with this file's keys overriding and adding to it."""
        base = base or Draft(Scene())
        keys, old = self._keys, base.level
        grid = keys.get("grid", {})
        with located("[grid]"):
            settings = _merged_settings(old.settings, grid)
        tables = keys.get("objects", ())
        own = [item or self._object(row + 1, tables[row]) for row, item in enumerate(read_in_columns(tables))]
        # A name and a key, and nothing else, lock an object of the base.
        doors = (item for item in own if item.opened_by is not None and item.name in old)
        locks = dict.fromkeys(item for item in doors if given_keys(item).keys() == {"name", "opened_by"})
        own = [item for item in own if item not in locks]
        target = keys.get("target", {})
        patrol = target.get("patrol", None if target else old.target_patrol)
        level = assemble(
            [*old.objects, *own],
            [*old._inner.tree.parents, *_parents(old, own)] if old.objects else None,
            notes=[*old._inner.notes, *self._notes],
            settings=settings,
            player=keys.get("player", old.player),
            target=target.get("position") or old.target or (patrol and patrol.points[0]),
            target_patrol=patrol,
            agents=_merged_records(old.agents, keys.get("agents", ()), read_agents),
            checks=_merged_records(old.checks, keys.get("checks", ()), read_checks),
        )
        inherited = following_keys(level.objects[: len(old.objects)], old._inner.tree, level._inner.tree)
        objects = [*inherited, *level.objects[len(old.objects) :]]
        for lock in locks:
            door = old._inner.tree.find(lock.name)
            objects[door] = replaced(objects[door], opened_by=lock.opened_by)
        level = level._inner.with_objects(objects)
        keys_of_doors(level.objects, level._inner.tree)
        fields = level._inner.fields | {"links": self._links(old, level)}
        level = level._inner.but(triggers=old._inner.triggers, fields=fields, **self._navigations(old, level))
        given = base.given | {folded(key) for key, value in grid.items() if value is not None}
        return replace(base, level=level, given=given).relayered(keys.get("layers", {}))

    def _navigations(self, base: Scene, level: Scene) -> dict[str, Any]:
        """The base's, unless this file describes a graph or a bake of its own."""
        own = [self._navigation(method, level.settings) for method in ("graph", "navmesh") if method in self._keys]
        if not own:
            return {"navigations": base._inner.navigations, "navigation": base._inner.navigation}
        used = (navigation for navigation in own if navigation.settings.method == level.settings.method)
        return {"navigations": tuple(own), "navigation": next(used, None)}

    def _navigation(self, method: str, settings: Settings) -> Navigation:
        keys, settings = dict(self._keys[method]), settings.overridden({"method": method})
        for key in keys.keys() & {"asset", "cache"}:
            with located(f"[{method}] {key}"):
                keys[key] = referenced(keys[key], self.path.parent)
        if method == "graph":
            return Navigation(keys.pop("name", "graph 0"), settings, graph=GridGraph(**keys))
        return Navigation(keys.pop("name", "NavMesh"), settings, Bake(**keys))

    def _links(self, base: Scene, level: Scene) -> tuple[Link, ...]:
        """The base's links, less those that this file names again, and then this file's."""
        own = []
        for number, item in enumerate(self._keys.get("links", ()), 1):
            try:
                own.append(read_link(item, number))
                level._inner.ends_of(own[-1], number)
            except SceneError as error:
                raise SceneError(f"{self._line_of('links', number)}{error}") from None
        renewed = {link.name for link in own if link.name}
        kept = (link for link in base.links if link.name not in renewed)
        return (*followed(kept, base._inner.tree, level._inner.tree), *own)

    def _object(self, number: int, item: Any) -> SceneObject:
        name = item.get("name") if isinstance(item, dict) else None
        try:
            is_plain = type(item) is dict and item.keys() <= _OBJECT_KEYS.keys()  # Otherwise a key needs folding.
            keys = item if is_plain else values.table(item, _OBJECT_KEYS)
            name = keys.get("name")
            parts = keys.get("navmesh")
            if parts is not None and isinstance(parts, list | dict):
                keys["navmesh"] = list(map(self._with_mesh, parts if isinstance(parts, list) else [parts]))
            return SceneObject(**self._with_mesh(keys))
        except SceneError as error:
            cause = str(error).removeprefix("an unnamed object: " if name is None else f"object {name!r}: ")
            label = f" {name!r}" if isinstance(name, str) else ""
            raise SceneError(f"{self._line_of('objects', number)}object {number}{label}: {cause}") from None

    def _with_mesh(self, keys: Any) -> Any:
        """A table with the mesh in place of its path, if it has one."""
        if not isinstance(keys, dict) or not isinstance(keys.get("mesh"), str):
            return keys
        with located("mesh"):
            return keys | {"mesh": self._mesh(keys["mesh"])}

    def _mesh(self, name: str) -> Geometry:
        if name not in self._meshes:
            self._meshes[name], notes = read_mesh(referenced(name, self.path.parent))
            self._notes += notes
        return self._meshes[name]

    def _line_of(self, section: str, number: int) -> str:
        headers = list(re.finditer(rf"^[ \t]*\[\[[ \t]*{section}[ \t]*]]", self._text, re.MULTILINE | re.IGNORECASE))
        known = len(headers) == len(self._keys[section])
        return f"line {line_at(self._text, headers[number - 1].start())}: " if known else ""


def _with_forward_slashes(text: str) -> str:
    r"""Undo a Windows path pasted between double quotes, where the `\r` of `models\rock.obj` would be an escape.

    >>> print(_with_forward_slashes(r'mesh = "models\rock\\\u5899.obj"'))
    mesh = "models/rock/\u5899.obj"
    """

    def straighten(found: re.Match[str]) -> str:
        return found[1] + re.sub(r'\\\\|\\(?![/"]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})', "/", found[2])

    return _PATH_VALUE.sub(straighten, text) if "\\" in text else text


def _merged_settings(old: Settings, grid: Mapping[str, Any]) -> Settings:
    new = old.overridden(grid)
    if not old.costs or not new.costs:
        return new
    costs = {folded(layer): (layer, cost) for layer, cost in (*old.costs.items(), *new.costs.items())}
    return new.overridden({"costs": dict(costs.values())})


def _merged_records(old: Iterable[Named], items: Any, read: Callable[[Any], tuple[Named, ...]]) -> list[Named]:
    """The base's agents or checks, less those that this file names again, and then this file's."""
    new = list(zip(read(items), ("name" in map(folded, item) for item in items), strict=True))
    renewed = {record.name for record, named in new if named}
    records = [record for record in old if record.name not in renewed]
    for record, named in new:
        records.append(record if named else replace(record, name=f"{type(record).__name__} {len(records) + 1}"))
    return records


def _parents(base: Scene, own: list[SceneObject]) -> list[int]:
    """The parent of each of a file's own objects, by position among the base's objects followed by them."""
    names = {item.name for item in own}
    # Each base object that is used as a parent joins this file's tree as a stand-in, named with its whole path.
    stand_ins: dict[int, SceneObject] = {}
    children = []
    for item in own:
        if item.parent in base and (item.parent not in names or item.parent == item.name):
            position = base._inner.tree.parent_of(item)
            stand_in = stand_ins.setdefault(position, SceneObject(base.objects[position].path))
            item = replaced(item, parent=stand_in.name)
        children.append(item)
    tree = Hierarchy([*children, *stand_ins.values()])
    positions = [*range(len(base.objects), len(base.objects) + len(own)), *stand_ins]
    return [ROOT if parent == ROOT else positions[parent] for parent in tree.parents[: len(own)]]


def _format(key: str, value: Any) -> int:
    if values.number(key, value) < 1 or value % 1:
        raise values.wrong(key, "a whole number from 1", value)
    if value > FORMAT:
        raise SceneError(f"it is in format {value}, and this release reads up to format {FORMAT}; upgrade unwalk")
    return value


def _grid(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise values.wrong(key, "one table of keys", value)
    return value


def _tables(key: str, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise values.wrong(key, f"a list of tables (in TOML, each under its own [[{key}]])", value)
    return value


def _end(key: str, value: Any, **readers: values.Reader) -> dict[str, Any]:
    """The table of the player or the target. A bare position stands for one."""
    bare = not isinstance(value, dict) or set(map(folded, value)) == set("xyz")
    with located(f"[{key}]"):
        keys = values.table({"position": value} if bare else value, {"position": values.vector, **readers})
        if not keys:
            values.require(keys, "position")
        return keys


def _warnings(key: str, value: Any) -> list[str]:
    readers = {"text": values.text, "layer": values.layer_name, "guess": values.flag, "advice": values.flag}
    notes: list[str] = []
    for number, item in enumerate(_tables(key, value), 1):
        with located(f"warning {number}"):
            keys = values.table(item, readers)
            values.require(keys, "text")
        kind: Kind = "guess" if keys.get("guess") else "advice" if keys.get("advice") else "unread"
        notes.append(Note(keys["text"], kind, keys.get("layer") if kind == "unread" else None))
    return notes


_READERS: dict[str, values.Reader] = {
    "format": _format,
    "base": values.text,
    "grid": _grid,
    "player": lambda key, value: _end(key, value)["position"],
    "target": lambda key, value: _end(key, value, patrol=read_patrol),
    "layers": read_patterns,
    "objects": _tables,
    "agents": _tables,
    "checks": _tables,
    "links": _tables,
    "warnings": _warnings,
    "graph": read_graph_keys,
    "navmesh": read_bake_keys,
}
