"""FBX files that Blender writes, and ours as both of Blender's importers see them."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from harness import (
    FLOOR,
    ROOT,
    Z_UP,
    add_box,
    add_empty,
    animate,
    corners,
    gap,
    new_scene,
    read_csv,
    run,
    simulate,
    vertices,
    write,
)
from test_figures import assert_bones_follow, build_character, fall, skin_in_blender, skinned
from test_import import THROW, add_desk, build_set
from test_looks import assert_same_corners, corners_of, images_of

IMPORTERS = ["own", "ufbx"]


def save_fbx(name, **options):
    bpy.context.scene.frame_set(0)
    path = str(Path(name).resolve())
    bpy.ops.export_scene.fbx(filepath=path, bake_anim_simplify_factor=0, **options)
    return name


def open_fbx(name, importer="own"):
    """One importer has a parser of its own, and the other uses ufbx. Either starts a frame late unless told."""
    scene = new_scene()
    operator = bpy.ops.import_scene.fbx if importer == "own" else bpy.ops.wm.fbx_import
    assert operator(filepath=str(Path(name).resolve()), anim_offset=0) == {"FINISHED"}
    return scene


def pack_images():
    for image in bpy.data.images:
        image.filepath_raw, image.file_format = str(Path(f"{image.name}.png").resolve()), "PNG"
        image.save()


def seen_by(camera, point, frame):
    bpy.context.scene.frame_set(frame)
    return world_to_camera_view(bpy.context.scene, bpy.data.objects[camera], point)[:2]


@pytest.mark.parametrize("importer", IMPORTERS)
@pytest.mark.parametrize("flags", [(), ("--units", "m", "--up", "z", "--fps", 25, "--start-frame", 101)])
def test_every_vertex_follows_the_csv_on_every_frame(importer, flags):
    copies = "copies = [{ position = [0, 1, 0] }, { position = [2, 1, 0], spin = [0, 0, 3000] }]"
    box = f'[[body]]\nname = "crate é"\nbox = [0.4, 0.2, 0.6]\ncolor = "#ff0000"\n{THROW}{copies}\n'
    tracks = simulate(write("shot.toml", f"duration = 2\n{FLOOR}{box}"), *flags[4:])
    run("simulate", "shot.toml", "-o", "take.fbx", *flags)
    render = open_fbx("take.fbx", importer).render
    assert render.fps / render.fps_base == pytest.approx(25 if flags else 24, abs=1e-3)
    for name, track in tracks.items():
        for key, frame in enumerate(track.frames):
            assert gap(vertices(name, frame), track.carry(corners([0.4, 0.2, 0.6]), key) @ Z_UP.T) < 1e-4
    first, second = (bpy.data.objects[name] for name in tracks)
    assert first.data == second.data
    assert first.active_material.node_tree.nodes["Principled BSDF"].inputs[0].default_value[:3] == (1, 0, 0)


@pytest.mark.parametrize("importer", IMPORTERS)
def test_a_texture_is_embedded_with_its_uvs_and_normals(importer):
    new_scene()
    bpy.ops.wm.obj_import(filepath=str(ROOT / "examples/meshes/can.obj"), forward_axis="Y", up_axis="Z")
    expected = corners_of("can")
    run("simulate", ROOT / "examples/can.toml", "-o", "take.fbx", "--units", "m")
    open_fbx("take.fbx", importer)
    seen = corners_of("can")
    assert_same_corners(seen[np.abs(seen[:, 4]) < 0.5], expected[np.abs(expected[:, 4]) < 0.5])
    assert [list(images_of(it).values()) for it in bpy.data.objects["can"].data.materials] == [
        [(1024, 484)],
        [],
    ]
    assert bpy.data.images[0].packed_file.data == (ROOT / "examples/meshes/can.png").read_bytes()


@pytest.mark.parametrize("importer", IMPORTERS)
def test_painted_bodies_have_their_own_colours_and_appear_at_their_births(importer):
    picture = ROOT / "crates/formats/tests/formats/files/red-blue.jpg"
    write(
        "shot.toml",
        f"""duration = 0.5
