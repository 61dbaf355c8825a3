"""The scenes of two jobs, as an animator would build them, and the buttons that they would press."""

from math import radians

import bpy
from harness import add_box, animate
from mathutils import Matrix, Vector
from sets import add_target, press, undamped

# The forearm's place and its lift in degrees, through a wind-up and an underhand toss.
TOSS = {
    1001: (-1.3, 1.05, 15),
    1030: (-1.3, 1.05, 18),
    1046: (-1.44, 1.08, -42),
    1051: (-1.46, 1.08, -48),
    1057: (-1.29, 1.08, -31),
    1059: (-1.16, 1.1, -17),
    1066: (-1.07, 1.11, 4),
    1090: (-1.25, 1.05, -25),
}


def add_camera(location, toward, lens):
    bpy.ops.object.camera_add(location=location)
    camera = bpy.context.scene.camera = bpy.context.object
    camera.rotation_euler = (Vector(toward) - camera.location).to_track_quat("-Z", "Y").to_euler()
    camera.data.lens = lens
    return camera


def set_material(it, friction, bounce):
    """Two bodies that are given the same numbers touch with those, since Blender multiplies theirs."""
    it.rigid_body.friction, it.rigid_body.restitution = friction**0.5, bounce**0.5
    return undamped(it)


def add_table(size, x):
    set_material(add_box("floor", (8, 8, 0.2), (0, 0, -0.1), "PASSIVE"), 0.5, 0.7)
    return add_box("table", (*size, 0.04), (x, 0, 0.73), "PASSIVE")


def add_rig():
    """A forearm along X with a hand at its end, in centimetres as rigs often are."""
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.name, rig.scale = "rig", (0.01,) * 3
    bpy.ops.object.mode_set(mode="EDIT")
    forearm, hand = rig.data.edit_bones[0], rig.data.edit_bones.new("hand")
    forearm.name, forearm.tail = "forearm", (26, 0, 0)
    hand.head, hand.tail, hand.parent = forearm.tail, (42, 0, 0), forearm
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["forearm"].rotation_mode = "XYZ"
    animate(rig, "location", {frame: (x, 0, z) for frame, (x, z, _) in TOSS.items()})
    lifts = {frame: (radians(lift), 0, 0) for frame, (_, _, lift) in TOSS.items()}
    animate(rig, 'pose.bones["forearm"].rotation_euler', lifts)
    bpy.context.scene.frame_set(1001)
    return rig


def attach(it, rig, offset, how="parent"):
    """Puts it at an offset from the elbow, in the forearm's line, and hangs it on the hand where it is."""
    world = Matrix.Translation(rig.location) @ Matrix.Rotation(-radians(TOSS[1001][2]), 4, "Y")
    world @= Matrix.Translation(offset)
    if how == "parent":
        it.parent, it.parent_type, it.parent_bone = rig, "BONE", "hand"
        bpy.context.view_layer.update()
        it.matrix_world = world
    else:
        it.matrix_basis = world
        constraint = it.constraints.new("CHILD_OF")
        constraint.target, constraint.subtarget = rig, "hand"
    bpy.context.view_layer.update()
    return it


def build_throw(how):
    """A hand with a thumb over a phone, which is let go on frame 1058."""
    scene = bpy.context.scene
    scene.frame_end = 1100
    set_material(add_table((2, 0.9), 0.4), 0.25, 0.3)
    add_camera((-0.2, -1.9, 1.5), (-0.2, 0, 0.85), 35)
    rig = add_rig()
    for name, size, offset in (
        ("arm", (0.26, 0.06, 0.06), (0.13, 0, 0)),
        ("palm", (0.17, 0.085, 0.026), (0.345, 0, 0)),
        ("thumb", (0.06, 0.02, 0.02), (0.36, 0, 0.034)),
    ):
        attach(add_box(name, size, (0, 0, 0), "PASSIVE"), rig, offset).rigid_body.kinematic = True
    phone = set_material(add_box("phone", (0.15, 0.072, 0.009), (0, 0, 0), "ACTIVE"), 0.3, 0.45)
    phone.rigid_body.mass, phone.rigid_body.collision_shape = 0.18, "BOX"
    phone.rigid_body.kinematic = True
    attach(phone, rig, (0.35, 0, 0.02), how)
    scene.frame_set(1058)
    press("let_go", phone)
    phone.manyworlds.vary_release = 1
    return phone


def aim_at_the_edge_of_frame(phone):
    phone.manyworlds.vary = "LOOSE"
    settings = {"when": "SETTLES", "frame": 1086, "counts_bounces": True, "bounces": 2, "place": "SCREEN"}
    return add_target(phone, (0.68, 0, 0.75), **settings)


def build_toss():
    """A stand-in for a spool lands on a mark on the table, while a ball bounces on the floor behind."""
    table = set_material(add_table((1, 0.7), 0), 0.5, 0.45)
    add_camera((0, -1.75, 1.55), (0, 0, 0.62), 30)
    bpy.ops.mesh.primitive_cylinder_add(vertices=12, radius=0.04, depth=0.08, location=(-0.8, 0, 1.05))
    bpy.ops.rigidbody.object_add()
    spool = set_material(bpy.context.object, 0.5, 0.45)
    spool.name, spool.rotation_euler, spool.rigid_body.mass = "spool", (0.26, -0.52, 0), 0.25
    spool.manyworlds.velocity, spool.manyworlds.spin, spool.manyworlds.vary = (1.3, 0, 1), (0, 7, 0), "LOOSE"
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.06, location=(0.8, 0.7, 0.9))
    bpy.ops.rigidbody.object_add()
    ball = set_material(bpy.context.object, 0.5, 0.7)
    ball.name, ball.rigid_body.collision_shape, ball.manyworlds.velocity = "ball", "SPHERE", (0.1, -0.2, 0)
    mark = add_target(spool, (0.1, -0.05, 0.75), turn="UP")
    mark.parent, mark.matrix_parent_inverse = table, table.matrix_world.inverted()
    return spool, table


def remodel(spool):
    """Gives it a waist."""
    bpy.ops.mesh.primitive_cylinder_add(vertices=12, radius=0.04, depth=0.08)
    model = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide(number_cuts=2)
    bpy.ops.object.mode_set(mode="OBJECT")
    for vertex in model.data.vertices:
        vertex.co.xy *= 0.55 if abs(vertex.co.z) < 0.02 else 1
    spool.data = model.data
    bpy.data.objects.remove(model)
