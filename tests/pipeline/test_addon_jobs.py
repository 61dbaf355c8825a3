"""Whole jobs, from Blender and back through the add-on's buttons, judged by playing the scene."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from harness import add_box, gltf_json, vertices
from jobs import aim_at_the_edge_of_frame, build_throw, build_toss, remodel, set_material
from sets import findings, path, pose, press

FRAMES = range(1001, 1061)


def steps(matrices):
    """How much it changes from each frame to the next."""
    return abs(np.diff(matrices, axis=0)).max(axis=(1, 2))


@pytest.mark.parametrize("how", ["parent", "constraint"])
def test_a_thrown_phone_bounces_twice_and_stops_at_the_edge_of_frame_on_its_frame(addon, how):
    scene, phone = bpy.context.scene, build_throw(how)
    target, held = aim_at_the_edge_of_frame(phone), np.arange(1001, 1057.01, 0.5)
    before = path("phone", held)
    scene.manyworlds.subframes = 8
    press("solve")

    assert np.array_equal(path("phone", held), before)
    moves = steps(path("phone", range(1085, 1101)))
    assert moves[0] > 1e-5 and moves[1:].max() < 1e-3
    seen, wanted = (
        world_to_camera_view(scene, scene.camera, pose(it.name, 1086).translation) for it in (phone, target)
    )
    assert wanted.x > 0.9 and np.hypot((seen.x - wanted.x) * 16 / 9, seen.y - wanted.y) < 0.0101
    # A bounce is followed by 0.08 s of free fall. That is 15.6 of these steps, two or three of which hold a touch.
    falls = np.diff(path("phone", np.arange(1060, 1087, 1 / 8))[:, 2, 3], 2) * (8 * 24) ** 2
    flights = np.diff(np.flatnonzero(abs(falls + 9.81) > 0.1)) - 1
    assert (flights >= 12).sum() >= 2 >= (flights >= 16).sum()
    assert findings()[target.name].text == "met by phone"


def test_an_approved_take_is_carried_onto_a_moved_table_and_a_remodelled_prop(addon):
    spool, table = build_toss()
    press("solve")
    press("approve")
    approved = {name: path(name, FRAMES) for name in ("spool", "ball")}

    press("freeze_collider", spool)
    remodel(spool)
    press("carry")
    assert all(np.array_equal(path(name, FRAMES), it) for name, it in approved.items())
    assert findings()["Exactly as approved"].text == "ball, spool"

    table.location.x += 0.1
    bpy.ops.wm.save_as_mainfile(filepath=bpy.path.abspath("//revised.blend"))
    press("carry")
    carried = path("spool", FRAMES)
    assert np.array_equal(path("ball", FRAMES), approved["ball"])
    assert carried[-1, :2, 3] == pytest.approx((0.2, -0.05), abs=1.01e-3) and carried[-1, 2, 2] > 0.999
    strays = np.linalg.norm(carried[:, :3, 3] - approved["spool"][:, :3, 3], axis=1)
    first = FRAMES[np.flatnonzero(abs(carried - approved["spool"]).max(axis=(1, 2)) > 2e-6)[0]]
    said = findings()["spool"]
    assert 0.099 < strays.max() < 0.15 and findings()["Exactly as approved"].text == "ball"
    assert said.text.startswith(f"strays from frame {first}, by up to {strays.max() * 100:.3g}"[:-2])
    bpy.ops.manyworlds.show(body=said.body, frame=said.frame)
    assert (bpy.context.object, bpy.context.scene.frame_current) == (spool, first)


def test_carrying_leaves_locked_frames_alone_and_refuses_to_move_a_locked_body(addon):
    spool, _table = build_toss()
    press("solve")
    press("approve")
    settings, approved = bpy.context.scene.manyworlds, path("spool", FRAMES)
    next(it for it in bpy.data.objects if it.manyworlds.target.body == spool).location.x += 0.005

    spool.manyworlds.locks_motion = True
    with pytest.raises(RuntimeError, match="missed by motion that is locked"):
        press("carry")

    spool.manyworlds.locks_motion, settings.locks_frames, settings.last_locked = False, True, FRAMES[6]
    press("carry")
    carried = path("spool", FRAMES)
    assert np.array_equal(carried[:7], approved[:7])
    assert carried[-1, :2, 3] == pytest.approx((0.105, -0.05), abs=1.01e-3)


def test_tumbles_become_named_actions_that_differ_and_end_where_they_come_to_rest(addon):
    set_material(add_box("ground", (10, 10, 1), (0, 0, -0.5), "PASSIVE"), 0.5, 0.1)
    crate = set_material(add_box("crate", 0.3, (0, 0, 0.6), "ACTIVE"), 0.7, 0.3)
    crate.manyworlds.velocity, crate.manyworlds.spin = (2, 0, 0), (0, 4, 0)
    for count in (2, 4):
        bpy.context.scene.manyworlds.action_count = count
        press("make_actions")
    names = [f"tumble_0{number}" for number in (1, 2, 3, 4)]
    assert (
        [it.name for it in bpy.data.actions] == [it.name for it in crate.animation_data.nla_tracks] == names
    )
    bpy.ops.export_scene.gltf(filepath="game.glb")
    assert sorted(it["name"] for it in gltf_json("game.glb")["animations"]) == names

    ends = []
    for action in bpy.data.actions:
        addon.curves.assign(crate, action, addon.curves.slot_of(crate))
        first, last = map(int, action.frame_range)
        played = path("crate", range(first, last + 1))
        assert first == 1001 and last < 1060 and steps(played)[-1] > 0
        assert np.sort(vertices("crate", last)[:, 2])[:4] == pytest.approx(0, abs=5e-4)
        ends.append(played[-1, :2, 3])
    assert min(np.linalg.norm(a - b) for at, a in enumerate(ends) for b in ends[:at]) > 0.02
    press("clear")
    assert len(bpy.data.actions) == 4 and not crate.animation_data.action