gravity = [0, 0, 0]
body = [{{ name = "bead", sphere = 0.1, copies = [{{ position = [-1, 0, 0] }}, {{ position = [1, 0, 0], born = "6f" }}] }}]
camera = [{{ name = "eye", position = [0, 0, 5], aspect = 2 }}]
paint = [{{ body = "bead", picture = '{picture}', camera = "eye", time = 0.5 }}]
""",
    )
    run("simulate", "shot.toml", "-o", "take.fbx")
    open_fbx("take.fbx", importer)
    for name, color in ("bead.1", (1, 0, 0)), ("bead.2", (0, 0, 1)):
        shader = bpy.data.objects[name].active_material.node_tree.nodes["Principled BSDF"]
        assert shader.inputs[0].default_value[:3] == pytest.approx(color, abs=0.03)
    sizes = [np.ptp(vertices("bead.2", frame)[:, 2]) for frame in (0, 5, 6, 12)]
    assert sizes == pytest.approx([0, 0, 0.2, 0.2], abs=1e-3)


def test_clips_become_actions_that_play_their_worlds():
    run("sample", ROOT / "examples/crate.toml", "-n", 2, "-o", "crate.worlds")
    run("export", "crate.worlds", "--world", "0,1", "-o", "tumble.fbx")
    scene, crate = open_fbx("tumble.fbx"), bpy.data.objects["crate"]
    for world in 0, 1:
        run("export", "crate.worlds", "--world", world, "-o", "whole.csv")
        (action,) = [it for it in bpy.data.actions if it.name.startswith(f"crate|tumble_0{world + 1}")]
        crate.animation_data.action, crate.animation_data.action_slot = action, action.slots[0]
        scene.frame_set(12)
        assert np.allclose(
            crate.matrix_world.translation, Z_UP @ read_csv("whole.csv")["crate"].positions[12], atol=1e-4
        )


@pytest.mark.parametrize(
    "options",
    [
        {"path_mode": "COPY", "embed_textures": True},
        {"axis_up": "Z", "axis_forward": "Y", "apply_scale_options": "FBX_SCALE_ALL"},
        {
            "axis_up": "X",
            "axis_forward": "Z",
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": False,
        },
    ],
)
def test_a_set_comes_in_at_its_size_and_goes_back_with_its_names_texture_and_camera(options):
    build_set()
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 24
    bpy.data.objects["prop"].scale = (1, 2, 1)
    pack_images()
    save_fbx("set.fbx", **options)
    point = bpy.data.objects["prop"].matrix_world.translation.copy()
    start, pusher = vertices("prop", 0), [vertices("pusher", frame) for frame in range(25)]
    views = [seen_by("Camera", point, frame) for frame in (0, 9, 24)]
    if "embed_textures" in options:
        Path("grain.png").unlink()

    write("shot.toml", f'duration = 1\nimport = "set.fbx"\n[[body]]\nname = "prop"\n{THROW}')
    track = simulate("shot.toml")["prop"]
    run("simulate", "shot.toml", "-o", "take.worlds")
    # The store alone must do.
    for file in Path("set.fbx"), Path("grain.png"):
        file.unlink(missing_ok=True)
    run("export", "take.worlds", "-o", "take.fbx")
    open_fbx("take.fbx")
    own = (start @ Z_UP - track.positions[0]) @ track.rotations[0]
    for frame in range(25):
        assert gap(vertices("prop", frame), track.carry(own, frame) @ Z_UP.T) < 1e-4
        assert gap(vertices("pusher", frame), pusher[frame]) < 1e-4
    assert np.allclose([seen_by("Camera", point, frame) for frame in (0, 9, 24)], views, atol=1e-4)
    assert bpy.data.objects["prop"] in bpy.data.objects["shelf"].children_recursive
    assert list(images_of(bpy.data.materials["oak"]).values()) == [(2, 2)]


def test_a_prop_is_measured_in_its_files_unit_and_simulated_in_metres_without_its_collision_mesh():
    new_scene()
    add_box("crate", (0.2, 0.4, 0.6), (0, 0, 0))
    add_box("UCX_crate", 2, (0, 0, 0))
    facts = json.loads(run("inspect", save_fbx("crate.fbx"), "--json").stdout)
    assert facts["size"] == pytest.approx([20, 60, 40], abs=1e-4)
    shot = write("shot.toml", 'duration = 1\n[[body]]\nname = "crate"\nmesh = "crate.fbx"\n')
    assert json.loads(run("inspect", shot, "--json").stdout)["bodies"][0]["mass"] == pytest.approx(
        48, rel=1e-5
    )


def test_instances_and_the_colours_of_vertices_come_through():
    new_scene()
    add_desk()
    first = add_box("first", 0.2, (0, 0, 1))
    colors = first.data.color_attributes.new("paint", "BYTE_COLOR", "POINT")
    for vertex, it in zip(first.data.vertices, colors.data, strict=True):
        it.color_srgb = (1, 0.4, 0, 1) if vertex.co.x > 0 else (0, 0, 1, 1)
    second = bpy.data.objects.new("second", first.data)
    bpy.context.scene.collection.objects.link(second)
    second.parent = add_empty("group", (1, 0, 1))
    write("shot.toml", f'duration = 0.25\nimport = "{save_fbx("set.fbx")}"\n')
    run("simulate", "shot.toml", "-o", "take.fbx")
    open_fbx("take.fbx")
    mesh = bpy.data.objects["first"].data
    assert mesh == bpy.data.objects["second"].data
    for loop, it in zip(mesh.loops, mesh.color_attributes[0].data, strict=True):
        expected = (1, 0.4, 0) if mesh.vertices[loop.vertex_index].co.x > 0 else (0, 0, 1)
        assert it.color_srgb[:3] == pytest.approx(expected, abs=0.01)


def test_the_capsules_of_a_ragdoll_are_a_skin_that_goes_with_its_bodies():
    run("simulate", fall(), "-o", "take.worlds")
    for name in "take.csv", "take.fbx":
        run("export", "take.worlds", "-o", name)
    tracks = read_csv("take.csv")
    for importer in IMPORTERS:
        open_fbx("take.fbx", importer)
        assert_bones_follow(tracks)
        hand, group = tracks["man.LeftHand"], skinned().vertex_groups["LeftHand"].index
        own = [it.index for it in skinned().data.vertices if it.groups[0].group == group]
        first, last = [
            (skin_in_blender(key)[own] - hand.positions[key]) @ hand.rotations[key] for key in (0, 24)
        ]
        assert abs(last - first).max() < 1e-4 and np.linalg.norm(first.mean(axis=0) - [0.07, 0, 0]) < 0.03


def save_character(names):
    """With its joints renamed, and with the root and helpers of a game rig. Its clip starts on frame 1."""
    armature = build_character()
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name in "root", "ik_foot_l", "ik_hand_r":
        bones.new(name).tail = (0, 10, 0)
    for name in "Hips", "ik_foot_l", "ik_hand_r":
        bones[name].parent = bones["root"]
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in list(armature.data.bones):
        bone.name = names(bone.name)
    pack_images()
    return save_fbx("character.fbx", add_leaf_bones=False, path_mode="COPY", embed_textures=True)


def as_in_mixamo(name):
    words = {"UpperArm": "Arm", "Forearm": "ForeArm", "Thigh": "UpLeg", "Shin": "Leg"}
    return "mixamorig:" + next((name.replace(old, new) for old, new in words.items() if old in name), name)


def as_in_unreal(name):
    side = next((it for it in ("Left", "Right") if name.startswith(it)), "")
    word = name.removeprefix(side).lower()
    word = {"hips": "pelvis", "forearm": "lowerarm", "shin": "calf"}.get(word, word)
    return f"{word}_{side[0].lower()}" if side else word


@pytest.mark.parametrize("names", [as_in_mixamo, as_in_unreal])
def test_a_game_rig_follows_its_clip_falls_as_a_human_and_keeps_its_textured_skin(names):
    save_character(names)
    before = [skin_in_blender(frame) for frame in (1, 4)]
    ragdoll = "[[ragdoll]]\nname = 'man'\nskeleton = 'character.fbx'\nrelease = 0.2\nspin = [300, 0, 0]\n"
    done = run(
        "simulate", write("shot.toml", f"duration = 0.5\nfps = 30\n{FLOOR}{ragdoll}"), "-o", "take.fbx"
    )
    assert "tall" not in done.stderr
    bodies = json.loads(run("inspect", "shot.toml", "--json").stdout)["bodies"]
    assert 50 < sum(it["mass"] or 0 for it in bodies) < 90 and not any("ik_" in it["name"] for it in bodies)
    track = simulate("shot.toml")[f"man.{names('LeftForearm')}"]
    open_fbx("take.fbx")
    assert max(gap(skin_in_blender(frame), it) for frame, it in zip((0, 3), before, strict=True)) < 1e-4
    bpy.context.scene.frame_set(15)
    elbow = skinned().parent.matrix_world @ skinned().parent.pose.bones[names("LeftForearm")].head
    assert np.linalg.norm(np.array(elbow) - Z_UP @ track.positions[15]) < 1e-4
    assert list(images_of(skinned().active_material).values()) == [(4, 4)]


def test_a_posed_character_keeps_its_size_and_reaches_a_target_in_its_files_unit():
    save_character(str)
    before = skin_in_blender(11)
    reach = '[[reach]]\njoint = "LeftHand"\nposition = [40, 120, 130]\nduring = ["28f", "32f"]\n'
    run("pose", "character.fbx", "--targets", write("rail.toml", reach), "-o", "posed.fbx")
    open_fbx("posed.fbx")
    assert gap(skin_in_blender(10), before) < 1e-4
    bpy.context.scene.frame_set(30)
    hand = skinned().parent.matrix_world @ skinned().parent.pose.bones["LeftHand"].head
    assert np.linalg.norm(np.array(hand) - Z_UP @ [0.4, 1.2, 1.3]) < 1e-3


def test_a_zoom_comes_in_and_goes_out():
    new_scene()
    add_box("crate", 0.2, (0, 0, 1))
    bpy.ops.object.camera_add()
    animate(bpy.context.object.data, "lens", {0: 20, 12: 80})
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 12
    lenses = [bpy.context.scene.frame_set(frame) or bpy.context.object.data.lens for frame in range(13)]
    save_fbx("set.fbx", bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)
    run("simulate", write("shot.toml", 'duration = 0.5\nimport = "set.fbx"\n'), "-o", "take.fbx")
    scene, lens = open_fbx("take.fbx"), bpy.data.objects["Camera"].data
    assert [scene.frame_set(frame) or lens.lens for frame in range(13)] == pytest.approx(lenses, rel=1e-5)
    assert lens.sensor_width == pytest.approx(36)
