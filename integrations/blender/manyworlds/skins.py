"""The meshes that an armature moves, as they lie in its rest pose."""

from dataclasses import dataclass

import bpy
import numpy as np
from numpy.typing import NDArray

from . import parts
from .bones import Skeleton

# As many joints as glTF gives a vertex.
INFLUENCES = 4


@dataclass
class Skin:
    """In the armature's own frame. Joints are numbered in the order of `Skeleton.parents`."""

    vertices: NDArray[np.float32]
    triangles: NDArray[np.int32]
    joints: NDArray[np.uint16]
    weights: NDArray[np.float32]


def of(scene: bpy.types.Scene, rig: bpy.types.Object, skeleton: Skeleton) -> list[Skin]:
    """Those that it deforms, and those that are parented to its bones and have no rigid body."""
    shown = (it for it in scene.objects if it.type == "MESH" and parts.is_seen(it))
    meshes = [it for it in shown if _is_deformed(it, rig) or (_bone_above(it, rig) and not it.rigid_body)]
    rig.data.pose_position = "REST"
    try:
        graph = bpy.context.evaluated_depsgraph_get()
        skins = [_read(it.evaluated_get(graph), rig, skeleton) for it in meshes]
    finally:
        rig.data.pose_position = "POSE"
        bpy.context.view_layer.update()
    # In an order that no renaming changes.
    return sorted((it for it in skins if len(it.triangles)), key=lambda it: it.vertices.tobytes())


def _is_deformed(it: bpy.types.Object, rig: bpy.types.Object) -> bool:
    return any(each.type == "ARMATURE" and each.object == rig for each in it.modifiers)


def _bone_above(it: bpy.types.Object, rig: bpy.types.Object) -> str:
    is_on_bone = it.parent == rig and it.parent_type == "BONE" and it.parent_bone in rig.data.bones
    return it.parent_bone if is_on_bone else ""


def _read(it: bpy.types.Object, rig: bpy.types.Object, skeleton: Skeleton) -> Skin:
    """Without the triangles that no joint moves."""
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(skeleton.parents)}
    mesh = it.data
    mesh.calc_loop_triangles()
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    joints = np.zeros((len(vertices), INFLUENCES), np.uint16)
    weights = np.zeros((len(vertices), INFLUENCES), np.float32)
    if _is_deformed(it.original, rig):
        groups = {group.index: numbers[group.name] for group in it.vertex_groups if group.name in numbers}
        for row, vertex in enumerate(mesh.vertices):
            own = sorted((each.weight, each.group) for each in vertex.groups if each.group in groups)
            for slot, (weight, group) in enumerate(own[-INFLUENCES:]):
                joints[row, slot], weights[row, slot] = groups[group], weight
    elif (joint := skeleton.joint_of(it.parent_bone)) in numbers:
        joints[:, 0], weights[:, 0] = numbers[joint], 1
    totals = weights.sum(axis=1)
    used, corners = np.unique(triangles[(totals[triangles] > 0).all(axis=1)], return_inverse=True)
    place = np.array(rig.matrix_world.inverted() @ it.matrix_world, np.float32)
    return Skin(
        vertices[used] @ place[:3, :3].T + place[:3, 3],
        corners.reshape(-1, 3).astype(np.int32),
        joints[used],
        weights[used] / totals[used, None],
    )
