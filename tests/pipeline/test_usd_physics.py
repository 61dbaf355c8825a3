"""UsdPhysics, as usd-core writes it, moves as mechanics says."""

import json
from math import pi, radians

import numpy as np
import pytest
from harness import run, simulate, write
from pxr import Gf, UsdGeom, UsdPhysics, UsdShade
from stages import add_block, new_stage, place


def add_body(stage, name, position, kind="Sphere", **sizes):
    prim = (
        add_block(stage, f"/Set/{name}").GetPrim()
        if kind == "Mesh"
        else stage.DefinePrim(f"/Set/{name}", kind)
    )
    for key, value in sizes.items():
        prim.GetAttribute(key).Set(value)
    place(UsdGeom.Xformable(prim), position)
    UsdPhysics.CollisionAPI.Apply(prim)
    return UsdPhysics.RigidBodyAPI.Apply(prim)


def add_ground(stage, axis):
    ground = UsdGeom.Plane.Define(stage, "/Set/Ground")
    ground.CreateAxisAttr(axis)
    return UsdPhysics.CollisionAPI.Apply(ground.GetPrim()).GetPrim()


def played(stage, duration):
    stage.Save()
    return simulate(write("shot.toml", f'duration = {duration}\nfps = 100\nimport = "set.usda"'))


def test_gravity_velocities_and_masses_follow_the_stages_units():
    stage = new_stage("set.usda", 0.01, "Z", rate=30)
    stage.SetStartTimeCode(101), stage.SetEndTimeCode(130)
    UsdPhysics.SetStageKilogramsPerUnit(stage, 0.001)
    scene = UsdPhysics.Scene.Define(stage, "/Set/Moon")
    scene.CreateGravityDirectionAttr((0, 0, -2)), scene.CreateGravityMagnitudeAttr(162)
    thrown = add_body(stage, "Thrown", (0, 0, 300), radius=10)
    UsdGeom.Xformable(thrown.GetPrim()).AddRotateZOp().Set(90)
    thrown.CreateVelocityAttr((100, 50, 0)), thrown.CreateAngularVelocityAttr((0, 0, 90))
    UsdPhysics.MassAPI.Apply(thrown.GetPrim()).CreateMassAttr(250)
    UsdPhysics.MassAPI.Apply(
        add_body(stage, "Dense", (900, 0, 0), "Cube", size=10).GetPrim()
    ).CreateDensityAttr(8)
    bounded = add_body(stage, "Bounded", (-900, 0, 0), "Mesh").GetPrim()
    UsdPhysics.MeshCollisionAPI.Apply(bounded).CreateApproximationAttr("boundingSphere")
    stage.Save()
    track = simulate("set.usda")["Thrown"]
    assert track.frames[[0, 30]] == pytest.approx([101, 131])
    assert track.positions[30] == pytest.approx([1, 3 - 1.62 / 2, -0.5], abs=1e-6)
    assert track.rotations[30] @ [1, 0, 0] == pytest.approx([-1, 0, 0], abs=1e-5)
    shot = write("shot.toml", 'duration = 1\nimport = "set.usda"')
    masses = [it["mass"] for it in json.loads(run("inspect", shot, "--json").stdout)["bodies"]]
    assert masses == pytest.approx([0.25, 8, 4 / 3 * pi * 0.75**1.5 / 1000])


def test_materials_groups_and_filtered_pairs_decide_what_touches_and_how():
    stage = new_stage("set.usda")
    ground = add_ground(stage, "Y")
    slider = add_body(stage, "Slider", (0, 0.1, 0), "Cube", size=0.2)
    slider.CreateVelocityAttr((2, 0, 0))
    for prim, friction in (ground, 0.6), (slider.GetPrim(), 0.2):
        material = UsdShade.Material.Define(stage, f"/Set/{prim.GetName()}Surface")
        UsdPhysics.MaterialAPI.Apply(material.GetPrim()).CreateDynamicFrictionAttr(friction)
        UsdShade.MaterialBindingAPI.Apply(prim).Bind(material, materialPurpose="physics")
    add_body(stage, "Lying", (0, 0.3, 2), "Capsule", radius=0.1, axis="X")
    add_body(stage, "Ghosts/Grouped", (0, 0.3, 4), radius=0.1)
    add_body(stage, "Ghosts/Excluded", (0, 0.3, 6), radius=0.1)
    group = UsdPhysics.CollisionGroup.Define(stage, "/Set/Loners")
    group.GetCollidersCollectionAPI().IncludePath("/Set/Ghosts")
    group.GetCollidersCollectionAPI().ExcludePath("/Set/Ghosts/Excluded")
    group.CreateInvertFilteredGroupsAttr(True)
    paired = add_body(stage, "Paired", (0, 0.3, 8), radius=0.1).GetPrim()
    UsdPhysics.FilteredPairsAPI.Apply(paired).CreateFilteredPairsRel().AddTarget(ground.GetPath())
    ends = {name: track.positions[-1] for name, track in played(stage, 1).items()}
    assert ends["Slider"][0] == pytest.approx(2**2 / (2 * 0.4 * 9.81), abs=2e-3)
    heights = [ends[name][1] for name in ("Lying", "Excluded", "Grouped", "Paired")]
    assert heights == pytest.approx([0.1, 0.1, 0.3 - 9.81 / 2, 0.3 - 9.81 / 2], abs=2e-3)


