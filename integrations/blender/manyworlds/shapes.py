"""The meshes and collision shapes of bodies."""

import hashlib
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from . import space

# The contents of each file, by the path that the shot gives it.
MeshFiles = dict[str, bytes]

MESH_FOLDER = "meshes"
# A primitive fitted to a flat mesh gets this share of its width as its thickness.
THINNEST = 1e-3


@dataclass
class Part:
    """One object's triangles, with its modifiers applied, in its body's own frame: in metres, with Y up."""

    vertices: NDArray[np.float64]
    triangles: NDArray[np.int32]
    # Of each triangle, in sRGB.
    colors: NDArray[np.uint8]
    # The collision shape that is fitted to it.
    kind: str

    @staticmethod
    def of(it: bpy.types.Object, to_body: NDArray[np.float64], kind: str = "MESH") -> "Part":
        evaluated = it.evaluated_get(bpy.context.evaluated_depsgraph_get())
        mesh = evaluated.to_mesh()
        if not mesh:
            return Part(np.empty((0, 3)), np.empty((0, 3), np.int32), np.empty((0, 3), np.uint8), kind)
        try:
            mesh.calc_loop_triangles()
            vertices = np.empty((len(mesh.vertices), 3), np.float32)
            triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
            slots = np.empty(len(triangles), np.int32)
            mesh.vertices.foreach_get("co", vertices.ravel())
            mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
            mesh.loop_triangles.foreach_get("material_index", slots)
        finally:
            evaluated.to_mesh_clear()
        palette = np.array(
            [color_of(slot.material) for slot in evaluated.material_slots] or [color_of(None)], np.uint8
        )
        linear, shift = to_body[:3, :3], to_body[:3, 3]
        if np.linalg.det(linear) < 0:
            triangles = triangles[:, ::-1]
        placed = (vertices @ linear.T + shift) @ np.array(space.TO_Y_UP).T
        return Part(placed, triangles, palette[np.minimum(slots, len(palette) - 1)], kind)


def form_of(it: bpy.types.Object) -> int:
    """A number that changes when its vertices do."""
    return hash(Part.of(it, np.identity(4)).vertices.tobytes())


def keys(shown: list[Part], solid: list[Part], files: MeshFiles) -> dict[str, Any]:
    """The keys that give a body its shape. Adds its meshes to `files`."""
    shown, solid = ([part for part in parts if len(part.triangles)] for parts in (shown, solid))
    if not solid:
        return {}
    look = _joined([{"mesh": _store(part, files)} for part in shown or solid])
    collider = _joined([_fitted(part, files) for part in solid])
    if collider == look | {"hull": True}:
        return look | {"collider": "hull"}
    return look if collider == look else look | {"collider": collider}


def _joined(shapes: list[dict[str, Any]]) -> dict[str, Any]:
    """In an order that does not depend on which objects they came from."""
    return shapes[0] if len(shapes) == 1 else {"parts": sorted(shapes, key=str)}


def _fitted(part: Part, files: MeshFiles) -> dict[str, Any]:
    hull = {"hull": True} if part.kind in ("CONVEX_HULL", "CONE") else {}
    return _primitive(part, part.kind) or {"mesh": _store(part, files), **hull}


def _primitive(part: Part, kind: str) -> dict[str, Any]:
    """Blender centres a primitive on the origin, wherever the mesh is. This fits it to the mesh."""
    low, high = part.vertices.min(axis=0), part.vertices.max(axis=0)
    x, y, z = (space.rounded(size) for size in np.maximum(high - low, THINNEST * np.max(high - low)))
    radius = max(x, z) / 2
    primitives: dict[str, dict[str, Any]] = {
        "BOX": {"box": [x, y, z]},
        "SPHERE": {"sphere": max(x, y, z) / 2},
        "CYLINDER": {"cylinder": {"radius": radius, "height": y}},
        "CAPSULE": {"capsule": {"radius": radius, "height": max(y - 2 * radius, 0.0)}},
    }
    position = [space.rounded(middle) for middle in (low + high) / 2]
    return {**primitives[kind], "position": position} if kind in primitives else {}


def color_of(material: bpy.types.Material | None) -> list[int]:
    """The base colour if it is a plain one, or else the viewport's."""
    linear = material.diffuse_color if material else (0.8, 0.8, 0.8)
    for node in material.node_tree.nodes if material and material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED" and not node.inputs["Base Color"].is_linked:
            linear = node.inputs["Base Color"].default_value
    channels = (min(max(channel, 0), 1) for channel in linear[:3])
    return [round(255 * (12.92 * c if c <= 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055)) for c in channels]


def _store(part: Part, files: MeshFiles) -> str:
    """As binary PLY, named for its contents: copies share a file, and no object's name has to suit a disk."""
    faces = np.empty(len(part.triangles), [("count", "u1"), ("corners", "<i4", 3), ("color", "u1", 3)])
    faces["count"], faces["corners"], faces["color"] = 3, part.triangles, part.colors
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(part.vertices)}",
        *(f"property float {axis}" for axis in "xyz"),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        *(f"property uchar {channel}" for channel in ("red", "green", "blue")),
        "end_header\n",
    ]
    contents = "\n".join(header).encode() + part.vertices.astype("<f4").tobytes() + faces.tobytes()
    path = f"{MESH_FOLDER}/{hashlib.sha256(contents).hexdigest()[:16]}.ply"
    files[path] = contents
    return path
