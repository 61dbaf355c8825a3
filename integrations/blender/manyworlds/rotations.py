"""Turns as keys in an object's or a bone's own rotation mode, which are right between the keys too."""

from collections.abc import Sequence
from math import asin, radians, tau

import bpy
from mathutils import Euler, Quaternion, Vector

# Blender draws a straight line through each number, which is not a steady turn. It may stray by this much.
STRAY = radians(0.5)
# In frames. Blender merges keys that are under 0.01 apart.
CLOSEST = 1 / 64


def path_of(it: bpy.types.Object) -> str:
    paths = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return paths.get(it.rotation_mode, "rotation_euler")


def keys(
    it: bpy.types.Object, turns: dict[float, Quaternion], before: Sequence[float]
) -> dict[float, Sequence[float]]:
    """The values for each frame, going on from `before`, and for as many frames between as they need."""
    mode, undo = it.rotation_mode, _delta(it).inverted()
    waiting = [(frame, undo @ turn) for frame, turn in reversed(turns.items())]
    frame, turn = waiting.pop()
    values = {frame: _values(mode, turn, before)}
    while waiting:
        later, goal = waiting[-1]
        end = _values(mode, goal, values[frame])
        if later - frame >= 2 * CLOSEST and _strays(mode, values[frame], end):
            waiting.append(((frame + later) / 2, turn.slerp(goal, 0.5)))
        else:
            frame, turn = waiting.pop()
            values[frame] = end
    return values


def _delta(it: bpy.types.Object) -> Quaternion:
    if isinstance(it, bpy.types.PoseBone):
        return Quaternion()
    if it.rotation_mode == "QUATERNION":
        return it.delta_rotation_quaternion.normalized()
    return (
        Quaternion() if it.rotation_mode == "AXIS_ANGLE" else _turn(it.rotation_mode, it.delta_rotation_euler)
    )


def _values(mode: str, turn: Quaternion, before: Sequence[float]) -> Sequence[float]:
    """Of all that mean this turn, the nearest to those before."""
    if mode == "QUATERNION":
        return tuple(turn if turn.dot(Quaternion(before)) >= 0 else -turn)
    if mode != "AXIS_ANGLE":
        return tuple(turn.to_euler(mode, Euler(before, mode)))
    angle = 2 * Vector((turn.w, Vector(turn[1:]).length)).angle((1, 0))
    # With hardly any turn, the axis is noise.
    axis = Vector(turn[1:] if Vector(turn[1:]).length > 1e-6 else before[1:]).normalized()
    if axis.dot(before[1:]) < 0:
        axis, angle = -axis, -angle
    return (angle + tau * round((before[0] - angle) / tau), *axis)


def _turn(mode: str, values: Sequence[float]) -> Quaternion:
    if mode == "QUATERNION":
        return Quaternion(values).normalized()
    return Quaternion(values[1:], values[0]) if mode == "AXIS_ANGLE" else Euler(values, mode).to_quaternion()


def _strays(mode: str, start: Sequence[float], end: Sequence[float]) -> bool:
    if max(abs(a - b) for a, b in zip(start, end, strict=True)) < STRAY:
        return False
    first, last = _turn(mode, start), _turn(mode, end)
    for share in (0.25, 0.5, 0.75):
        played = _turn(mode, Vector(start).lerp(end, share))
        error = played.rotation_difference(first.slerp(last, share))
        if 2 * asin(min(Vector(error[1:]).length, 1)) > STRAY:
            return True
    return False
