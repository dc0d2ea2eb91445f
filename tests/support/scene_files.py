"""One small level in each format, and a way to tell whether two scenes are the same."""

import io
import json
import tomllib

import numpy as np
from PIL import Image

from tests.support.model_files import FBX_6, Gltf, binary_fbx, collada, fbx_text, obj_boxes, ply, stl_binary, stl_text

EVERY_KEY = """\
format = 1

[grid]
center = [0, 0, 0]
size = [12, 10]
node_radius = 0.25
unwalkable = ["UnWalk", "墙"]
wall_cost = 2
wall_distance = 1.5
costs = { "Deep water" = 4, Lava = inf }

[player]
position = [-5, 0, -4]

[target]
position = [5, 0, 4]
patrol = { points = [[5, 0, 4], [5, 0, -4]], speed = 2 }

[[agents]]
name = "Guard"
position = [4, 0, 4]
target = "player"

[[checks]]
from = [-5, 0, 4]
to = "Door*"
reachable = false

[[objects]]
name = "Group"
position = [1, 0, 0]
rotation = [0, 30, 0]
scale = [-1, 1, 2]

[[objects]]
name = "Wall"
parent = "Group"
layer = "墙"
shape = "box"
size = [3, 1, 0.2]
center = [0, 0, 0.5]
color = "#aa5500"

[[objects]]
name = "Wall"
parent = "Group"
layer = "UnWalk"
shape = "capsule"
direction = "x"
position = [0, 0, -1]
rotation = [0, 0.3826834, 0, 0.9238795]

[[objects]]
name = "Door \\"north\\""
parent = "Group/Wall[2]"
layer = "UnWalk"
shape = "cylinder"
active = false
patrol = { points = [[0, 0.5, 0], [3, 0.5, 0]], wait = 2 }

[[objects]]
layer = "UnWalk"
position = [-4, -0.1, 2]
vertices = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0]]
faces = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]
collider = "convex"

[[objects]]
layer = "Deep water"
shape = "plane"
size = [2, 3]
position = [4, 0, 0]

[[objects]]
layer = "UnWalk"
position = [-3, 0, -5]
tiles = ["#..", "##."]
"""
MAZE = "...#..G\nS..#...\n.......\n"
MOVING_AI = "type octile\nheight 3\nwidth 7\nmap\n...@..G\nS..T...\n.......\n"
ROOM = obj_boxes(
    ("Floor", (0, -0.5, 0), (10, 1, 10)), ("Wall 墙", (0.5, 1, 0), (0.8, 2, 3.8)), ("Player", (3.5, 1, 0.5), 1)
)


def picture(mode="L", kind="PNG", **options):
    """MAZE as an image."""
    page = np.array([[0 if tile == "#" else 255 for tile in row] for row in MAZE.split()], dtype=np.uint8)
    stream = io.BytesIO()
    Image.fromarray(page).convert(mode).save(stream, kind, **options)
    return stream.getvalue()


def _gltf():
    row = {"name": "UnWalk 墙", "children": [1, 2], "rotation": [0, 1, 0, 1], "extras": {"layer": "UnWalk"}}
    sheared = {"mesh": 0, "matrix": [1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 0, 0, 1]}
    return Gltf([row, {"mesh": 0, "scale": [1, 2, 3]}, sheared, {"name": "Target", "translation": [3, 0, 3]}], parts=2)


TEXT_FILES = {
    "level.toml": EVERY_KEY,
    "level.json": json.dumps(tomllib.loads(EVERY_KEY), indent=1, ensure_ascii=False).replace("Infinity", '"inf"'),
    "level.gltf": _gltf().text(),
    "level.obj": ROOM,
    "level.fbx": fbx_text([("UnWalk 墙", None, True, {"Lcl Translation": (1, 0, 3)})]),
    "older.fbx": FBX_6,
    "level.dae": collada(
        '<node name="UnWalk 墙"><rotate>0 1 0 30</rotate><instance_node url="#crate"/></node>'
        '<node id="crate"><translate>1 0 3</translate><scale>1 2 1</scale><instance_geometry url="#cube"/></node>',
        asset='<unit meter="0.5"/><up_axis>Z_UP</up_axis>',
    ),
    "level.stl": stl_text(("UnWalk 墙", 0)),
    "level.ply": ply("ascii").decode(),
    "level.map": MOVING_AI,
    "level.txt": MAZE,
}
FILES = {name: text.encode() for name, text in TEXT_FILES.items()} | {
    "binary.glb": _gltf().glb(),
    "binary.fbx": binary_fbx(b"UnWalk", on_node=[(b"layer", b"Walls")])[:-160],
    "binary.stl": stl_binary(),
    "binary.ply": ply("binary_big_endian"),
    "binary.png": picture(),
}


def summary(level):
    """All that a scene says, in values that compare."""
    objects = [
        (item.path, item.layer, item.shape, item.collider, item.color, item.active, item.patrol, item.world_position)
        for item in level.objects
    ]
    shapes = [item.mesh.triangles.tolist() for item in level.objects]
    notes = [(str(note), getattr(note, "layer", None)) for note in level._inner.notes]
    ends = level.player, level.target, level.target_patrol
    return objects, shapes, ends, level.settings.plain(), level.agents, level.checks, level.warnings, notes
