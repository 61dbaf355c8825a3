"""Rigid-body constraints as joints.

Blender measures the second object against the first. It counts a limit's angle, and both of a motor's speeds,
the opposite way to the right-hand rule.
"""

from math import degrees, inf, pi, radians

import bpy
from mathutils import Vector

from . import space
from .bodies import Reader, Table, rest_matrix
from .program import Failure

# Of each of X, Y and Z: the least and the most, or None if it is free.
Ranges = list[tuple[float, float] | None]

LOCKED = (0.0, 0.0)
# A limit with less play than this, in units or radians, locks its axis.
PLAY = 1e-6


def tables(reader: Reader) -> list[Table]:
    empties = [
        it for it in reader.scene.objects if it.rigid_body_constraint and it.rigid_body_constraint.enabled
    ]
    empties.sort(key=lambda it: it.name)
    motors = [it for it in empties if it.rigid_body_constraint.type == "MOTOR"]
    joints = [joint for it in empties if it not in motors and (joint := _joint(reader, it))]
    for motor in motors:
        if not any(_add_motor(reader, motor, joint) for joint in joints):
            reader.warnings.append(
                f'The motor "{motor.name}" is left out: it needs a hinge or slider along its X axis'
            )
    return joints


def _pair(reader: Reader, constraint: bpy.types.RigidBodyConstraint) -> tuple[list[str], int]:
    """The base and the body that moves, and -1 if that is not Blender's order."""
    first, second = (reader.owners.get(it) for it in (constraint.object1, constraint.object2))
    if not first or not second or first == second:
        return [], 1
    return ([first.name, second.name], 1) if reader.is_simulated(second) else ([second.name, first.name], -1)


def _axis(empty: bpy.types.Object, index: int) -> Vector:
    return space.turn_of(rest_matrix(empty)).to_matrix().col[index % 3].copy()


def _ranges(constraint: bpy.types.RigidBodyConstraint) -> tuple[Ranges, Ranges]:
    """Those of travel and those of turning, by the right-hand rule."""

    def limit(name: str) -> tuple[float, float] | None:
        low, high = (getattr(constraint, f"limit_{name}_{end}") for end in ("lower", "upper"))
        if not getattr(constraint, f"use_limit_{name}") or low > high:
            return None
        return (-high, -low) if name.startswith("ang") else (low, high)

    locked: Ranges = [LOCKED] * 3
    kinds: dict[str, tuple[Ranges, Ranges]] = {
        "FIXED": (locked, locked),
        "POINT": (locked, [None] * 3),
        "HINGE": (locked, [LOCKED, LOCKED, limit("ang_z")]),
        "SLIDER": ([limit("lin_x"), LOCKED, LOCKED], locked),
        "PISTON": ([limit("lin_x"), LOCKED, LOCKED], [limit("ang_x"), LOCKED, LOCKED]),
    }
    generic = ([limit(f"lin_{axis}") for axis in "xyz"], [limit(f"ang_{axis}") for axis in "xyz"])
    return kinds.get(constraint.type, generic)


def _kind(travels: Ranges, turns: Ranges) -> tuple[str, int] | None:
    """The kind of joint, and its main axis."""
    sliding, turning = (
        [axis for axis, ends in enumerate(ranges) if ends is None or ends[1] - ends[0] > PLAY]
        for ranges in (travels, turns)
    )
    match sliding, turning:
        case [], []:
            return "fixed", 0
        case [], [axis]:
            return "hinge", axis
        case [], [a, b]:
            return "universal", 3 - a - b
        case [], _:
            return "ball", 0
        case [axis], []:
            return "slider", axis
    return None


