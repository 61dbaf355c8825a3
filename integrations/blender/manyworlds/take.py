"""Putting a take on the scene's own objects as keyframes, and taking it off again."""

import csv
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Quaternion, Vector

from . import curves, space
from .bodies import ancestry, rewind
from .program import Failure, Run

TRANSFORMS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
# All that a take decides, so that no other curve or driver may.
TAKEN_OVER = (*TRANSFORMS, *(f"delta_{name}" for name in TRANSFORMS), "rigid_body.kinematic")
# Marks the actions that takes have made.
MARK = "manyworlds_take"


@dataclass
class Track:
    """One body's keys, in the scene's units and axes."""

    frames: list[float] = field(default_factory=list)
    poses: list[Matrix] = field(default_factory=list)


@dataclass
class State:
    """All that a take changes on an object."""

    action: bpy.types.Action | None
    rest: dict[str, Any]

    @staticmethod
    def of(it: bpy.types.Object) -> "State":
        rest = {
            "slot": curves.slot_of(it),
            "transforms": {name: list(getattr(it, name)) for name in TRANSFORMS},
            "parent_inverse": [list(row) for row in it.matrix_parent_inverse],
            "body": it.rigid_body and [it.rigid_body.type, it.rigid_body.kinematic],
            "muted": {name: switch.mute for name, switch in _overrides(it).items()},
        }
        return State(it.animation_data and it.animation_data.action, rest)

    @staticmethod
    def before_take(it: bpy.types.Object) -> "State":
        return State(it.manyworlds.action_before_take, json.loads(it.manyworlds.before_take))

    def put_on(self, it: bpy.types.Object) -> None:
        curves.assign(it, self.action, self.rest["slot"])
        for name, value in self.rest["transforms"].items():
            setattr(it, name, value)
        it.matrix_parent_inverse = Matrix(self.rest["parent_inverse"])
        if it.rigid_body and self.rest["body"]:
            it.rigid_body.type, it.rigid_body.kinematic = self.rest["body"]
        for name, switch in _overrides(it).items():
            switch.mute = self.rest["muted"].get(name, switch.mute)


def _overrides(it: bpy.types.Object) -> dict[str, Any]:
    """The constraints and drivers that would overrule keys."""
    drivers = [
        driver
        for driver in (it.animation_data.drivers if it.animation_data else ())
        if driver.data_path in TAKEN_OVER
    ]
    named = {f"driver {driver.data_path} {driver.array_index}": driver for driver in drivers}
    return named | {f"constraint {constraint.name}": constraint for constraint in it.constraints}


