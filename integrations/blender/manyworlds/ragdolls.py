"""Armatures as the ragdolls of a shot."""

import tempfile
from itertools import accumulate
from math import ceil, degrees
from pathlib import Path

import bpy

from . import bones, buildup, document, keys, skins, space, staging, tracks
from .bodies import SAME_SHAPE, Reader, Table
from .bones import Skeleton
from .figures import Figure
from .forces import SLOWEST
from .program import Failure


class Ragdolls:
    """Make it before the reader plays the scene."""

    def __init__(self, reader: Reader) -> None:
        self.reader, watch = reader, reader.playback.watch
        self.world = reader.playback.watch_settings(reader.scene.rigidbody_world)
        self.clips = {it: (watch(space.matrix_of, it), watch(bones.in_world, it)) for it in reader.ragdolls}

    def tables(self) -> list[Table]:
        return [self._table(it) for it in self.clips]

    def _table(self, it: bpy.types.Object) -> Table:
        reader, own, ragdoll = self.reader, it.manyworlds, it.manyworlds.ragdoll
        space.check_simulated(reader.scene, own.release, f'"{it.name}" goes limp')
        self._check_props(it)
        table = {
            **reader.naming(it),
            "skeleton": buildup.add_input(self._figure(it).contents(), ".glb", reader.meshes),
            "units": "m",
            "start": 0,
            "release": space.time_of(own.release),
            "stiffness": space.rounded(ragdoll.stiffness),
            "velocity": space.direction(own.velocity * reader.unit),
            "spin": space.direction(map(degrees, own.spin)),
            "mass": space.rounded(ragdoll.mass) if ragdoll.has_mass else None,
            "friction": space.rounded(ragdoll.friction),
            "bounce": space.rounded(ragdoll.bounce),
            "combine": "product",
            "vary": staging.vary(reader, it, own.release),
            "ignore": staging.passed_through(reader, it) or None,
        }
        return {key: value for key, value in table.items() if value is not None}

    def _figure(self, it: bpy.types.Object) -> Figure:
        """Its clip ends soon after the last release, so that no later key changes the shot."""
        reader, own = self.reader, it.manyworlds
        count = own.release - reader.frames[0] + max(ceil(own.vary_release), 1) + 1
        matrices, poses = self.clips[it][0][:count], self.clips[it][1][:count]
        size = space.scale_of(matrices[0]).z
        is_steady = (
            space.is_near(space.stretch_of(each), space.stretch_of(matrices[0]), SAME_SHAPE)
            for each in matrices
        )
        if not size or matrices[0].is_negative or not keys.is_even(matrices[0]) or not all(is_steady):
            raise Failure(
                f'"{it.name}" is mirrored, scaled unevenly or changes its size, and a ragdoll cannot: '
                "give the armature one steady, positive scale on all axes"
            )
        if it.data.pose_position != "POSE":
            raise Failure(f'"{it.name}" is in its Rest Position, where no keys show: press Pose Position')
        skeleton = Skeleton(it)
        figure = Figure(skeleton, size * reader.unit)
        # A clip plays in physical time, but the world's Speed does not slow Blender's animation.
        rate = space.frame_rate(reader.scene)
        steps = (max(space.rounded(world.time_scale), SLOWEST) / rate for world in self.world[1:count])
        figure.add_clip([0, *accumulate(steps)], poses, reader.unit)
        for skin in skins.of(reader.scene, it, skeleton) if own.ragdoll.fits_meshes else ():
            figure.add_skin(skin)
        return figure

    def _check_props(self, rig: bpy.types.Object) -> None:
        reader, earliest = self.reader, rig.manyworlds.release - rig.manyworlds.vary_release
        for it in reader.bodies:
            release = reader.release(it) if reader.is_simulated(it) else None
            if release is not None and release > earliest and reader.ragdoll_above(it) == rig:
                raise Failure(
                    f'"{it.name}" is still held when "{rig.name}" goes limp, and a ragdoll holds nothing: '
                    f"let it go by frame {int(earliest)}, or take its rigid body off"
                )


def limb_name(it: bpy.types.Object, bone: str) -> str | None:
    """The name of the body that moves a bone, if any does. The program decides which joints get bodies."""
    skeleton = Skeleton(it)
    if bone not in skeleton.bones:
        return None
    table = {"name": it.name, "skeleton": "figure.glb", "height": 1}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "figure.glb").write_bytes(Figure(skeleton, 1).contents())
        shot = Path(folder, "figure.toml")
        shot.write_text(document.to_toml({"duration": 1, "ragdoll": [table]}), encoding="utf-8")
        limbs = tracks.facts(shot)["ragdolls"][0]["limbs"]
    bodies = {limb["joint"]: str(limb["body"]) for limb in limbs}
    named = {name: bodies[joint] for name, joint in skeleton.joint_names().items() if joint in bodies}
    return named.get(skeleton.limb_of(bone, set(named)) or "")
