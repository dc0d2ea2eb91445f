"""Run as a script: parses the binary Unity files that arrive on stdin, and answers on stdout, both through marshal."""

import contextlib
import marshal
import sys
from typing import Any

_MOST_MEMORY = 8 << 30  # A damaged count can ask for any amount.


def parse(data: bytes, wanted: dict[int, tuple[str, ...] | None]) -> Any:
    """Return the external guids and (id, class, fields or None) for each wanted object, or else what went wrong."""
    from UnityPy.files import SerializedFile
    from UnityPy.streams import EndianBinaryReader

    try:
        file = SerializedFile(EndianBinaryReader(data))
        guids = [bytes(external.guid or b"") for external in file.externals]
    except Exception as error:  # UnityPy has no error of its own for a bad file.
        return repr(error)
    objects = []
    for key, item in file.objects.items():
        if item.class_id in wanted:
            names, fields = wanted[item.class_id], None
            with contextlib.suppress(Exception):
                fields = {name: value for name, value in item.read_typetree().items() if names is None or name in names}
                if "m_Heightmap" in fields:  # Its version decides the order of its samples.
                    fields["m_Heightmap"]["serializedVersion"] = _version_of("m_Heightmap", item)
            objects.append((key, int(item.class_id), fields))
    return guids, objects


def _version_of(field: str, item: Any) -> int:
    """A binary file keeps this in the object's type, and not among its fields."""
    return next(int(node.m_Version) for node in item.serialized_type.node.m_Children if node.m_Name == field)


def main() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # There is a lower cap already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    with contextlib.suppress(EOFError):
        while True:
            marshal.dump(parse(*marshal.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    main()
