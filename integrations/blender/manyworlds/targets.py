"""Empties as keys."""

from math import degrees

import bpy
from mathutils import Vector

from . import space
from .bodies import Reader, Table
from .program import Failure


def of(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return sorted(
        (it for it in scene.objects if it.type == "EMPTY" and it.manyworlds.target.body),
        key=lambda it: it.name,
    )


def tables(reader: Reader) -> list[Table]:
    return [_key(reader, empty) for empty in of(reader.scene)]


def _key(reader: Reader, empty: bpy.types.Object) -> Table:
    scene, target = reader.scene, empty.manyworlds.target
    frame = scene.frame_end if target.at_rest else target.frame
    if not reader.is_simulated(target.body) or reader.owners[target.body] != target.body:
        raise Failure(
            f'The target "{empty.name}" is for "{target.body.name}", which is not an active rigid body'
        )
    if not scene.frame_start <= frame <= scene.frame_end:
        raise Failure(f'The target "{empty.name}" is on frame {frame}, outside the scene\'s range')
    if target.place == target.turn == "ANY":
        raise Failure(f'The target "{empty.name}" asks for nothing: give it a place or a turn')

    # The empty may itself be animated, or ride on something that is.
    scene.frame_set(frame)
    x, y, z = space.direction(empty.matrix_world.translation * reader.unit)
    turn = space.turn_of(empty.matrix_world)
    time = "end" if target.at_rest else (frame - scene.frame_start) / reader.fps
    key: Table = {"name": empty.name, "body": target.body.name, "time": time}
    if target.place != "ANY":
        key["position"] = [x, y, z] if target.place == "EXACT" else {"x": x, "z": z}
        key["tolerance"] = space.rounded(target.tolerance * reader.unit)
    if target.turn == "UP":
        key["up"] = space.direction(turn.inverted() @ Vector((0, 0, 1)))
    elif target.turn == "EXACT":
        key["rotation"] = space.rotation(turn)
    if target.turn != "ANY":
        key["angle"] = space.rounded(degrees(target.angle))
    return key