def keyed(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [it for it in scene.objects if it.manyworlds.before_take]


@contextmanager
def set_aside(scene: bpy.types.Scene) -> Iterator[None]:
    """Inside this, the scene is as it was before any take."""
    states = {it: State.of(it) for it in keyed(scene)}
    try:
        for it in states:
            State.before_take(it).put_on(it)
        yield
    finally:
        for it, state in states.items():
            state.put_on(it)


def clear(scene: bpy.types.Scene) -> None:
    for it in keyed(scene):
        action = State.of(it).action
        State.before_take(it).put_on(it)
        it.manyworlds.before_take, it.manyworlds.action_before_take = "", None
        if action and MARK in action and not action.users:
            bpy.data.actions.remove(action)


def apply(scene: bpy.types.Scene, store: Path) -> list[str]:
    """Replaces any earlier take, and returns warnings. If it fails, nothing has changed."""
    tracks, warnings = _read(scene, store)
    objects = sorted((it for it in scene.objects if it.name in tracks), key=lambda it: len(ancestry(it)))
    if not objects:
        raise Failure(f"No body that moves in {store.name} has the name of an object in this scene")
    for it in objects:
        if it.library or (it.animation_data and it.animation_data.use_tweak_mode):
            raise Failure(
                f'"{it.name}" cannot be keyed while it is linked, or while one of its NLA strips is being edited'
            )
    warnings += [
        f'"{name}" is not in this scene' for name in sorted(tracks.keys() - {it.name for it in objects})
    ]

    with space.scrubbing(scene):
        clear(scene)
        rewind(scene)
        scales = {it: space.scale_of(it.matrix_world) for it in objects}
        # Parents come first, so that their keys are there when their children's are worked out.
        for depth in sorted({len(ancestry(it)) for it in objects}):
            level = [it for it in objects if len(ancestry(it)) == depth]
            for it in level:
                _take_over(it, store.stem)
            # Every track has the same frames.
            for it, above in _parent_matrices(scene, level, tracks[level[0].name].frames).items():
                warnings += _key(it, tracks[it.name], scales[it], above)
    return warnings


def _read(scene: bpy.types.Scene, store: Path) -> tuple[dict[str, Track], list[str]]:
    """Only the bodies that physics moves: the others keep their own animation."""
    bodies = Run("inspect", store, "--json").json()["shot"]["bodies"]
    tracks = {body["name"]: Track() for body in bodies if body["mass"] is not None}
    options = ("--up", "z", "--fps", space.frame_rate(scene), "--subframes", scene.manyworlds.subframes)
    with tempfile.TemporaryDirectory() as folder:
        motion = Path(folder, "take.csv")
        warnings = [
            it.removeprefix(f"{motion}: ")
            for it in Run("export", store, "-o", motion, *options).finish().warnings()
        ]
        with motion.open(encoding="utf-8", newline="") as rows:
            for row in csv.DictReader(rows):
                # A name that a spreadsheet would take for a formula comes with an apostrophe in front.
                if track := tracks.get(re.sub(r"^'(?='*\s*[=+@-])", "", row["body"])):
                    position = Vector([float(row[axis]) / space.metres_a_unit(scene) for axis in "xyz"])
                    turn = Quaternion([float(row[f"q{axis}"]) for axis in "wxyz"])
                    track.frames.append(float(row["frame"]))
                    track.poses.append(Matrix.LocRotScale(position, turn, None))
    return tracks, warnings


def _take_over(it: bpy.types.Object, take: str) -> None:
    """Switches off all else that moves it. Its other curves go on, in a copy of its action."""
    before = State.of(it)
    it.manyworlds.before_take, it.manyworlds.action_before_take = json.dumps(before.rest), before.action
    action = before.action.copy() if before.action else bpy.data.actions.new("")
    action.name, action.use_fake_user, action[MARK] = f"{it.name}: {take}", False, True
    curves.assign(it, action, before.rest["slot"])
    for curve in [curve for curve in curves.of(it) if curve.data_path in TAKEN_OVER]:
        curves.of(it).remove(curve)
    for switch in _overrides(it).values():
        switch.mute = True
    # It still pushes whatever Blender goes on simulating. Left active, it would make any body below it lag.
    if it.rigid_body:
        it.rigid_body.type, it.rigid_body.kinematic = "PASSIVE", True


def _parent_matrices(
    scene: bpy.types.Scene, objects: list[bpy.types.Object], frames: list[float]
) -> dict[bpy.types.Object, list[Matrix]]:
    """For each frame, all that comes before an object's own transform. This holds for bones as parents too."""
    if not objects[0].parent:
        return {it: [Matrix.Identity(4)] * len(frames) for it in objects}
    matrices: dict[bpy.types.Object, list[Matrix]] = {it: [] for it in objects}
    for frame in frames:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        for it in objects:
            matrices[it].append(it.matrix_world @ it.matrix_basis.inverted_safe())
    return matrices


def _key(it: bpy.types.Object, track: Track, scale: Vector, above: list[Matrix]) -> list[str]:
    """`scale` is the one that it must have in the world."""
    stretch = space.stretch_of(above[0])
    if not space.is_near(stretch @ stretch, Matrix.Scale(stretch[2][2] ** 2, 3), 1e-5):
        # Turning under an uneven scale would shear it. Unlike its own transform, the parent inverse can undo that.
        undo = stretch.inverted_safe().to_4x4()
        it.matrix_parent_inverse = it.matrix_parent_inverse @ undo
        above = [matrix @ undo for matrix in above]
    sized = Matrix.Diagonal(scale).to_4x4()
    bases = [parent.inverted_safe() @ pose @ sized for parent, pose in zip(above, track.poses, strict=True)]

    # A mirror stays on the axes on which the artist put it.
    signs = Vector(
        [-1 if own * delta < 0 else 1 for own, delta in zip(it.scale, it.delta_scale, strict=True)]
    )
    unmirrored = [basis @ Matrix.Diagonal(signs).to_4x4() for basis in bases]
    scales = [
        [a * b / (c or 1) for a, b, c in zip(space.scale_of(m), signs, it.delta_scale, strict=True)]
        for m in unmirrored
    ]
    curves.key(it, "location", track.frames, [basis.translation - it.delta_location for basis in bases])
    curves.key(it, *_rotations(it, track.frames, [space.turn_of(matrix) for matrix in unmirrored]))
    if any(
        abs(size - own) > 1e-5 * abs(own)
        for sizes in scales
        for size, own in zip(sizes, it.scale, strict=True)
    ):
        curves.key(it, "scale", track.frames, scales)
    is_sheared = any(
        not space.is_near(space.stretch_of(m), Matrix.Diagonal(space.scale_of(m)), 1e-3) for m in bases
    )
    return [f'"{it.name}" is distorted, since the scale of its parent changes unevenly'] if is_sheared else []


def _rotations(
    it: bpy.types.Object, frames: list[float], turns: list[Quaternion]
) -> tuple[str, list[float], list[Any]]:
    """In the object's own rotation mode, with no jump from one key to the next."""
    mode = it.rotation_mode
    if mode == "QUATERNION":
        turns = [it.delta_rotation_quaternion.normalized().inverted() @ turn for turn in turns]
    elif mode != "AXIS_ANGLE":
        turns = [it.delta_rotation_euler.to_quaternion().inverted() @ turn for turn in turns]
    for last, turn in zip([it.rotation_quaternion, *turns], turns, strict=False):
        if turn.dot(last) < 0:
            turn.negate()
    if mode == "QUATERNION":
        return "rotation_quaternion", frames, turns
    if mode == "AXIS_ANGLE":
        return (
            "rotation_axis_angle",
            frames,
            [(angle, *axis) for axis, angle in map(Quaternion.to_axis_angle, turns)],
        )
    angles = [it.rotation_euler]
    for turn in turns:
        angles.append(turn.to_euler(mode, angles[-1]))
    return "rotation_euler", frames, angles[1:]
