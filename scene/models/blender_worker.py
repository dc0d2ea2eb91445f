"""Run inside Blender: export a .blend file to FBX with the options that Unity's importer uses.

It takes the file and a folder after `--`, and writes model.fbx and facts.json there. It imports nothing of ours, and
has to run on the Python of any Blender from 2.80 on, so its annotations are never evaluated.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any


def export(source: str, folder: Path) -> None:
    import bpy

    bpy.ops.wm.open_mainfile(filepath=source, load_ui=False, use_scripts=False)
    facts = {
        "saved_by": list(bpy.data.version[:2]),
        "read_by": list(bpy.app.version[:2]),
        "scripts_skipped": bpy.app.autoexec_fail,
        "libraries": [bpy.path.abspath(library.filepath) for library in bpy.data.libraries],
        "collections": members(bpy.context.scene.collection, {}),
    }
    bpy.ops.export_scene.fbx(
        filepath=str(folder / "model.fbx"),
        object_types={"ARMATURE", "CAMERA", "EMPTY", "LIGHT", "MESH", "OTHER"},
        use_mesh_modifiers=True,
        use_custom_props=True,
        mesh_smooth_type="OFF",
        apply_scale_options="FBX_SCALE_ALL",
        bake_anim=False,
    )
    (folder / "facts.json").write_text(json.dumps(facts), encoding="utf-8")


def members(collection: Any, found: dict[str, list[str]]) -> dict[str, list[str]]:
    """The names of all the objects in each collection below this one."""
    for inner in collection.children:
        if inner.name not in found:
            found[inner.name] = [exported_name(item) for item in inner.all_objects]
            members(inner, found)
    return found


def exported_name(item: Any) -> str:
    return f"{item.name}_L_{item.library.name}" if item.library else item.name


if __name__ == "__main__":
    export(sys.argv[-2], Path(sys.argv[-1]))
