"""Stages that usd-core makes for the tests, and what it sees in them."""

import random
from pathlib import Path

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdValidation

# The faces of a box whose corners are in the order of `harness.corners`.
QUADS = [0, 1, 3, 2, 4, 6, 7, 5, 0, 4, 5, 1, 2, 3, 7, 6, 0, 2, 6, 4, 1, 5, 7, 3]


def new_stage(path, metres=1.0, up="Y", rate=24):
    Path(path).parent.mkdir(exist_ok=True)
    stage = Usd.Stage.CreateNew(str(Path(path).resolve()))
    UsdGeom.SetStageMetersPerUnit(stage, metres)
    UsdGeom.SetStageUpAxis(stage, up)
    stage.SetTimeCodesPerSecond(rate)
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/Set").GetPrim())
    return stage


def open_stage(path):
    """It must pass all of USD's own validators."""
    stage = Usd.Stage.Open(str(Path(path).resolve()))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []
    return stage


def add_block(stage, path, size=(1, 1, 1)):
    mesh = UsdGeom.Mesh.Define(stage, path)
    signs = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    mesh.CreatePointsAttr((signs * size).tolist())
    mesh.CreateFaceVertexCountsAttr([4] * 6)
    mesh.CreateFaceVertexIndicesAttr(QUADS)
    mesh.CreateSubdivisionSchemeAttr("none")
    return mesh


def place(it, position=None, angles=None, scale=None):
    for value, add in (position, it.AddTranslateOp), (angles, it.AddRotateXYZOp), (scale, it.AddScaleOp):
        if value is not None:
            add().Set(tuple(value))
    return it


def world_points(prim, time):
    matrix = np.array(UsdGeom.XformCache(time).GetLocalToWorldTransform(prim))
    return np.array(UsdGeom.Mesh(prim).GetPointsAttr().Get(time)) @ matrix[:3, :3] + matrix[3, :3]


def blocks_in(stage, time=0):
    """The corners, in the world, of every block that is rendered, with those of PointInstancers."""
    blocks, prims = [], iter(Usd.PrimRange.Stage(stage, Usd.TraverseInstanceProxies()))
    for prim in prims:
        shown = UsdGeom.Imageable(prim)
        if shown and (
            shown.ComputeVisibility(time) == "invisible" or shown.ComputePurpose() in ("guide", "proxy")
        ):
            continue
        if prim.IsA(UsdGeom.Mesh) and UsdGeom.Mesh(prim).GetPointsAttr().Get(time):
            blocks.append(world_points(prim, time))
        if points := UsdGeom.PointInstancer(prim):
            prims.PruneChildren()
            above = UsdGeom.XformCache(time).GetLocalToWorldTransform(prim)
            prototypes = [stage.GetPrimAtPath(it) for it in points.GetPrototypesRel().GetTargets()]
            choices = np.array(points.GetProtoIndicesAttr().Get(time))
            choices = choices[list(points.ComputeMaskAtTime(time)) or slice(None)]
            for choice, own in zip(choices, points.ComputeInstanceTransformsAtTime(time, time), strict=True):
                matrix = np.array(own * above)
                corners = np.array(UsdGeom.Mesh(prototypes[choice]).GetPointsAttr().Get())
                blocks.append(corners @ matrix[:3, :3] + matrix[3, :3])
    return np.array(blocks)


def measures(blocks):
    """As `inspect` has them."""
    quads = blocks[:, np.reshape(QUADS, (6, 4))]
    area = np.linalg.norm(
        np.cross(quads[:, :, 1] - quads[:, :, 0], quads[:, :, 3] - quads[:, :, 0]), axis=2
    ).sum()
    return [12 * len(blocks), area, *blocks.min(axis=(0, 1)), *blocks.max(axis=(0, 1))]


