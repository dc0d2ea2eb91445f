"""FBX, through Assimp in a process of its own."""

import marshal
import re
import struct
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scene.errors import SceneError, located
from scene.models.fbx_edits import edited_binary, edited_text, layer_and_name
from scene.models.nodes import Model, Node, compact, concatenated
from scene.shapes.geometry import Geometry
from scene.support import values
from scene.support.arrays import Floats
from scene.support.files import read_bytes, text_of, truncated
from scene.support.limits import check_triangles

_BINARY = b"Kaydara FBX Binary"
_PIVOT = "_$AssimpFbx$_"
_FIRST_READABLE = 7100


def read_fbx(path: Path) -> Model:
    """Return the nodes as Assimp gives them, without its root, and with meshes in their nodes' own coordinates.

    Pivots are extra nodes named `<node>_$AssimpFbx$_<kind>`, with the kind in `pivot`. No matrix includes the
    header's unit (`unit` is UnitScaleFactor / 100) or its axes.
    """
    data = read_bytes(path)
    if not data.startswith(_BINARY):
        data = text_of(data, errors="replace").encode()
    _check_header(data)
    meshes, entries = _parse(edited_binary(data) if data.startswith(_BINARY) else edited_text(data))
    check_triangles(sum(len(meshes[index][1]) // 12 for *_, indices in entries for index in indices))

    @cache
    def mesh_of(indices: tuple[int, ...]) -> Geometry | None:
        arrays = [(np.frombuffer(meshes[i][0], np.float32), np.frombuffer(meshes[i][1], np.uint32)) for i in indices]
        return concatenated(
            compact(points.reshape(-1, 3), faces.reshape(-1, 3).astype(np.int64)) for points, faces in arrays
        )

    nodes = []
    for marked, parent, rows, indices in entries:
        layer, name = layer_and_name(marked)
        with located(f"node {name!r}"):
            matrix = np.array([[values.number("each entry of its transform", entry) for entry in row] for row in rows])
            nodes.append(Node(name, parent, matrix, mesh_of(indices), layer, pivot=name.partition(_PIVOT)[2] or None))
    unit = values.positive("UnitScaleFactor", _setting(data, "UnitScaleFactor", 1)) / 100
    return Model(nodes, unit=unit, axes=_axes(data), blender=b"Blender" in data[:2000])


def _check_header(data: bytes) -> None:
    if data.startswith(_BINARY):
        version = int.from_bytes(data[23:27], "little")
        # Each top-level record starts with the offset of the next, and the last is followed by a zero.
        width, offset = (8 if version >= 7500 else 4), 27
        while (following := int.from_bytes(data[offset : offset + width], "little")) > offset:
            offset = following
        if offset + width > len(data):
            raise truncated(f"it has {len(data):,} bytes, and a record ends at {offset:,}")
    elif found := re.search(rb"FBXVersion:\s*(\d{1,9})", data):
        version = int(found[1])
        if b"Connections" not in data or not re.search(rb"}\s*(;.*\s*)*\Z", data[-1000:]):
            raise truncated("its last section is missing or never closed")
    else:
        raise SceneError("this is not an FBX file: it has no FBX header")
    if version < _FIRST_READABLE:
        raise SceneError(f"FBX {version / 1000:g} is too old to read; export it again as binary FBX 2011 or later")


def _parse(data: bytes) -> Any:
    seconds = 30 + len(data) // 500_000
    with tempfile.TemporaryDirectory(prefix="unwalk-") as folder:
        # On a copy, Assimp sees neither an awkward file name nor any neighbouring file.
        source, result = Path(folder, "model.fbx"), Path(folder, "result")
        source.write_bytes(data)
        command: list[str | Path] = [sys.executable, "-P", Path(__file__).with_name("assimp_worker.py"), source, result]
        try:
            run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False)
        except subprocess.TimeoutExpired:
            raise SceneError(f"the FBX reader gave up after {seconds} s; export the model again") from None
        if b"ModuleNotFoundError" in run.stderr:
            raise SceneError("reading FBX needs Assimp; run `pip install assimp-py`")
        parsed = "its reader crashed" if run.returncode else marshal.loads(result.read_bytes())
    if isinstance(parsed, str) and parsed.endswith("': "):  # Assimp gives no cause when it found no mesh.
        raise SceneError("the model has no triangles")
    if isinstance(parsed, str):
        raise SceneError(f"the FBX data cannot be read ({parsed[:200]!r}); export the model again, as GLB if you can")
    return parsed


def _setting(data: bytes, name: str, default: float) -> float:
    """A number from GlobalSettings, which Assimp's binding does not pass on."""
    key = name.encode()
    if data.startswith(_BINARY):
        # A property is its name, three more strings, and then a typed value.
        start = data.find(b"S" + struct.pack("<I", len(key)) + key)
        try:
            for _ in range(4 if start >= 0 else 0):
                start += 5 + struct.unpack_from("<I", data, start + 1)[0]
            layout = {b"I": "<i", b"D": "<d", b"F": "<f", b"L": "<q"}[data[start : start + 1]]
            return default if start < 0 else struct.unpack_from(layout, data, start + 1)[0]
        except (KeyError, struct.error):
            return default
    found = re.search(rb'"%b"(?:\s*,\s*"[^"\n]*"){3}\s*,\s*([-+]?\d+\.?\d*(?:[eE][-+]?\d+)?)' % key, data)
    return float(found[1]) if found else default


def _axes(data: bytes) -> Floats:
    """The rotation that takes the header's right, up and front axes to X, Y and Z."""
    axes = np.zeros((3, 3))
    for row, name in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
        axes[row] = (np.arange(3) == _setting(data, name, row)) * (-1 if _setting(data, f"{name}Sign", 1) < 0 else 1)
    if not np.linalg.det(axes):
        raise SceneError("the header's CoordAxis, UpAxis and FrontAxis are not three different axes")
    return axes
