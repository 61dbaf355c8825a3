"""Fractured objects, glued collections and constraints that break."""

import tomllib
from math import pi

import bmesh
import bpy
import numpy as np
import pytest
from harness import add_box, add_empty, run, vertices
from sets import add_constraint, add_target, draw_panels, findings, play_as_written, pose, press, undamped

# A fall of 0.8 m takes 9.7 frames.
LANDING = 1011


def ground():
    bpy.context.scene.frame_end = 1030
    it = add_box("ground", (20, 20, 1), (0, 0, -0.5), "PASSIVE")
    it.rigid_body.collision_shape = "BOX"
    return it


def build_tile(pieces=6):
    """Its UVs and colours are linear in its own coordinates, and its top has a material of its own."""
    ground()
    tile = undamped(add_box("tile", (0.2, 0.2, 0.1), (0, 0, 0.85), "ACTIVE", offset=(0.05, 0, 0)))
    mesh, fracture = tile.data, tile.manyworlds.fracture
    points = np.array([mesh.vertices[it.vertex_index].co for it in mesh.loops])
    mesh.uv_layers[0].uv.foreach_set("vector", points[:, :2].ravel())
    mesh.uv_layers.new(name="second").uv.foreach_set("vector", points[:, 1:].ravel())
    colors = mesh.color_attributes.new("wear", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", np.array([(*it.co, 1) for it in mesh.vertices]).ravel())
    for name in ("glaze", "top"):
        mesh.materials.append(bpy.data.materials.new(name))
    max(mesh.polygons, key=lambda it: it.normal.z).material_index = 1
    fracture.enabled, fracture.pieces, fracture.breaks_at = True, pieces, 1
    fracture.inside = bpy.data.materials.new("clay")
    return tile


def pieces_of(name):
    return list(bpy.data.collections[f"{name} pieces"].objects)


def uvs_of(name):
    return [it.vector[:] for it in bpy.data.objects[name].data.uv_layers[0].uv]


def shown(frame):
    bpy.context.scene.frame_set(frame)
    objects = [it for it in bpy.context.scene.objects if it.type == "MESH" and it.name != "ground"]
    assert all(it.hide_render == it.hide_viewport for it in objects)
    return {it.name for it in objects if not it.hide_render}


def sent(addon):
    shot, _ = addon.shot.write(bpy.context.scene)
    assert not run("inspect", shot).stderr
    return tomllib.loads(shot.read_text())


def test_a_textured_object_comes_back_as_closed_keyed_pieces_with_its_look(addon):
    bpy.context.scene.unit_settings.scale_length = unit = 0.5
    tile = build_tile()
    tile.scale, tile.rotation_euler.z, tile.manyworlds.fracture.rough = (-2, 1.5, 1), 0.4, 0.5
    bpy.context.view_layer.update()
    start = tile.matrix_world.copy()
    motion, pieces = play_as_written(addon), pieces_of("tile")
    assert {it.name for it in pieces} == motion.keys() - {"ground"} and len(pieces) == 6
    assert shown(1001) == shown(LANDING - 1) == {"tile"}
    assert shown(LANDING) == shown(1030) == {it.name for it in pieces}
    fallen = 9.81 * (9 / 24) ** 2 / 2
    assert pose("tile", 1010).translation[:] == pytest.approx((0, 0, 0.85 - fallen), abs=1e-4)

    volume, areas = 0, dict.fromkeys(("glaze", "top", "clay"), 0)
    for it in pieces:
        mesh, track = it.data, motion[it.name]
        own = np.array([vertex.co for vertex in mesh.vertices]) * unit
        for key in range(LANDING - 1001, 30):
            assert abs(vertices(it.name, 1001 + key) * unit - track.carry(own, key)).max() < 1e-4
        solid = bmesh.new()
        solid.from_mesh(mesh)
        assert not any(edge.is_boundary for edge in solid.edges)
        volume += solid.calc_volume(signed=True)
        back = np.array(start.inverted())
        points = track.carry(own, 0) / unit @ back[:3, :3].T + back[:3, 3]
        for face in mesh.polygons:
            material = mesh.materials[face.material_index].name
            areas[material] += face.area
            for loop, point in zip(face.loop_indices, points[list(face.vertices)], strict=True):
                if material != "clay":
                    uvs = [value for layer in mesh.uv_layers for value in layer.uv[loop].vector]
                    color = mesh.color_attributes["wear"].data[loop].color
                    assert abs(np.array([*uvs, *color[:3]]) - [*point[:2], *point[1:], *point]).max() < 1e-4
                    assert face.area < 1e-7 or mesh.corner_normals[loop].vector.dot(face.normal) > 0.999
    assert volume == pytest.approx(0.4 * 0.3 * 0.1, rel=1e-4)
    assert (areas["top"], areas["glaze"]) == pytest.approx((0.12, 0.12 + 0.14), rel=1e-4)
    assert areas["clay"] > 0.05


def test_clearing_or_undoing_a_take_leaves_nothing_of_its_pieces(addon):
    def inventory():
        kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.collections, bpy.data.actions)
        return [kind.keys() for kind in kinds], shown(1030)

    label = add_box("label", (0.1, 0.1, 0.02), (0, 0, 0.055))
    label.parent = build_tile(3)
    label.data.materials.append(bpy.data.materials.new("paper"))
    before = inventory()
    bpy.ops.ed.undo_push(message="before")
    bpy.ops.manyworlds.show_pieces("EXEC_DEFAULT", True)
    assert shown(1030) == {"tile.1", "tile.2", "tile.3"}
    meshes = [it.data for it in pieces_of("tile")]
    assert "paper" in {
        it.materials[face.material_index].name
        for it in meshes
        for face in it.polygons
        if it.materials[face.material_index]
    }
    bpy.ops.ed.undo()
    assert inventory() == before
    press("show_pieces")
    press("show_pieces")
    press("clear")
    assert inventory() == before


