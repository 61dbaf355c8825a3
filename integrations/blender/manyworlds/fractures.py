"""Bodies that can break, and collections that are glued, as a shot has them."""

import bpy
from mathutils import Matrix

from . import shapes, space
from .bodies import Reader, Table
from .program import Failure

# The patterns that have a point, and the key for the axis of those that have one.
POINTED = ("NEAR", "RADIAL")
AXIS_KEYS = {"RADIAL": "axis", "SPLINTERS": "grain"}


def keys(reader: Reader, it: bpy.types.Object) -> Table:
    own, unit = it.manyworlds.fracture, reader.unit
    if not own.enabled:
        return {}
    if it not in reader.ids:
        raise Failure(
            f'"{it.source.name}" has a Fracture within the collection instance "{it.instancer.name}", '
            "where it cannot be keyed: use Object > Apply > Make Instances Real"
        )
    table: Table = {"pattern": own.pattern.lower(), "breaks_at": space.rounded(own.breaks_at * unit)}
    if own.pattern == "SHELLS":
        return {"fracture": table | _if_set(gap=own.gap * unit)}
    table |= {
        "pieces": own.pieces,
        "seed": own.seed,
        **_if_set(rough=own.rough, thickness=own.thickness * unit),
    }
    if own.pattern in POINTED and own.point:
        table["point"] = space.direction(start_of(reader, own.point, it).translation)
    if own.pattern in AXIS_KEYS and own.axis != "AUTO":
        table[AXIS_KEYS[own.pattern]] = space.direction(float(own.axis == axis) for axis in "XYZ")
    if own.pattern == "BRICKS" and own.has_brick:
        table["brick"] = space.sizes(own.brick * unit)
    if own.inside:
        table["inside"] = f"#{bytes(shapes.color_of(own.inside)).hex()}"
    return {"fracture": table}


def _if_set(**values: float) -> Table:
    return {key: space.rounded(value) for key, value in values.items() if value}


def start_of(reader: Reader, marker: bpy.types.Object, body: bpy.types.Object | None) -> Matrix:
    """Where an object is on the first frame, in metres: in a body's own frame, or else in the world."""
    # Blender does not place what is disabled in viewports.
    with space.switched([marker], "hide_viewport", False):
        space.rewind(reader.scene)
        frame = space.pose_of(reader.matrices[body][0]) if body else Matrix()
        return Matrix.Scale(reader.unit, 4) @ frame.inverted() @ marker.matrix_world


def glued(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    collections = {it for it in scene.collection.children_recursive if it.manyworlds.enabled}
    return sorted(collections, key=lambda it: it.name)


def breakable(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The objects that are fractured, glued, or held by a constraint that can break."""
    constraints = (it.rigid_body_constraint for it in scene.objects if it.rigid_body_constraint)
    joined = {end for it in constraints if it.use_breaking for end in (it.object1, it.object2)}
    wholes = (it for it in scene.objects if it.manyworlds.fracture.enabled)
    return joined.union(wholes, *(it.all_objects for it in glued(scene)))


def glue_tables(reader: Reader) -> list[Table]:
    tables = []
    for collection in glued(reader.scene):
        own, members = collection.manyworlds, {reader.owners.get(it) for it in collection.all_objects}
        if not (names := [it.name for it in reader.bodies if it in members]):
            reader.warnings.append(f'The glue "{collection.name}" does nothing: it has no rigid bodies')
            continue
        strength = space.rounded(own.breaks_at * reader.unit)
        table = {"name": collection.name, "bodies": names, "breaks_at": strength}
        tables.append(table | _if_set(gap=own.gap * reader.unit))
    return tables
