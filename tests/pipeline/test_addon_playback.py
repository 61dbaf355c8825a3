"""A take plays where its world has it: between frames, over other animation, and after edits that are not physical."""

import tomllib
from math import radians

import bpy
import numpy as np
import pytest
from harness import add_box, animate, run
from mathutils import Matrix, Vector
from sets import add_target, build_drop, findings, path, play_as_written, pose, press, push_down, undamped

FRAMES = range(1001, 1061)


def combines(it):
    animate(it, "location", {1001: (1, 0, 0.2)})
    animate(it, "rotation_euler", {1001: (0.3, 0, 0)})
    push_down(it)
    animate(it, "location", {1001: (0, 1, 0.5)})
    it.animation_data.action_blend_type = "COMBINE"


def has_half_influence(it):
    animate(it, "location", {1001: (0, 1, 1)})
    push_down(it)
    animate(it, "location", {1001: (1, 0, 2)})
    it.animation_data.action_influence = 0.5


def has_a_soloed_track(it):
    for x in (1, 2):
        animate(it, "location", {1001: (x, 0, 0.5)})
        animate(it, "color", {1001: (0, x / 2, 0, 1)})
        push_down(it)
    it.animation_data.nla_tracks[0].is_solo = True


def has_deltas_and_a_scale_in_a_strip(it):
    animate(it, "delta_location", {1001: (0.1, 0, 0), 1060: (1, 1, 1)})
    animate(it, "delta_rotation_euler", {1001: (0.1, 0.2, 0.3), 1060: (1, 1, 1)})
    animate(it, "scale", {1001: (1, 1, 1), 1060: (2, 2, 2)})
    it.rotation_mode = "ZYX"
    push_down(it)


def holds_nothing_beyond_its_keys(it):
    animate(it, "location", {1001: (1, 0, 0.5)})
    push_down(it)
    it.animation_data.action_extrapolation = "NOTHING"


def colors(it):
    return np.array([pose(it.name, frame) and it.color[:] for frame in FRAMES])


@pytest.mark.parametrize(
    "mix",
    [
        combines,
        has_half_influence,
        has_a_soloed_track,
        has_deltas_and_a_scale_in_a_strip,
        holds_nothing_beyond_its_keys,
    ],
)
def test_a_take_replaces_all_that_placed_the_object_and_leaves_its_other_animation(addon, mix):
    crate = build_drop()
    bpy.context.scene.rigidbody_world.enabled = False
    mix(crate)
    animate(crate, "color", {1011: (0.2, 0, 0, 1), 1050: (0.6, 0, 0.4, 1)})
    own, colored = path("crate", FRAMES), colors(crate)
    for _ in range(2):
        track = play_as_written(addon)["crate"]
        played = path("crate", [*FRAMES, 1070])
        assert played[0] == pytest.approx(own[0], abs=1e-5)
        assert played[:, :3, 3] == pytest.approx(np.array([*track.positions, track.positions[-1]]), abs=1e-5)
        assert played[:-1, :3, :3] == pytest.approx(track.rotations, abs=1e-5)
        assert colors(crate) == pytest.approx(colored, abs=1e-6)
    press("clear")
    assert path("crate", FRAMES) == pytest.approx(own, abs=1e-6) and np.array_equal(colors(crate), colored)


