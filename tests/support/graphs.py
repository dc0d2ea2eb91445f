"""A* Pathfinding Project graphs as it saves them, and a node-by-node scan of one."""

import base64
import io
import itertools
import json
import math
import struct
import zipfile

import numpy as np

from tests.support.unity import Ref, UnityProject

GROUND, WALLS, WATER = 9, 10, 11
LAYERS = {GROUND: "Ground", WALLS: "Walls", WATER: "Pond"}


def xyz(*parts):
    return dict(zip("xyz", parts, strict=False))


def bits(*layers):
    return {"value": sum(1 << layer for layer in layers)}


def grid_graph(size=(8, 8), center=(0, -0.1, 0), collision=None, **keys):
    own = {"type": "Capsule", "diameter": 1, "height": 2, "mask": bits(WALLS), "heightMask": bits(GROUND)}
    return {"center": xyz(*center), "unclampedSize": xyz(*size), "collision": own | (collision or {})} | keys


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def archive(*graphs, version="4.2.15", extra=None):
    """Each graph is its keys, its class and its keys, or None."""
    kinds, entries = [], {}
    for number, graph in enumerate(graphs):
        kind, keys = graph if isinstance(graph, tuple) else ("GridGraph", graph)
        kinds.append(None if keys is None else f"Pathfinding.{kind}")
        if keys is not None:
            entries[f"graph{number}.json"] = json.dumps(keys).replace("true", "True").replace("false", "False")
    return zipped(
        entries | {"meta.json": f'{{"version": {version}, "typeNames": {json.dumps(kinds)}}}'} | (extra or {})
    )


def cached_nodes(grid, *, normals=False):
    """A grid's cells as `graph0_extra.binary`."""
    rows = [struct.pack("<i", grid.walkable.size)]
    for z, x in itertools.product(*map(range, grid.shape[::-1])):
        place = (round(1000 * part) for part in grid.center_of((x, z)))
        rows.append(struct.pack("<II3iH", 0, int(grid.walkable[x, z]), *place, 0))
    return {"graph0_extra.binary": b"".join(rows) + bytes(12 * grid.walkable.size * normals)}


def graph_scene(folder, *, floor=True):
    scene = UnityProject(folder, LAYERS).file("Level.unity")
    if floor:
        scene.cube("Floor", layer=GROUND, position=(0, -0.5, 0), size=(20, 1, 20))
    return scene


def add_graphs(scene, data, cache=None):
    """Returns the script's id."""
    linked = Ref(4900000, scene.project.asset("Cache.bytes", cache)) if cache else Ref(0)
    fields = {"dataString": base64.b64encode(data).decode(), "file_cachedStartup": linked, "cacheStartup": 1}
    return scene.attach(scene.add("A*", position=(50, 50, 50)), "MonoBehaviour", data=fields)


def blocked(grid):
    return set(map(tuple, np.argwhere(~grid.walkable).tolist()))


def slow_scan(level, keys):
    """Among closed solids, by the scene's public queries: each walkable node's position, and the pairs joined."""
    test, node = keys["collision"], keys["nodeSize"]
    counts = [int(keys["unclampedSize"][axis] / node + 1e-6) for axis in "xy"]
    ground, mask = (
        [LAYERS[bit] for bit in LAYERS if test[name]["value"] >> bit & 1] for name in ("heightMask", "mask")
    )
    up, nodes, normals = np.array([0, 1.0, 0]), {}, {}
    for x, z in itertools.product(*map(range, counts)):
        offset = (x + 0.5 - counts[0] / 2) * node, 0, (z + 0.5 - counts[1] / 2) * node
        place = np.add(list(keys["center"].values()), offset).round(3)
        hit = level.raycast(place + up * test["fromHeight"], -up, ground, max_distance=test["fromHeight"] + 0.005)
        if hit.normal[1] < math.cos(math.radians(keys["maxSlope"])) if hit else test["unwalkableWhenNoGround"]:
            continue
        place = np.round(hit.point, 3) if hit else place
        low, height = place + up * test["collisionOffset"], test["height"]
        if test["type"] == "Ray":
            rays = {"Up": (low, up), "Down": (low + up * height, -up)}
            chosen = (ray for name, ray in rays.items() if test["rayDirection"] in (name, "Both"))
            collides = any(level.raycast(*ray, mask, max_distance=height) for ray in chosen)
        else:
            rises = np.linspace(0, height if test["type"] == "Capsule" else 0, 400)[:, None]
            collides = level.check_sphere(low + up * rises, test["diameter"] * node / 2, mask).any()
        if not collides:
            nodes[x, z], normals[x, z] = place, np.array(hit.normal) if hit else np.zeros(3)

    def is_joined(a, b):
        if a not in nodes or b not in nodes:
            return False
        way, most = nodes[b] - nodes[a], (keys["maxClimb"] or math.inf) + 1e-9
        explained = (normals[a] + normals[b]) @ (way * (0.5, 0, 0.5)) * keys["maxStepUsesSlope"]
        return abs(way[1]) <= most or abs(way[1] + explained) <= most

    for _ in range(keys["erodeIterations"]):
        sides = ((1, 0), (-1, 0), (0, 1), (0, -1))
        kept = [(x, z) for x, z in nodes if all(is_joined((x, z), (x + dx, z + dz)) for dx, dz in sides)]
        nodes = {cell: nodes[cell] for cell in kept}

    def has_link(a, b):
        flanks = is_joined(a, (a[0], b[1])), is_joined(a, (b[0], a[1]))
        is_straight = a[0] == b[0] or a[1] == b[1]
        has_room = keys["neighbours"] == "Eight" and (any if keys["cutCorners"] else all)(flanks)
        return is_joined(a, b) and (is_straight or has_room)

    near = ((a, (a[0] + dx, a[1] + dz)) for a in nodes for dx in (-1, 0, 1) for dz in (-1, 0, 1) if dx or dz)
    return nodes, {(a, b) for a, b in near if has_link(a, b) and has_link(b, a)}
