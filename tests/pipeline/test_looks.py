"""Textures, normals, lenses and plates, as Blender and usd-core see them."""

import tomllib
from pathlib import Path

import bpy
import numpy as np
import pytest
from harness import ROOT, add_box, gltf_json, new_scene, open_in_blender, run, validate_gltf, write
from pxr import Usd, UsdGeom


def corners_of(name):
    """Each corner of an object's mesh: its place, its normal and its UV."""
    mesh = bpy.data.objects[name].data
    places = np.array([mesh.vertices[loop.vertex_index].co for loop in mesh.loops])
    normals, uvs = [it.vector for it in mesh.corner_normals], [it.vector for it in mesh.uv_layers[0].uv]
    return np.hstack([places, np.array(normals), np.array(uvs)])


def assert_same_corners(seen, expected):
    apart = np.abs(seen[:, None] - expected[None]).max(axis=2)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < 2e-3


def images_of(material):
    return {
        node.image.name: tuple(node.image.size)
        for node in material.node_tree.nodes
        if node.type == "TEX_IMAGE"
    }


def test_an_objs_texture_and_normals_arrive_in_blender_from_gltf_and_usd():
    new_scene()
    bpy.ops.wm.obj_import(filepath=str(ROOT / "examples/meshes/can.obj"))
    bpy.ops.object.transform_apply()
    expected = corners_of("can")
    label = np.abs(expected[:, 5]) < 0.5
    # The store alone must do.
    run("simulate", ROOT / "examples/can.toml", "-o", "take.worlds")
    run("export", "take.worlds", "-o", "take.glb")
    validate_gltf("take.glb")
    open_in_blender("take.glb")
    seen = corners_of("can")
    assert_same_corners(seen[np.abs(seen[:, 5]) < 0.5], expected[label])
    sizes = [list(images_of(it).values()) for it in bpy.data.objects["can"].data.materials]
    assert sizes == [[(1024, 484)], []]

    run("export", "take.worlds", "-o", "take.usdc")
    open_in_blender("take.usdc")
    seen = corners_of("can_mesh")
    assert [list(images_of(it).values()) for it in bpy.data.objects["can_mesh"].data.materials] == sizes
    # A USD mesh keeps its own axes in Blender.
    seen[:, :6] = seen[:, [0, 2, 1, 3, 5, 4]] * [1, -1, 1, 1, -1, 1]
    assert_same_corners(seen[np.abs(seen[:, 5]) < 0.5], expected[label])


@pytest.mark.parametrize("draco", [False, True])
def test_copies_of_an_imported_node_have_its_own_material_with_every_map(draco):
    new_scene()
    bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=4, location=(0, 0, 2))
    bpy.ops.object.shade_smooth()
    bpy.context.object.name, material = "ball", bpy.data.materials.new("leather")
    for name, socket in (("hide", "Base Color"), ("glow", "Emission Color")):
        texture, shader = (
            material.node_tree.nodes.new("ShaderNodeTexImage"),
            material.node_tree.nodes["Principled BSDF"],
        )
        texture.image = bpy.data.images.new(name, 2, 2)
        material.node_tree.links.new(texture.outputs[0], shader.inputs[socket])
    shader.inputs["Emission Strength"].default_value = 1
    bpy.context.object.data.materials.append(material)
    bpy.ops.export_scene.gltf(
        filepath=str(Path("set.glb").resolve()), export_draco_mesh_compression_enable=draco
    )
    copies = "fixed = false\ncopies = [{ position = [0, 2, 0] }, { position = [3, 2, 0] }]"
    write("shot.toml", f'duration = 0.25\nimport = "set.glb"\n[[body]]\nname = "ball"\n{copies}\n')
    run("simulate", "shot.toml", "-o", "take.glb")
    validate_gltf("take.glb")
    assert gltf_json("take.glb")["materials"] == gltf_json("set.glb")["materials"]
    open_in_blender("take.glb")
    assert_same_corners(corners_of("ball.2"), corners_of("ball"))
    assert images_of(bpy.data.objects["ball.2"].data.materials[0]) == {"hide": (2, 2), "glow": (2, 2)}


def test_a_lens_and_its_sensor_arrive_in_usd_and_its_angle_in_gltf():
    camera = "[[camera]]\nname = 'eye'\nfocal_length = 32\nsensor_width = 24.89\naspect = 2\n"
    write("shot.toml", f"duration = 0.25\n[[body]]\nname = 'ball'\nsphere = 1\n{camera}")
    run("simulate", "shot.toml", "-o", "take.usda", "--units", "cm")
    stage = Usd.Stage.Open(str(Path("take.usda").resolve()))
    lens = UsdGeom.Camera(stage.GetPrimAtPath("/take/eye/eye_camera")).GetCamera(0)
    assert (lens.focalLength, lens.horizontalAperture, lens.aspectRatio) == pytest.approx((32, 24.89, 2))
    run("simulate", "shot.toml", "-o", "take.glb")
    validate_gltf("take.glb")
    open_in_blender("take.glb")
    lens = bpy.data.objects["eye"].data
    assert lens.lens / lens.sensor_height == pytest.approx(32 / (24.89 / 2))
    assert (lens["focal_length"], lens["sensor_width"]) == pytest.approx((32, 24.89))


def test_the_addon_hands_over_a_cameras_lens_and_the_plate_that_blender_shows(addon):
    add_box("crate", 0.1, (0, 0, 1), "ACTIVE")
    bpy.ops.object.camera_add()
    scene, lens = bpy.context.scene, bpy.context.object.data
    lens.lens, lens.sensor_width, lens.show_background_images = 35, 24, True
    image = bpy.data.images.new("street", 2, 2)
    for number in range(1, 9):
        image.save(filepath=str(Path(f"street.{number:04}.png").resolve()))
    background = lens.background_images.new()
    background.image = bpy.data.images.load(str(Path("street.0001.png").resolve()))
    background.image.source = "SEQUENCE"
    user = background.image_user
    user.frame_start, user.frame_offset, user.frame_duration = 1001, 2, 6

    (camera,) = tomllib.loads(Path(addon.shot.write(scene)[0]).read_text())["camera"]
    assert (camera["focal_length"], camera["sensor_width"]) == (35, 24)
    # The sequence's first frame is its third file.
    assert camera["plate"] == {"file": Path("street.####.png").resolve().as_posix(), "offset": 3 - 1001}
