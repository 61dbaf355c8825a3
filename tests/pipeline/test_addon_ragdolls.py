"""Armatures as ragdolls, judged by playing the scene against the program's own CSV."""

import tomllib
from math import radians
from types import SimpleNamespace
from unittest.mock import Mock

import bpy
import numpy as np
import pytest
from harness import add_box, animate, run, validate_gltf
from rigs import add_belly, add_mixamo, add_rigify, add_tail, bone_path
from sets import add_target, findings, path, play_as_written, press, push_down

RELEASE = 1008
FRAMES = range(1001, 1027)


def go_limp(rig, last=FRAMES[-1]):
    scene = bpy.context.scene
    scene.frame_end = last
    add_box("ground", (20, 20, 1), (0, 0, -0.5), "PASSIVE").rigid_body.collision_shape = "BOX"
    cache = scene.rigidbody_world.point_cache
    cache.frame_end, cache.frame_start = scene.frame_end, scene.frame_start
    scene.frame_set(RELEASE)
    press("make_ragdoll", rig)
    rig.manyworlds.velocity = (0, -1, 0)
    return rig


def sent(addon):
    return tomllib.loads(addon.shot.write(bpy.context.scene)[0].read_text())


def keys_of(addon, action):
    return {
        (it.data_path, it.array_index): [key.co[:] for key in it.keyframe_points]
        for it in addon.curves.all_in(action)
    }


def assert_limbs_follow(rig, motion, pelvis, play=1e-4):
    """Each bone is at its body's origin, and turns with it."""
    played = bone_path(rig, motion["rig"].frames)
    for name, track in motion.items():
        bone = played[name.removeprefix("rig.").removesuffix(" neck") if name != "rig" else pelvis]
        assert np.linalg.norm(bone[:, :3, 3] - track.positions, axis=1).max() < play, name
        in_body = track.rotations.transpose(0, 2, 1) @ bone[:, :3, :3] / rig.scale.x
        assert abs(in_body - in_body[0]).max() < 1e-4, name
    return played


@pytest.mark.parametrize(
    ("build", "pelvis", "finger", "hand", "play"),
    [
        (add_mixamo, "mixamorig:Hips", "mixamorig:LeftHandIndex1", "mixamorig:LeftHand", 1e-4),
        # Connected bones cannot part as the simulated joints do.
        (add_rigify, "DEF-spine", "ORG-f_index.01.L", "DEF-hand.L", 5e-3),
    ],
)
def test_a_human_plays_its_action_until_the_release_and_then_falls_as_the_csv_says(
    addon, build, pelvis, finger, hand, play
):
    rig = go_limp(build())
    action, before = rig.animation_data.action, bone_path(rig, FRAMES)
    keys = keys_of(addon, action)
    motion = play_as_written(addon)

    assert len(motion) == 16 and motion["rig"].positions[-1, 2] < 0.4
    played, held = assert_limbs_follow(rig, motion, pelvis, play), FRAMES.index(RELEASE) + 1
    for name, matrices in before.items():
        assert abs(played[name] - matrices)[:held, :3, 3].max() < 1e-4, name
        assert abs(played[name] - matrices)[:held, :3, :3].max() < 1e-4 * rig.scale.x, name
    on_hand = (np.linalg.inv(played[hand]) @ played[finger])[held - 1 :]
    assert abs(on_hand - on_hand[0])[:, :3, :3].max() < 1e-4
    assert abs(on_hand - on_hand[0])[:, :3, 3].max() * rig.scale.x < play

    assert rig.animation_data.action != action and keys_of(addon, action) == keys
    press("clear")
    assert list(bpy.data.actions) == [action] == [rig.animation_data.action]
    assert all(abs(it - before[name]).max() < 1e-6 for name, it in bone_path(rig, FRAMES).items())


