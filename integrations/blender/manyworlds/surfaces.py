"""Giving a piece the look of the objects that it was cut from.

A shot has only their shapes. Each outer face of a piece lies within one of their triangles, and takes its material,
normals, UVs and colours from there. So a new texture or UV map needs no new solve.
"""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from . import parts, space
from .shards import Shard

# Faces within this share of the body's size of each other lie together, as those of loose parts that touch do.
TOGETHER = 1e-5

Array = NDArray[Any]


@dataclass
class _Faces:
    """Each array has a row for each triangle, and in that one for each corner."""

    corners: Array
    normals: Array
    # By the map's or the attribute's name. The UV map that renders is also under the empty name.
    uvs: dict[str, Array]
    colors: dict[str, Array]
    materials: list[bpy.types.Material | None]


class Surface:
    """A body and the seen meshes below it, in its own frame. Make it on the first frame."""

    def __init__(self, family: list[bpy.types.Object]) -> None:
        self.body = body = family[0]
        self.scale = space.scale_of(body.matrix_world)
        shown = [it for it in family if it == body or (it.type in parts.SURFACES and parts.is_seen(it))]
        sized = Matrix.Diagonal(self.scale).to_4x4()
        each = [_faces(it, sized @ parts.place_in(body, it)) for it in shown]
        self.corners = np.concatenate([it.corners for it in each])
        self.normals = np.concatenate([it.normals for it in each])
        self.uvs = _joined([it.uvs for it in each], each, (0, 0))
        self.colors = _joined([it.colors for it in each], each, (1, 1, 1, 1))
        worn = [material for it in each for material in it.materials]
        inside = body.manyworlds.fracture.inside or next((it.material for it in body.material_slots), None)
        own = (slot.material for slot in body.material_slots)
        self.materials = list(dict.fromkeys([*own, *worn, inside]))
        self.slots = np.array([self.materials.index(it) for it in worn], np.int32)
        self.inner_slot = self.materials.index(inside)
        points = self.corners.reshape(-1, 3)
        self.tree = BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist())
        self.reach = TOGETHER * float(np.abs(points).max(initial=0))

    def mesh(self, name: str, shard: Shard) -> bpy.types.Mesh:
        vertices, triangles = np.unique(shard.corners.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
        triangles = triangles.reshape(-1, 3)
        # In single precision, a sliver may have two corners in one place.
        kept = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(vertices.tolist(), [], triangles[kept].tolist(), shade_flat=False)
        outer = ~shard.is_inner[kept] & bool(len(self.corners))
        corners = shard.corners[kept][outer] + np.array(shard.offset)
        sources = np.array([self._source(it) for it in corners], np.intp)
        weights = _barycentric(self.corners[sources], corners)

        def blended(values: Array, inner: Array) -> Array:
            result = np.array(inner, np.float32)
            result[outer] = weights @ values[sources]
            return result

        slots = np.full(len(outer), self.inner_slot, np.int32)
        slots[outer] = self.slots[sources]
        for material in self.materials:
            mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", slots)
        for layer, values in self._uv_maps().items():
            mesh.uv_layers.new(name=layer).uv.foreach_set("vector", blended(values, shard.uvs[kept]).ravel())
        for layer, values in self.colors.items():
            colors = blended(values, np.ones((len(outer), 3, 4)))
            mesh.color_attributes.new(layer, "FLOAT_COLOR", "CORNER").data.foreach_set(
                "color", colors.ravel()
            )
        normals = blended(self.normals, shard.normals[kept]).reshape(-1, 3)
        mesh.normals_split_custom_set(_unit(normals).tolist())
        self._settle(mesh, shard.offset)
        return mesh

    def _uv_maps(self) -> dict[str, Array]:
        """The first is the one that renders. The cuts need one even if the body has none."""
        name = next((it.name for it in self.body.data.uv_layers if it.active_render), "UVMap")
        others = {layer: values for layer, values in self.uvs.items() if layer not in ("", name)}
        return {name: self.uvs.get("", np.zeros((len(self.corners), 3, 2)))} | others

    def _settle(self, mesh: bpy.types.Mesh, offset: Vector) -> None:
        """Materials that name no colour attribute, or that use Generated coordinates, look as on the whole."""
        whole, colors = self.body.data, mesh.color_attributes
        if whole.color_attributes.default_color_name in colors:
            colors.default_color_name = colors.active_color_name = whole.color_attributes.default_color_name
        mesh.use_auto_texspace = False
        mesh.texspace_location = whole.texspace_location * self.scale - offset
        mesh.texspace_size = whole.texspace_size * self.scale

    def _source(self, corners: Array) -> int:
        """The triangle that a piece's lies in. Of two that lie together, the one that faces the same way."""
        a, b, c = map(Vector, corners)
        middle, facing = (a + b + c) / 3, (b - a).cross(c - a)
        _, normal, index, distance = self.tree.find_nearest(middle)
        if normal.dot(facing) < 0:
            near = self.tree.find_nearest_range(middle, distance + self.reach)
            index = next((it[2] for it in near if it[1].dot(facing) > 0), index)
        return int(index)


def _faces(it: bpy.types.Object, place: Matrix) -> _Faces:
    evaluated = it.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    if not mesh:
        return _Faces(np.empty((0, 3, 3)), np.empty((0, 3, 3)), {}, {}, [])
    try:
        triangles, order = mesh.loop_triangles, slice(None, None, -1 if place.is_negative else 1)
        loops, points = (_column(triangles, name, 3, np.int32)[:, order] for name in ("loops", "vertices"))
        linear = np.array(place.to_3x3())
        corners = _column(mesh.vertices, "co", 3)[points] @ linear.T + np.array(place.translation)
        normals = _unit(_column(mesh.corner_normals, "vector", 3)[loops] @ np.linalg.pinv(linear))
        uvs = {layer.name: _column(layer.uv, "vector", 2)[loops] for layer in mesh.uv_layers}
        if rendered := next((layer.name for layer in mesh.uv_layers if layer.active_render), None):
            uvs[""] = uvs[rendered]
        colors = {
            layer.name: _column(layer.data, "color", 4)[loops if layer.domain == "CORNER" else points]
            for layer in mesh.color_attributes
        }
        palette = [slot.material and slot.material.original for slot in evaluated.material_slots] or [None]
        slots = np.minimum(_column(triangles, "material_index", 1, np.int32)[:, 0], len(palette) - 1)
        return _Faces(corners, normals, uvs, colors, [palette[slot] for slot in slots])
    finally:
        evaluated.to_mesh_clear()


def _column(items: Any, name: str, width: int, kind: type = np.float32) -> Array:
    values: Array = np.empty((len(items), width), kind)
    items.foreach_get(name, values.ravel())
    return values


def _joined(layers: list[dict[str, Array]], each: list[_Faces], blank: tuple[int, ...]) -> dict[str, Array]:
    """An object that lacks one of the others' layers gets the blank value there."""
    blanks = [np.broadcast_to(blank, (len(it.corners), 3, len(blank))) for it in each]
    return {
        name: np.concatenate([own.get(name, none) for own, none in zip(layers, blanks, strict=True)])
        for name in dict.fromkeys(name for own in layers for name in own)
    }


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20))


def _barycentric(triangles: Array, points: Array) -> Array:
    """For three points on each triangle, the weights of its corners."""
    edges = (triangles[:, 1:] - triangles[:, :1]).astype(np.float64)
    far = (points - triangles[:, :1]) @ np.linalg.pinv(edges)
    return np.concatenate([1 - far.sum(axis=2, keepdims=True), far], axis=2)
