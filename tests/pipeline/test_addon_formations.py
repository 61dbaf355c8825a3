"""Texts, meshes and image empties that bodies fall into."""

import tomllib
from math import pi
from pathlib import Path

import bpy
import numpy as np
import pytest
from harness import ROOT, add_box, add_empty, run
from sets import findings, pose, press


def build_rain(count):
    add_box("ground", (20, 20, 1), (0, 0, -0.5), "PASSIVE").rigid_body.collision_shape = "BOX"
    block = add_box("block", 0.08, (2, 1, 1.5), "ACTIVE")
    block.rigid_body.collision_shape, block.manyworlds.count = "BOX", count
    block.manyworlds.region = add_empty("cloud", (2, 1, 1.7), scale=(0.5, 0.5, 0.8))
    block.manyworlds.region.empty_display_type = "CUBE"
    return block


def sent(addon):
    """The one formation, of a shot that the program reads."""
    shot, _ = addon.shot.write(bpy.context.scene)
    run("inspect", shot)
    (formation,) = tomllib.loads(shot.read_text())["formation"]
    return formation


def test_blocks_come_to_rest_on_the_strokes_of_a_turned_text_in_its_own_font(addon):
    block = build_rain(10)
    bpy.context.scene.cursor.location = (2, 1, 0)
    press("add_formation", block)
    text = bpy.context.object
    text.data.body, text.data.size, text.rotation_euler.z = "L", 2.5, pi / 2
    text.data.font = bpy.data.fonts.load(str(ROOT / "crates/studio/fonts/Inter-Regular.otf"))
    press("solve")
    assert [it.icon for it in findings().values()] == ["CHECKMARK"]

    corners = np.array([vertex.co.xy for vertex in text.to_mesh().vertices])
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    blocks = [it for it in bpy.context.scene.objects if it.name.startswith("block")]
    ends = np.array([text.matrix_world.inverted() @ pose(it.name, 1060).translation for it in blocks])
    assert len(ends) == 10 and ends[:, 2] == pytest.approx(0.04, abs=1e-3)
    across, up = ((ends[:, :2] - low) / size).T
    assert all((across < 0.15) | (up < 0.1))
    assert [across.min(), across.max()] == pytest.approx([0, 1], abs=0.02)
    assert [up.min(), up.max()] == pytest.approx([0, 1], abs=0.1)


def test_a_meshs_vertices_are_places_whose_height_counts_only_on_a_frame(addon):
    block = build_rain(4)
    bpy.ops.mesh.primitive_plane_add(size=1, location=(2, 1, 0.5))
    formation = bpy.context.object.manyworlds.formation
    formation.body = block
    assert sent(addon)["places"] == [{"x": x, "z": z} for x in (1.5, 2.5) for z in (-1.5, -0.5)]
    formation.has_frame, formation.frame = True, 1010
    assert sent(addon)["places"] == [[x, 0.5, z] for x in (1.5, 2.5) for z in (-1.5, -0.5)]


def test_the_places_of_an_image_empty_lie_over_the_subject_of_its_picture(addon):
    block, pixels = build_rain(4), np.ones((50, 100, 4))
    pixels[30:40, 60:91, :3] = 0
    image = bpy.data.images.new("logo", 100, 50)
    image.pixels, image.filepath_raw = pixels.ravel(), str(Path("logo.png").resolve())
    image.save()
    empty = add_empty("logo", (1, 1, 0))
    empty.empty_display_type, empty.empty_display_size = "IMAGE", 4
    empty.data, empty.manyworlds.formation.body = image, block
    formation = sent(addon)
    assert formation["width"] == pytest.approx(1.2)
    assert formation["center"] == pytest.approx({"x": 2.02, "z": -1.4})
