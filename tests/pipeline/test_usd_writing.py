"""Layers over a set, crowds as points, and crate files, as usd-core and Blender see them."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from harness import FLOOR, ROOT, Z_UP, corners, gap, open_in_blender, run, simulate, vertices, write
from pxr import Gf, Sdf, Usd, UsdGeom
from stages import add_block, blocks_in, new_stage, open_stage, place, world_points

THROW = "fixed = false\nvelocity = [0.5, 1, 0]\nspin = [200, -100, 300]\ncollider = false\n"


def build_set(metres, up):
    """Blocks in every awkward place. Returns the stage, and for each body, the path of a mesh that it moves."""
    asset = new_stage("set/box.usda")
    UsdGeom.Xform.Define(asset, "/Set/Lid").AddTranslateOp().Set((0, 0.3 / metres, 0))
    add_block(asset, "/Set/Lid/Board", np.array([0.3, 0.05, 0.2]) / metres)
    asset.Save()
    stage = new_stage("set/set.usdc", metres, up, rate=30)
    size, unit = np.array([0.1, 0.2, 0.3]) / metres, 1 / metres
    place(UsdGeom.Xform(stage.GetDefaultPrim()), (unit, 0, 0), (0, 20, 10), (2, 2, 2))
    cart = UsdGeom.Xform.Define(stage, "/Set/Cart")
    for operation, values in (
        (cart.AddTranslateOp(), [(0, 0, 0), (unit, unit, 0)]),
        (cart.AddRotateYOp(), [0, 200]),
    ):
        operation.Set(values[0], 0), operation.Set(values[1], 30)
    place(UsdGeom.Xform.Define(stage, "/Set/Squashed"), None, (10, 0, 30), (1, 0.5, -2))
    place(UsdGeom.Xform.Define(stage, "/Set/Plain"), (0, unit, 0), (5, 0, 0))
    UsdGeom.Scope.Define(stage, "/Set/Pile")
    meshes = {"Plain": "/Set/Plain/Shape", "Rider": "/Set/Cart/Rider", "Skewed": "/Set/Squashed/Skewed"}
    meshes |= {"Child": "/Set/Plain/Child", "Pile": "/Set/Pile/Block", "Loose": "/Set/Cart/Loose"}
    for number, path in enumerate(meshes.values()):
        place(add_block(stage, path, size), (0, 0, number * unit), (10, 20, 30 * number), (1, 1.5, 1))
    UsdGeom.Xformable(stage.GetPrimAtPath("/Set/Cart/Loose")).SetResetXformStack(True)
    place(add_block(stage, "/Set/Cart/Load", size), (0, -3 * unit, 0))
    for name, x in ("Open", 3), ("Shut", -3):
        box = place(UsdGeom.Xform.Define(stage, f"/Set/{name}"), (x * unit, 0, 0)).GetPrim()
        box.GetReferences().AddReference("./box.usda"), box.SetInstanceable(True)
    stage.Save()
    return stage, meshes | {"Open/Lid": "/Set/Open/Lid/Board"}


def write_shot(names):
    tables = "".join(f'[[body]]\nname = "{name}"\n{THROW}' for name in names)
    tables = tables.replace('"Rider"\nfixed = false', '"Rider"\nrelease = 0.25')
    brick = f'[[body]]\nname = "brick"\nbox = [0.1, 0.2, 0.3]\n{THROW}'
    return write(
        "shot.toml", f'duration = 0.5\nimport = {{ file = "set/set.usdc", fixed = true }}\n{tables}{brick}'
    )


@pytest.mark.parametrize(("name", "metres", "up"), [("out/take.usda", 0.01, "Z"), ("take.usdc", 0.2, "Y")])
def test_a_layer_moves_the_sets_own_prims_as_the_csv_says_and_holds_nothing_else(name, metres, up):
    stage, meshes = build_set(metres, up)
    shot, flags = write_shot(meshes), ("--fps", 25, "--start-frame", 1001)
    tracks, to_shot = simulate(shot, *flags), (Z_UP if up == "Z" else np.eye(3)) * metres
    Path("out").mkdir()
    run("simulate", shot, "-o", name, *flags)
    take = open_stage(name)
    layer = take.GetRootLayer()
    assert layer.subLayerPaths == ["../set/set.usdc" if "/" in name else "./set/set.usdc"]
    text = layer.GetPrimAtPath("/Set").GetAsText()
    assert "def " not in text and "points" not in text and "Load" not in text
    assert take.GetPrimAtPath("/Set/Shut").IsInstance() and take.GetDefaultPrim().GetName() == "Set"
    for key, frame in enumerate(tracks["brick"].frames):
        for body, path in meshes.items():
            track, start = tracks[body], world_points(stage.GetPrimAtPath(path), 0) @ to_shot
            own = (start - track.positions[0]) @ track.rotations[0]
            assert world_points(take.GetPrimAtPath(path), frame) @ to_shot == pytest.approx(
                track.carry(own, key), abs=1e-5
            )
        brick = world_points(take.GetPrimAtPath("/take/brick/brick_mesh"), frame) @ to_shot
        assert gap(brick, tracks["brick"].carry(corners([0.1, 0.2, 0.3]), key)) < 1e-5
        load = [
            world_points(it.GetPrimAtPath("/Set/Cart/Load"), time)
            for it, time in ((take, frame), (stage, key * 30 / 25))
        ]
        assert load[0] == pytest.approx(load[1])


def test_in_blender_a_layers_vertices_match_the_csv():
    stage, meshes = build_set(0.01, "Z")
    del meshes["Skewed"], meshes["Child"], meshes["Loose"]
    tracks = simulate(write_shot(meshes))
    run("simulate", "shot.toml", "-o", "layer.usdc")
    open_in_blender("layer.usdc")
    for body, it in ("Plain", "Shape"), ("Rider", "Rider"), ("Pile", "Block"), ("brick", "brick"):
        track = tracks[body]
        own = (vertices(it, 0) @ Z_UP - track.positions[0]) @ track.rotations[0]
        if body in meshes:
            assert gap(vertices(it, 0), world_points(stage.GetPrimAtPath(meshes[body]), 0) / 100) < 1e-4
        for key in range(len(track.frames)):
            assert gap(vertices(it, key) @ Z_UP, track.carry(own, key)) < 1e-4


def test_a_layer_has_the_variants_that_the_shot_chose():
    run("new", "shelf")
    run("simulate", "shelf.toml", "-o", "take.usdc")
    take = open_stage("take.usdc")
    heights = [
        take.GetAttributeAtPath(f"/Shop/Corner/{tin}/Body.height").Get() for tin in ("Beans", "Peaches")
    ]
    assert heights == [11, 18]


def test_a_store_finds_its_set_or_else_brings_a_copy_and_never_overwrites_it():
    build_set(1, "Y")
    Path("takes").mkdir()
    run("simulate", write_shot(["Plain"]), "-o", "takes/a.worlds")
    assert run("export", "takes/a.worlds", "-o", "takes/near.usda").stderr.count("warning") == 0
    near = Usd.Stage.Open("takes/near.usda")
    assert near.GetRootLayer().subLayerPaths == ["../set/set.usdc"]
    for part in "set/set.usdc", "set/box.usda":
        assert "would be overwritten" in run("export", "takes/a.worlds", "-o", part, status=2).stderr
    shutil.move("set", "gone")
    assert "was not found" in run("export", "takes/a.worlds", "-o", "far.usda").stderr
    assert blocks_in(open_stage("far.usda"), 9) == pytest.approx(blocks_in(near, 9))


def test_a_point_of_the_sets_instancer_moves_and_the_others_stay():
    stage = new_stage("set.usda", 0.01, "Z")
    points = place(UsdGeom.PointInstancer.Define(stage, "/Set/Rocks"), (0, 0, 50), (0, 0, 30), (2, 2, 2))
    points.CreatePrototypesRel().AddTarget(
        place(add_block(stage, "/Set/Rocks/Rock", (5, 10, 15)), (2, 0, 0)).GetPath()
    )
    points.CreateProtoIndicesAttr([0, 0, 0]), points.CreatePositionsAttr([(0, 0, 0), (50, 0, 0), (100, 0, 0)])
    (
        points.CreateScalesAttr([(1, 1, 1), (1, 2, 1), (3, 1, 1)]),
        points.CreateOrientationsAttr([Gf.Quath(0, 0, 1, 0)] * 3),
    )
    stage.Save()
    text = (
        f'duration = 0.5\nimport = {{ file = "set.usda", fixed = true }}\n[[body]]\nname = "Rocks_1"\n{THROW}'
    )
    track = simulate(write("shot.toml", text))["Rocks_1"]
    run("simulate", "shot.toml", "-o", "take.usdc")
    start, end = blocks_in(stage) @ Z_UP / 100, blocks_in(open_stage("take.usdc"), 12) @ Z_UP / 100
    start[1] = track.carry((start[1] - track.positions[0]) @ track.rotations[0], 12)
    assert end == pytest.approx(start, abs=1e-5)


CROWD = f"""duration = 0.5
speed = 0.5
{FLOOR}
[[body]]
name = "chip"
parts = [{{ box = [0.1, 0.2, 0.3], position = [0.3, 0, 0] }}]
spin = [100, 400, 0]
copies = [{{ position = [0, 3, 0] }}, {{ position = [2, 3, 0], born = 0.25 }}, {{ position = [4, 3, 0] }}]
[[body]]
name = "alone"
sphere = 0.1
position = [0, 5, 5]
"""


def test_points_are_where_the_csv_says_and_their_velocities_lead_to_the_subframes():
    tracks = simulate(write("shot.toml", CROWD), "--subframes", 4)
    run("simulate", "shot.toml", "-o", "take.usdc", "--instancer", "--units", "cm", "--up", "z")
    stage = open_stage("take.usdc")
    stage.RemovePrim("/take/floor"), stage.RemovePrim("/take/alone")
    own = corners([0.1, 0.2, 0.3]) + [0.3, 0, 0]
    # Between frames, USD goes on at the last frame's velocities.
    for key, shown, tolerance in (8, (1, 3), 1e-5), (40, (1, 2, 3), 1e-5), (41, (1, 2, 3), 5e-4):
        seen = blocks_in(stage, key / 4) @ Z_UP / 100
        for block, number in zip(seen, shown, strict=True):
            assert gap(block, tracks[f"chip.{number}"].carry(own, key)) < tolerance
    assert "PointInstancer" in run("simulate", "shot.toml", "-o", "a.glb", "--instancer", status=2).stderr

    run("simulate", "shot.toml", "-o", "points.usdc", "--instancer")
    open_in_blender("points.usdc").frame_set(10)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    seen = [
        np.array([it.matrix_world @ vertex.co for vertex in it.object.data.vertices]) @ Z_UP
        for it in instances
        if it.is_instance and it.object.type == "MESH"
    ]
    expected = [tracks[f"chip.{number}"].carry(own, 40) for number in (1, 2, 3)]
    assert gap(np.concatenate(seen), np.concatenate(expected)) < 1e-4


@pytest.mark.parametrize(("example", "flags"), [("can", ()), ("dominoes", ("--instancer",))])
def test_text_and_crate_hold_the_same(example, flags):
    run("simulate", ROOT / f"examples/{example}.toml", "-o", "take.worlds")
    for name in "take.usda", "take.usdc":
        run("export", "take.worlds", "-o", name, "--fps", 2, *flags)
    assert (
        Sdf.Layer.FindOrOpen("take.usda").ExportToString()
        == open_stage("take.usdc").GetRootLayer().ExportToString()
    )
