"""Scenes and meshes that Blender has written, simulated, and written back onto."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from harness import (
    Z_UP,
    add_box,
    add_empty,
    animate,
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

THROW = "velocity = [0.5, 1, 0]\nspin = [100, 200, 300]\n"


def add_desk():
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.context.object.name = "desk"


def save_scene(name="set.glb", **options):
    bpy.context.scene.frame_set(0)
    bpy.ops.export_scene.gltf(filepath=str(Path(name).resolve()), export_cameras=True, **options)


@pytest.mark.parametrize("name", ["take.glb", "take.usda"])
def test_a_cube_under_an_unevenly_scaled_parent_is_a_box_and_keeps_its_right_angles(name):
    new_scene()
    add_desk()
    add_box("cube", 2, (0, 0, 0)).parent = add_empty("group", (0, 0, 1), scale=(2, 0.2, 0.2))
    save_scene()
    write("shot.toml", f'duration = 4\nimport = "set.glb"\n[[body]]\nname = "cube"\n{THROW}')
    track, box = simulate("shot.toml")["cube"], corners([4, 0.4, 0.4])
    assert track.positions[-1, 1] == pytest.approx(0.2, abs=1e-3)
    masses = {
        body["name"]: body["mass"]
        for body in json.loads(run("inspect", "shot.toml", "--json").stdout)["bodies"]
    }
    assert masses["cube"] == pytest.approx(1000 * 4 * 0.4 * 0.4)

    run("simulate", "shot.toml", "-o", name)
    if name.endswith(".glb"):
        validate_gltf(name)
        assert len(gltf_json(name)["nodes"]) == len(gltf_json("set.glb")["nodes"]) + 1
    open_in_blender(name)
    for key, frame in enumerate(track.frames):
        assert gap(vertices("cube", frame), track.carry(box, key) @ Z_UP.T) < 1e-4


def test_a_10_mm_cube_dropped_on_a_two_triangle_desk_ends_on_it():
    new_scene()
    add_desk()
    # Over the seam between the two triangles.
    add_box("cube", 0.01, (0.3, 0.3, 0.2)).rotation_euler = (0.3, 0.4, 0.5)
    save_scene()
    run("simulate", write("shot.toml", 'duration = 2\nimport = "set.glb"\n'), "-o", "take.glb")
    open_in_blender("take.glb")
    assert np.sort(vertices("cube", 48)[:, 2])[:4] == pytest.approx([0] * 4, abs=2e-4)


def build_set():
    """A textured, mirrored, off-centre prop that is turned under an uneven scale, a keyed pusher and a camera."""
    new_scene()
    add_desk()
    prop = add_box("prop", (0.2, 0.1, 0.3), (0.1, 0, 0), offset=(0.3, 0, 0.1))
    prop.parent = add_empty("shelf", (0, 0, 1.5), (0.2, 0, 0.4), (1.5, 1, 0.5))
    prop.rotation_euler, prop.scale = (0.3, 0.5, 0), (1, -2, 1)
    material, image = bpy.data.materials.new("oak"), bpy.data.images.new("grain", 2, 2)
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    prop.data.materials.append(material)
    animate(add_box("pusher", 0.5, (0, 0, 0)), "location", {0: (-3, 0, 0.3), 24: (1, 0, 0.3)})
    bpy.ops.object.camera_add()
    animate(bpy.context.object, "location", {0: (0, -5, 1), 24: (2, -5, 1)})


@pytest.mark.parametrize("name", ["take.glb", "take.gltf", "take.usda"])
@pytest.mark.parametrize("draco", [False, True])
def test_motion_is_written_onto_the_originals_own_nodes(name, draco):
    build_set()
    save_scene("set.gltf", export_format="GLTF_SEPARATE", export_draco_mesh_compression_enable=draco)
    start, pushed = vertices("prop", 0), [vertices("pusher", frame) for frame in range(25)]
    write("shot.toml", f'duration = 1\nimport = "set.gltf"\n[[body]]\nname = "prop"\n{THROW}')
    track, original = simulate("shot.toml")["prop"], gltf_json("set.gltf")
    # The store alone must do.
    run("simulate", "shot.toml", "-o", "take.worlds")
    for file in [*Path().glob("set.*"), Path("grain.png")]:
        file.unlink()
    run("export", "take.worlds", "-o", name, "--start-frame", 101)
    open_in_blender(name)

    own = (start @ Z_UP - track.positions[0]) @ track.rotations[0]
    for key in range(25):
        assert gap(vertices("prop", 101 + key), track.carry(own, key) @ Z_UP.T) < 1e-4
        assert gap(vertices("pusher", 101 + key), pushed[key]) < 1e-4
    assert bpy.data.objects["Camera"].matrix_world.translation[:] == pytest.approx((2, -5, 1), abs=1e-5)
    assert bpy.data.objects["prop"].parent.parent.name == "shelf"
    if "gl" in name:
        validate_gltf(name)
        assert all(gltf_json(name)[part] == original[part] for part in ("materials", "meshes", "textures"))
        assert tuple(bpy.data.images["grain"].size) == (2, 2)


def test_an_imported_scene_in_centimetres_with_z_up_lands_in_the_same_place():
    build_set()
    save_scene()
    write("shot.toml", f'duration = 1\nimport = "set.glb"\n[[body]]\nname = "prop"\n{THROW}')
    seen = []
    for flags in ((), ("--units", "cm", "--up", "z")):
        run("simulate", "shot.toml", "-o", "take.usda", *flags)
        open_in_blender("take.usda")
        seen.append(np.concatenate([vertices(name, 17) for name in ("prop", "pusher", "desk")]))
    assert gap(*seen) < 1e-4


@pytest.mark.parametrize(
    ("name", "exporter", "options"),
    [
        ("a.obj", "obj_export", {"up_axis": "Z", "forward_axis": "Y"}),
        ("a.stl", "stl_export", {"ascii_format": False}),
        ("a.stl", "stl_export", {"ascii_format": True}),
        ("a.ply", "ply_export", {"ascii_format": False}),
        ("a.ply", "ply_export", {"ascii_format": True}),
    ],
)
def test_blenders_meshes_measure_as_they_were_built(name, exporter, options):
    new_scene()
    add_box("a", (1, 2, 3), (4, 5, 6))
    getattr(bpy.ops.wm, exporter)(filepath=str(Path(name).resolve()), **options)
    seen = json.loads(run("inspect", name, "--json").stdout)
    assert (seen["triangles"], seen["closed"], seen["volume"]) == (12, True, pytest.approx(6))
    assert seen["center_of_mass"] + seen["min"] == pytest.approx([4, 5, 6, 3.5, 4, 4.5])


def test_a_zoom_that_blender_exports_is_seen_through_and_written_back():
    scene = new_scene()
    add_box("crate", 0.1, (0.4, 0.3, 0))
    bpy.ops.object.camera_add(location=(0, 0, 3))
    scene.camera = bpy.context.object
    animate(scene.camera.data, "lens", {0: 20, 24: 60})
    scene.frame_start, scene.frame_end = 0, 24
    scene.frame_set(15)
    x, y, _ = world_to_camera_view(scene, scene.camera, bpy.data.objects["crate"].location)
    save_scene(export_pointer_animation=True, export_animation_mode="SCENE")
    seen = f'at = "15f"\nscreen = {{ camera = "Camera", at = [{x}, {1 - y}], within = 0.001 }}'
    shot = 'duration = 0.5\nstart_frame = 6\ngravity = [0, 0, 0]\nimport = "set.glb"\n'
    run("simulate", write("shot.toml", f'{shot}[[want]]\nbody = "crate"\n{seen}'), "-o", "take.worlds")
    run("find", "take.worlds")
    run("export", "take.worlds", "-o", "take.glb")
    validate_gltf("take.glb")
    scene = open_in_blender("take.glb")
    scene.frame_set(15)
    again = world_to_camera_view(scene, bpy.data.objects["Camera"], bpy.data.objects["crate"].location)
    assert again[:2] == pytest.approx((x, y), abs=1e-4)


@pytest.mark.parametrize("name", ["take.glb", "take.usda"])
def test_a_skinned_mesh_under_a_scaled_armature_falls_at_its_own_size(name):
    new_scene()
    box = add_box("box", (40, 20, 180), (0, 0, 0))
    bpy.ops.object.armature_add(location=(0, 0, 2))
    box.parent = bpy.context.object
    box.parent.scale = (0.01, 0.01, 0.01)
    box.modifiers.new("skin", "ARMATURE").object = box.parent
    box.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    save_scene()
    run("simulate", write("shot.toml", 'duration = 0.5\nimport = "set.glb"\n'), "-o", name)
    if name.endswith(".glb"):
        validate_gltf(name)
    open_in_blender(name)
    (shown,) = [it for it in bpy.data.objects if it.name.startswith("box") and it.type == "MESH"]
    points = vertices(shown.name, 12)
    assert np.ptp(points, axis=0) == pytest.approx([0.4, 0.2, 1.8], abs=1e-4)
    assert points.mean(axis=0) == pytest.approx([0, 0, 2 - 9.81 / 8], abs=1e-3)
