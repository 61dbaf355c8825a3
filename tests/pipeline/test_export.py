"""Exports, as Khronos's validator, usd-core and Blender see them."""

import json
from math import degrees, radians
from pathlib import Path

import bpy
import numpy as np
import pytest
from harness import (
    FLOOR,
    ROOT,
    Z_UP,
    corners,
    gap,
    gltf_json,
    new_scene,
    open_in_blender,
    run,
    simulate,
    validate_gltf,
    vertices,
    write,
)
from pxr import UsdGeom
from stages import open_stage

SIZE = np.array([0.1, 0.2, 0.3])
BRICK = f"""
[[body]]
name = "brick"
box = {SIZE.tolist()}
position = [0.2, 0.6, -0.1]
rotation = [10, 20, 30]
velocity = [1.5, 0, 0.4]
spin = [300, 100, -500]
"""
CAMERA = '[[camera]]\nname = "eye"\nposition = [0, 1, 3]\nlook_at = [0, 0, 0]\nfov = 30\n'


def throw(settings="duration = 1.5"):
    return write("shot.toml", f"{settings}\n{FLOOR}{BRICK}{CAMERA}")


def stage_points(stage, path, frame):
    mesh = UsdGeom.Mesh(stage.GetPrimAtPath(path))
    matrix = np.array(mesh.ComputeLocalToWorldTransform(frame))
    return np.array(mesh.GetPointsAttr().Get()) @ matrix[:3, :3] + matrix[3, :3]


@pytest.mark.parametrize("example", sorted(path.stem for path in ROOT.glob("examples/*.toml")))
def test_every_example_exports_with_nothing_for_the_validators_to_find(example):
    run("simulate", ROOT / f"examples/{example}.toml", "-o", "take.worlds")
    run("export", "take.worlds", "-o", "take.glb")
    run("export", "take.worlds", "-o", "take.usdc")
    validate_gltf("take.glb")
    assert open_stage("take.usdc").GetDefaultPrim()


@pytest.mark.parametrize("name", ["take.glb", "take.gltf", "take.usda"])
@pytest.mark.parametrize(
    ("rate", "fps", "base"), [("24", 24, 1), ("23.976", 24, 1.001), ("29.97", 30, 1.001)]
)
def test_in_blender_vertices_match_the_csv_at_every_frame(name, rate, fps, base):
    flags = ("--fps", rate, "--start-frame", 1001)
    track = simulate(throw(), *flags)["brick"]
    run("simulate", "shot.toml", "-o", name, *flags)
    if "gl" in name:
        validate_gltf(name)
    open_in_blender(name, fps, base)
    assert len(track.frames) == round(1.5 * fps / base) + 1
    for key, frame in enumerate(track.frames):
        assert gap(vertices("brick", frame), track.carry(corners(SIZE), key) @ Z_UP.T) < 1e-4


@pytest.mark.parametrize("name", ["take.glb", "take.usda"])
def test_frames_1001_to_1010_arrive_as_those_ten_and_the_first_is_the_start_pose(name):
    run("simulate", throw("duration = 0.36\nfps = 25\nstart_frame = 1001"), "-o", name)
    scene = open_in_blender(name, fps=25)
    if name.endswith(".glb"):
        curve = bpy.data.actions[0].layers[0].strips[0].channelbags[0].fcurves[0]
        frames = [point.co.x for point in curve.keyframe_points]
    else:
        assert (scene.frame_start, scene.frame_end) == (1001, 1010)
        stage = open_stage(name)
        frames = stage.GetAttributeAtPath("/take/brick.xformOp:translate").GetTimeSamples()
    assert frames == pytest.approx(list(range(1001, 1011)), abs=1e-3)
    assert vertices("brick", 1001).mean(axis=0) == pytest.approx(Z_UP @ [0.2, 0.6, -0.1], abs=1e-5)


@pytest.mark.parametrize(("units", "metres"), [("m", 1), ("cm", 0.01)])
@pytest.mark.parametrize("up", ["Y", "Z"])
def test_usd_states_its_rate_range_units_and_axis_and_its_numbers_agree(units, metres, up):
    flags = ("--fps", "24000/1001", "--start-frame", -5, "--subframes", 2)
    track = simulate(throw(), *flags)["brick"]
    run("simulate", "shot.toml", "-o", "take.usda", *flags, "--units", units, "--up", up)
    stage = open_stage("take.usda")
    assert (stage.GetFramesPerSecond(), stage.GetTimeCodesPerSecond()) == (24000 / 1001, 24000 / 1001)
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (-5, 31)
    assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (metres, up)
    axes = Z_UP if up == "Z" else np.eye(3)
    for key, frame in enumerate(track.frames):
        seen = stage_points(stage, "/take/brick/brick_mesh", frame) * metres
        assert gap(seen, track.carry(corners(SIZE), key) @ axes.T) < 1e-6
    turns = stage.GetAttributeAtPath("/take/brick.xformOp:orient")
    keys = np.array([[q.real, *q.imaginary] for q in map(turns.Get, turns.GetTimeSamples())])
    assert ((keys[1:] * keys[:-1]).sum(axis=1) > 0).all()
    frustum = UsdGeom.Camera(stage.GetPrimAtPath("/take/eye/eye_camera")).GetCamera(0).frustum
    assert np.array(frustum.ComputeViewDirection()) == pytest.approx(axes @ [0, -1, -3] / 10**0.5, abs=1e-6)
    assert frustum.GetFOV(True) == pytest.approx(30, abs=1e-3)