def test_a_ragdoll_is_flipped_onto_its_back_with_its_head_on_a_mark_in_one_undo_step(addon):
    rig = go_limp(add_mixamo(), last=1009)
    bpy.data.actions.remove(rig.animation_data.action)
    own, rig.location, rig.rotation_euler.z = rig.manyworlds, (0, 0, 2), 0
    own.vary, own.release, own.velocity, own.spin, own.vary_velocity = (
        "CUSTOM",
        1001,
        (0, 1, 0),
        (-3.5, 0, 0),
        1,
    )
    own.ragdoll.stiffness = 1
    add_target(rig, (0.15, 0.9, 0), when="FRAME", frame=1009, bone="mixamorig:Head", tolerance=0.01)
    on_back = add_target(rig, (0, 0, 0), when="FRAME", frame=1009, place="ANY", turn="UP", angle=radians(5))
    on_back.rotation_euler.x = radians(-90)
    rest = bone_path(rig, [1001])["mixamorig:Hips"][0, :3, :3]
    bpy.ops.ed.undo_push(message="before")
    bpy.ops.manyworlds.solve("EXEC_DEFAULT", True)

    end = {name: it[0] for name, it in bone_path(rig, [1009]).items()}
    assert np.linalg.norm(end["mixamorig:Neck"][:2, 3] - (0.15, 0.9)) < 0.0101
    assert (end["mixamorig:Hips"][:3, :3] @ np.linalg.inv(rest) @ (0, -1, 0))[2] > np.cos(radians(5.1))
    assert findings()["rig target"].text == "met by rig.mixamorig:Neck"
    assert addon.report.object_of(bpy.context.scene, "rig.mixamorig:Neck") == rig
    bpy.ops.ed.undo()
    assert not bpy.data.actions and not addon.take.keyed(bpy.context.scene)
    assert bone_path(bpy.data.objects["rig"], [1009])["mixamorig:Hips"][0, 2, 3] == pytest.approx(2.98)


def test_slow_motion_an_nla_clip_and_a_hidden_armature_change_nothing_before_the_release(addon):
    rig = go_limp(add_tail(), last=1012)
    animate(rig, 'pose.bones["link 1"].rotation_quaternion', {1001: (1, 0, 0, 0), 1012: (1, 0.3, 0, 0)})
    push_down(rig)
    bpy.context.scene.rigidbody_world.time_scale, before = 0.5, bone_path(rig, range(1001, RELEASE + 1))
    rig.hide_viewport = True
    motion = play_as_written(addon)
    rig.hide_viewport = False
    played = assert_limbs_follow(rig, motion, "link 0")
    assert all(abs(played[name][: len(it)] - it).max() < 1e-3 for name, it in before.items())


def test_any_armature_falls_and_a_take_of_it_outlives_a_renaming_and_can_be_built_on(addon):
    rig = go_limp(add_tail())
    # Fast enough to need keys between the frames.
    rig.manyworlds.spin = (0, 0, 25)
    motion = play_as_written(addon)
    fall = assert_limbs_follow(rig, motion, "link 0")
    press("build_on")
    rig.name = "tail"
    crate = add_box("crate", 0.2, (3, 0, 1), "ACTIVE")
    crate.manyworlds.ignore = rig
    assert "ragdoll" not in (shot := sent(addon)) and shot["body"][0]["ignore"] == [{"bodies": ["rig.*"]}]
    press("show_copies")
    assert all(abs(it - fall[name]).max() < 1e-4 for name, it in bone_path(rig, FRAMES).items())
    with pytest.raises(RuntimeError, match="cannot start from a frame"):
        press("restart")


def test_a_root_that_deforms_nothing_stays_behind_unless_the_first_limb_is_connected_to_it(addon):
    rig = go_limp(add_tail(), last=1012)
    rig.data.bones["link 0"].use_deform = False
    for is_connected in (False, True):
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        rig.data.edit_bones["link 1"].use_connect = is_connected
        bpy.ops.object.mode_set(mode="OBJECT")
        root = assert_limbs_follow(rig, play_as_written(addon), "link 1")["link 0"]
        assert (abs(root - root[0]).max() > 1e-5) == is_connected


def test_a_linked_character_keeps_its_settings_and_its_take_when_the_file_is_opened_again(addon):
    rig, library = add_tail(), bpy.path.abspath("//cast.blend")
    animate(rig, 'pose.bones["link 1"].location', {1001: (0, 0, 0), 1012: (0, 0, 0.1)})
    rig.pose.bones["link 2"].constraints.new("COPY_LOCATION").target = rig
    bpy.data.libraries.write(library, {rig})
    bpy.data.batch_remove([rig.animation_data.action, rig.data, rig])
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["rig"]
    scene, frames = bpy.context.scene, range(1001, 1013)
    scene.collection.objects.link(linked.objects[0])
    rig = linked.objects[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    before = bone_path(go_limp(rig, last=1012), frames)
    motion = play_as_written(addon)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)

    [rig] = addon.take.keyed(bpy.context.scene)
    assert rig.override_library and rig.manyworlds.is_ragdoll and rig.manyworlds.release == RELEASE
    assert_limbs_follow(rig, motion, "link 0")
    press("clear")
    assert all(abs(it - before[name]).max() < 1e-6 for name, it in bone_path(rig, frames).items())


