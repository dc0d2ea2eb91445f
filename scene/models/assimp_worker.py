"""Run as a script on one FBX file, so that a crash in Assimp ends this process and not the user's.

Writes `(meshes, nodes)`, or an error's text, to the second path in `marshal` format. It imports nothing of ours.
"""

import marshal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any


def parse(source: str) -> Any:
    import assimp_py

    try:
        model: Any = assimp_py.import_file(source, assimp_py.Process_Triangulate)
    except Exception as error:  # The binding raises several kinds, and each means that the file is unusable.
        return str(error).replace(source, "the file") or type(error).__name__
    nodes: list[Any] = []
    pending = [(node, -1) for node in reversed(model.root_node.children)]
    while pending:
        node, parent = pending.pop()
        pending += [(child, len(nodes)) for child in reversed(node.children)]
        nodes.append((node.name, parent, node.transformation, tuple(node.mesh_indices)))
    return [(bytes(mesh.vertices or b""), bytes(mesh.indices or b"")) for mesh in model.meshes], nodes


def _limit_memory(most: int) -> None:
    """A damaged length field can ask for any amount."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # There is a lower limit already.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (most, most))


if __name__ == "__main__":
    _limit_memory((1 << 30) + 100 * Path(sys.argv[1]).stat().st_size)
    Path(sys.argv[2]).write_bytes(marshal.dumps(parse(sys.argv[1])))
