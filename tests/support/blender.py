"""Small .blend files, which Blender itself makes."""

import subprocess

import pytest

from scene.models.blender import _environment, find_blender

needs_blender = pytest.mark.skipif(not find_blender(), reason="Blender is not installed")

SCRIPT = """
import os
import bpy

def cube(name, location, collection=None):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    item = bpy.context.object
    item.name = name
    if collection:
        collection.objects.link(item)
    return item

def empty(name, location):
    bpy.ops.object.empty_add(location=location)
    bpy.context.object.name = name

def start():
    for item in list(bpy.data.objects):
        bpy.data.objects.remove(item)

def save(name, **options):
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(name), relative_remap=True, **options)

for name, height in (("tall.blend", 5), ("props.blend", 1)):
    start()
    cube("Crate", (0, 0, 0)).scale.z = height
    save(name)

start()
cube("Tower", (1, 2, 3)).scale.z = 4
bpy.ops.object.camera_add()
save("tower.blend")

start()
outer, inner = bpy.data.collections.new("Unwalkable"), bpy.data.collections.new("Fences")
bpy.context.scene.collection.children.link(outer)
outer.children.link(inner)
cube("Fence 墙", (1, 2, 3), inner).modifiers.new("Row", "ARRAY").count = 3
cube("Pond", (0, 0, 0))["layer"] = "Water"
empty("Player", (4, 0, 0))
text = bpy.data.texts.new("mark.py")
text.write("import bpy; open(bpy.data.filepath + '.ran', 'w').close()")
text.use_module = True
save("level.blend", compress=True)

start()
bpy.data.texts.remove(text)
with bpy.data.libraries.load(os.path.abspath("props.blend"), link=True, relative=True) as (_, linked):
    linked.objects = ["Crate"]
bpy.context.scene.collection.objects.link(linked.objects[0])
cube("Floor", (0, 0, -1))
save("linking.blend")
"""


def make_blend_files(folder):
    command = [find_blender(), "-b", "--factory-startup", "--python-exit-code", "1", "--python-expr", SCRIPT]
    subprocess.run(command, cwd=folder, env=_environment(folder), check=True, capture_output=True)
    return folder
