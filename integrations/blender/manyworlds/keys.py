"""Poses in the world as keys of an object's own location, rotation and scale."""

from collections.abc import Sequence
from typing import Any

import bpy
from mathutils import Euler, Matrix, Quaternion, Vector

from . import curves, space

# The values of each property, by its path.
Channels = dict[str, list[Any]]

# Values within this share of each other differ only by single precision.
STEADY = 1e-5


def rotation_path(it: bpy.types.Object) -> str:
    paths = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return paths.get(it.rotation_mode, "rotation_euler")


def is_steady(values: list[Any]) -> bool:
    return all(
        abs(a - b) <= STEADY * abs(b) for value in values for a, b in zip(value, values[0], strict=True)
    )


def even_out(it: bpy.types.Object, above: list[Matrix]) -> list[Matrix]:
    """Turning under an uneven scale would shear it. Unlike its own transform, the parent inverse can undo that."""
    if is_even(above[0]):
        return above
    undo = space.stretch_of(above[0]).inverted_safe().to_4x4()
    it.matrix_parent_inverse = it.matrix_parent_inverse @ undo
    return [matrix @ undo for matrix in above]


def is_even(matrix: Matrix) -> bool:
    stretch = space.stretch_of(matrix)
    return space.is_near(stretch @ stretch, Matrix.Scale(stretch[2][2] ** 2, 3), 1e-5)


def is_sheared(basis: Matrix) -> bool:
    return not space.is_near(space.stretch_of(basis), Matrix.Diagonal(space.scale_of(basis)), 1e-3)


def channels(it: bpy.types.Object, bases: list[Matrix], rotation_before: Sequence[float]) -> Channels:
    """The values that give it each of these transforms of its own."""
    # A mirror stays on the axes on which the artist put it.
    signs = Vector(
        [-1 if own * delta < 0 else 1 for own, delta in zip(it.scale, it.delta_scale, strict=True)]
    )
    unmirrored = [basis @ Matrix.Diagonal(signs).to_4x4() for basis in bases]
    return {
        "location": [basis.translation - it.delta_location for basis in bases],
        rotation_path(it): _rotations(it, [space.turn_of(matrix) for matrix in unmirrored], rotation_before),
        "scale": [
            [a * b / (c or 1) for a, b, c in zip(space.scale_of(m), signs, it.delta_scale, strict=True)]
            for m in unmirrored
        ],
    }


def _rotations(it: bpy.types.Object, turns: list[Quaternion], before: Sequence[float]) -> list[Any]:
    """In the object's own rotation mode, with no jump from one key to the next."""
    mode = it.rotation_mode
    if mode not in ("QUATERNION", "AXIS_ANGLE"):
        undo, angles = it.delta_rotation_euler.to_quaternion().inverted(), [Euler(before, mode)]
        for turn in turns:
            angles.append((undo @ turn).to_euler(mode, angles[-1]))
        return angles[1:]
    if mode == "QUATERNION":
        turns = [it.delta_rotation_quaternion.normalized().inverted() @ turn for turn in turns]
    first = Quaternion(before) if mode == "QUATERNION" else Quaternion(before[1:], before[0])
    for last, turn in zip([first, *turns], turns, strict=False):
        if turn.dot(last) < 0:
            turn.negate()
    if mode == "QUATERNION":
        return turns
    return [(angle, *axis) for axis, angle in map(Quaternion.to_axis_angle, turns)]


def write(it: bpy.types.Object, frames: list[float], values: Channels, steps: Sequence[int] = ()) -> None:
    """Leaves out a scale that stays as it is, and the keys within a stretch where nothing changes."""
    for path, column in values.items():
        if path == "scale" and is_steady([it.scale, *column]):
            continue
        rows = [tuple(value) for value in column]
        inner = range(1, len(rows) - 1)
        kept = [
            at for at, row in enumerate(rows) if at not in inner or not rows[at - 1] == row == rows[at + 1]
        ]
        held = [index for index, at in enumerate(kept) if at in steps]
        curves.key(it, path, [frames[at] for at in kept], [rows[at] for at in kept], held)
