"""Rigid-body constraints, and the transform locks that Blender's simulation heeds, as joints.

Blender measures the second object against the first. It counts a limit's angle, and both of a motor's speeds,
the opposite way to the right-hand rule. Only a piston's angle follows that rule.
"""

from itertools import pairwise
from math import degrees, radians, tau
from typing import Any

import bpy
from mathutils import Matrix

from . import space
from .bodies import Reader, Table, rest_matrix
from .playback import steady
from .program import Failure

# Travel along each of the constraint's axes and the turn about it, as Blender's settings name them.
FREEDOMS = ("lin_x", "lin_y", "lin_z", "ang_x", "ang_y", "ang_z")
# What each type of constraint leaves free, or within its limits.
FREE = {
    "FIXED": (),
    "POINT": FREEDOMS[3:],
    "HINGE": ("ang_z",),
    "SLIDER": ("lin_x",),
    "PISTON": ("lin_x", "ang_x"),
}
# The types that a shot has a kind for, and the key for their limits.
KINDS = {
    "FIXED": ("fixed", ""),
    "POINT": ("ball", ""),
    "HINGE": ("hinge", "twist"),
    "SLIDER": ("slider", "travel"),
}
# The older type of spring is all but undamped up to this Damping. Beyond, it sticks as no real spring does.
OLD_DAMPING = 0.9
# A Threshold of 0 breaks under any load, and a shot's limit must be above 0. In newtons.
WEAKEST = 1e-6


class Joints:
    """Make it before the reader plays the scene."""

    def __init__(self, reader: Reader) -> None:
        self.reader, members = reader, reader.scene.rigidbody_world.constraints
        present = set(members.all_objects if members else ())
        self.settings = {
            it: reader.playback.watch_settings(it.rigid_body_constraint)
            for it in reader.objects
            if it.rigid_body_constraint and it in present
        }

    def tables(self) -> list[Table]:
        locks = [table for it in self.reader.bodies if (table := self._locks(it))]
        return [table for empty in self.settings for table in self._tables(empty)] + locks

    def apart(self) -> set[frozenset[bpy.types.Object]]:
        """The pairs that Disable Collisions keeps from touching even while their constraint is off."""
        return {
            frozenset(self._ends(empty))
            for empty, settings in self.settings.items()
            if settings[1].disable_collisions and not all(it.enabled for it in settings[1:])
        }

    def _ends(self, empty: bpy.types.Object) -> list[Any]:
        constraint = empty.rigid_body_constraint
        return [self.reader.owners.get(it) for it in (constraint.object1, constraint.object2)]

    def _tables(self, empty: bpy.types.Object) -> list[Table]:
        """One for each stretch of time in which it is on and stays the same."""
        reader, settings, ends = self.reader, self.settings[empty], self._ends(empty)
        if not all(end in reader.bodies for end in ends):
            reader.warnings.append(f'The constraint "{empty.name}" does nothing: it needs two rigid bodies')
            return []
        if ends[0] == ends[1] or not any(map(reader.is_simulated, ends)):
            return []
        if not empty.manyworlds.rest and any(it.manyworlds.rest for it in ends):
            raise Failure(
                f'"{empty.name}" joins a body whose joints are measured from before Start From This Frame: '
                "press Measure Joints From Here"
            )
        common: Table = {"bodies": [it.name for it in ends]}
        common["anchor"] = space.direction(rest_matrix(empty).translation * reader.unit)
        if not steady(empty.rigid_body_constraint, settings, "disable_collisions"):
            common["collide"] = True
        tables: list[Table] = []
        for at, now in enumerate(settings):
            if at and now is settings[at - 1]:
                tables.append(tables[-1])
            else:
                joint = self._joint(empty, settings[1], now) if now.enabled else {}
                if joint and joint["kind"] != "fixed" and empty.manyworlds.limit_bounce:
                    joint["bounce"] = space.rounded(empty.manyworlds.limit_bounce)
                if joint and now.use_breaking and now.type != "MOTOR":
                    joint["breaks_under"] = self._force(now.breaking_threshold)
                tables.append(joint and common | joint)
        if any("breaks_under" in it and later and later != it for it, later in pairwise(tables[1:])):
            raise Failure(
                f'The constraint "{empty.name}" changes while it is Breakable, which would mend it: '
                "clear the keys on its Threshold and springs, and key Enabled off on the frame on which it must break"
            )
        return reader.playback.timed(empty.name, tables)

    def _force(self, threshold: float) -> float:
        """In newtons. Blender's threshold is the impulse in one substep, which Speed makes longer or shorter."""
        scene, world = self.reader.scene, self.reader.scene.rigidbody_world
        substep = (world.time_scale or 1) / (space.frame_rate(scene) * world.substeps_per_frame)
        return space.rounded(max(threshold * self.reader.unit / substep, WEAKEST))

    def _joint(self, empty: bpy.types.Object, built: Any, now: Any) -> Table:
        """Blender reads the limits and which springs are on only once, as it builds the simulation."""
        axes, unit = space.turn_of(rest_matrix(empty)).to_matrix(), self.reader.unit
        if built.type == "MOTOR":
            motors = _motors(now, unit)
            return _generic(axes, motors) if motors else {}
        free = FREE.get(built.type, FREEDOMS)
        limits = {name: _limits(built, name, unit) if name in free else [0.0, 0.0] for name in FREEDOMS}
        if built.type in KINDS:
            kind, key = KINDS[built.type]
            ends = limits[free[0]] if key else None
            # The limits of these kinds include the start, and a twist's are within half a turn of it.
            if not ends or (ends[0] <= 0 <= ends[1] and (kind == "slider" or max(map(abs, ends)) <= 180)):
                axis = space.direction(axes.col[2 if kind == "hinge" else 0])
                return {"kind": kind, "axis": axis} | ({key: ends} if ends else {})
        freedoms: dict[str, Table] = {name: {"limits": ends} for name, ends in limits.items() if ends}
        for name in FREEDOMS if built.type == "GENERIC_SPRING" else ():
            if spring := _spring(empty, built, now, name, unit):
                freedoms.setdefault(name, {})["spring"] = spring
        return _generic(axes, freedoms) if freedoms else {}

    def _locks(self, it: bpy.types.Object) -> Table:
        """Blender keeps a body from moving along, or turning about, the world's axes that are locked on it."""
        # A body has a key of its own for not turning at all.
        turns = (False,) * 3 if all(it.lock_rotation) else tuple(it.lock_rotation)
        locked = [name for name, is_on in zip(FREEDOMS, (*it.lock_location, *turns), strict=True) if is_on]
        if not locked or not self.reader.is_simulated(it):
            return {}
        if sum(turns) == 1:
            raise Failure(f'"{it.name}" has its rotation locked on one axis: unlock it, or lock a second one')
        if it.manyworlds.has_copies or self.reader.is_carried(it):
            raise Failure(
                f'"{it.name}" has copies or is Animated, so its transform cannot be locked: unlock it'
            )
        joint = _generic(Matrix.Identity(3), {name: {"limits": [0.0, 0.0]} for name in locked})
        return {"name": f"{it.name} locks", "bodies": [it.name], **joint}