def test_copies_break_each_in_its_own_time_and_a_layer_plays_them_under_new_names(addon):
    own = build_tile(2).manyworlds
    own.count, own.region = 2, add_empty("region", (0, 0, 0.9), scale=(1, 1, 0.15))
    own.is_born, own.born, own.last_born = True, 1001, 1015
    press("show_pieces")
    frames = (1002, 1014, 1017, 1030)
    before = [shown(frame) for frame in frames]
    assert [len(it) for it in before] == [1, 2, 3, 4] and before[0] == {"tile"}
    end, uvs = vertices("tile.2.1", 1030), uvs_of("tile.1.2")
    press("build_on")
    bpy.data.objects["tile"].name = "slab"
    add_box("crate", 0.1, (5, 0, 1), "ACTIVE")
    bpy.context.scene.frame_start = 1014
    press("show_pieces")
    assert [len(shown(frame)) - 1 for frame in frames[1:]] == [2, 3, 4] and uvs_of("slab.1.2") == uvs
    assert abs(vertices("slab.2.1", 1030) - end).max() < 1e-5


def test_a_passive_pane_loses_pieces_and_keeps_its_own_settings(addon):
    ground()
    pane = add_box("pane", (1, 0.02, 1), (0, 0, 0.6), "PASSIVE")
    fracture = pane.manyworlds.fracture
    fracture.enabled, fracture.pieces, fracture.pattern, fracture.axis = True, 12, "RADIAL", "Y"
    fracture.point = add_empty("blow", (0.1, 0, 0.8))
    add_box("stone", 0.1, (0.1, -0.6, 0.8), "ACTIVE").manyworlds.velocity = (0, 8, 0)
    table = sent(addon)["body"][1]["fracture"]
    assert [*table["point"], *table["axis"]] == pytest.approx([0.1, 0.2, 0, 0, 0, -1], abs=1e-6)
    motion = play_as_written(addon)
    assert shown(1002) == {"pane", "stone"} and shown(1003) == motion.keys() - {"ground"}
    drops = [motion[it.name].positions[0, 2] - pose(it.name, 1030).translation.z for it in pieces_of("pane")]
    assert max(drops) > 0.3 and min(map(abs, drops)) < 1e-5 and not pane.rigid_body.kinematic


