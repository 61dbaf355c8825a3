"""What the add-on makes of a scene, and of a take on that scene's objects."""

from math import cos, radians

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view
from harness import add_box, add_empty, animate, run, vertices, write
from sets import (
    LOCKED,
    add_constraint,
    assert_follows,
    build_drop,
    limits,
    play_as_written,
    pose,
    start_of,
    undamped,
)


@pytest.mark.parametrize("mode", ["ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_keys_suit_the_objects_rotation_mode_mirror_deltas_and_moving_parent(addon, mode):
    crate = build_drop()
    crate.parent = add_empty("crane", scale=(1, 2, 3))
    animate(crate.parent, "rotation_euler", {1001: (0, 0, 0), 1060: (1, 0, 2)})
    crate.rotation_mode, crate.scale, crate.delta_location, crate.delta_scale = (
        mode,
        (1, -1, 0.5),
        (0.1, 0, 0),
        (2, 1, 1),
    )
    crate.delta_rotation_euler, crate.delta_rotation_quaternion = (0, 0, radians(90)), (0, 1, 0, 0)
    crate.manyworlds.spin = (9, 7, 5)
    start = start_of(addon, "crate")
    assert_follows("crate", start, play_as_written(addon)["crate"])
    assert crate.rotation_mode == mode and crate.scale.y < 0 < crate.scale.x


def test_a_body_that_is_the_child_of_another_follows_its_own_motion(addon):
    crate = build_drop()
    lid = add_box("lid", 0.1, (0.5, 0, 0.2), "ACTIVE")
    lid.parent, crate.scale, crate.manyworlds.spin = crate, (2, 1, 1), (3, 4, 0)
    start = start_of(addon, "lid")
    for _ in range(2):
        assert_follows("lid", start, play_as_written(addon)["lid"])


def test_the_scenes_unit_and_frame_rate_hold_both_ways(addon):
    scene = bpy.context.scene
    scene.unit_settings.scale_length, scene.gravity.z = 0.01, -981
    scene.render.fps, scene.render.fps_base = 30, 1.001
    undamped(add_box("crate", 20, (0, 0, 50), "ACTIVE"))
    play_as_written(addon)
    assert pose("crate", 1016).translation.z == pytest.approx(50 - 981 * (15 * 1.001 / 30) ** 2 / 2, abs=1e-3)


def test_an_animated_body_is_let_go_with_its_velocity_and_clearing_gives_its_animation_back(addon):
    bpy.context.scene.use_gravity = False
    ball = undamped(add_box("ball", 0.1, (0, 0, 0), "ACTIVE"))
    hand = add_empty("hand")
    hand.driver_add("location", 0).driver.expression = "(frame - 1001) / 10"
    ball.constraints.new("COPY_LOCATION").target = hand
    animate(ball, "rigid_body.kinematic", {1001: True, 1011: False})
    animate(ball, "color", {1001: (1, 0, 0, 1), 1060: (0, 0, 1, 1)})
    hand.constraints.new("LIMIT_LOCATION").use_max_x = True
    hand.constraints[0].max_x = 1
    action = ball.animation_data.action
    play_as_written(addon)
    assert pose("ball", 1060).translation.x == pytest.approx(5.9, abs=1e-3)
    assert ball.color[:] == (0, 0, 1, 1) and ball.rigid_body.kinematic
    bpy.ops.manyworlds.clear()
    assert ball.animation_data.action == action and not ball.constraints[0].mute


JOINTS = {
    "hinge": [("HINGE", limits(ang_z=(-0.2, 0.6)))],
    "slider": [("SLIDER", limits(lin_x=(-0.2, 0.6)))],
    "generic hinge": [("GENERIC", limits(**LOCKED | {"ang_z": (-0.2, 0.6)}))],
    "piston": [("PISTON", limits(lin_x=(-0.2, 0.6), ang_x=(0.3, 0.3)))],
    "fixed": [("FIXED", {})],
    "cone": [("GENERIC", limits(**LOCKED | dict.fromkeys(("ang_x", "ang_y", "ang_z"), (-0.2, 0.2))))],
    "motor": [("SLIDER", {}), ("MOTOR", {"use_motor_lin": True, "motor_lin_target_velocity": -0.2})],
    "spindle": [
        ("GENERIC", limits(**{axis: ends for axis, ends in LOCKED.items() if axis != "ang_x"})),
        ("MOTOR", {"use_motor_ang": True, "motor_ang_target_velocity": 0.3}),
    ],
}


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("joint", JOINTS)
def test_a_constraint_ends_where_blenders_own_simulation_does(addon, joint, swapped):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.gravity = 1, 48, (-3, 0, 0)
    pair = [add_box("base", 0.2, (0, 0, 5), "PASSIVE"), add_box("arm", 0.5, (0, 1, 0), "ACTIVE")]
    for kind, settings in JOINTS[joint]:
        add_constraint(kind, *(pair[::-1] if swapped else pair), **settings)
    blenders = [vertices("arm", frame) for frame in range(1, 49)][-1]
    play_as_written(addon)
    # Blender's limits give a little, and its steps are coarse. A weak motor lets the arm slide for metres.
    assert vertices("arm", 48) == pytest.approx(blenders, abs=0.03, rel=0.02)


def test_a_sprung_arm_settles_where_the_torques_balance(addon):
    bpy.context.scene.gravity = (-3, 0, 0)
    pair = [add_box("base", 0.2, (0, 0, 5), "PASSIVE"), add_box("arm", 0.5, (0, 1, 0), "ACTIVE")]
    spring = {"use_spring_ang_z": True, "spring_stiffness_ang_z": 8, "spring_damping_ang_z": 6}
    add_constraint("GENERIC_SPRING", *pair, **limits(**LOCKED | {"ang_z": (-3, 3)}), **spring)
    play_as_written(addon)
    angle = pose("arm", 1060).to_euler().z
    assert 8 * angle == pytest.approx(3 * cos(angle), rel=0.01)


@pytest.mark.parametrize(
    ("shape", "height"), [("SPHERE", 0.2), ("BOX", 0.1), ("CYLINDER", 0.1), ("MESH", 0.1)]
)
def test_a_collision_shape_is_fitted_to_the_mesh(addon, shape, height):
    add_box("ground", (10, 10, 1), (0, 0, -0.5), "PASSIVE")
    add_box(
        "slab", (0.4, 0.3, 0.2), (0, 0, 0.3), "ACTIVE", offset=(1, 0, 0.2)
    ).rigid_body.collision_shape = shape
    play_as_written(addon)
    assert vertices("slab", 1060).mean(axis=0) == pytest.approx([1, 0, height], abs=1e-3)


def test_a_compounds_children_collide_as_part_of_it(addon):
    crate = build_drop()
    crate.rigid_body.collision_shape = "COMPOUND"
    for x in (-0.5, 0.5):
        add_box("foot", 0.2, (x, 0, -0.2), "ACTIVE").parent = crate
    assert list(play_as_written(addon)) == ["crate"]
    assert pose("crate", 1060).translation.z == pytest.approx(0.3, abs=1e-3)


@pytest.mark.parametrize("zoom", [None, "lens", "ortho_scale"])
def test_the_camera_sees_what_blenders_does(addon, zoom):
    scene, crate = bpy.context.scene, add_box("crate", 0.1, (0.4, 0, 0.3), "ACTIVE")
    scene.use_gravity = False
    bpy.ops.object.camera_add(rotation=(1.4, 0.1, 0.2))
    scene.camera = bpy.context.object
    animate(scene.camera, "location", {1001: (0, -4, 1), 1060: (1, -3, 0.6)})
    if zoom:
        scene.camera.data.type, first = ("PERSP", 20) if zoom == "lens" else ("ORTHO", 4)
        animate(scene.camera.data, zoom, {1001: first, 1060: 3 * first})
    x, y, _ = world_to_camera_view(scene, scene.camera, pose(crate.name, 1025).translation)
    run("simulate", addon.shot.write(scene)[0], "-o", "take.worlds")
    for shift, status in ((0, 0), (0.004, 1)):
        rect = [x + shift - 0.002, 1 - y - 0.002, x + shift + 0.002, 1 - y + 0.002]
        write(
            "seen.toml", f'[[want]]\nbody = "crate"\nat = 1\ninside = {{ camera = "Camera", rect = {rect} }}'
        )
        run("find", "take.worlds", "--criteria", "seen.toml", status=status)
