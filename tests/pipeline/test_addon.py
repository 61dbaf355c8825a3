"""The Blender add-on, installed from its zip."""

import importlib
import json
import subprocess
import sys
import time
import tomllib
from math import cos, degrees, radians
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view
from harness import PROGRAM, ROOT, add_box, add_empty, animate, gap, new_scene, read_csv, run, vertices, write
from mathutils import Vector

PACKAGE = "bl_ext.user_default.manyworlds"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    command = [sys.executable, ROOT / "integrations/blender/build.py", tmp_path_factory.mktemp("zip")]
    archive = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    yield importlib.import_module(PACKAGE)
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert not hasattr(bpy.types.Object, "manyworlds")


@pytest.fixture
def addon(installed):
    use_program(PROGRAM)
    scene = new_scene()
    scene.frame_start, scene.frame_end = 1001, 1060
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("set.blend").resolve()))
    return installed


def use_program(path):
    bpy.context.preferences.addons[PACKAGE].preferences.program = str(path)


def add_constraint(kind, first, second, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    empty = add_empty(kind.lower(), location, rotation)
    bpy.ops.rigidbody.constraint_add(type=kind)
    for name, value in {"object1": first, "object2": second, **settings}.items():
        setattr(empty.rigid_body_constraint, name, value)


def limits(**ranges):
    names = ("use_limit_{}", "limit_{}_lower", "limit_{}_upper")
    return {
        name.format(axis): it
        for axis, ends in ranges.items()
        for name, it in zip(names, (True, *ends), strict=True)
    }


def add_target(body, location, **settings):
    bpy.context.view_layer.objects.active, bpy.context.scene.cursor.location = body, location
    bpy.ops.manyworlds.add_target()
    for name, value in settings.items():
        setattr(bpy.context.object.manyworlds.target, name, value)
    return bpy.context.object


def build_drop():
    add_box("ground", (10, 10, 1), (0, 0, -0.5), "PASSIVE")
    return add_box("crate", 0.2, (0, 0, 0.5), "ACTIVE")


def build_set():
    """A parented, scaled, off-centre prop over a passive mesh, and a hinged door that an animated collider opens."""
    bpy.ops.mesh.primitive_grid_add(size=8, x_subdivisions=4, y_subdivisions=4)
    ground = bpy.context.object
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    ground.rigid_body.collision_shape = "MESH"
    prop = add_box('=prop "é"', 0.1, (0.1, 0, 0), "ACTIVE", offset=(0.08, 0.02, 0))
    prop.parent, prop.scale = add_empty("shelf", (0, 0, 0.6), (0, 0.2, 0.5), (2, 1, 0.5)), (1, 1.5, 2)
    prop.manyworlds.velocity, prop.manyworlds.spin = (1, 0, 0), (0, 3, 1)
    door = add_box("door", (0.8, 0.05, 1), (0, 2, 0.6), "ACTIVE", offset=(0.4, 0, 0))
    door.manyworlds.vary_velocity = door.manyworlds.vary_spin = 0
    add_constraint("HINGE", ground, door, (0, 2, 0.6), **limits(ang_z=(radians(-80), 0)))
    hand = add_box("hand", 0.1, (0, 0, 0), "PASSIVE")
    hand.rigid_body.kinematic = True
    animate(hand, "location", {1001: (0.6, 1.5, 0.6), 1030: (0.6, 2.3, 0.6)})
    return prop


def pose(name, frame):
    bpy.context.scene.frame_set(frame)
    return bpy.data.objects[name].matrix_world.copy()


def start_of(addon, name):
    """Its vertices as the artist placed them, whatever Blender's own simulation has cached."""
    with addon.space.scrubbing(bpy.context.scene):
        addon.bodies.rewind(bpy.context.scene)
        return vertices(name, 1001)


def play_as_written(addon):
    """Keys the scene with its own shot, nothing varied, and returns the motion in Blender's axes."""
    path, _ = addon.shot.write(bpy.context.scene)
    addon.shot.takes_folder(bpy.context.scene).mkdir(exist_ok=True)
    run("simulate", path, "-o", path.with_suffix(".takes") / "As written.worlds")
    assert bpy.ops.manyworlds.bring() == {"FINISHED"}
    run("simulate", path, "-o", "motion.csv", "--up", "z")
    return read_csv("motion.csv")


def assert_follows(name, start, track, unit=1):
    """The object's vertices go rigidly from `start`, as the motion says."""
    own = (start * unit - track.positions[0]) @ track.rotations[0]
    for key, frame in enumerate(track.frames):
        assert gap(vertices(name, frame) * unit, track.carry(own, key)) < 1e-4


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
        build_drop(), (0.05, 0.02, 0.3), at_rest=False, frame=1006, place="EXACT", turn="EXACT"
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
    add_box("crate", 20, (0, 0, 50), "ACTIVE")
    play_as_written(addon)
    assert pose("crate", 1016).translation.z == pytest.approx(50 - 981 * (15 * 1.001 / 30) ** 2 / 2, abs=1e-3)


def test_an_animated_body_is_let_go_with_its_velocity_and_clearing_gives_its_animation_back(addon):
    bpy.context.scene.use_gravity = False
    ball = add_box("ball", 0.1, (0, 0, 0), "ACTIVE")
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


LOCKED = {f"{kind}_{axis}": (0, 0) for kind in ("lin", "ang") for axis in "xyz"}
JOINTS = {
    "hinge": [("HINGE", limits(ang_z=(-0.2, 0.6)))],
    "slider": [("SLIDER", limits(lin_x=(-0.2, 0.6)))],
    "generic hinge": [("GENERIC", limits(**LOCKED | {"ang_z": (-0.2, 0.6)}))],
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
    pair[1].rigid_body.linear_damping = pair[1].rigid_body.angular_damping = 0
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


def test_the_camera_sees_what_blenders_does(addon):
    scene, crate = bpy.context.scene, add_box("crate", 0.1, (0.4, 0, 0.3), "ACTIVE")
    scene.use_gravity = False
    bpy.ops.object.camera_add(rotation=(1.4, 0.1, 0.2))
    scene.camera = bpy.context.object
    animate(scene.camera, "location", {1001: (0, -4, 1), 1060: (1, -3, 0.6)})
    x, y, _ = world_to_camera_view(scene, scene.camera, pose(crate.name, 1025).translation)
    run("simulate", addon.shot.write(scene)[0], "-o", "take.worlds")
    for shift, status in ((0, 0), (0.004, 1)):
        rect = [x + shift - 0.002, 1 - y - 0.002, x + shift + 0.002, 1 - y + 0.002]
        write(
            "seen.toml", f'[[want]]\nbody = "crate"\nat = 1\ninside = {{ camera = "Camera", rect = {rect} }}'
        )
        run("find", "take.worlds", "--criteria", "seen.toml", status=status)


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
    assert Path("opened").read_text() == f"studio {path}\n"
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


def test_keys_wait_for_object_mode(addon):
    add_target(build_drop(), (0, 0, 0))
    background = Background(addon)
    background.context.mode = "EDIT_MESH"
    addon.operators.Solve.search.run.finish()
    assert background.send("TIMER") == {"PASS_THROUGH"} and len(bpy.data.actions) == 0
    background.context.mode = "OBJECT"
    assert background.send("TIMER") == {"FINISHED"} and len(bpy.data.actions) == 1


def test_what_is_left_out_is_said(addon):
    crate = build_drop()
    add_constraint("PISTON", bpy.data.objects["ground"], crate)
    add_constraint("HINGE", None, crate)
    bpy.ops.object.effector_add(type="WIND")
    crate.parent, crate.rotation_euler = add_empty("shelf", scale=(2, 1, 1)), (0, 0, 0.5)
    said = "\n".join(addon.shot.write(bpy.context.scene)[1])
    assert all(
        part in said for part in ('"piston" is left out', "two rigid bodies", "Force fields", "sheared")
    )


def test_what_stops_the_work_is_named(addon):
    with pytest.raises(RuntimeError, match="Nothing can move"):
        bpy.ops.manyworlds.solve()
    crate = build_drop()
    with pytest.raises(RuntimeError, match="no take yet"):
        bpy.ops.manyworlds.bring()
    with pytest.raises(RuntimeError, match="Add Target"):
        bpy.ops.manyworlds.solve()
    add_target(crate, (0, 0, 0), at_rest=False, frame=5)
    with pytest.raises(RuntimeError, match="frame 5, outside"):
        bpy.ops.manyworlds.solve()
    with pytest.raises(RuntimeError, match="broken.worlds"):
        bpy.ops.manyworlds.bring(filepath=write("broken.worlds", "not a store"))
    use_program("absent")
    with pytest.raises(RuntimeError, match="Preferences"):
        bpy.ops.manyworlds.bring(filepath="broken.worlds")


def draw_panels(addon):
    """Returns the operators and properties that they show, all of which must exist."""
    layout = Mock()
    layout.row.return_value = layout.column.return_value = layout
    for panel in addon.panels.CLASSES:
        if not hasattr(panel, "poll") or panel.poll(bpy.context):
            panel.draw(SimpleNamespace(layout=layout), bpy.context)
    functions = bpy.types.UILayout.bl_rna.functions
    for name, _, options in layout.method_calls:
        assert set(options) <= set(functions[name].parameters.keys())
        assert options.get("icon", "NONE") in functions["label"].parameters["icon"].enum_items
    assert all(hasattr(*call.args) for call in layout.prop.call_args_list)
    return [call.args[-1] for call in layout.operator.call_args_list + layout.prop.call_args_list]


def test_the_panels_offer_what_suits_the_active_object(addon):
    crate = build_drop()
    assert {"manyworlds.send", "manyworlds.bring", "manyworlds.solve", "vary_spin"} <= set(draw_panels(addon))
    add_target(crate, (0, 0, 0), at_rest=False, turn="UP")
    shown = draw_panels(addon)
    assert {"frame", "tolerance", "angle"} <= set(shown) and "vary_spin" not in shown