def test_a_camera_arrives_in_blender():
    run("simulate", throw(), "-o", "take.glb")
    open_in_blender("take.glb")
    eye = bpy.data.objects["eye"]
    assert eye.data.angle_y == pytest.approx(radians(30))
    assert np.array(eye.matrix_world.col[2])[:3] == pytest.approx(Z_UP @ [0, 1, 3] / 10**0.5, abs=1e-6)


@pytest.mark.parametrize("key", ["fov", "height"])
def test_a_zoom_arrives_in_blender_and_in_usd(key):
    zoom = f"{key} = [{{ time = 0, {key} = 30 }}, {{ time = 1, {key} = 6 }}]"
    write("shot.toml", f"duration = 1\n{FLOOR}{BRICK}{CAMERA.replace('fov = 30', zoom)}")
    run("simulate", "shot.toml", "-o", "take.glb")
    run("simulate", "shot.toml", "-o", "take.usda", "--units", "cm")
    validate_gltf("take.glb")
    scene, stage = open_in_blender("take.glb"), open_stage("take.usda")
    lens = bpy.data.objects["eye"].data
    for frame in (0, 7, 24):
        scene.frame_set(frame)
        frustum = UsdGeom.Camera(stage.GetPrimAtPath("/take/eye/eye_camera")).GetCamera(frame).frustum
        if key == "fov":
            seen = [degrees(lens.angle_y), frustum.GetFOV(True)]
        else:
            # Blender 5.0's importer takes an animated `xmag`, which is half the width, as the whole.
            seen = [2 * lens.ortho_scale * 9 / 16, frustum.window.GetSize()[1] / 100]
        assert seen == pytest.approx([30 - frame] * 2, abs=1e-3)
    if key == "height":
        gltf = gltf_json("take.glb")
        still, (animation,) = gltf["cameras"][0]["orthographic"], gltf["animations"]
        keys = [gltf["accessors"][sampler["output"]] for sampler in animation["samplers"][-2:]]
        assert [it["max"][0] for it in keys] == pytest.approx([still["xmag"], still["ymag"]])
        assert (keys[1]["max"], keys[1]["min"]) == ([15], [3])


def test_usd_names_are_valid_and_unique_whatever_was_typed():
    names = [
        'Würfel, "groß"',
        "a b",
        "a_b",
        "a.b",
        "1st",
        "サイコロ",
        "ダイスだ",
        "take",
        "a_b_mesh",
        '"} def \\',
        "def",
    ]
    bodies = (
        f"[[body]]\nname = {json.dumps(it)}\nsphere = 0.1\nposition = [{x}, 0, 0]\n"
        for x, it in enumerate(names)
    )
    run("simulate", write("shot.toml", "duration = 0.1\n" + "".join(bodies)), "-o", "2 takes.usda")
    stage = open_stage("2 takes.usda")
    prims = [prim for prim in stage.GetDefaultPrim().GetChildren() if prim.IsA(UsdGeom.Xform)]
    assert [prim.GetMetadata("displayName") or prim.GetName() for prim in prims] == names
    assert all(prim.GetName().isascii() for prim in stage.Traverse())


def test_a_z_up_prop_asked_for_in_centimetres_is_10_tall_and_falls_along_minus_y():
    new_scene()
    bpy.ops.mesh.primitive_cylinder_add(radius=0.04, depth=0.1, location=(0, 0, 0.05))
    bpy.ops.wm.obj_export(filepath=str(Path("mug.obj").resolve()), up_axis="Z", forward_axis="Y")
    write("shot.toml", 'duration = 0.5\n[[body]]\nname = "mug"\nmesh = "mug.obj"\nup = "z"\n')
    run("simulate", "shot.toml", "-o", "take.usda", "--units", "cm", "--up", "y")
    stage = open_stage("take.usda")
    start, end = (stage_points(stage, "/take/mug/mug_mesh", frame) for frame in (0, 12))
    assert np.ptp(start, axis=0) == pytest.approx([8, 10, 8], abs=1e-3)
    assert (end - start).mean(axis=0) == pytest.approx([0, -981 * 0.5**2 / 2, 0], abs=1e-3)


@pytest.mark.parametrize("fps", [24, 60])
def test_twenty_16_mm_dice_found_with_a_face_up_end_on_that_face_in_playback(fps):
    die = (
        "box = [0.016, 0.016, 0.016]\nposition = [0, 0.1, 0]\nvelocity = [0.6, 0, 0]\nspin = [400, 0, -900]\n"
    )
    goal = '[[want]]\nbody = "die"\nat = "end"\nup = "+x"\nresting = true\n'
    vary = "vary = { rotation = 180, velocity = 0.3, spin = 600 }\n[impact]\nnormal = 5\n"
    write("shot.toml", f'duration = 1.51\n{FLOOR}[[body]]\nname = "die"\n{die}{vary}{goal}')
    run("sample", "shot.toml", "-n", 300, "-o", "dice.worlds")
    found = json.loads(run("find", "dice.worlds", "--limit", 20, "--json").stdout)["worlds"]
    assert len(found) == 20
    for world in found:
        run("export", "dice.worlds", "--world", world, "--fps", fps, "-o", "take.glb")
        open_in_blender("take.glb", fps).frame_set(round(1.51 * fps))
        assert bpy.data.objects["die"].matrix_world.col[0].z > 0.9999
