"""Small model files, written from scratch, and the cells that a scene blocks."""

import base64
import json
import struct
import zlib

import numpy as np

from pathing import build_grid

CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
TRIANGLES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def blocked(level, **settings):
    return sorted(map(tuple, np.argwhere(~build_grid(level, **settings).walkable).tolist()))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


class Gltf:
    """Mesh 0 is a cube of size 0.8, in `parts` primitives. The roots are the nodes that are nobody's child."""

    def __init__(self, nodes, *, parts=1, generator="test"):
        children = {child for node in nodes for child in node.get("children", ())}
        roots = [index for index in range(len(nodes)) if index not in children]
        self.keys = {"asset": {"version": "2.0", "generator": generator}, "scenes": [{"nodes": roots}], "nodes": nodes}
        self.keys |= {"accessors": [], "bufferViews": []}
        self.data = b""
        position = self.accessor((0.8 * CORNERS).astype("<f4"))
        indices = [self.accessor(faces.ravel().astype("<u2")) for faces in np.split(TRIANGLES, parts)]
        primitives = [{"attributes": {"POSITION": position}, "indices": index} for index in indices]
        self.keys["meshes"] = [{"name": "Cube", "primitives": primitives}]
        self.primitive = primitives[0]

    def view(self, data, **keys):
        self.keys["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **keys})
        self.data += data + bytes(-len(data) % 4)
        return len(self.keys["bufferViews"]) - 1

    def accessor(self, rows, **keys):
        component = {"<f4": 5126, "<u2": 5123, "<i2": 5122, "<u4": 5125}[rows.dtype.str]
        kind = "SCALAR" if rows.ndim == 1 else f"VEC{rows.shape[1]}"
        entry = {"bufferView": self.view(rows.tobytes()), "componentType": component, "type": kind, "count": len(rows)}
        self.keys["accessors"].append(entry | keys)
        return len(self.keys["accessors"]) - 1

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps(self.keys | {"buffers": [{"byteLength": len(self.data), "uri": uri}]}, ensure_ascii=False)

    def glb(self):
        text = json.dumps(self.keys | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4s2I", b"glTF", 2, 12 + len(body)) + body


def obj_boxes(*boxes):
    """Each box is a name, a centre and a size."""
    lines = []
    for count, (name, centre, size) in enumerate(boxes):
        lines += [f"o {name}", *("v {} {} {}".format(*corner) for corner in (CORNERS * size + centre).tolist())]
        lines += ["f {} {} {} {}".format(*quad) for quad in QUADS + 1 + 8 * count]
    return "\n".join(lines) + "\n"


def stl_text(*solids):
    """Each solid is a name and the centre of a unit cube."""
    lines = []
    for name, centre in solids:
        lines.append(f"solid {name}")
        for corners in (CORNERS + centre)[TRIANGLES].tolist():
            lines += ["facet normal 0 0 0", "outer loop", *("  vertex {:e} {:e} {:e}".format(*c) for c in corners)]
            lines += ["endloop", "endfacet"]
        lines.append(f"endsolid {name}")
    return "\n".join(lines) + "\n"


def stl_binary(header=b""):
    facets = [struct.pack("<12fH", 0, 0, 0, *corners.ravel(), 0) for corners in CORNERS[TRIANGLES]]
    return header.ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def ply(encoding):
    """A unit cube of triangles and quads together, with a colour on each vertex and a flag after each face."""
    faces = [*TRIANGLES[:4].tolist(), *QUADS[2:].tolist()]
    header = f"ply\nformat {encoding} 1.0\ncomment a cube\nelement vertex 8\n"
    header += "property float x\nproperty float y\nproperty float z\nproperty uchar red\n"
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nproperty short flag\nend_header\n"
    rows = [("3fB", *corner, 255) for corner in CORNERS.tolist()] + [(f"B{len(f)}ih", len(f), *f, 7) for f in faces]
    if encoding == "ascii":
        return (header + "".join(" ".join(map(str, row[1:])) + "\n" for row in rows)).encode()
    order = ">" if "big" in encoding else "<"
    return header.encode() + b"".join(struct.pack(order + row[0], *row[1:]) for row in rows)


def _commas(numbers):
    return ",".join(map(str, np.ravel(numbers).tolist()))


def fbx_text(nodes, *, unit=100, z_up=False, version=7400, vertices=CORNERS, polygons=QUADS):
    """Each node is a name, its parent's position or None, whether it shows the unit cube, and its properties."""
    axes = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1} if z_up else {"UpAxis": 1, "FrontAxis": 2}
    settings = [f'P: "{key}", "int", "Integer", "",{value}' for key, value in axes.items()]
    settings.append(f'P: "UnitScaleFactor", "double", "Number", "",{unit}')
    corners = [index for polygon in polygons for index in (*polygon[:-1], ~polygon[-1])]
    lines = ["; FBX 7.4.0 project file", "FBXHeaderExtension: {", f"FBXVersion: {version}", "}"]
    lines += ["GlobalSettings: {", "Version: 1000", "Properties70: {", *settings, "}", "}", "Objects: {"]
    lines += ['Geometry: 1, "Geometry::Cube", "Mesh" {']
    lines += [f"Vertices: *{np.size(vertices)} {{", "a: " + _commas(vertices), "}"]
    lines += [f"PolygonVertexIndex: *{len(corners)} {{", "a: " + ",".join(map(str, corners)), "}", "}"]
    links = []
    for number, (name, parent, cube, vectors) in enumerate(nodes, 10):
        lines += [f'Model: {number}, "Model::{name}", "{"Mesh" if cube else "Null"}" {{', "Version: 232"]
        lines += ["Properties70: {"]
        lines += [f'P: "{key}", "Vector3D", "Vector", "",{_commas(item)}' for key, item in vectors.items()]
        lines += ["}", "}"]
        links += [f'C: "OO",{number},{0 if parent is None else 10 + parent}', *[f'C: "OO",1,{number}'] * cube]
    return "\n".join([*lines, "}", "Connections: {", *links, "}"]) + "\n"


def binary_fbx(name, width=4, *, polygons=QUADS, on_node=(), on_mesh=(), order="<", version=None):
    """A cube called `name`, with offsets of `width` bytes. Its node and its mesh may have (name, value) properties."""

    def custom(pairs):
        kinds = {int: b"int", bytes: b"KString", np.int8: b"Byte"}
        return b"Properties70", [], *[(b"P", [key, kinds[type(item)], b"", b"U", item]) for key, item in pairs]

    def value(item):
        if isinstance(item, np.ndarray):
            packed = zlib.compress(item.astype(order + item.dtype.char).tobytes())
            return item.dtype.char.encode() + struct.pack(order + "3I", item.size, 1, len(packed)) + packed
        if isinstance(item, bytes):
            return b"S" + struct.pack(order + "I", len(item)) + item
        letter, code = {np.int8: (b"Z", "b"), float: (b"D", "d"), int: (b"L", "q")}[type(item)]
        return letter + struct.pack(order + code, item)

    def records(data, items):
        header = struct.Struct(order + ("3IB" if width == 4 else "3QB"))
        for key, properties, *children in items:
            body, start = b"".join(map(value, properties)), len(data)
            data += bytes(header.size) + key + body
            if children:
                records(data, children)
            header.pack_into(data, start, len(data), len(properties), len(body), len(key))
        data += bytes(header.size)
        return bytes(data)

    version = version or (7400 if width == 4 else 7500)
    corners = np.array([index for polygon in polygons for index in (*polygon[:-1], ~polygon[-1])], np.intc)
    name += b"\0\1Model"
    if version < 7000:
        mesh = (b"Vertices", CORNERS.ravel().tolist()), (b"PolygonVertexIndex", corners.tolist())
        objects = [(b"Model", [name, b"Mesh"], *mesh)]
        links = [(b"Connect", [b"OO", name, b"Scene\0\1Model"])]
    else:
        mesh = (b"Vertices", [CORNERS]), (b"PolygonVertexIndex", [corners]), custom(on_mesh)
        objects = [(b"Geometry", [1, b"Cube\0\1Geometry", b"Mesh"], *mesh)]
        objects += [(b"Model", [2, name, b"Mesh"], (b"Version", [232]), custom(on_node))]
        links = [(b"C", [b"OO", 2, 0]), (b"C", [b"OO", 1, 2])]
    start = bytearray(b"Kaydara FBX Binary  \0\x1a" + bytes([order == ">"]) + struct.pack(order + "I", version))
    return records(start, [(b"Objects", [], *objects), (b"Connections", [], *links)]) + bytes(160)


# As Blender 2.7 and older Maya write it: no ids, meshes inside their models, and arrays that run over several lines.
FBX_6 = """; FBX 6.1.0 project file
FBXHeaderExtension:  {
    FBXVersion: 6100
}
Objects:  {
    Model: "Model::Producer Top", "Camera" {
        Shading: Y
    }
    Model: "Model::UnWalk 墙", "Mesh" {
        Properties60:  {
            Property: "Lcl Translation", "Lcl Translation", "A+",10.0,0.0,-2e1
            Property: "LookAtProperty", "object", ""
        }
        Vertices: 0,0,0,4,0,0
            ,4,0,6,
            0,0,6
        PolygonVertexIndex: 0,3,2,-2
        Edges: 0,1
        NodeAttributeName: "Geometry::Slab"
    }
    Model: "Model::Copy", "Mesh" {
        Properties60:  {
            Property: "Lcl Translation", "Lcl Translation", "A+",0,8,0
        }
    }
    GlobalSettings:  {
        Properties60:  {
            Property: "UnitScaleFactor", "double", "",50
        }
    }
}
Connections:  {
    Connect: "OO", "Model::UnWalk 墙", "Model::Scene"
    Connect: "OO", "Model::Copy", "Model::UnWalk 墙"
    Connect: "OO", "Geometry::Slab", "Model::Copy"
}
"""


def collada(nodes, *, primitive=None, vertices=CORNERS, asset="", libraries=""):
    """A scene of `nodes`, which is XML. The geometry `#cube` is the unit cube, unless `primitive` gives other faces."""
    primitive = primitive or polylist(QUADS)
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{asset}</asset>
<library_geometries><geometry id="cube"><mesh>
<source id="points"><float_array id="numbers" count="{np.size(vertices)}">{spaced(vertices)}</float_array>
<technique_common><accessor source="#numbers" count="{len(vertices)}" stride="3">
<param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
<vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
{primitive}
</mesh></geometry></library_geometries>{libraries}
<library_visual_scenes><visual_scene id="level">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#level"/></scene>
</COLLADA>
"""


def spaced(numbers):
    return " ".join(map(str, np.ravel(numbers).tolist()))


def polylist(polygons):
    """Each corner's position comes after the index of a normal."""
    inputs = (
        '<input semantic="NORMAL" source="#gone" offset="0"/><input semantic="VERTEX" source="#corners" offset="1"/>'
    )
    corners = spaced([(99, corner) for polygon in polygons for corner in polygon])
    return f"<polylist>{inputs}<vcount>{spaced(list(map(len, polygons)))}</vcount><p>{corners}</p></polylist>"