def test_a_strip_that_is_being_edited_is_named_before_anything_is_solved(addon):
    crate = build_drop()
    animate(crate, "location", {1001: (0, 0, 1)})
    track = crate.animation_data.nla_tracks.active = push_down(crate)
    track.select = track.strips[0].select = crate.animation_data.use_tweak_mode = True
    with pytest.raises(RuntimeError, match='"crate" is being edited'):
        press("solve")


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize(("degrees", "speed"), [(20, 1), (72, 1), (250, 1), (360, 1), (40, 6)])
def test_a_spin_is_right_between_frames(addon, mode, degrees, speed):
    scene, axis = bpy.context.scene, Vector((0.1, 1, 0.15)).normalized()
    scene.use_gravity, scene.frame_end = False, 1021
    top = undamped(add_box("top", 0.2, (0, 0, 0), "ACTIVE"))
    add_box("slow", 0.2, (3, 0, 0), "ACTIVE").manyworlds.velocity = (1, 0, 0)
    top.rotation_mode, top.manyworlds.spin = mode, axis * radians(degrees * 24)
    scene.rigidbody_world.time_scale = speed
    play_as_written(addon)
    frames = np.arange(0, 20, 0.137)
    for frame, played in zip(frames, path("top", frames + 1001), strict=True):
        error = Matrix.Rotation(radians(degrees * speed * frame), 3, axis).transposed() @ Matrix(
            played[:3, :3]
        )
        # Near gimbal lock, Euler keys cannot be close enough to leave less than a share of the turn between two.
        assert (np.trace(error) - 1) / 2 > np.cos(radians(0.6 + degrees * speed / 64 / 6))
    assert max(len(curve.keyframe_points) for curve in addon.curves.of(scene.objects["slow"])) == 21


def build_solved():
    crate = build_drop()
    add_box("lid", 0.15, (0.02, 0, 0.9), "ACTIVE")
    add_target(crate, (0.1, 0, 0))
    press("solve")
    press("approve")
    return crate, path("crate", FRAMES)


def test_renaming_keeps_the_solved_world_the_approved_take_and_the_studios_edits(addon):
    scene = bpy.context.scene
    (crate, approved), shot = build_solved(), addon.shot.path_of(bpy.context.scene)
    edited = shot.read_text().replace('name = "crate"\n', 'name = "crate"\ncolor = "#ff0000"\n')
    shot.write_text(edited + '[[avoid]]\nbody = "crate"\ninside = { center = [9, 9, 9], radius = 1 }\n')
    # The two bodies swap their names, and their order.
    crate.name = "spare"
    scene.objects["lid"].name, crate.name = "crate", "lid"
    scene.objects["ground"].name, scene.name = "a floor", "Renamed"
    for button in "bring", "carry", "solve":
        press(button)
        assert np.array_equal(path("lid", FRAMES), approved)
    sent = tomllib.loads(shot.read_text())
    assert [it["name"] for it in sent["body"] if "color" in it] == ["lid"] == [sent["avoid"][0]["body"]]


def test_a_later_last_frame_keeps_the_approved_take(addon):
    hand = add_box("hand", 0.1, (2, 0, 1), "PASSIVE")
    animate(hand, "location", {1001: (2, 0, 1), 1030: (3, 0, 1)})
    _, approved = build_solved()
    before = tomllib.loads(addon.shot.path_of(bpy.context.scene).read_text())
    bpy.context.scene.frame_end = 1090
    press("carry")
    assert np.array_equal(path("crate", FRAMES), approved)
    assert findings()["Exactly as approved"].text == "crate, lid"
    assert tomllib.loads(addon.shot.path_of(bpy.context.scene).read_text()) == before | {"duration": "1090f"}


@pytest.mark.parametrize("name", ["crate", "zebra", "cafe\N{COMBINING ACUTE ACCENT}"])
def test_a_duplicate_is_a_new_body_and_the_take_stays_with_the_original(addon, name):
    crate, approved = build_solved()
    press("clear")
    twin = crate.copy()
    bpy.context.scene.collection.objects.link(twin)
    twin.name, twin.location.x, crate.name = "a twin", 3, name
    press("bring")
    assert np.array_equal(path(name, FRAMES), approved) and not twin.manyworlds.before_take
    press("carry")
    assert np.array_equal(path(name, FRAMES), approved)
    assert pose("a twin", 1060).translation[:] == pytest.approx((3, 0, 0.1), abs=0.1)


def test_a_rename_in_the_studio_still_keys_the_object(addon):
    build_drop()
    shot, _ = addon.shot.write(bpy.context.scene)
    shot.write_text(shot.read_text().replace('name = "crate"', 'name = "box"\nid = "crate"'))
    run("simulate", addon.shot.write(bpy.context.scene)[0], "-o", "take.worlds")
    bpy.ops.manyworlds.bring(filepath="take.worlds")
    assert pose("crate", 1060).translation.z == pytest.approx(0.1, abs=1e-3)