def test_a_locked_ragdoll_is_carried_exactly(addon):
    rig = go_limp(add_tail(), last=1012)
    play_as_written(addon)
    press("approve")
    approved, rig.manyworlds.locks_motion = bone_path(rig, FRAMES), True
    add_box("crate", 0.2, (5, 0, 1), "ACTIVE")
    press("carry")
    assert all(abs(it - approved[name]).max() < 1e-5 for name, it in bone_path(rig, FRAMES).items())


def test_a_limb_is_as_thick_as_the_mesh_that_it_deforms(addon):
    rig = go_limp(add_tail())
    add_belly(rig, "link 1", 0.24)
    rig.manyworlds.velocity = (0, 0, 0)
    # The default is a fifth of the bone's length.
    for rig.manyworlds.ragdoll.fits_meshes, radius in ((True, 0.12), (False, 0.05)):
        assert play_as_written(addon)["rig.link 1"].positions[-1, 2] == pytest.approx(radius, abs=0.02)
        validate_gltf(addon.shot.path_of(bpy.context.scene).parent / sent(addon)["ragdoll"][0]["skeleton"])


def test_a_prop_on_a_bone_falls_with_it_and_one_that_is_let_go_too_late_is_refused(addon):
    rig = go_limp(add_tail())
    prop = add_box("prop", 0.1, (0, 0, 0), "PASSIVE")
    prop.parent, prop.parent_type, prop.parent_bone, prop.rigid_body.kinematic = rig, "BONE", "link 3", True
    assert "does not collide" in addon.shot.write(bpy.context.scene)[1][0]
    play_as_written(addon)
    assert path("prop", FRAMES[-1:])[0, 2, 3] < 0.1
    prop.rigid_body.type, prop.manyworlds.is_held, prop.manyworlds.release = "ACTIVE", True, RELEASE + 1
    with pytest.raises(addon.program.Failure, match='"prop" is still held when "rig" goes limp'):
        sent(addon)


def test_what_cannot_be_a_ragdoll_is_refused_by_name_and_nothing_changes(addon):
    rig = go_limp(add_tail(), last=1012)
    play_as_written(addon)
    press("clear")
    rig.data.bones["link 2"].name = "other"
    with pytest.raises(RuntimeError, match='"rig" has no deforming bone "link 2"'):
        press("bring")
    assert not addon.take.keyed(bpy.context.scene)
    for rig.scale in ((1, 2, 1), (-1, 1, 1), (0, 0, 0)):
        with pytest.raises(addon.program.Failure, match='"rig" is mirrored, scaled unevenly'):
            sent(addon)
    rig.scale = (1, 1, 1)
    add_target(rig, (0, 0, 0), bone="gone")
    with pytest.raises(addon.program.Failure, match='the bone "gone", which no limb of "rig" moves'):
        sent(addon)


def test_hits_and_any_limb_name_all_of_a_ragdoll_and_the_panels_offer_them(addon):
    rig, crate = go_limp(add_tail()), add_box("crate", 0.2, (3, 0, 1), "ACTIVE")
    add_target(crate, (0, 0, 0), place="ANY").manyworlds.target.hits.add().body = rig
    target = add_target(rig, (0, 0, 0), any_limb=True)
    shot = sent(addon)
    assert (shot["want"][0]["hits"], shot["key"][0]["body"]) == (["rig.*"], "rig.*")
    run("inspect", addon.shot.path_of(bpy.context.scene))

    layout = Mock()
    layout.row.return_value = layout.column.return_value = layout
    for bpy.context.view_layer.objects.active, panel in (
        (target, addon.panels.Target),
        (add_belly(rig, "link 0", 0.1), addon.ragdoll_ui.RagdollPanel),
    ):
        assert panel.poll(bpy.context)
        panel.draw(SimpleNamespace(layout=layout), bpy.context)
    assert all(hasattr(*call.args) for call in layout.prop.call_args_list)
    assert {"any_limb", "each", "stiffness", "release"} <= {
        call.args[1] for call in layout.prop.call_args_list
    }