def tangle(seed, extension):
    """Layers that refer to each other by every kind of arc, and that all have opinions of the same prims. Returns the
    path of the top one. Each opinion gives a block another size or place, so a wrong winner shows in the measures."""
    draw, names, layers = random.Random(seed), ["A", "B", "C"], []

    def opine(spec, depth, rank):
        spec.specifier = draw.choice([Sdf.SpecifierDef] * 3 + [Sdf.SpecifierOver])
        spec.typeName = "Mesh"
        values = {
            "faceVertexCounts": ("int[]", [4] * 6),
            "faceVertexIndices": ("int[]", QUADS),
            "xformOpOrder": ("token[]", ["xformOp:translate"]),
        }
        if draw.random() < 0.6:
            size = [draw.uniform(1, 3) for _ in range(3)]
            box = [(x, y, z) for x in (0, size[0]) for y in (0, size[1]) for z in (0, size[2])]
            values["points"] = ("point3f[]", box)
        if draw.random() < 0.5:
            values["xformOp:translate"] = ("double3", Gf.Vec3d(*(draw.uniform(-9, 9) for _ in range(3))))
        for name, (kind, value) in values.items():
            attribute = Sdf.AttributeSpec(spec, name, Sdf.ValueTypeNames.Find(kind))
            attribute.default = value
            if kind == "double3" and draw.random() < 0.3:
                # Both lie before the first frame, or both after it, however they are delayed.
                for time in 5, 6:
                    spec.layer.SetTimeSample(attribute.path, time, value * time)
        if draw.random() < 0.04:
            spec.active = False
        if draw.random() < 0.15:
            spec.instanceable = True
        if draw.random() < 0.35:
            spec.variantSelections[draw.choice("uv")] = draw.choice("xy")
        if layers and rank is not None and depth < 2 and draw.random() < 0.45:
            target = "/" + draw.choice(names) + draw.choice(["", "", "/k"])
            asset, delay = (
                f"./{draw.choice(layers)}",
                Sdf.LayerOffset(draw.choice([0, -40]), draw.choice([1, 2])),
            )
            if draw.random() < 0.6:
                items = draw.choice([spec.referenceList.prependedItems, spec.referenceList.appendedItems])
                items.append(Sdf.Reference(asset, target, delay))
            else:
                spec.payloadList.prependedItems.append(Sdf.Payload(asset, target, delay))
        if rank is not None and depth < 2 and draw.random() < 0.3:
            items, path = draw.choice([(spec.inheritPathList, "/K")] * 2 + [(spec.specializesList, "/L")])
            items.prependedItems.append(path)
        if rank and depth == 0 and draw.random() < 0.25:
            spec.referenceList.appendedItems.append(Sdf.Reference("", "/" + names[rank - 1]))
        if depth < 2 and draw.random() < 0.3:
            variants = Sdf.VariantSetSpec(spec, draw.choice("uv"))
            spec.variantSetNameList.prependedItems.append(variants.name)
            for variant in "xy":
                opine(Sdf.VariantSpec(variants, variant).primSpec, depth + 1, rank)
        for name in "km":
            if depth < 2 and (draw.random() < 0.4 or name == "k" and depth == 0):
                opine(Sdf.PrimSpec(spec, name, Sdf.SpecifierDef), depth + 1, rank)

    for number in range(4):
        layer = Sdf.Layer.CreateNew(str(Path(f"{seed}_{number}.{extension}").resolve()))
        layer.pseudoRoot.SetInfo("metersPerUnit", 1.0)
        layer.timeCodesPerSecond = draw.choice([24, 30])
        if number == 3 and draw.random() < 0.5:
            layer.subLayerPaths.append(f"./{layers.pop()}")
        for rank, name in enumerate(names):
            opine(Sdf.PrimSpec(layer, name, Sdf.SpecifierDef), 0, rank)
        for name in draw.choice(["K", "L", "KL"]):
            spec = Sdf.PrimSpec(layer, name, Sdf.SpecifierClass)
            opine(spec, 1, None)
            spec.specifier = Sdf.SpecifierClass
        layer.Save()
        layers.append(Path(layer.realPath).name)
    return layers[-1]
