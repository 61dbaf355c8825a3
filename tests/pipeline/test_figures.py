"""Exported figures, as Khronos's validator, usd-core and Blender see them."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from harness import (
    FLOOR,
    ROOT,
    Z_UP,
    add_box,
    gap,
    gltf_json,
    new_scene,
    open_in_blender,
    read_csv,
    run,
    simulate,
    validate_gltf,
    write,
)
from pxr import Usd, UsdGeom, UsdSkel
from stages import open_stage

WALKER = ROOT / "examples/skeletons/walker.bvh"


def fall(skeleton=WALKER, top="", more=""):
    """It walks for a few frames, and then is thrown head over heels."""
    ragdoll = f"""
[[ragdoll]]
name = "man"
skeleton = '{skeleton}'
position = [1, 0.5, -2]
rotation = [0, 50, 0]
release = 0.2
velocity = [0, 3, 0]
spin = [500, 200, 0]
"""
    return write("shot.toml", f"duration = 1\n{top}\n{FLOOR}{ragdoll}{more}")


def joints(tracks, name="man"):
    """Each body's origin is at its joint."""
    own = {body.partition(".")[2] or "Hips": it for body, it in tracks.items() if body.split(".")[0] == name}
    assert len(own) >= 15
    return own


def assert_bones_follow(tracks, first_frame=0, tolerance=1e-4, name="man"):
    (armature,) = [it for it in bpy.data.objects if it.type == "ARMATURE"]
    turns = {}
    for key in range(len(tracks[name].frames)):
        bpy.context.scene.frame_set(first_frame + key)
        for joint, track in joints(tracks, name).items():
            bone = armature.matrix_world @ armature.pose.bones[joint].matrix
            assert np.linalg.norm(np.array(bone.translation) - Z_UP @ track.positions[key]) < tolerance, (
                joint,
                key,
            )
            # Blender gives a bone axes of its own, which must stay fixed in the body.
            turn = (Z_UP @ track.rotations[key]).T @ np.array(bone.to_3x3().normalized())
            assert abs(turn - turns.setdefault(joint, turn)).max() < 1e-3, (joint, key)


def skinned():
    (it,) = [it for it in bpy.data.objects if any(modifier.type == "ARMATURE" for modifier in it.modifiers)]
    return it


def skin_in_blender(frame):
    bpy.context.scene.frame_set(frame)
    it = skinned().evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([it.matrix_world @ vertex.co for vertex in it.data.vertices]) @ Z_UP


def skin_in_usd(stage, frame):
    """The joints by name, and the skin's points, in the world."""
    (root,) = [UsdSkel.Root(prim) for prim in stage.Traverse() if prim.IsA(UsdSkel.Root)]
    cache = UsdSkel.Cache()
    cache.Populate(root, Usd.PrimDefaultPredicate)
    (binding,) = cache.ComputeSkelBindings(root, Usd.PrimDefaultPredicate)
    query, (skin,) = cache.GetSkelQuery(binding.GetSkeleton()), binding.GetSkinningTargets()
    matrices = np.array(query.ComputeJointWorldTransforms(UsdGeom.XformCache(frame)))
    points = UsdGeom.Mesh(skin.GetPrim()).GetPointsAttr().Get()
    assert skin.ComputeSkinnedPoints(query.ComputeSkinningTransforms(frame), points, frame)
    least, most = np.array(root.GetExtentAttr().Get())
    assert (np.array(points) >= least).all() and (np.array(points) <= most).all()
    to_world = np.array(binding.GetSkeleton().ComputeLocalToWorldTransform(frame))
    names = binding.GetSkeleton().GetJointNamesAttr().Get()
    return dict(zip(names, matrices[:, 3, :3], strict=True)), points @ to_world[:3, :3] + to_world[3, :3]


def assert_covers(points, sample):
    """Every point of a sample is one of the points."""
    assert max(np.linalg.norm(points - point, axis=1).min() for point in sample) < 1e-4


def test_blender_plays_a_bvh_file_as_simulated_and_no_angle_jumps():
    tracks = simulate(fall())
    run("simulate", "shot.toml", "-o", "take.bvh")
    new_scene()
    bpy.ops.import_anim.bvh(filepath="take.bvh")
    # The file has no channels for the play of a joint.
    assert_bones_follow(tracks, first_frame=1, tolerance=4e-3)

    run("simulate", "shot.toml", "-o", "fine.bvh", "--fps", 240)
    head, motion = Path("fine.bvh").read_text().split("MOTION")
    assert head == WALKER.read_text().split("MOTION")[0]
    angles = np.loadtxt(motion.splitlines()[3:])[:, 3:]
    assert abs(angles).max() > 180 and abs(np.diff(angles, axis=0)).max() < 45


def test_the_fall_down_the_stairs_plays_in_blender_as_simulated_to_its_last_frame():
    run("simulate", ROOT / "examples/stairs.toml", "-o", "take.worlds")
    for name in "take.csv", "take.bvh", "take.glb":
        run("export", "take.worlds", "-o", name)
    tracks = read_csv("take.csv")
    assert tracks["walker"].positions[0, 1] - tracks["walker"].positions[-1, 1] > 1
    new_scene()
    bpy.ops.import_anim.bvh(filepath="take.bvh")
    assert_bones_follow(tracks, first_frame=1, tolerance=4e-3, name="walker")
    open_in_blender("take.glb")
    assert_bones_follow(tracks, name="walker")


