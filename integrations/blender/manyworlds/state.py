"""All that a take changes on an object, kept so that it can be put back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix

from . import coats, curves, layers
from .program import Failure

TRANSFORMS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
# All that a take decides, so that no other curve or driver may.
TAKEN_OVER = (*TRANSFORMS, *DELTAS, "rigid_body.kinematic")
# Marks the actions, collections and meshes that takes have made.
MARK = "manyworlds_take"


def _set_value(it: bpy.types.Object, path: str, value: list[float]) -> None:
    owner, _, name = path.rpartition(".")
    setattr(it.path_resolve(owner) if owner else it, name, value if len(value) > 1 else value[0])


def _existing(it: bpy.types.Object, paths: Iterable[str]) -> list[str]:
    """A constraint or a bone may have been deleted since."""
    parts = {path for path in paths if path.startswith(("constraints[", "pose.bones["))}
    gone = parts and parts.difference(influences(it), bone_paths(it))
    return [path for path in paths if path not in gone]


def influences(it: bpy.types.Object) -> dict[str, bpy.types.Constraint]:
    return {constraint.path_from_id("influence"): constraint for constraint in it.constraints}


def overrides(it: bpy.types.Object) -> dict[str, Any]:
    """The constraints and drivers that would overrule keys."""
    constraints = {f"constraint {constraint.name}": constraint for constraint in it.constraints}
    return _drivers(it, {*TAKEN_OVER, *influences(it)}) | constraints


def _drivers(it: bpy.types.Object, paths: set[str]) -> dict[str, Any]:
    drivers = it.animation_data.drivers if it.animation_data else ()
    return {
        f"driver {each.data_path} {each.array_index}": each for each in drivers if each.data_path in paths
    }


def bone_paths(it: bpy.types.Object) -> list[str]:
    return [bone.path_from_id(path) for bone in (it.pose.bones if it.pose else ()) for path in TRANSFORMS]


def _bone_constraints(it: bpy.types.Object) -> list[bpy.types.Constraint]:
    return [each for bone in (it.pose.bones if it.pose else ()) for each in bone.constraints]


def _taken_from_bones(it: bpy.types.Object) -> set[str]:
    """All that a take decides of a ragdoll."""
    switches = (each.path_from_id(name) for each in _bone_constraints(it) for name in ("mute", "enabled"))
    return {*bone_paths(it), *switches}


def _bone_overrides(it: bpy.types.Object) -> dict[str, Any]:
    constraints = {each.path_from_id(): each for each in _bone_constraints(it)}
    return _drivers(it, _taken_from_bones(it)) | constraints


def check_unlocked(it: bpy.types.Object) -> None:
    """Blender lets nothing replace the action of such an object."""
    if it.library:
        raise Failure(
            f'"{it.name}" is linked, so it cannot be keyed: make it local, or make a library override'
        )
    if it.animation_data and it.animation_data.use_tweak_mode:
        raise Failure(f'An NLA strip of "{it.name}" is being edited: press Tab in the NLA editor to stop')


@dataclass
class State:
    action: bpy.types.Action | None
    rest: dict[str, Any]

    @staticmethod
    def of(it: bpy.types.Object, paths: Iterable[str]) -> "State":
        """`paths` are the properties that the take keys."""
        rest = {
            "slot": curves.slot_of(it),
            "mixing": layers.mixing(it),
            "values": {path: curves.value_of(it, path) for path in _existing(it, paths)},
            "parent_inverse": [list(row) for row in it.matrix_parent_inverse],
            "body": it.rigid_body and [it.rigid_body.type, it.rigid_body.kinematic],
            "muted": {name: switch.mute for name, switch in (overrides(it) | _bone_overrides(it)).items()},
            "painted": coats.is_worn(it),
        }
        return State(it.animation_data and it.animation_data.action, rest)

    @staticmethod
    def before_take(it: bpy.types.Object) -> "State":
        return State(it.manyworlds.action_before_take, json.loads(it.manyworlds.before_take))

    @staticmethod
    def in_take(it: bpy.types.Object) -> "State":
        return State.of(it, State.before_take(it).rest["values"])

    def put_on(self, it: bpy.types.Object) -> None:
        check_unlocked(it)
        curves.assign(it, self.action, self.rest["slot"])
        layers.set_mixing(it, self.rest.get("mixing") or layers.mixing(it))
        for path in _existing(it, self.rest["values"]):
            _set_value(it, path, self.rest["values"][path])
        it.matrix_parent_inverse = Matrix(self.rest["parent_inverse"])
        if it.rigid_body and self.rest["body"]:
            it.rigid_body.type, it.rigid_body.kinematic = self.rest["body"]
        for name, switch in (overrides(it) | _bone_overrides(it)).items():
            switch.mute = self.rest["muted"].get(name, switch.mute)
        coats.wear(it, self.rest.get("painted", False))


def borrow(it: bpy.types.Object, take: str, paths: Iterable[str]) -> None:
    """Notes these properties as they are, and gives the object a copy of its action to key them in."""
    before = State.of(it, paths)
    if it.manyworlds.before_take:
        earlier = State.before_take(it)
        before = State(
            earlier.action, earlier.rest | {"values": before.rest["values"] | earlier.rest["values"]}
        )
    else:
        action = before.action.copy() if before.action else bpy.data.actions.new("")
        action.name, action.use_fake_user, action[MARK] = f"{it.name}: {take}", False, True
        action.use_frame_range = False
        curves.assign(it, action, before.rest["slot"])
        layers.set_mixing(it, layers.PLAIN)
    it.manyworlds.before_take, it.manyworlds.action_before_take = json.dumps(before.rest), before.action


def give_back(it: bpy.types.Object) -> None:
    action = it.animation_data and it.animation_data.action
    State.before_take(it).put_on(it)
    it.manyworlds.before_take, it.manyworlds.action_before_take = "", None
    if action and MARK in action and not action.users:
        bpy.data.actions.remove(action)


def cut_loose(it: bpy.types.Object) -> None:
    """Switches off all that moves it but its parent. Its action must be its own."""
    curves.remove(it, TAKEN_OVER)
    for switch in overrides(it).values():
        switch.mute = True


def cut_bones_loose(it: bpy.types.Object) -> None:
    """The same for each bone of an armature."""
    curves.remove(it, _taken_from_bones(it))
    for switch in _bone_overrides(it).values():
        switch.mute = True


def pin(it: bpy.types.Object) -> None:
    """Keys the present values of all that its NLA tracks would otherwise go on moving."""
    for path in layers.paths_in_tracks(it).intersection(TAKEN_OVER):
        curves.key(it, path, [0], [curves.value_of(it, path)])