def test_each_kind_of_joint_leaves_its_own_freedom():
    stage = new_stage("set.usda", 0.1)

    def hang(kind, name, z, offset):
        """A small ball, this far from a point of the world that is 10 units up."""
        body = add_body(stage, name, np.add((0, 10, z), offset).tolist(), radius=0.1)
        UsdPhysics.MassAPI.Apply(body.GetPrim()).CreateMassAttr(4.19)
        joint = kind.Define(stage, f"/Set/{name}Joint")
        joint.CreateBody1Rel().AddTarget(body.GetPath())
        joint.CreateLocalPos0Attr((0, 10, z)), joint.CreateLocalPos1Attr(-Gf.Vec3f(*offset))
        return joint

    # Each ball has 4.2 kg, and so weighs 411 of the stage's units of force.
    hang(UsdPhysics.FixedJoint, "Fixed", 0, (5, 0, 0)).CreateBreakForceAttr(450)
    hang(UsdPhysics.FixedJoint, "Weak", -20, (5, 0, 0)).CreateBreakForceAttr(370)
    hang(UsdPhysics.RevoluteJoint, "Pendulum", 20, (0.5, -10, 0)).CreateAxisAttr("Z")
    stopped = hang(UsdPhysics.RevoluteJoint, "Stopped", 40, (5, 0, 0))
    stopped.CreateAxisAttr("Z"), stopped.CreateLowerLimitAttr(-30), stopped.CreateUpperLimitAttr(10)
    rail = hang(UsdPhysics.PrismaticJoint, "Rail", 60, (5, 0, 0))
    rail.CreateAxisAttr("Y"), rail.CreateLowerLimitAttr(-2), rail.CreateUpperLimitAttr(0)
    cone = hang(UsdPhysics.SphericalJoint, "Cone", 80, (5, 0, 0))
    cone.CreateConeAngle0LimitAttr(20), cone.CreateConeAngle1LimitAttr(20)
    hang(UsdPhysics.DistanceJoint, "Rope", 100, (0, 0, 0)).CreateMaxDistanceAttr(3)
    wheel = hang(UsdPhysics.RevoluteJoint, "Wheel", 120, (0, 0, 0))
    wheel.CreateAxisAttr("Y")
    motor = UsdPhysics.DriveAPI.Apply(wheel.GetPrim(), "angular")
    motor.CreateTargetVelocityAttr(120), motor.CreateDampingAttr(100)
    spring = UsdPhysics.DriveAPI.Apply(hang(UsdPhysics.Joint, "Spring", 140, (0, 0, 0)).GetPrim(), "transY")
    spring.CreateTypeAttr("acceleration"), spring.CreateStiffnessAttr(100), spring.CreateDampingAttr(20)
    tracks = played(stage, 2)

    def end(name):
        return tracks[name].positions[-1][:2] - [0, 1]

    assert end("Fixed") == pytest.approx([0.5, 0], abs=1e-3)
    assert end("Weak")[1] == pytest.approx(-9.81 * 2**2 / 2, abs=0.5)
    swing = tracks["Pendulum"].positions[:, 0]
    assert swing.argmin() / 100 == pytest.approx(pi * (1.00125 / 9.81) ** 0.5, abs=0.01)
    for name, angle in ("Stopped", 30), ("Cone", 20):
        assert end(name) == pytest.approx(
            [0.5 * np.cos(radians(angle)), -0.5 * np.sin(radians(angle))], abs=3e-3
        )
    assert [*end("Rail"), *end("Rope"), *end("Spring")] == pytest.approx(
        [0.5, -0.2, 0, -0.3, 0, -0.0981], abs=2e-3
    )
    assert tracks["Wheel"].rotations[-1] @ [1, 0, 0] == pytest.approx([-0.5, 0, 0.75**0.5], abs=0.02)
