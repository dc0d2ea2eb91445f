"""The tree of records that binary and text FBX files both hold."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.errors import SceneError

ARRAYS = frozenset({"Vertices", "PolygonVertexIndex"})
# The records that shape and place meshes. All others are passed over, with whatever is inside them.
WANTED = ARRAYS | {
    *("FBXHeaderExtension", "FBXVersion", "GlobalSettings", "Definitions", "ObjectType", "PropertyTemplate"),
    *("Objects", "Model", "Geometry", "Deformer", "NodeAttributeName", "Connections", "C", "Connect"),
    *("Properties70", "P", "Properties60", "Property"),
}

Properties = dict[str, list[Any]]


@dataclass(slots=True, eq=False)
class FbxRecord:
    """Values are numbers, text and arrays. An object's name is spelled `Class::name`, as in a text file."""

    name: str
    values: list[Any] = field(default_factory=list)
    children: "list[FbxRecord]" = field(default_factory=list)

    def all(self, *path: str) -> "list[FbxRecord]":
        """The records that these names lead down to."""
        found = [self]
        for name in path:
            found = [child for record in found for child in record.children if child.name == name]
        return found

    def properties(self) -> Properties:
        """Each property's values, by its name. Its type and flags come between the two."""
        older = {str(entry.values[0]): entry.values[3:] for entry in self.all("Properties60", "Property")}
        return older | {str(entry.values[0]): entry.values[4:] for entry in self.all("Properties70", "P")}

    def array(self, name: str) -> NDArray[Any]:
        """The numbers of a child, which FBX 7 holds as one array and binary FBX 6 as a value each."""
        found = [value for record in self.all(name) for value in record.values]
        numbers = found[0] if len(found) == 1 and isinstance(found[0], np.ndarray) else np.array(found)
        if numbers.ndim != 1 or numbers.dtype.kind not in "fi":
            raise damaged(f"{name} holds something that is not a number")
        return numbers


def damaged(sign: str) -> SceneError:
    return SceneError(f"the FBX data is damaged ({sign}); export the model again")
