"""What a collider or a prefab instance refers to: meshes, terrains and models, each read once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from scene.errors import SceneError, located
from scene.formats.unity.importer import Importer
from scene.formats.unity.meshes import BUILT_IN_GUID, built_in_mesh, probuilder_mesh, probuilder_shape, stored_mesh
from scene.formats.unity.project import Project, Value
from scene.formats.unity.records import MESH, TERRAIN_DATA, Record, Ref
from scene.formats.unity.terrain import TerrainData, read_terrain
from scene.shapes.geometry import Geometry


def is_model(path: Path) -> bool:
    """Whether an asset came from another program, and not from Unity itself."""
    return path.suffix.lower() not in (".prefab", ".asset", ".mesh", ".unity")


class Assets:
    """Errors name the asset, the cause and the remedy. `records` serve references within the scene."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def importer(self, guid: str) -> Importer:
        return self.project.once(guid, lambda: Importer(self.project.locate(guid), guid))

    def mesh(self, ref: Ref, records: dict[int, Record]) -> tuple[Geometry, list[str]]:
        """A mesh, and any doubts about the file that it came from."""
        with located(f"mesh {ref.id}"):
            if ref.guid == BUILT_IN_GUID:
                return built_in_mesh(ref.id), []
            if ref.guid and is_model(path := self.project.locate(ref.guid)):
                label = self.project.label(path)
                with located(label):
                    mesh = self.project.once(ref, lambda: self.importer(ref.guid).mesh(ref.id))
                return mesh, [f"{label}: {note}" for note in self.importer(ref.guid).notes]
            return self._stored(ref, records, MESH, stored_mesh), []

    def probuilder(self, components: list[Record]) -> Geometry | None:
        """The mesh that an object's ProBuilder script would make, if it has one."""
        if not (shape := probuilder_shape(components)):
            return None
        with located("its ProBuilder shape"):
            # The instances of a prefab share the lists that they do not override.
            return self.project.once((id(shape[0]), id(shape[1])), lambda: probuilder_mesh(*shape))

    def terrain(self, ref: Ref, records: dict[int, Record]) -> TerrainData:
        with located("its TerrainData"):
            return self._stored(ref, records, TERRAIN_DATA, read_terrain)

    def _stored(self, ref: Ref, records: dict[int, Record], kind: int, read: Callable[[Any], Value]) -> Value:
        path = self.project.locate(ref.guid) if ref.guid else self.project.scene
        with located(self.project.label(path)):
            record = (self.project.document(path).records if ref.guid else records).get(ref.id)
            if record is None or record.kind != kind:
                raise SceneError("it is not in that file; assign it again in Unity")
            return self.project.once(record, lambda: read(record.fields))
