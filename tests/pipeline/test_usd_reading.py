"""Stages that usd-core writes are read as usd-core reads them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, Z_UP, gltf_json, run, simulate, write
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, UsdUtils
from stages import add_block, blocks_in, measures, new_stage, place, tangle


def inspect(path):
    return json.loads(run("inspect", path, "--json").stdout)


def measured(path):
    facts = inspect(path)
    return [facts["triangles"], facts["area"], *facts["min"], *facts["max"]]


def bodies(options):
    shot = write("shot.toml", f'duration = 0.1\nimport = {{ file = "set.usda", fixed = true, {options} }}')
    return inspect(shot)


@pytest.mark.parametrize("extension", ["usda", "usdc"])
def test_tangles_of_every_kind_of_arc_compose_as_in_usd_core(extension):
    for seed in range(6):
        top = tangle(seed, extension)
        stage = Usd.Stage.Open(top)
        assert measured(top) == pytest.approx(measures(blocks_in(stage)), abs=1e-3), seed


def test_instances_points_purposes_and_shear_measure_alike_in_text_crate_and_zip():
    asset = new_stage("parts/stool.usdc")
    place(add_block(asset, "/Set/Seat", (3, 1, 2)), (0, 2, 0), (10, 20, 30))
    add_block(asset, "/Set/Guide", (50, 50, 50)).CreatePurposeAttr("guide")
    add_block(asset, "/Set/Proxy", (60, 60, 60)).CreatePurposeAttr("proxy")
    add_block(asset, "/Set/Hidden/Block", (70, 70, 70))
    UsdGeom.Xform.Define(asset, "/Set/Hidden").MakeInvisible()
    asset.Save()
    stage = new_stage("set.usda")
    pair = stage.CreateClassPrim("/Pair")
    for name, x in ("Left", -2), ("Right", 2):
        stool = place(UsdGeom.Xform.Define(stage, f"/Pair/{name}"), (x, 0, 0)).GetPrim()
        stool.GetPayloads().AddPayload("./parts/stool.usdc")
        stool.SetInstanceable(True)
    for number in range(3):
        both = UsdGeom.Xform.Define(stage, f"/Set/Pair{number}")
        both.AddScaleOp().Set((1, 2 + number, -1))
        both.AddRotateZYXOp().Set((40 * number, 15, 5))
        both.GetPrim().GetReferences().AddInternalReference(pair.GetPath())
        both.GetPrim().SetInstanceable(True)
    points = place(UsdGeom.PointInstancer.Define(stage, "/Set/Rubble"), (0, 0, 9), (0, 30, 0))
    shapes = [place(add_block(stage, f"/Set/Rubble/Shape{n}", (1, n + 1, 1)), (n, 0, 0)) for n in range(2)]
    points.CreatePrototypesRel().SetTargets([it.GetPath() for it in shapes])
    points.CreateProtoIndicesAttr([n % 2 for n in range(20)])
    points.CreatePositionsAttr([(3 * n, 0, 0) for n in range(20)])
    points.CreateScalesAttr([(1, 1 + n / 10, 1) for n in range(20)])
    points.CreateOrientationsAttr([Gf.Quath(0.5, 0.5, 0.5, 0.5), Gf.Quath(1)] * 10)
    points.DeactivateId(19)
    points.InvisId(0, 0)
    stage.Save()
    stage.GetRootLayer().Export("set.usd")
    assert UsdUtils.CreateNewUsdzPackage("set.usda", "set.usdz")
    expected = measures(blocks_in(stage))
    for name in "set.usda", "set.usd", "set.usdz":
        assert measured(name) == pytest.approx(expected, rel=1e-5), name


@pytest.mark.parametrize(
    ("kind", "axis"), [("Cube", ""), ("Cylinder", "X"), ("Cone", "Z"), ("Plane", "X"), ("Plane", "Y")]
)
def test_a_simple_solid_has_the_extent_that_usd_core_gives_it(kind, axis):
    stage = new_stage("solid.usda")
    prim = stage.DefinePrim("/Set/Solid", kind)
    for name, value in {"axis": axis, "height": 3, "width": 5, "length": 7}.items():
        if prim.HasAttribute(name):
            prim.GetAttribute(name).Set(value)
    stage.Save()
    extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), 0)
    assert measured("solid.usda")[2:] == pytest.approx(np.ravel(extent), abs=1e-6)


def test_animation_with_pivots_whole_turns_and_delays_is_followed_on_every_frame():
    arm = new_stage("arm.usdc", rate=30)
    top = UsdGeom.Xform(arm.GetDefaultPrim())
    top.AddTranslateOp(opSuffix="pivot").Set((0, 20, 5))
    turn = top.AddRotateYXZOp()
    top.AddTranslateOp(opSuffix="pivot", isInverseOp=True)
    turn.Set((0, 0, 0), 0), turn.Set((40, 720, -30), 15)
    hand = add_block(arm, "/Set/Hand", (4, 4, 4))
    hand.AddTranslateOp().Set((60, 0, 0))
    wrist = hand.AddOrientOp()
    wrist.Set(Gf.Quatf(1), 3), wrist.Set(Gf.Quatf(0.6, 0, 0.8, 0), 9)
    arm.Save()
    stage = new_stage("set.usda", 0.01, "Z")
    place(UsdGeom.Xform(stage.GetDefaultPrim()), (0, 0, 100), (0, 0, 25))
    stage.DefinePrim("/Set/Arm").GetReferences().AddReference("./arm.usdc", Sdf.LayerOffset(1003, 1.5))
    eye = place(UsdGeom.Camera.Define(stage, "/Set/Eye"), (0, -300, 0), (90, 0, 0))
    eye.CreateFocalLengthAttr().Set(20, 1001), eye.GetFocalLengthAttr().Set(80, 1025)
    stage.Save()
    shot = write("shot.toml", 'duration = 1\nstart_frame = 1001\nimport = "set.usda"')
    track = simulate(shot)["Hand"]
    for key, frame in enumerate(track.frames):
        matrix = np.array(
            UsdGeom.XformCache(frame).GetLocalToWorldTransform(stage.GetPrimAtPath("/Set/Arm/Hand"))
        )
        assert track.positions[key] == pytest.approx(Z_UP.T @ matrix[3, :3] / 100, abs=5e-5)
        assert track.rotations[key] == pytest.approx(Z_UP.T @ matrix[:3, :3].T, abs=2e-4)
    run("simulate", shot, "-o", "take.usda", "--units", "m")
    take = Usd.Stage.Open("take.usda")
    (copy,) = [UsdGeom.Camera(prim) for prim in take.Traverse() if prim.IsA(UsdGeom.Camera)]
    for frame in 1001, 1010, 1025:
        seen, given = (it.GetCamera(frame).frustum for it in (copy, eye))
        assert seen.GetFOV(True) == pytest.approx(given.GetFOV(True), abs=1e-3)
        assert np.array(seen.ComputeViewDirection()) == pytest.approx(
            Z_UP.T @ given.ComputeViewDirection(), abs=1e-5
        )


def test_a_shot_chooses_prims_and_variants_and_never_opens_the_rest():
    stage = new_stage("set.usda")
    for room in "Hall", "Kitchen":
        place(add_block(stage, f"/Set/{room}/Floor", (9, 0.1, 9)), (0, -5 - len(room), 0))
        for number in 1, 2:
            chair = place(
                UsdGeom.Xform.Define(stage, f"/Set/{room}/{room}Chair{number}"), (3 * number, len(room), 0)
            )
            Usd.ModelAPI(chair).SetKind("component")
            add_block(stage, chair.GetPath().AppendChild("Seat"))
            sizes = chair.GetPrim().GetVariantSets().AddVariantSet("size")
            for name, height in ("tall", 2), ("low", 1.5):
                sizes.AddVariant(name), sizes.SetVariantSelection(name)
                with sizes.GetVariantEditContext():
                    add_block(stage, chair.GetPath().AppendChild("Back"), (0.1, height, 1))
    stage.DefinePrim("/Set/Street").GetPayloads().AddPayload("./absent.usdc")
    stage.Save()

    def names(options):
        return [body["name"] for body in bodies(options)["bodies"]]

    assert names('only = ["/Set/Hall"]') == ["Floor", "HallChair1", "HallChair2"]
    assert names('without = ["Street", "*Chair2"]') == [
        "Hall/Floor",
        "HallChair1",
        "Kitchen/Floor",
        "KitchenChair1",
    ]
    text = 'duration = 1\nbody = [{ name = "HallChair1", fixed = false }]\n[import]\nfile = "set.usda"\n'
    for variants, mass in ("", 1150), ("'/Set/*/HallChair1{size=tall}'", 1200):
        shot = write("shot.toml", f"{text}only = ['/Set/Hall/*1']\nvariants = [{variants}]")
        assert inspect(shot)["bodies"][0]["mass"] == pytest.approx(mass)
    for options, words in [
        ("", "absent.usdc: no such file"),
        ('only = ["/Set/Hal"]', '"/Set/Hal"'),
        ('only = ["/Set/Hall"], variants = ["size=huge"]', "use low, tall"),
        ('only = ["/Set/Hall"], variants = ["colour=red"]', '"colour"'),
    ]:
        write(
            "shot.toml", f'duration = 0.1\nimport = {{ file = "set.usda", {options} }}'.replace(",  }", " }")
        )
        assert words in run("inspect", "shot.toml", status=2).stderr


def test_a_textured_mesh_keeps_its_picture_places_and_colours_through_a_store():
    stage = new_stage("parts/sign.usda", 0.01, "Z")
    shutil.copy(ROOT / "examples/pictures/smile.png", "parts")
    mesh = add_block(stage, "/Set/Sign", (20, 10, 40))
    mesh.CreateDisplayColorAttr([(0, 0, 1)])
    primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(
        "map1", Sdf.ValueTypeNames.TexCoord2fArray, "faceVarying"
    )
    primvar.Set([(0, 0), (1, 0), (1, 0.5), (0, 0.5)]), primvar.SetIndices([0, 1, 2, 3] * 6)
    material = UsdShade.Material.Define(stage, "/Set/Paper")
    kinds, output = Sdf.ValueTypeNames, None
    for name, values, source, result in [
        ("UsdPrimvarReader_float2", {"varname": (kinds.String, "map1")}, None, ("result", kinds.Float2)),
        (
            "UsdTransform2d",
            {"rotation": (kinds.Float, 90), "scale": (kinds.Float2, (2, 1))},
            "in",
            ("result", kinds.Float2),
        ),
        ("UsdUVTexture", {"file": (kinds.Asset, "./smile.png")}, "st", ("rgb", kinds.Float3)),
        ("UsdPreviewSurface", {}, "diffuseColor", ("surface", kinds.Token)),
    ]:
        shader = UsdShade.Shader.Define(stage, f"/Set/Paper/{name}")
        shader.CreateIdAttr(name)
        for key, (kind, value) in values.items():
            shader.CreateInput(key, kind).Set(value)
        if source:
            shader.CreateInput(source, output.GetTypeName()).ConnectToSource(output)
        output = shader.CreateOutput(*result)
    material.CreateSurfaceOutput().ConnectToSource(output)
    face = UsdShade.MaterialBindingAPI(mesh).CreateMaterialBindSubset("Face", [2])
    UsdShade.MaterialBindingAPI.Apply(face.GetPrim()).Bind(material)
    stage.Save()
    run(
        "simulate",
        write("shot.toml", 'duration = 0.1\nbody = [{ name = "sign", mesh = "parts/sign.usda" }]'),
        "-o",
        "a.worlds",
    )
    shutil.rmtree("parts")

    run("export", "a.worlds", "-o", "take.glb")
    colours = [it["pbrMetallicRoughness"] for it in gltf_json("take.glb")["materials"]]
    assert [(it["baseColorFactor"][:3], "baseColorTexture" in it) for it in colours] == [
        ([0, 0, 1], False),
        ([1, 1, 1], True),
    ]
    run("export", "a.worlds", "-o", "take.usdc")
    take = Usd.Stage.Open("take.usdc")
    mesh = UsdGeom.Mesh(take.GetPrimAtPath("/take/sign/sign_mesh"))
    assert np.ptp(mesh.GetPointsAttr().Get(), axis=0) == pytest.approx([0.2, 0.4, 0.1])
    places = np.reshape(UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get(), (12, 3, 2))[4:6]
    assert {tuple(it) for it in places.round(5).reshape(-1, 2)} == {(0, 0), (0, 2), (-0.5, 2), (-0.5, 0)}
    (picture,) = Path("take_textures").iterdir()
    assert picture.read_bytes() == (ROOT / "examples/pictures/smile.png").read_bytes()