@pytest.mark.parametrize("piece", ["ANY", "LARGEST", "NUMBER", "REGION"])
def test_a_piece_lands_on_its_mark_after_a_break_on_the_frame_asked_for(addon, piece):
    tile = build_tile(4)
    tile.manyworlds.vary, tile.manyworlds.vary_velocity = "CUSTOM", 1
    motion = play_as_written(addon)
    chosen = bpy.data.objects["tile.3"]
    corner = add_empty("corner", motion["tile.3"].positions[0], scale=(0.01,) * 3)
    volumes = {}
    for it in pieces_of("tile"):
        solid = bmesh.new()
        solid.from_mesh(it.data)
        volumes[it.name] = solid.calc_volume()
    settings = {"breakage": "FRAME", "break_frame": 1012, "piece_region": corner, "tolerance": 0.02}
    target = add_target(chosen, (0.2, 0.1, 0), **settings).manyworlds.target
    assert (target.body, target.piece, target.piece_number) == (tile, "NUMBER", "3")
    target.piece = piece
    press("solve")
    assert [it.icon for it in findings().values()] == ["CHECKMARK"] * 2
    names = {"ANY": volumes, "LARGEST": [max(volumes, key=volumes.get)]}.get(piece, ["tile.3"])
    assert min(np.hypot(*np.array(pose(name, 1030).translation.xy) - (0.2, 0.1)) for name in names) < 0.0201
    assert shown(1011) == {"tile"} and "tile" not in shown(1013)


def test_an_object_that_must_stay_whole_is_dropped_gently_enough(addon):
    own = build_tile(3).manyworlds
    own.velocity, own.vary, own.vary_velocity, own.fracture.breaks_at = (0, 0, -3), "CUSTOM", 4, 4.3
    press("show_pieces")
    assert "tile" not in shown(1030)
    add_target(own.id_data, (0, 0, 0), place="ANY", breakage="WHOLE")
    assert {"piece", "breakage"} <= set(draw_panels(addon))
    press("solve")
    assert shown(1030) == {"tile"}


def test_meshes_with_no_rigid_body_are_glued_as_they_come_and_part_only_at_a_hard_blow(addon):
    ground()
    cells = [add_box(f"cell{at}", 0.1, (0.1 * at, 0, 0.8 + 0.05 * at)) for at in range(3)]
    for it in cells:
        it.select_set(True)
    press("glue_selected")
    assert [it.rigid_body.mass for it in cells] == pytest.approx([2.4] * 3)
    assert {"enabled", "breaks_at", "gap"} <= set(draw_panels(addon))

    apart = cells[2].location - cells[0].location

    def strain(breaks_at):
        bpy.data.collections["Glue"].manyworlds.breaks_at = breaks_at
        motion = play_as_written(addon)
        assert pose("cell2", 1030).translation[:] == pytest.approx(motion["cell2"].positions[-1], abs=1e-4)
        return ((pose("cell0", 1030).inverted() @ pose("cell2", 1030)).translation - apart).length

    assert strain(10) < 1e-5 and strain(1) > 0.05


@pytest.mark.parametrize(("share", "holds"), [(1.1, True), (0.9, False)])
def test_a_breakable_constraint_bears_the_weight_that_it_does_in_blender(addon, share, holds):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.unit_settings.scale_length = 1, 20, 0.1
    beam, weight = add_box("beam", 0.2, (0, 0, 3), "PASSIVE"), add_box("weight", 0.2, (0, 0, 2), "ACTIVE")
    world = scene.rigidbody_world
    weight.rigid_body.mass, world.substeps_per_frame, world.time_scale = 3, 7, 0.5
    impulse = 3 * 9.81 * 0.5 / 24 / 7
    add_constraint("POINT", beam, weight, (0, 0, 3), use_breaking=True, breaking_threshold=share * impulse)
    in_blender = [pose("weight", frame).translation.z for frame in range(1, 21)][-1]
    play_as_written(addon)
    assert (in_blender > 1.99) == holds
    assert pose("weight", 20).translation.z == pytest.approx(in_blender, abs=0.02)


def test_each_patterns_settings_are_offered_and_sent_in_the_bodys_own_axes(addon):
    tile = build_tile()
    tile.rotation_euler.z, fracture = pi / 2, tile.manyworlds.fracture
    fracture.point, fracture.axis, fracture.has_brick = add_empty("blow", (0, 0.1, 0.85)), "X", True
    fracture.brick, bpy.context.view_layer.objects.active = (0.1, 0.2, 0.05), tile
    cases = {"NEAR": ("point", "point", [0.1, 0, 0]), "SPLINTERS": ("axis", "grain", [1, 0, 0])}
    cases["BRICKS"] = ("brick", "brick", [0.1, 0.05, 0.2])
    for fracture.pattern, (setting, key, value) in cases.items():
        assert {setting, "rough", "inside"} <= set(draw_panels(addon))
        assert sent(addon)["body"][1]["fracture"][key] == pytest.approx(value, abs=1e-6)
