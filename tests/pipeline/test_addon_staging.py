"""Presets, slow motion, copies, riders, colliders, and targets through the camera or on a group."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from harness import add_box, add_empty, animate, run
from jobs import add_camera, build_throw, remodel, set_material
from mathutils import Vector
from sets import (
    add_constraint,
    add_target,
    build_drop,
    findings,
    limits,
    path,
    play_as_written,
    pose,
    press,
    undamped,
)


def velocities(addon, count=40):
    """Those of the first body in some sampled worlds, on the first frame."""
    shot, _ = addon.shot.write(bpy.context.scene)
    store = f"{bpy.context.scene.manyworlds.vary}.worlds"
    run("sample", shot, "-n", count, "-o", store)
    rows = []
    for world in range(count):
        run("export", store, "--world", world, "-o", "world.csv")
        rows.append(np.loadtxt("world.csv", delimiter=",", skiprows=1, max_rows=1, usecols=(10, 11, 12)))
    return np.array(rows)


def test_a_scene_starts_from_natural_and_each_preset_varies_by_its_share_of_the_speed(addon):
    scene = bpy.context.scene
    scene.use_gravity, scene.frame_end = False, 1003
    add_box("crate", 0.2, (0, 0, 0), "ACTIVE").manyworlds.velocity = (2, 0, 0)
    assert scene.manyworlds.vary == "NATURAL"
    for preset, share in ("NATURAL", 0.1), ("SUBTLE", 0.03), ("LOOSE", 0.25):
        scene.manyworlds.vary = preset
        assert 0.7 < abs(velocities(addon, 8) - (2, 0, 0)).max() / (2 * share) <= 1


@pytest.mark.parametrize("keys", [{1001: 0.25}, {1011: 1, 1021: 0.2}, {1011: 1, 1021: 0}])
def test_the_worlds_speed_slows_a_fall(addon, keys):
    scene = bpy.context.scene
    undamped(add_box("stone", 0.1, (0, 0, 0), "ACTIVE"))
    animate(scene, "rigidbody_world.time_scale", keys)
    play_as_written(addon)
    speeds = []
    for frame in range(1001, 1061):
        scene.frame_set(frame)
        speeds.append(scene.rigidbody_world.time_scale)
    # As in Blender, each step has the Speed of the frame on which it ends.
    passed = sum(speeds[1:]) / 24
    assert pose("stone", 1060).translation.z == pytest.approx(-9.81 * passed**2 / 2, abs=2e-3)


def build_pour(count=6):
    set_material(add_box("ground", (10, 10, 1), (0, 0, -0.5), "PASSIVE"), 0.5, 0)
    sweet = set_material(add_box("sweet", (0.1, 0.1, 0.04), (0, 0, 0.1), "ACTIVE"), 0.5, 0)
    sweet.manyworlds.children_collide = False
    sweet.rigid_body.collision_shape, sweet.manyworlds.count = "BOX", count
    add_box("logo", (0.05, 0.05, 0.001), (0, 0, 0.02)).parent = sweet
    press("add_region", sweet)
    sweet.manyworlds.is_born, sweet.manyworlds.born, sweet.manyworlds.last_born = (
        True,
        1003,
        1003 + 4 * (count - 1),
    )
    return sweet


def shown(frame):
    bpy.context.scene.frame_set(frame)
    return sorted(
        it.name
        for it in bpy.context.scene.objects
        if it.type == "MESH" and not it.hide_render and it.visible_get()
    )


def test_copies_come_back_as_instances_that_appear_on_their_frames_and_clearing_removes_them(addon):
    sweet, scene = build_pour(), bpy.context.scene
    before, region = shown(1001), sweet.manyworlds.region
    for _ in range(2):
        motion = play_as_written(addon)
    assert shown(1002) == ["ground"] and shown(1003) == ["ground", "logo", "sweet"]
    for number in range(2, 7):
        name, born = f"sweet.{number}", 1003 + 4 * (number - 1)
        assert set(shown(born)) - set(shown(born - 1)) == {name, f"{name} logo"}
        assert scene.objects[name].data == sweet.data
        assert max(map(abs, pose(name, born).translation - region.location)) <= region.empty_display_size
        assert path(name, range(born, 1061))[:, :3, 3] == pytest.approx(
            motion[name].positions[born - 1001 :], abs=1e-5
        )
        assert (
            pose(f"{name} logo", 1060).translation - pose(name, 1060).translation
        ).length == pytest.approx(0.02, abs=1e-5)
    scene.frame_set(1001)
    press("clear")
    assert shown(1001) == before and len(bpy.data.actions) == 0 and len(scene.collection.children) == 0


def test_any_copy_may_face_the_camera_unhidden_and_the_report_names_it(addon):
    sweet = build_pour(4)
    camera = add_camera((0, -1, 3), (0, 0, 0), 30)
    settings = {"place": "ANY", "turn": "FACING", "axis": "-Y", "angle": 0.4, "sight": "VISIBLE"}
    target = add_target(sweet, (0, 0, 0), **settings)
    press("solve")
    bpy.ops.manyworlds.show(body=findings()[target.name].body)
    end = pose(bpy.context.object.name, 1060)
    assert (-end.col[1].xyz).angle(camera.location - end.translation) < 0.401
    ray = bpy.context.scene.ray_cast(
        bpy.context.view_layer.depsgraph, camera.location, end.translation - camera.location
    )
    assert ray[4] == bpy.context.object


def test_a_collections_nearest_body_meets_a_place_on_a_moving_cameras_screen(addon):
    scene, crate = bpy.context.scene, build_drop()
    pair = bpy.data.collections.new("pair")
    for it in crate, add_box("far", 0.2, (3, 0, 0.5), "ACTIVE"):
        pair.objects.link(it)
    camera = add_camera((0, -3, 2), (0, 0, 0), 30)
    camera.data.shift_x = 0.1
    animate(camera, "location", {1001: (0, -3, 2), 1060: (1, -3, 2)})
    target = add_target(crate, (0.1, 0.05, 0.1), collection=pair, place="SCREEN", screen_tolerance=0.1)
    press("solve")
    seen, wanted = (
        world_to_camera_view(scene, camera, pose(it.name, 1060).translation) for it in (crate, target)
    )
    assert (seen - wanted).xy.length < 1.01e-3 and findings()[target.name].body == "crate"


def test_a_bounce_lands_on_its_target(addon):
    crate = build_drop()
    crate.rigid_body.collision_shape, crate.rigid_body.restitution = "SPHERE", 1
    bpy.data.objects["ground"].rigid_body.restitution = 0.5
    add_target(crate, (0.15, 0.1, 0), when="BOUNCE", bounce=2)
    bpy.context.scene.manyworlds.subframes = 16
    press("solve")
    places = path("crate", np.arange(1001, 1025, 1 / 16))[:, :3, 3]
    lows = np.flatnonzero((places[1:-1, 2] < places[:-2, 2]) & (places[1:-1, 2] < places[2:, 2])) + 1
    assert places[lows[1], :2] == pytest.approx((0.15, 0.1), abs=3e-3)


def test_starting_from_a_frame_goes_on_as_the_take_did(addon):
    scene, sweet = bpy.context.scene, build_pour(4)
    sweet.parent = add_empty("shelf", (0, 0, 0.1), (0, 0, 1))
    target = add_target(sweet, (0, 0, 0))
    play_as_written(addon)
    names, frames = ["sweet", "sweet.2", "sweet.3", "sweet.4"], range(1009, 1019)
    before = [(path(name, [frame for frame in frames if name in shown(frame)])) for name in names]
    scene.frame_set(1009)
    press("restart")
    assert (scene.frame_start, scene.frame_end) == (1009, 1068) and addon.take.keyed(scene) == []
    assert not target.manyworlds.target.enabled
    assert set(names) <= set(target.manyworlds.target.collection.objects.keys())
    play_as_written(addon)
    for name, then in zip(names, before, strict=True):
        assert path(name, [frame for frame in frames if name in shown(frame)]) == pytest.approx(
            then, abs=2e-3
        )


@pytest.mark.parametrize(("how", "frame"), [("parent", 1050), ("parent", 1061), ("constraint", 1061)])
def test_a_throw_goes_on_from_a_frame_in_the_hand_or_in_flight(addon, how, frame):
    build_throw(how)
    play_as_written(addon)
    before = path("phone", range(frame, 1065))
    bpy.context.scene.frame_set(frame)
    press("restart")
    play_as_written(addon)
    assert path("phone", range(frame, 1065)) == pytest.approx(before, abs=1e-4)


def test_a_hinge_keeps_its_anchor_and_limits_when_the_scene_starts_from_a_later_frame(addon):
    post = add_box("post", 0.05, (0, 1, 0), "PASSIVE")
    door = add_box("door", (0.8, 0.05, 0.1), (0.5, 0, 0), "ACTIVE")
    door.manyworlds.velocity, door.manyworlds.spin = (0, 0.25, 0), (0, 0, 0.5)
    add_constraint("HINGE", post, door, **limits(ang_z=(-0.6, 0)))
    play_as_written(addon)
    bpy.context.scene.frame_set(1020)
    press("restart")
    play_as_written(addon)
    doors = [pose("door", frame) for frame in range(1020, 1080)]
    assert max(it.to_euler().z for it in doors) == pytest.approx(0.6, abs=0.02)
    assert all(it.translation.length == pytest.approx(0.5, abs=1e-3) for it in doors)


def test_a_rider_passes_through_the_fingers_and_follows_a_hand_that_is_animated_again(addon):
    phone = undamped(build_throw("constraint"))
    rig, frames = bpy.data.objects["rig"], range(1058, 1065)
    play_as_written(addon)
    falls = np.diff(path("phone", frames)[:, :3, 3], 2, axis=0)
    assert falls == pytest.approx(np.tile((0, 0, -9.81 / 24**2), (5, 1)), abs=1e-5)
    assert (pose("phone", 1058).translation - Vector(path("phone", [1058.05])[0, :3, 3])).length < 0.01

    held, flying = path("phone", [1040, 1070])
    rig.delta_location.y = 1
    assert path("phone", [1040, 1070])[:, 1, 3] == pytest.approx((held[1, 3] + 1, flying[1, 3]), abs=1e-5)
    rig.delta_location.y = 0

    press("clear")
    assert phone.constraints[0].influence == 1 and not phone.animation_data.action
    phone.manyworlds.ignore = None
    play_as_written(addon)
    assert abs(np.diff(path("phone", frames)[:, :3, 3], 2, axis=0) - falls).max() > 1e-3


def test_a_later_release_keeps_hold_of_a_body_whose_child_of_is_keyed_off(addon):
    phone = build_throw("constraint")
    grip = path("phone", range(1001, 1060))
    phone.manyworlds.is_held, phone.manyworlds.vary_release = False, 2
    animate(phone, "rigid_body.kinematic", {1057: True, 1058: False})
    animate(phone, 'constraints["Child Of"].influence', {1057: 1, 1058: 0})
    shot, _ = addon.shot.write(bpy.context.scene)
    shot.write_text(
        shot.read_text().replace('release = "1057f"', 'release = "1059f"').replace(', release = "2f"', "")
    )
    run("simulate", shot, "-o", "late.worlds")
    bpy.ops.manyworlds.bring(filepath="late.worlds")
    assert path("phone", range(1001, 1060)) == pytest.approx(grip, abs=1e-5)


def test_roll_friction_stops_a_ball_where_its_torque_says(addon):
    ball = build_drop()
    ball.location.z, ball.rigid_body.collision_shape = 0.1, "SPHERE"
    ball.manyworlds.velocity, ball.manyworlds.spin = (0.5, 0, 0), (0, 5, 0)
    ball.manyworlds.rolling_friction = bpy.data.objects["ground"].manyworlds.rolling_friction = 0.005
    play_as_written(addon)
    slowing = 5 / 7 * 9.81 * 0.005 / 0.1
    assert pose("crate", 1060).translation.x == pytest.approx(0.5**2 / (2 * slowing), rel=0.02)


def test_bodies_that_share_no_collision_collection_pass_through_each_other(addon):
    build_drop().rigid_body.collision_collections = [layer == 3 for layer in range(20)]
    play_as_written(addon)
    assert pose("crate", 1025).translation.z == pytest.approx(0.5 - 9.81 / 2, abs=1e-3)


@pytest.mark.parametrize("shape", ["BOX", "CONVEX_HULL", "MESH"])
def test_a_frozen_collider_keeps_the_motion_of_a_remodelled_prop(addon, shape):
    crate = build_drop()
    crate.rigid_body.collision_shape, crate.rotation_euler, crate.scale = shape, (0.3, 0.5, 0), (1, 2, 1)
    before = play_as_written(addon)["crate"].positions
    press("freeze_collider", crate)
    crate.manyworlds.collider.hide_viewport = True
    remodel(crate)
    assert np.array_equal(play_as_written(addon)["crate"].positions, before)
    crate.manyworlds.collider = None
    assert abs(play_as_written(addon)["crate"].positions - before).max() > 0.01


def test_starred_takes_become_actions_with_their_names_and_targets_hold_in_every_action(addon):
    scene, crate = bpy.context.scene, build_drop()
    with pytest.raises(RuntimeError, match="starred"):
        press("takes_as_actions")
    play_as_written(addon)
    add_target(crate, (0.1, 0, 0))
    scene.manyworlds.action_name, scene.manyworlds.action_count = "drop", 2
    press("solve")
    press("takes_as_actions")
    press("make_actions")
    assert [it.name for it in bpy.data.actions] == ["As written", "drop_01", "drop_02"]
    for action, x in zip(bpy.data.actions, (0, 0.1, 0.1), strict=True):
        addon.curves.assign(crate, action, addon.curves.slot_of(crate))
        assert pose("crate", 1060).translation.x == pytest.approx(x, abs=1.1e-3)


def test_staging_that_cannot_work_is_named(addon):
    crate = build_drop()
    target = add_target(crate, (0, 0, 0), place="SCREEN")
    own, bpy.context.scene.frame_current = crate.manyworlds, 1005
    for owner, name, value, message in (
        (target.manyworlds.target, "place", "SCREEN", "the scene has none"),
        (target.manyworlds.target, "collection", bpy.data.collections.new("none"), "has no active"),
        (own, "count", 3, "Add Region"),
        (own, "is_held", True, "cannot have copies"),
        (own, "release", 5, "let go on frame 5, outside"),
        (own, "collider", add_box("loose", 1, (0, 0, 0)), "must be parented"),
    ):
        setattr(owner, name, value)
        with pytest.raises(RuntimeError, match=message):
            press("solve")


def build_bricks(pattern, size=(0.4, 0.2, 0.1), **settings):
    bpy.context.scene.frame_end = 1013
    add_box("ground", (10, 10, 1), (0, 0, -0.5), "PASSIVE")
    brick = add_box("brick", size, (1, 2, size[2] / 2), "ACTIVE")
    brick.rigid_body.collision_shape = "BOX"
    for name, value in {"pattern": pattern, **settings}.items():
        setattr(brick.manyworlds, name, value)
    return brick


def bricks():
    return [it.name for it in bpy.context.scene.objects if it.name.startswith("brick")]


def test_a_pyramid_stands_where_its_object_does_and_becomes_objects_on_a_restart(addon):
    brick = build_bricks("PYRAMID", high=2, has_gap=True, gap=0.02)
    brick.rotation_euler.z = np.pi / 2
    press("show_copies", brick)
    expected = np.array([(1, 1.79, 0.05), (1, 2.21, 0.05), (1, 2, 0.15)])
    for frame in 1001, 1013:
        assert np.array([pose(it, frame).translation for it in bricks()]) == pytest.approx(expected, abs=1e-4)
    press("restart")
    assert len(play_as_written(addon).keys() - {"ground"}) == 3 and not brick.manyworlds.has_copies


def test_dominoes_stand_on_a_bevelled_circle_and_face_along_it(addon):
    domino = build_bricks("CURVE", (0.02, 0.05, 0.1), count=12)
    with pytest.raises(RuntimeError, match="no curve to follow"):
        press("show_copies", domino)
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.5, location=(-1, 0, 0))
    domino.manyworlds.curve, bpy.context.object.data.bevel_depth = bpy.context.object, 0.01
    press("show_copies", domino)
    assert len(bricks()) == 12
    for matrix in (pose(it, 1013) for it in bricks()):
        outward = matrix.translation - Vector((-1, 0, 0.05))
        assert (outward.length, outward.z) == pytest.approx((0.5, 0), abs=1e-3)
        assert matrix.col[0].xyz.dot(outward) == pytest.approx(0, abs=5e-3)


def test_copies_are_strewn_over_the_body_that_they_are_on(addon):
    table = add_box("table", (2, 2, 0.1), (-2, 0, 1), "PASSIVE")
    press("show_copies", build_bricks("SURFACE", count=5, ground=table))
    places = np.array([pose(it, 1013).translation for it in bricks()])
    assert places[:, 2] == pytest.approx([1.1] * 5, abs=1e-4) and abs(places[:, 0] + 2).max() < 1


def test_a_constraints_limit_bounces_by_its_share(addon):
    bpy.context.scene.use_gravity, bpy.context.scene.frame_end = False, 1025
    wall = add_box("wall", 0.1, (0, 5, 0), "PASSIVE")
    drawer = undamped(add_box("drawer", 0.1, (0, 0, 0), "ACTIVE"))
    drawer.manyworlds.velocity = (1, 0, 0)
    add_constraint("SLIDER", wall, drawer, **limits(lin_x=(-1, 0.5))).manyworlds.limit_bounce = 0.4
    assert play_as_written(addon)["drawer"].positions[-1][0] == pytest.approx(0.5 - 0.4 * 0.5, abs=1e-3)
