"""The project round a scene: its assets by guid, its layers' names and its physics settings."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any, TypeVar

from scene.errors import SceneError, located
from scene.formats.unity.binary import BinaryReader, is_binary
from scene.formats.unity.records import PHYSICS_MANAGER, TAG_MANAGER, Fields, UnityFile, entries, flag, table
from scene.formats.unity.text import read_text
from scene.notes import as_note
from scene.support.files import decode, read_bytes, referenced
from scene.support.values import folded

Value = TypeVar("Value")

_BUILT_IN_LAYERS = ["Default", "TransparentFX", "Ignore Raycast", "", "Water", "UI"]
_GUID = re.compile(r"^guid: *([0-9a-fA-F]{32})", re.MULTILINE)
_TEXT_START = re.compile(r"\s*(<{7}.*\n)?(%YAML|--- !u!)")
# Most of a project's assets are of kinds that hold no collider, and their metas need not be opened.
_SHAPELESS = re.compile(r"\.(cs|dll|shader|mat|png|jpe?g|tga|tiff?|psd|exr|wav|mp3|ogg|anim|ttf)\.meta$", re.IGNORECASE)


class Project:
    """Reads each file once, for one load. `notes` gathers what was wrong with them."""

    def __init__(self, scene: Path) -> None:
        self.scene = scene.resolve()
        self.root = _root_above(self.scene)
        self.notes: list[str] = []
        self._known: dict[object, Any] = {}
        self._binary = BinaryReader()
        if self.root is None:
            self.notes.append(
                f"{scene.name} is not inside a Unity project's Assets folder, so its layers go by number and its "
                "prefabs, models and terrains cannot be found; open it where it lies in its project"
            )

    def close(self) -> None:
        self._binary.close()

    def label(self, path: Path) -> str:
        """A file's name for messages."""
        if self.root is None:
            return path.name
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def locate(self, guid: str) -> Path:
        """Where the asset with this guid should be; the file itself may be absent."""
        path = self._assets.get(guid) or self._installed_assets.get(guid)
        if path is None:
            cause = "no .meta file in the project has it" if self.root else "the scene is not in its project"
            raise SceneError(f"guid {guid} is missing, as {cause}; restore the asset with its .meta file")
        return path

    def document(self, path: Path) -> UnityFile:
        """The records of a scene, prefab or asset. Errors give the cause; the caller adds the file's name."""
        return self.once(path, lambda: self._read(path))

    def once(self, key: object, make: Callable[[], Value]) -> Value:
        """Remember a result. Failures too, or a thousand instances of a bad model would each read it again."""
        if key not in self._known:
            try:
                self._known[key] = make()
            except SceneError as error:
                self._known[key] = SceneError(str(error))
        if isinstance(self._known[key], SceneError):
            raise SceneError(str(self._known[key]))
        return self._known[key]

    @cached_property
    def layers(self) -> list[str]:
        """The 32 layers' names, made distinct whatever their letter case, so that each still stands for one bit."""
        settings = self._settings("TagManager.asset", TAG_MANAGER, "layers go by number", needed=True)
        written = entries(settings, "layers", str) or _unity_4_layers(settings) or _BUILT_IN_LAYERS
        names = [name.strip() or f"Layer {bit}" for bit, name in enumerate((written + [""] * 32)[:32])]
        return distinct(names, range(32))

    def settings(self, name: str, kind: int) -> Fields:
        """A file in ProjectSettings. Errors name it. A scene outside its project has none, and has said so."""
        if self.root is None:
            return {}
        path = self.root / "ProjectSettings" / name
        with located(self.label(path)):
            return next((item.fields for item in self.document(path).records.values() if item.kind == kind), {})

    @cached_property
    def triggers_block(self) -> bool:
        return flag(self._physics, "m_QueriesHitTriggers", flag(self._physics, "m_RaycastsHitTriggers", True))

    @property
    def rays_hit_back_faces(self) -> bool:
        return flag(self._physics, "m_QueriesHitBackfaces")

    @cached_property
    def _physics(self) -> Fields:
        return self._settings("DynamicsManager.asset", PHYSICS_MANAGER, "triggers are taken to block", needed=False)

    def _read(self, path: Path) -> UnityFile:
        data = read_bytes(path)
        if not is_binary(data) and not _TEXT_START.match(data[:400].replace(b"\0", b"").decode("ascii", "ignore")):
            raise SceneError("this is not a Unity file, or is truncated: it has no %YAML line or binary header")
        file = self._binary.read(data) if is_binary(data) else read_text(decode(data))
        self.notes += [as_note(note).reworded(f"{self.label(path)}: {note}") for note in file.notes]
        return file

    def _settings(self, name: str, kind: int, otherwise: str, *, needed: bool) -> Fields:
        try:
            return self.settings(name, kind)
        except SceneError as error:
            if needed or (self.root and (self.root / "ProjectSettings" / name).exists()):
                self.notes.append(f"{error}; without it, {otherwise}")
            return {}

    @cached_property
    def _assets(self) -> dict[str, Path]:
        folders = _subfolders(self.root) if self.root else []
        return _by_guid(folder for folder in folders if folder.name.casefold() in ("assets", "packages"))

    @cached_property
    def _installed_assets(self) -> dict[str, Path]:
        """Those of the packages that the manifest names. They are many, so they are looked at last."""
        if self.root is None:
            return {}
        return _by_guid([*_local_packages(self.root / "Packages"), self.root / "Library" / "PackageCache"])


