"""Armatures for the add-on's tests, as they come from Mixamo and from Rigify."""

from math import radians

import bpy
import numpy as np
from harness import add_box, animate
from mathutils import Matrix, Vector

# Each bone's name in Mixamo and in Rigify, its parent's number, and its head and tail, in metres with Z up.
TRUNK = [
    ("Hips", "spine", None, (0, 0, 0.98), (0, 0, 1.1)),
    ("Spine", "spine.001", 0, (0, 0, 1.1), (0, 0, 1.25)),
    ("Spine1", "spine.003", 1, (0, 0, 1.25), (0, 0, 1.5)),
    ("Neck", "spine.004", 2, (0, 0, 1.5), (0, 0, 1.6)),
    ("Head", "spine.006", 3, (0, 0, 1.6), (0, 0, 1.8)),
]
# Of the left side. A parent of -1 is the bone before.
LIMBS = [
    ("Shoulder", "shoulder", 2, (0.03, 0, 1.45), (0.18, 0, 1.45)),
    ("Arm", "upper_arm", -1, (0.18, 0, 1.45), (0.45, 0.02, 1.45)),
    ("ForeArm", "forearm", -1, (0.45, 0.02, 1.45), (0.7, 0, 1.45)),
    ("Hand", "hand", -1, (0.7, 0, 1.45), (0.8, 0, 1.45)),
    ("HandIndex1", "f_index.01", -1, (0.8, 0, 1.45), (0.87, 0, 1.45)),
    ("UpLeg", "thigh", 0, (0.1, 0, 0.95), (0.1, -0.02, 0.53)),
    ("Leg", "shin", -1, (0.1, -0.02, 0.53), (0.1, 0, 0.1)),
    ("Foot", "foot", -1, (0.1, 0, 0.1), (0.1, -0.15, 0.04)),
]


def _rows(is_mixamo):
    rows = [(f"mixamorig:{a}" if is_mixamo else b, *rest) for a, b, *rest in TRUNK]
    for side, sign in (("Left", 1), ("Right", -1)):
        for a, b, parent, *ends in LIMBS:
            name = f"mixamorig:{side}{a}" if is_mixamo else f"{b}.{side[0]}"
            rows.append(
                (name, len(rows) - 1 if parent < 0 else parent, *((sign * x, y, z) for x, y, z in ends))
            )
    return rows


def _add_armature(rows, place):
    """`place` is the object's transform, in spite of which it stands as the rows say."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig, made = bpy.context.object, []
    rig.data.edit_bones.remove(rig.data.edit_bones[0])
    for name, parent, head, tail in rows:
        made.append(bone := rig.data.edit_bones.new(name))
        bone.head, bone.tail = (place.inverted() @ Vector(end) for end in (head, tail))
        bone.roll, bone.parent = 0.3 * len(made), None if parent is None else made[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.name, rig.matrix_world = "rig", place
    return rig


def add_mixamo():
    """In centimetres with Y up, under an object that undoes both. It walks, and swings an arm and a leg."""
    rig = _add_armature(_rows(True), Matrix.Rotation(radians(90), 4, "X") @ Matrix.Scale(0.01, 4))
    rig.rotation_euler.z = 0.6
    animate(rig, "location", {1001: (0, 0, 0.02), 1040: (0.9, -1.3, 0.02)})
    for name, mode in (("LeftArm", "QUATERNION"), ("RightUpLeg", "ZXY"), ("LeftHandIndex1", "XYZ")):
        bone = rig.pose.bones[f"mixamorig:{name}"]
        bone.rotation_mode = mode
        path, turn = (
            ("rotation_euler", (0.5, 0, 0.2)) if len(mode) == 3 else ("rotation_quaternion", (0.9, 0.4, 0, 0))
        )
        animate(rig, bone.path_from_id(path), {1001: getattr(bone, path)[:], 1020: turn})
    return rig


def add_rigify():
    """Its deforming bones are connected along each limb, and copy their ORG twins, of which one arm has IK."""
    own = _rows(False)
    rows = [(f"ORG-{name}", *rest) for name, *rest in own] + [
        ("hand_ik.L", None, (0.6, 0, 1.3), (0.7, 0, 1.3))
    ]
    for name, parent, head, tail in own:
        is_joined = parent is not None and own[parent][3] == head
        rows.append((f"DEF-{name}", parent + len(own) + 1 if is_joined else parent, head, tail))
    rig = _add_armature(rows, Matrix.Scale(1.5, 4))
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.use_deform = bone.name.startswith("DEF-")
        bone.use_connect = bool(bone.parent) and bone.parent.tail == bone.head
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, *_ in own:
        copy = rig.pose.bones[f"DEF-{name}"].constraints.new("COPY_TRANSFORMS")
        copy.target, copy.subtarget = rig, f"ORG-{name}"
    reach = rig.pose.bones["ORG-forearm.L"].constraints.new("IK")
    reach.target, reach.subtarget, reach.chain_count = rig, "hand_ik.L", 2
    animate(rig, 'pose.bones["hand_ik.L"].location', {1001: (0, 0, 0), 1020: (0.1, -0.1, 0.05)})
    rig.driver_add(
        'pose.bones["ORG-spine.006"].rotation_quaternion', 1
    ).driver.expression = "(frame - 1001) / 100"
    rig.location.z, rig.rotation_euler.z = 0.02, 2
    return rig


def add_tail():
    return _add_armature(
        [(f"link {at}", at - 1 if at else None, (at / 4, 0, 1), ((at + 1) / 4, 0, 1)) for at in range(4)],
        Matrix(),
    )


def add_belly(rig, bone, size):
    """A cube about a bone's middle, which that bone deforms."""
    bone = rig.data.bones[bone]
    bpy.context.view_layer.update()
    belly = add_box("belly", size / rig.scale.x, (0, 0, 0), offset=(bone.head_local + bone.tail_local) / 2)
    belly.parent, belly.modifiers.new("skin", "ARMATURE").object = rig, rig
    belly.vertex_groups.new(name=bone.name).add(range(8), 1, "REPLACE")
    return belly


def bone_path(rig, frames):
    """Each bone's matrix in the world, on each of some frames."""
    matrices = {bone.name: [] for bone in rig.pose.bones}
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        for bone in rig.pose.bones:
            matrices[bone.name].append(rig.matrix_world @ bone.matrix)
    return {name: np.array(each) for name, each in matrices.items()}
