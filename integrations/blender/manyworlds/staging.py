"""What varies, slow motion, copies, births, and bodies that pass through each other."""

from math import degrees

import bpy
from mathutils import Vector

from . import curves, space
from .bodies import Reader, Table, ancestry, carrier, rewind
from .program import Failure

# A shot's slowest. Blender's own Speed goes down to 0, which freezes the action.
SLOWEST = 1e-4


def variation(scene: bpy.types.Scene) -> Table:
    settings = scene.manyworlds
    impact = {
        "normal": space.rounded(degrees(settings.impact_normal)),
        "bounce": space.rounded(settings.impact_bounce),
    }
    return {"vary": settings.vary.lower()} | ({"impact": impact} if settings.has_impact_limits else {})


def speed(scene: bpy.types.Scene) -> Table:
    """The rigid body world's Speed, on every frame at which it changes."""
    drivers = scene.animation_data.drivers if scene.animation_data else ()
    is_keyed = any(it.data_path == "rigidbody_world.time_scale" for it in (*curves.of(scene), *drivers))
    frames, speeds = range(scene.frame_start, (scene.frame_end if is_keyed else scene.frame_start) + 1), []
    for frame in frames:
        scene.frame_set(frame)
        speeds.append(max(space.rounded(scene.rigidbody_world.time_scale), SLOWEST))
    return {} if set(speeds) == {1} else space.keyed("speed", scene.frame_start, speeds)


def staged(reader: Reader, it: bpy.types.Object, bodies: dict[bpy.types.Object, Table]) -> Table:
    """A body's table, with all that only a simulated one has."""
    if not reader.is_simulated(it):
        return bodies[it]
    table = bodies[it] | {"vary": _vary(reader, it), "born": _born(reader.scene, it)}
    table["ignore"] = _ignored(reader, it, bodies)
    if it.manyworlds.count > 1:
        if "release" in table:
            raise Failure(f'"{it.name}" is held, so it cannot have copies: set its Count to 1')
        table |= {"count": it.manyworlds.count, "scatter": _region(reader, it), "position": None}
        if it.manyworlds.turns_at_random:
            table["rotation"] = None
    return {key: value for key, value in table.items() if value is not None}


def _vary(reader: Reader, it: bpy.types.Object) -> Table | str | None:
    own, release = it.manyworlds, reader.release(it)
    leeway = 0 if release is None else min(own.vary_release, release - reader.scene.frame_start)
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


def _born(scene: bpy.types.Scene, it: bpy.types.Object) -> list[str] | str | None:
    own = it.manyworlds
    if not own.is_born:
        return None
    frames = sorted([own.born, own.last_born]) if own.count > 1 else [own.born]
    if frames[-1] > scene.frame_end:
        raise Failure(f'"{it.name}" appears on frame {frames[-1]:g}, after the scene\'s last')
    times = [space.time_of(max(frame, scene.frame_start)) for frame in frames]
    return times if len(set(times)) > 1 else times[0]


def _region(reader: Reader, it: bpy.types.Object) -> Table:
    own, region = it.manyworlds, it.manyworlds.region
    if not region:
        raise Failure(f'The copies of "{it.name}" have nowhere to start: press Add Region, under Copies')
    # Blender does not place what is disabled in viewports.
    with space.switched([region], "hide_viewport", False):
        rewind(reader.scene)
        matrix, size = region.matrix_world * reader.unit, region.empty_display_size
        corners = [Vector(corner) for corner in region.bound_box]
    if region.type == "EMPTY":
        if region.empty_display_type == "SPHERE":
            radius = space.rounded(size * min(map(abs, space.scale_of(matrix))))
            return {"center": space.direction(matrix.translation), "radius": radius, "seed": own.layout}
        corners = [size * Vector((x, y, z)) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    places = [space.direction(matrix.to_3x3() @ corner + matrix.translation) for corner in corners]
    return {"min": list(map(min, *places)), "max": list(map(max, *places)), "seed": own.layout}


def _ignored(
    reader: Reader, it: bpy.types.Object, bodies: dict[bpy.types.Object, Table]
) -> list[Table] | None:
    own = it.manyworlds
    listed = set(own.ignore_collection.all_objects) if own.ignore_collection else set()
    if own.ignore:
        listed |= {part for part in reader.rigid if own.ignore in (*ancestry(part), carrier(part)[0])}
    owners = {reader.owners.get(part) for part in listed}
    # Copies may pass through each other.
    named = [other.name for other in bodies if other in owners and (other != it or own.count > 1)]
    layers = _layers(it)
    apart = [other.name for other in bodies if other != it and not layers & _layers(other)]

    spans: list[Table] = [{"bodies": apart}] if apart else []
    if named and not own.ignore_ends:
        spans.append({"bodies": named})
    elif named and own.ignore_until > reader.scene.frame_start:
        during = [space.time_of(frame) for frame in (reader.scene.frame_start, own.ignore_until)]
        spans.append({"bodies": named, "during": during})
    return spans or None


def _layers(it: bpy.types.Object) -> set[int]:
    """Blender's bodies collide if they share one of these collision collections."""
    return {layer for layer, is_on in enumerate(it.rigid_body.collision_collections) if is_on}