def _joint(reader: Reader, empty: bpy.types.Object) -> Table:
    constraint = empty.rigid_body_constraint
    (bodies, sign), (travels, turns) = _pair(reader, constraint), _ranges(constraint)
    found = _kind(travels, turns)
    if not bodies or not found:
        why = (
            "it is not a fixed, ball, hinge, universal or slider joint"
            if bodies
            else "it needs two rigid bodies"
        )
        reader.warnings.append(f'The constraint "{empty.name}" is left out: {why}')
        return {}
    joined = (reader.owners[it] for it in (constraint.object1, constraint.object2))
    if not empty.manyworlds.rest and any(it.manyworlds.rest for it in joined):
        raise Failure(
            f'"{empty.name}" joins a body whose joints are measured from before Start From This Frame: '
            "press Measure Joints From Here"
        )
    kind, main = found
    joint: Table = {"name": empty.name, "kind": kind, "bodies": bodies}
    joint["anchor"] = space.direction(rest_matrix(empty).translation * reader.unit)
    # With the bodies the other way round, the reversed axis keeps every limit as it is.
    joint["axis"] = space.direction(_axis(empty, main) * sign)
    # A shot's limits include the start pose.
    if kind == "slider" and (ends := travels[main]):
        joint["travel"] = [space.rounded(end * reader.unit) for end in (min(ends[0], 0), max(ends[1], 0))]
    if kind in ("hinge", "ball") and (ends := turns[main]) and ends[1] - ends[0] < 2 * pi - PLAY:
        joint["twist"] = [
            space.rounded(degrees(end)) for end in (min(max(ends[0], -pi), 0), max(min(ends[1], pi), 0))
        ]
    swings = [turns[(main + step) % 3] for step in (1, 2)]
    if kind in ("ball", "universal") and any(swings):
        joint["side"] = space.direction(_axis(empty, main + 1))
        joint["swing"] = [space.rounded(min(degrees(max(map(abs, ends or [inf]))), 179)) for ends in swings]
    if constraint.type == "GENERIC_SPRING" and kind != "fixed":
        joint |= _spring(constraint, kind, main, reader.unit)
    if constraint.use_breaking or not constraint.disable_collisions:
        reader.warnings.append(f'The constraint "{empty.name}" never breaks, and its bodies do not collide')
    return joint


def _spring(constraint: bpy.types.RigidBodyConstraint, kind: str, main: int, unit: float) -> Table:
    """A joint has one spring for all of its freedoms: the stiffest of the constraint's."""
    axes = "xyz"[main] if kind in ("hinge", "slider") else "xyz"
    names = [axis if kind == "slider" else f"ang_{axis}" for axis in axes]
    springs = [
        (getattr(constraint, f"spring_stiffness_{name}"), getattr(constraint, f"spring_damping_{name}"))
        for name in names
        if getattr(constraint, f"use_spring_{name}")
    ]
    if not springs:
        return {}
    # A shot's torques are for each degree, and go as the square of the unit of length.
    stiffness, damping = (
        space.rounded(it * (1 if kind == "slider" else radians(1) * unit**2)) for it in max(springs)
    )
    return {"spring": {"stiffness": stiffness, "damping": damping}}


def _add_motor(reader: Reader, empty: bpy.types.Object, joint: Table) -> bool:
    """Says whether the motor belongs to this joint."""
    motor = empty.rigid_body_constraint
    bodies, sign = _pair(reader, motor)
    along = Vector(space.direction(_axis(empty, 0) * sign)).dot(joint["axis"])
    if sorted(bodies) != sorted(joint["bodies"]) or abs(along) < 0.999:
        return False
    sense = -round(along) * (1 if bodies == joint["bodies"] else -1)
    # Blender calls the limit an impulse, and applies it as a force or a torque.
    if joint["kind"] == "slider" and motor.use_motor_lin:
        speed, strength = (
            motor.motor_lin_target_velocity * reader.unit,
            motor.motor_lin_max_impulse * reader.unit,
        )
    elif joint["kind"] in ("hinge", "ball") and motor.use_motor_ang:
        speed, strength = (
            degrees(motor.motor_ang_target_velocity),
            motor.motor_ang_max_impulse * reader.unit**2,
        )
    else:
        return False
    joint["motor"] = {
        "speed": space.rounded(sense * speed),
        "strength": space.rounded(strength),
    }
    return True
