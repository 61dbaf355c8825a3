"""Fractured bodies, as Blender and the validators see them."""

import bpy
import numpy as np
import pytest
from harness import (
    FLOOR,
    ROOT,
    add_box,
    gltf_json,
    new_scene,
    open_in_blender,
    run,
    validate_gltf,
    vertices,
    write,
)
from pxr import Usd, UsdGeom

# It lands between frames 9 and 11.
DROP = f"""duration = 1
{FLOOR}
[[body]]
name = "can"
mesh = "{(ROOT / "examples/meshes/can.obj").as_posix()}"
position = [0, 0.9, 0]
fracture = {{ pieces = 6, breaks_at = 1, rough = 0.5, inside = "#ff0000" }}
"""


def is_shown(name, frame):
    bpy.context.scene.frame_set(frame)
    it = bpy.data.objects[name]
    is_hidden = any(part.hide_render for part in [it, *it.children])
    return it.matrix_world.to_scale().length > 0 and not is_hidden


@pytest.mark.parametrize("file", ["take.glb", "take.fbx"])
def test_the_whole_is_shown_until_it_breaks_and_then_its_pieces(file):
    run("simulate", write("shot.toml", DROP), "-o", file)
    if file.endswith(".fbx"):
        new_scene()
        bpy.ops.import_scene.fbx(filepath=file, anim_offset=0)
    else:
        open_in_blender(file)
    pieces = [f"can.{number}" for number in range(1, 7)]
    for frame, is_whole in [(0, True), (8, True), (12, False), (24, False)]:
        assert is_shown("can", frame) == is_whole
        assert [is_shown(name, frame) for name in pieces] == [not is_whole] * 6
    inner = {
        it.name for name in pieces for it in bpy.data.objects[name].data.materials if "inside" in it.name
    }
    assert len(inner) == 1


def test_pieces_share_their_materials_and_a_stage_hides_the_whole():
    shot = write("shot.toml", DROP)
    run("simulate", shot, "-o", "take.glb")
    validate_gltf("take.glb")
    file = gltf_json("take.glb")
    assert sorted(it["name"] for it in file["materials"]) == ["can", "can", "can inside", "floor"]

    run("simulate", shot, "-o", "take.usda")
    stage = Usd.Stage.Open("take.usda")
    prims = {it.GetName(): UsdGeom.Imageable(it) for it in stage.Traverse()}
    shown = [[prims[name].ComputeVisibility(frame) for frame in (8, 12)] for name in ("can", "can_1")]
    assert shown == [["inherited", "invisible"], ["invisible", "inherited"]]


def test_an_imported_node_gives_way_to_its_pieces():
    new_scene()
    add_box("crate", (0.4, 0.2, 0.2), (1, 0, 1))
    bpy.ops.export_scene.gltf(filepath="set.glb")
    text = f'duration = 1\nimport = "set.glb"\n{FLOOR}[[body]]\nname = "crate"\nfracture = 5\n'
    run("simulate", write("shot.toml", text), "-o", "take.glb")
    validate_gltf("take.glb")
    open_in_blender("take.glb")
    assert [is_shown("crate", frame) for frame in (8, 14)] == [True, False]
    assert np.ptp(vertices("crate", 8), axis=0) == pytest.approx([0.4, 0.2, 0.2], abs=1e-5)
    assert is_shown("crate.5", 14)
    assert vertices("crate.5", 24)[:, 2].min() > -1e-3