def distinct(names: list[str], numbers: Iterable[int] | None = None) -> list[str]:
    """The names, with a number after each that repeats an earlier one in any letter case: its own, or the next free.

    >>> distinct(["Wall", "wall"], [8, 9]), distinct(["A", "B", "A", "A"])
    (['Wall', 'wall (9)'], ['A', 'B', 'A (2)', 'A (3)'])
    """
    made: dict[str, str] = {}
    for name, first in zip(names, numbers or repeat(2), strict=False):
        choices = chain([name], (f"{name} ({number})" for number in count(first)))
        choice = next(choice for choice in choices if folded(choice) not in made)
        made[folded(choice)] = choice
    return list(made.values())


def _root_above(scene: Path) -> Path | None:
    """The parent of the nearest Assets folder, unless that is only a folder of the same name within a project."""
    folders = [folder for folder in scene.parents if folder.name.casefold() in ("assets", "packages")]
    roots = [folder.parent for folder in folders if (folder.parent / "ProjectSettings").is_dir()]
    return next(iter(roots or [folder.parent for folder in folders if folder.name.casefold() == "assets"]), None)


def _unity_4_layers(settings: Fields) -> list[str]:
    names = [settings.get(f"{'Builtin' if bit < 8 else 'User'} Layer {bit}", "") for bit in range(32)]
    return list(map(str, names)) if any(names) else []


def _local_packages(packages: Path) -> Iterator[Path]:
    """The folders that the manifest points at with `file:`."""
    try:
        manifest = json.loads(decode(read_bytes(packages / "manifest.json")))
    except (ValueError, RecursionError):
        return  # Whatever needs one of their assets reports its guid as missing.
    for version in table(manifest if isinstance(manifest, dict) else {}, "dependencies").values():
        with suppress(SceneError, OSError):
            if isinstance(version, str) and version.startswith("file:"):
                folder = referenced(version.removeprefix("file:"), packages)
                if (folder / "package.json").is_file():
                    yield folder.resolve()


def _subfolders(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(next(os.walk(folder), ("", [], []))[1])]


def _by_guid(folders: Iterable[Path]) -> dict[str, Path]:
    assets: dict[str, Path] = {}
    for meta in _metas(folders):
        try:
            # Latin-1 decodes any bytes, and dropping zero bytes turns a UTF-16 guid into ASCII.
            match = _GUID.search(read_bytes(meta).replace(b"\0", b"").replace(b"\r", b"\n").decode("latin-1"))
        except SceneError:
            continue  # Whatever needs this asset reports its guid as missing.
        if match and not (match[1].lower() in assets and assets[match[1].lower()].exists()):
            assets[match[1].lower()] = meta.with_suffix("")
    return assets


def _metas(tops: Iterable[Path]) -> Iterator[Path]:
    visited: set[str] = set()  # Shared assets are often linked in, and links may loop.
    for top in tops:
        visited.add(os.path.realpath(top.parent))
        for folder, subfolders, names in os.walk(top, followlinks=True):
            if (real := os.path.realpath(folder)) in visited:
                subfolders.clear()
                continue
            visited.add(real)
            subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and not name.endswith("~"))
            metas = (name for name in sorted(names) if name.lower().endswith(".meta") and not _SHAPELESS.search(name))
            yield from (Path(folder, name) for name in metas)
