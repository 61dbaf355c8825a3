"""The add-on's buttons, installed from its zip."""

import json
import time
import tomllib
from math import degrees
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import bpy
import pytest
from harness import add_empty, gap, read_csv, run, vertices, write
from jobs import add_camera
from mathutils import Vector
from sets import (
    add_constraint,
    add_target,
    assert_follows,
    build_drop,
    build_set,
    draw_panels,
    play_as_written,
    pose,
    press,
    start_of,
    use_program,
)


def test_solving_meets_the_goal_on_the_original_objects(addon):
    prop = build_set()
    add_target(prop, (0.55, 0.15, 0))
    hand_action = bpy.data.objects["hand"].animation_data.action
    start = start_of(addon, prop.name)
    assert bpy.ops.manyworlds.solve() == {"FINISHED"}

    assert (pose(prop.name, 1060).translation.xy - Vector((0.55, 0.15))).length < 1.01e-3
    assert gap(vertices(prop.name, 1060), vertices(prop.name, 1059)) < 1e-4
    assert vertices(prop.name, 1060)[:, 2].min() == pytest.approx(0, abs=2e-4)
    run("export", addon.shot.takes(bpy.context.scene)[0], "-o", "take.csv", "--up", "z")
    assert_follows(prop.name, start, read_csv("take.csv")[f"'{prop.name}"])
    assert prop.parent.name == "shelf" and prop.rigid_body.kinematic

    doors = [pose("door", frame) for frame in range(1001, 1061)]
    assert 30 < max(degrees(door.to_euler().z) for door in doors) < 81
    assert all((door.translation - Vector((0, 2, 0.6))).length < 1e-3 for door in doors)
    assert bpy.data.objects["hand"].animation_data.action == hand_action


def test_a_second_solve_starts_from_the_scene_and_not_from_the_first_take(addon):
    target = add_target(build_drop(), (0.1, 0, 0), turn="UP")
    for place in (0.1, -0.1):
        target.location.x = place
        bpy.ops.manyworlds.solve()
        end = pose("crate", 1060)
        assert end.translation[:] == pytest.approx((place, 0, 0.1), abs=1.01e-3)
        assert end.col[2].z > 0.999
    assert len(bpy.data.actions) == 1


def test_a_target_in_flight_is_met_in_place_and_turn_on_its_frame(addon):
    target = add_target(
        build_drop(), (0.05, 0.02, 0.3), when="FRAME", frame=1006, place="EXACT", turn="EXACT"
    )
    target.rotation_euler = (0.2, -0.3, 0.1)
    bpy.ops.manyworlds.solve()
    seen, wanted = pose("crate", 1006), pose(target.name, 1006)
    assert (seen.translation - wanted.translation).length < 1.01e-3
    assert degrees(seen.to_quaternion().rotation_difference(wanted.to_quaternion()).angle) < 1.01


def test_a_take_is_one_undo_step(addon):
    build_set()
    play_as_written(addon)
    bpy.ops.manyworlds.clear()
    bpy.ops.ed.undo_push(message="before")
    bpy.ops.manyworlds.bring("EXEC_DEFAULT", True)
    assert len(addon.take.keyed(bpy.context.scene)) == 2
    bpy.ops.ed.undo()
    door = bpy.data.objects["door"]
    assert addon.take.keyed(bpy.context.scene) == [] and len(bpy.data.actions) == 1
    assert not door.rigid_body.kinematic and not (door.animation_data and door.animation_data.action)


def test_sending_opens_the_studio_once_and_sending_again_keeps_its_edits(addon):
    studio = Path(write("studio", '#!/bin/sh\necho "$@" >> opened\nexec sleep 60\n')).resolve()
    studio.chmod(0o755)
    use_program(studio)
    crate, path = build_drop(), addon.shot.path_of(bpy.context.scene)
    try:
        bpy.ops.manyworlds.send()
        edited = (
            path.read_text().replace("spin = 180.0", "spin = 45.0").replace("mass = 1.0", "density = 300.0")
        )
        path.write_text(
            edited + '[[want]]\nbody = "crate"\nup = "+x"\n[[body]]\nname = "wall"\nplane = true\n'
        )
        crate.location.z, crate.manyworlds.vary_velocity = 2, 3
        bpy.ops.manyworlds.send()
    finally:
        addon.operators.Send.studios[path].cancel()
    assert Path("opened").read_text() == f"studio {path} --json\n"
    shot = tomllib.loads(path.read_text())
    sent = shot["body"][0]
    assert (sent["position"], sent["density"], sent["vary"]["velocity"], sent["vary"]["spin"]) == (
        [0, 2, 0],
        300,
        3,
        45,
    )
    seen = json.loads(run("inspect", path, "--json").stdout)
    assert ([body["name"] for body in seen["bodies"]], len(seen["goals"])) == (["crate", "ground", "wall"], 1)


