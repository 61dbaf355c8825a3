"""Copies that are laid out as a row, a wall, along a curve and so on."""

from math import degrees

import bpy
from mathutils import Quaternion, Vector

from . import space
from .bodies import Reader, Table
from .program import Failure
from .space import rewind

# The settings that each pattern has, beside its gap. Those in PLAIN are keys of a shot as they are.
SETTINGS = {
    "ROW": ("count", "ground"),
    "GRID": ("across", "deep", "high", "ground"),
    "WALL": ("across", "high"),
    "RING": ("across", "high"),
    "PYRAMID": ("high", "square"),
    "TOWER": ("across", "high"),
    "CURVE": ("curve", "count", "ground"),
    "SURFACE": ("count", "ground", "slope", "layout"),
}
PLAIN = ("count", "across", "deep", "high", "square")
# Points of a curve that are nearer than this share of the body's size are one.
SAME_POINT = 1e-3


def keys(reader: Reader, it: bpy.types.Object) -> Table:
    """The object's heading turns the whole pattern, and the rest of its rotation turns each copy."""
    own, start = it.manyworlds, reader.matrices[it][0]
    names = SETTINGS[own.pattern]
    arrange: Table = {"kind": own.pattern.lower()} | {key: getattr(own, key) for key in PLAIN if key in names}
    corners = [start @ Vector(corner) for corner in it.bound_box]
    foot = sum(corners, Vector()) / len(corners)
    foot.z = min(corner.z for corner in corners)
    turn = space.turn_of(start)
    heading = Quaternion((turn.w, 0, 0, turn.z))
    heading = heading.normalized() if heading.magnitude > 1e-6 and own.pattern != "CURVE" else Quaternion()
    arrange["turn"] = space.rotation(heading.inverted() @ turn)
    if own.has_gap:
        arrange["gap"] = space.rounded(own.gap * reader.unit)
    if "ground" in names and own.ground:
        if (ground := reader.owners.get(own.ground, own.ground)) not in reader.bodies:
            raise Failure(f'"{it.name}" is set down on "{own.ground.name}": give that a rigid body')
        arrange["on"] = ground.name
    if own.pattern == "SURFACE":
        if not own.ground:
            raise Failure(
                f'The copies of "{it.name}" have no surface to cover: choose one as On, under Copies'
            )
        arrange |= {"slope": space.rounded(degrees(own.slope)), "seed": own.layout}
    if own.pattern == "CURVE":
        arrange |= _along(reader, it, foot)
        if own.count == 1:
            del arrange["count"]
    return {
        "arrange": arrange,
        "position": space.direction(foot * reader.unit),
        "rotation": space.rotation(heading),
    }


def _along(reader: Reader, it: bpy.types.Object, foot: Vector) -> Table:
    """The copies stand on the curve's first spline."""
    curve = it.manyworlds.curve
    if not curve or not curve.data.splines:
        raise Failure(f'The copies of "{it.name}" have no curve to follow: choose one, under Copies')
    # Blender does not place what is disabled in viewports.
    with space.switched([curve], "hide_viewport", False):
        rewind(reader.scene)
        line = [curve.matrix_world @ point for point in _line(curve)]
    near, points = SAME_POINT * max(it.dimensions), line[:1]
    for point in line:
        points += [point] if (point - points[-1]).length > near else []
    is_closed = curve.data.splines[0].use_cyclic_u
    if is_closed and (points[0] - points[-1]).length <= near:
        points.pop()
    return {
        "points": [space.direction((point - foot) * reader.unit) for point in points],
        "closed": is_closed,
    }


def _line(curve: bpy.types.Object) -> list[Vector]:
    """The points of its first spline as Blender draws it, without any thickness."""
    data = curve.data.copy()
    bare = bpy.data.objects.new(curve.name, data)
    try:
        data.dimensions, data.bevel_depth, data.extrude, data.bevel_object = "3D", 0, 0, None
        for spline in list(data.splines)[1:]:
            data.splines.remove(spline)
        return [vertex.co.copy() for vertex in bare.to_mesh().vertices]
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(data)
