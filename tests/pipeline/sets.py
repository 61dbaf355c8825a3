"""Scenes for the add-on's tests, and ways to play them."""

import subprocess
import sys
from math import radians
from types import SimpleNamespace
from unittest.mock import Mock

import bpy
import numpy as np
from harness import ROOT, add_box, add_empty, animate, gap, read_csv, run, vertices

PACKAGE = "bl_ext.user_default.manyworlds"
LOCKED = {f"{kind}_{axis}": (0, 0) for kind in ("lin", "ang") for axis in "xyz"}


def pack(folder, *flags):
    """The add-on's zip."""
    command = [sys.executable, ROOT / "integrations/blender/build.py", folder, *flags]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def use_program(path):
    bpy.context.preferences.addons[PACKAGE].preferences.program = str(path)


def add_constraint(kind, first, second, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    empty = add_empty(kind.lower(), location, rotation)
    bpy.ops.rigidbody.constraint_add(type=kind)
    for name, value in {"object1": first, "object2": second, **settings}.items():
        setattr(empty.rigid_body_constraint, name, value)
    return empty


def add_instance(it):
    """Takes the object out of the scene, and shows it there through a collection instance."""
    empty = add_empty(f"{it.name} instance")
    empty.instance_type, empty.instance_collection = "COLLECTION", bpy.data.collections.new(it.name)
    empty.instance_collection.objects.link(it)
    bpy.context.scene.collection.objects.unlink(it)
    return empty


def push_down(it):
    """Moves its action into a new NLA track."""
    data = it.animation_data
    track = data.nla_tracks.new()
    track.strips.new("strip", int(data.action.frame_range[0]), data.action)
    data.action = None
    return track


def undamped(it):
    it.rigid_body.linear_damping = it.rigid_body.angular_damping = 0
    return it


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
    crate = undamped(add_box("crate", 0.2, (0, 0, 0.5), "ACTIVE"))
    crate.manyworlds.vary = "CUSTOM"
    return crate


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
    prop.manyworlds.vary, door.manyworlds.vary = "CUSTOM", "NONE"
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
        addon.space.rewind(bpy.context.scene)
        return vertices(name, 1001)


def play_as_written(addon):
    """Keys the scene with its own shot, nothing varied, and returns the motion in Blender's axes."""
    shot, _ = addon.shot.write(bpy.context.scene)
    addon.shot.takes_folder(bpy.context.scene).mkdir(exist_ok=True)
    run("simulate", shot, "-o", shot.with_suffix(".takes") / "As written.worlds")
    assert bpy.ops.manyworlds.bring() == {"FINISHED"}
    run("simulate", shot, "-o", "motion.csv", "--up", "z")
    return read_csv("motion.csv")


def assert_follows(name, start, track, unit=1):
    """The object's vertices go rigidly from `start`, as the motion says."""
    own = (start * unit - track.positions[0]) @ track.rotations[0]
    for key, frame in enumerate(track.frames):
        assert gap(vertices(name, frame) * unit, track.carry(own, key)) < 1e-4


def press(button, on=None):
    if on:
        bpy.context.view_layer.objects.active = on
    assert getattr(bpy.ops.manyworlds, button)() == {"FINISHED"}


def path(name, frames):
    """An object's matrix in the world, on each of some frames."""
    matrices = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        matrices.append(np.array(bpy.data.objects[name].matrix_world))
    return np.array(matrices)


def findings():
    return {it.name: it for it in bpy.context.scene.manyworlds.report}


def draw_panels(addon):
    """Returns the operators and properties that they show, all of which must exist."""
    layout = Mock()
    layout.row.return_value = layout.column.return_value = layout
    for panel in (*addon.panels.CLASSES, addon.formation_ui.FormationPanel, *addon.fracture_ui.CLASSES[1:]):
        if not hasattr(panel, "poll") or panel.poll(bpy.context):
            panel.draw(SimpleNamespace(layout=layout), bpy.context)
    functions = bpy.types.UILayout.bl_rna.functions
    for name, _, options in layout.method_calls:
        assert set(options) <= set(functions[name].parameters.keys())
        assert options.get("icon", "NONE") in functions["label"].parameters["icon"].enum_items
    assert all(hasattr(*call.args) for call in layout.prop.call_args_list)
    return [call.args[-1] for call in layout.operator.call_args_list + layout.prop.call_args_list]
