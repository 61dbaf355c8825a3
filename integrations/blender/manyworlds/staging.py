"""What varies, copies, births, and bodies that pass through each other."""

from math import degrees
from operator import and_

import bpy
from mathutils import Matrix, Vector

from . import patterns, space
from .bodies import Reader, Table, carrier, limbs_of
from .program import Failure
from .space import ancestry, rewind


def variation(scene: bpy.types.Scene) -> Table:
    settings = scene.manyworlds
    impact = {
        "normal": space.rounded(degrees(settings.impact_normal)),
        "bounce": space.rounded(settings.impact_bounce),
    }
    return {"vary": settings.vary.lower()} | ({"impact": impact} if settings.has_impact_limits else {})


def keys(reader: Reader, it: bpy.types.Object, apart: set[frozenset[bpy.types.Object]]) -> Table:
    """Those that only a simulated body has. One that is None must go. The pairs in `apart` never touch."""
    if not reader.is_simulated(it):
        return {}
    table: Table = {
        "vary": vary(reader, it, reader.release(it)),
        "born": _born(reader, it),
        "ignore": _ignored(reader, it, apart),
    }
    if it.manyworlds.has_copies:
        if reader.is_carried(it):
            raise Failure(f'"{it.name}" is held, so it cannot have copies: choose Scatter, with a Count of 1')
        if it.manyworlds.pattern != "SCATTER":
            return table | patterns.keys(reader, it)
        table |= {"count": it.manyworlds.count, "scatter": _region(reader, it), "position": None}
        if it.manyworlds.turns_at_random:
            table["rotation"] = None
    return table


def vary(reader: Reader, it: bpy.types.Object, release: int | None) -> Table | str | None:
    own = it.manyworlds
    leeway = 0 if release is None else min(own.vary_release, release - reader.frames[0])
    timing = {"release": space.time_of(leeway)} if leeway else {}
    if own.vary == "CUSTOM":
        # A held body that started anywhere else would jump out of the hand.
        pose = {
            "position": space.sizes(own.vary_position * reader.unit),
            "rotation": space.rounded(degrees(own.vary_rotation)),
        }
        throw = {
            "velocity": space.rounded(own.vary_velocity * reader.unit),
            "spin": space.rounded(degrees(own.vary_spin)),
        }
        return (pose if release is None else timing) | throw
    preset = (reader.scene.manyworlds.vary if own.vary == "SCENE" else own.vary).lower()
    if timing:
        return {"preset": preset, **timing}
    return None if own.vary == "SCENE" else preset


def _born(reader: Reader, it: bpy.types.Object) -> list[str] | str | None:
    own = it.manyworlds
    if not own.is_born:
        return None
    frames = sorted([own.born, own.last_born]) if own.has_copies else [own.born]
    space.check_simulated(reader.scene, max(frames[-1], reader.frames[0]), f'"{it.name}" appears')
    times = [space.time_of(max(frame, reader.frames[0])) for frame in frames]
    return times if len(set(times)) > 1 else times[0]


def _region(reader: Reader, it: bpy.types.Object) -> Table:
    own, region = it.manyworlds, it.manyworlds.region
    if not region:
        raise Failure(f'The copies of "{it.name}" have nowhere to start: press Add Region, under Copies')
    # Blender does not place what is disabled in viewports.
    with space.switched([region], "hide_viewport", False):
        rewind(reader.scene)
        return bounds_of(region, region.matrix_world * reader.unit) | {"seed": own.layout}


def bounds_of(region: bpy.types.Object, matrix: Matrix) -> Table:
    """The box around an object that is placed by this matrix, or the ball of a sphere empty."""
    size, corners = region.empty_display_size, [Vector(corner) for corner in region.bound_box]
    if region.type == "EMPTY":
        if region.empty_display_type == "SPHERE":
            radius = space.rounded(size * min(map(abs, space.scale_of(matrix))))
            return {"center": space.direction(matrix.translation), "radius": radius}
        corners = [size * Vector((x, y, z)) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    places = [space.direction(matrix.to_3x3() @ corner + matrix.translation) for corner in corners]
    return {"min": list(map(min, *places)), "max": list(map(max, *places))}


def _ignored(
    reader: Reader, it: bpy.types.Object, apart: set[frozenset[bpy.types.Object]]
) -> list[Table] | None:
    times: dict[tuple[int, int], list[str]] = {}
    always = reader.frames[0], reader.frames[-1]
    for other in reader.bodies:
        if other != it:
            for time in [always] if frozenset((it, other)) in apart else _unshared(reader, it, other):
                times.setdefault(time, []).append(other.name)
    spans: list[Table] = [
        {"bodies": names} | ({} if time == always else {"during": reader.playback.span(*time)})
        for time, names in times.items()
    ]
    return spans + passed_through(reader, it) or None


def passed_through(reader: Reader, it: bpy.types.Object) -> list[Table]:
    """What its Passes Through names."""
    own = it.manyworlds
    listed = set(own.ignore_collection.all_objects) if own.ignore_collection else set()
    if own.ignore:
        parts = (*reader.rigid, *reader.ragdolls)
        listed |= {part for part in parts if own.ignore in (*ancestry(part), carrier(part)[0])}
    owners = {reader.owners.get(part) for part in listed}
    # Copies may pass through each other.
    named = [other.name for other in reader.bodies if other in owners and (other != it or own.has_copies)]
    named += [limbs_of(other) for other in reader.ragdolls if other in listed and other != it]
    if not named or (own.ignore_ends and own.ignore_until <= reader.frames[0]):
        return []
    during = [space.time_of(frame) for frame in (reader.frames[0], own.ignore_until)]
    return [{"bodies": named} | ({"during": during} if own.ignore_ends else {})]


def _unshared(reader: Reader, it: bpy.types.Object, other: bpy.types.Object) -> list[tuple[int, int]]:
    """The frames between which two bodies share no collision collection."""
    return [
        (max(start, other_start), min(end, other_end))
        for layers, start, end in reader.layers[it]
        for other_layers, other_start, other_end in reader.layers[other]
        if max(start, other_start) < min(end, other_end) and not any(map(and_, layers, other_layers))
    ]