def test_the_capsules_make_one_skin_that_plays_alike_in_blender_and_usd():
    tracks = simulate(fall())
    for name in "take.glb", "take.usda":
        run("simulate", "shot.toml", "-o", name)
    validate_gltf("take.glb")
    stage = open_stage("take.usda")
    for name in "take.glb", "take.usda":
        open_in_blender(name)
        assert_bones_follow(tracks)
        for frame in 0, 11, 24:
            places, points = skin_in_usd(stage, frame)
            assert_covers(skin_in_blender(frame), points[::400])
            for joint, track in joints(tracks).items():
                assert np.linalg.norm(places[joint] - track.positions[frame]) < 1e-5
    # The hand's capsule moves with its body, and lies along X from the wrist.
    hand = tracks["man.LeftHand"]
    first, last = [
        (skin_in_usd(stage, key)[1] - hand.positions[key]) @ hand.rotations[key] for key in (0, 24)
    ]
    carried = last[np.linalg.norm(last - first, axis=1) < 1e-5]
    assert len(carried) > 100 and np.linalg.norm(carried.mean(axis=0) - [0.07, 0, 0]) < 0.03


def test_usd_in_centimetres_with_z_up_has_the_joints_where_the_csv_has_them():
    flags = ("--units", "cm", "--up", "z", "--start-frame", 1001)
    tracks = simulate(fall(), *flags)
    run("simulate", "shot.toml", "-o", "take.usda", *flags)
    places, _ = skin_in_usd(open_stage("take.usda"), 1020)
    assert max(np.linalg.norm(places[name] - it.positions[19]) for name, it in joints(tracks).items()) < 1e-3


def textured_box(name, size, location):
    it = add_box(name, size, location)
    material = bpy.data.materials.new(name)
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new(name, 4, 4)
    colour = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    material.node_tree.links.new(texture.outputs["Color"], colour)
    it.data.materials.append(material)
    return it


def build_character():
    """The walker as rigging tools export one: in centimetres under a scaled armature, with a textured skin."""
    new_scene().render.fps = 30
    bpy.ops.import_anim.bvh(filepath=str(WALKER), global_scale=100, frame_start=0)
    armature = bpy.context.object
    armature.scale = (0.01,) * 3
    skin = textured_box("coat", (140, 20, 170), (0, 0, 0))
    skin.parent = armature
    skin.modifiers.new("rig", "ARMATURE").object = armature
    for vertex in skin.data.vertices:
        limb = ("Left" if vertex.co.x > 0 else "Right") + ("Forearm" if vertex.co.z > 0 else "Shin")
        for bone, weight in (limb, 0.75), ("Chest", 0.25):
            group = skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)
            group.add([vertex.index], weight, "REPLACE")
    return armature


@pytest.fixture
def character():
    build_character()
    bpy.ops.export_scene.gltf(filepath="character.glb")
    return "character.glb"


def test_a_character_keeps_its_skin_and_texture_beside_an_imported_set(character):
    new_scene()
    textured_box("wall", (1, 1, 1), (5, 5, 0.5))
    bpy.ops.export_scene.gltf(filepath="set.glb")
    tracks = simulate(fall(character, top='import = "set.glb"'))
    for name in "take.glb", "take.usda", "take.bvh":
        run("simulate", "shot.toml", "-o", name)
    validate_gltf("take.glb")
    stage = open_stage("take.usda")
    open_in_blender("take.glb")
    assert_bones_follow(tracks)
    assert max(gap(skin_in_blender(frame), skin_in_usd(stage, frame)[1]) for frame in (0, 11, 24)) < 1e-4
    for it in skinned(), bpy.data.objects["wall"]:
        assert it.active_material.node_tree.nodes["Image Texture"].image.name == it.name
    new_scene()
    bpy.ops.import_anim.bvh(filepath="take.bvh")
    assert_bones_follow(tracks, first_frame=1, tolerance=4e-3)


def test_posing_a_character_leaves_its_skin_as_it_was_until_the_reach_begins(character):
    reach = '[[reach]]\njoint = "LeftHand"\nposition = [0.4, 1.2, 1.3]\nduring = ["28f", "32f"]\n'
    run("pose", character, "--targets", write("rail.toml", reach), "-o", "posed.glb")
    validate_gltf("posed.glb")
    open_in_blender(character, fps=30)
    before = [skin_in_blender(frame) for frame in (10, 30)]
    open_in_blender("posed.glb", fps=30)
    assert gap(skin_in_blender(10), before[0]) < 1e-4
    assert gap(skin_in_blender(30), before[1]) > 0.05
    hand = skinned().parent.matrix_world @ skinned().parent.pose.bones["LeftHand"].head
    assert np.linalg.norm(np.array(hand) - Z_UP @ [0.4, 1.2, 1.3]) < 1e-3


def test_of_two_ragdolls_each_gets_a_skin_and_one_is_chosen_for_bvh(character):
    other = f"[[ragdoll]]\nname = 'other'\nskeleton = '{character}'\n"
    tracks = simulate(fall(character, more=other))
    run("simulate", "shot.toml", "-o", "take.glb")
    validate_gltf("take.glb")
    assert len(gltf_json("take.glb")["skins"]) == 2
    assert "--figure" in run("simulate", "shot.toml", "-o", "take.bvh", status=2).stderr
    run("simulate", "shot.toml", "-o", "take.bvh", "--figure", "other")
    last = np.loadtxt(Path("take.bvh").read_text().splitlines()[-1:])
    assert np.linalg.norm(last[:3] - tracks["other"].positions[-1]) < 1e-5
