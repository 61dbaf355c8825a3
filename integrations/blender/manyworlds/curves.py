"""An object's action and its curves. Blender 4.4 gave actions slots, and 5.0 took the older interface away."""

from collections.abc import Container, Sequence
from typing import Any

import bpy
import numpy as np

# The values of two interpolations.
CONSTANT, LINEAR = 0, 1


def of(it: bpy.types.Object) -> Any:
    """The collection of curves that animate it, or an empty list."""
    data = it.animation_data
    if not data or not data.action:
        return []
    if not hasattr(data, "action_slot"):
        return data.action.fcurves
    strips = (strip for layer in data.action.layers for strip in layer.strips if data.action_slot)
    return next((bag.fcurves for strip in strips if (bag := strip.channelbag(data.action_slot))), [])


def all_in(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    """Those of every slot."""
    if hasattr(action, "fcurves"):
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def value_of(it: bpy.types.Object, path: str) -> list[float]:
    value = it.path_resolve(path)
    return [value] if isinstance(value, int | float) else list(value)


def slot_of(it: bpy.types.Object) -> str:
    slot = getattr(it.animation_data, "action_slot", None)
    return slot.identifier if slot else ""


def assign(it: bpy.types.Object, action: bpy.types.Action | None, slot: str) -> None:
    data = it.animation_data_create()
    data.action = action
    if action and slot and slot in action.slots:
        data.action_slot = action.slots[slot]


def remove(it: bpy.types.Object, paths: Container[str]) -> None:
    for curve in [curve for curve in of(it) if curve.data_path in paths]:
        of(it).remove(curve)


def _of_property(it: bpy.types.Object, path: str, components: int) -> list[bpy.types.FCurve]:
    """Blender does the looking, since a rig has thousands of curves."""
    own = of(it)
    return [curve for index in range(components) if own and (curve := own.find(path, index=index))]


def key(
    it: bpy.types.Object,
    path: str,
    frames: Sequence[float],
    values: Sequence[Sequence[float]],
    steps: Container[int] = (),
    group: str = "",
) -> None:
    """Keys every component of a property afresh, with straight lines between. The keys in `steps` hold."""
    for curve in _of_property(it, path, len(values[0])):
        of(it).remove(curve)
    # One key made the ordinary way gives the action whatever structure this version wants.
    group = "Object Transforms" if path.startswith(("location", "rotation", "scale")) else group
    it.keyframe_insert(path, frame=frames[0], **({"group": group} if group else {}))
    interpolations = [CONSTANT if index in steps else LINEAR for index in range(len(frames))]
    for curve in _of_property(it, path, len(values[0])):
        if curve.group:
            curve.group.mute = False
        points = curve.keyframe_points
        points.add(len(frames) - len(points))
        column = [value[curve.array_index] for value in values]
        points.foreach_set("co", np.array([frames, column], np.float32).T.ravel())
        points.foreach_set("interpolation", interpolations)
        curve.update()
    # The first key gives the object a slot, which its evaluated copy does not learn of by itself.
    it.update_tag()