class Background:
    """Solve as its button runs it. Blender as a module has no event loop, so this stands in for one."""

    def __init__(self, addon):
        self.solve, self.reports = addon.operators.Solve, []
        self.context = Mock(scene=bpy.context.scene, screen=None, mode="OBJECT")
        self.operator = SimpleNamespace(report=lambda _, message: self.reports.append(message))
        self.operator.begin = self.solve.begin
        self.operator.cancel = lambda context: self.solve.cancel(self.operator, context)
        assert self.solve.invoke(self.operator, self.context, None) == {"RUNNING_MODAL"}

    def send(self, event):
        return self.solve.modal(self.operator, self.context, SimpleNamespace(type=event))

    def wait(self, is_enough=lambda: False):
        while (result := self.send("TIMER")) == {"PASS_THROUGH"} and not is_enough():
            time.sleep(0.02)
        return result


@pytest.mark.parametrize("how", ["key", "button"])
def test_a_search_shows_progress_and_cancelling_keys_nothing(addon, how):
    add_target(build_drop(), (4, 4, 0))
    background = Background(addon)
    search = addon.operators.Solve.search
    assert background.wait(lambda: "simulations" in search.progress()[1]) == {"PASS_THROUGH"}
    assert 0 < search.progress()[0] < 1 and not bpy.ops.manyworlds.solve.poll()
    assert "manyworlds.cancel" in draw_panels(addon)
    if how == "button":
        bpy.ops.manyworlds.cancel()
    assert background.send("ESC" if how == "key" else "TIMER") == {"CANCELLED"}
    assert not search.run.is_running() and bpy.ops.manyworlds.solve.poll()
    assert len(bpy.data.actions) == 0 and addon.shot.takes(bpy.context.scene) == []


def test_a_goal_out_of_reach_keys_the_closest_and_says_what_it_misses(addon):
    add_target(build_drop(), (4, 4, 0))
    bpy.context.scene.manyworlds.seconds = 0.3
    background = Background(addon)
    assert background.wait() == {"FINISHED"}
    assert "closest" in background.reports[-1] and "crate target" in background.reports[-1]
    assert pose("crate", 1060).translation.x > 0
    assert "manyworlds.show" in draw_panels(addon)


def test_keys_wait_for_object_mode(addon):
    add_target(build_drop(), (0, 0, 0))
    background = Background(addon)
    background.context.mode = "EDIT_MESH"
    addon.operators.Solve.search.run.result()
    assert background.send("TIMER") == {"PASS_THROUGH"} and len(bpy.data.actions) == 0
    background.context.mode = "OBJECT"
    assert background.send("TIMER") == {"FINISHED"} and len(bpy.data.actions) == 1


def test_what_blender_leaves_out_too_is_said(addon):
    crate = build_drop()
    add_constraint("HINGE", None, crate)
    crate.parent, crate.rotation_euler = add_empty("shelf", scale=(2, 1, 1)), (0, 0, 0.5)
    add_camera((0, -3, 1), (0, 0, 0), 30).data.shift_x = 0.1
    said = "\n".join(addon.shot.write(bpy.context.scene)[1])
    assert all(part in said for part in ("two rigid bodies", "sheared", "shift"))


def test_what_stops_the_work_is_named(addon):
    with pytest.raises(RuntimeError, match="Nothing can move"):
        bpy.ops.manyworlds.solve()
    crate = build_drop()
    with pytest.raises(RuntimeError, match="no take yet"):
        bpy.ops.manyworlds.bring()
    with pytest.raises(RuntimeError, match="Add Target"):
        bpy.ops.manyworlds.solve()
    add_target(crate, (0, 0, 0), when="FRAME", frame=5)
    with pytest.raises(RuntimeError, match="frame 5, outside"):
        bpy.ops.manyworlds.solve()
    with pytest.raises(RuntimeError, match="broken.worlds"):
        bpy.ops.manyworlds.bring(filepath=write("broken.worlds", "not a store"))
    use_program("absent")
    with pytest.raises(RuntimeError, match="Preferences"):
        bpy.ops.manyworlds.bring(filepath="broken.worlds")


def test_the_panels_offer_what_suits_the_active_object(addon):
    crate = build_drop()
    assert {"manyworlds.send", "manyworlds.bring", "manyworlds.solve", "vary_spin"} <= set(draw_panels(addon))
    crate.manyworlds.count, crate.manyworlds.is_born = 3, True
    press("let_go")
    shown = draw_panels(addon)
    assert {"vary_release", "region", "last_born"} <= set(shown) and "velocity" not in shown
    for crate.manyworlds.pattern, names in addon.patterns.SETTINGS.items():
        assert {*names, "gap", "manyworlds.show_copies"} <= set(draw_panels(addon))
    target = add_target(crate, (0, 0, 0), when="FRAME", turn="UP").manyworlds.target
    shown = draw_panels(addon)
    assert {"frame", "tolerance", "angle", "each"} <= set(shown) and "vary_spin" not in shown
    target.when, target.place, target.turn, target.sight = "BOUNCE", "SCREEN", "FACING", "VISIBLE"
    shown = draw_panels(addon)
    assert {"bounce", "screen_tolerance", "axis", "share"} <= set(shown) and "frame" not in shown


def test_a_body_with_copies_is_offered_a_formation_whose_text_then_has_its_settings(addon):
    crate = build_drop()
    assert "manyworlds.add_formation" not in draw_panels(addon)
    crate.manyworlds.count = 3
    assert "manyworlds.add_formation" in draw_panels(addon)
    press("add_formation", crate)
    assert {"body", "collection", "tolerance", "has_frame"} <= set(draw_panels(addon))