def _generic(axes: Matrix, freedoms: dict[str, Table]) -> Table:
    joint: Table = {
        "kind": "generic",
        "axis": space.direction(axes.col[0]),
        "side": space.direction(axes.col[1]),
    }
    for name, freedom in freedoms.items():
        joint.setdefault("linear" if name.startswith("lin") else "angular", {})[name[-1]] = freedom
    return joint


def _limits(constraint: Any, name: str, unit: float) -> list[float] | None:
    """In metres or degrees, by the right-hand rule."""
    low, high = (getattr(constraint, f"limit_{name}_{end}") for end in ("lower", "upper"))
    if not getattr(constraint, f"use_limit_{name}") or low > high:
        return None
    if name.startswith("lin"):
        return [space.rounded(low * unit), space.rounded(high * unit)]
    ends = (low, high) if constraint.type == "PISTON" else (-high, -low)
    return [space.rounded(degrees(end)) for end in ends] if high - low < tau - 1e-6 else None


def _spring(empty: bpy.types.Object, built: Any, now: Any, name: str, unit: float) -> Table:
    axis = name.removeprefix("lin_")
    if not getattr(built, f"use_spring_{axis}"):
        return {}
    stiffness, damping = (getattr(now, f"spring_{setting}_{axis}") for setting in ("stiffness", "damping"))
    if built.spring_type == "SPRING1":
        if damping > OLD_DAMPING + 1e-6:
            raise Failure(
                f'The constraint "{empty.name}" is a Blender 2.7 spring with a Damping near 1, which sticks: '
                "set its Type to Blender 2.8, under Springs"
            )
        damping = 0
    # A shot's torques are for each degree, and go as the square of the unit of length.
    scale = radians(1) * unit**2 if name.startswith("ang") else 1
    return {"stiffness": space.rounded(stiffness * scale), "damping": space.rounded(damping * scale)}


def _motors(motor: Any, unit: float) -> dict[str, Table]:
    """Blender calls the limit an impulse, and applies it as a force or a torque."""
    motors = {}
    for kind, to_speed, to_strength in ("lin", unit, unit), ("ang", degrees(1), unit**2):
        if getattr(motor, f"use_motor_{kind}"):
            speed = space.rounded(-getattr(motor, f"motor_{kind}_target_velocity") * to_speed)
            strength = space.rounded(getattr(motor, f"motor_{kind}_max_impulse") * to_strength)
            motors[f"{kind}_x"] = {"motor": {"speed": speed, "strength": strength}}
    return motors
