"""Clips, and bodies that are born late, as Khronos's validator, usd-core and Blender see them."""

import bpy
import numpy as np
from harness import FLOOR, ROOT, Z_UP, open_in_blender, read_csv, run, validate_gltf, write
from pxr import Usd, UsdGeom

DROPS = f"""duration = 1
start_frame = 1001
{FLOOR}
[[body]]
name = "drop"
sphere = 0.05
copies = [{{ position = [0, 1, 0], born = "1011f" }}, {{ position = [1, 1, 0] }}]
"""


def test_clips_become_named_actions_that_play_their_worlds_to_rest():
    run("sample", ROOT / "examples/crate.toml", "-n", 20, "-o", "crate.worlds")
    listed = run("export", "crate.worlds", "--diverse", 3, "-o", "tumble.glb").stdout
    validate_gltf("tumble.glb")
    scene = open_in_blender("tumble.glb", fps=30)
    assert sorted(action.name for action in bpy.data.actions) == ["tumble_01", "tumble_02", "tumble_03"]

    crate = bpy.data.objects["crate"]
    for name, _, world, frames, _ in (line.split() for line in listed.splitlines()):
        run("export", "crate.worlds", "--world", world, "-o", "whole.csv")
        whole, action, last = read_csv("whole.csv")["crate"], bpy.data.actions[name], int(frames) - 1
        crate.animation_data.action, crate.animation_data.action_slot = action, action.slots[0]
        assert np.allclose(action.frame_range, [0, last], atol=1e-3)
        for frame, expected in [(0, 0), (last // 2, last // 2), (last, -1)]:
            scene.frame_set(frame)
            assert np.allclose(crate.matrix_world.translation, Z_UP @ whole.positions[expected], atol=5e-4)


def test_a_body_appears_in_blender_on_the_frame_of_its_birth():
    run("simulate", write("shot.toml", DROPS), "-o", "drops.glb")
    validate_gltf("drops.glb")
    scene = open_in_blender("drops.glb")
    for frame, size in [(1001, 0), (1010, 0), (1011, 1), (1025, 1)]:
        scene.frame_set(frame)
        assert [tuple(bpy.data.objects[name].scale) for name in ("drop.1", "drop.2")] == [
            (size,) * 3,
            (1,) * 3,
        ]


def test_a_body_is_invisible_in_usd_until_its_birth():
    run("simulate", write("shot.toml", DROPS), "-o", "drops.usda")
    stage = Usd.Stage.Open("drops.usda")
    late, early = (UsdGeom.Imageable(stage.GetPrimAtPath(f"/drops/drop_{n}")) for n in (1, 2))
    assert [late.ComputeVisibility(frame) for frame in (1001, 1010.9, 1011)] == [
        "invisible",
        "invisible",
        "inherited",
    ]
    assert early.ComputeVisibility(1001) == "inherited"
