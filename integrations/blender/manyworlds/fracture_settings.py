"""What the add-on keeps on a body that can break, and on a collection whose bodies are glued."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
)

# The program's limit.
MOST_PIECES = 10_000


def _breaks_at() -> Any:
    return FloatProperty(
        name="Breaks At",
        description="Its strength: the slowest approach that does damage",
        default=3,
        min=0,
        unit="VELOCITY",
    )


def _length(name: str, description: str) -> Any:
    return FloatProperty(name=name, description=description, min=0, step=0.1, precision=4, subtype="DISTANCE")


def _gap() -> Any:
    return _length("Gap", "Pieces that are nearer than this hold together. At 0, it follows from their size")


class Fracture(bpy.types.PropertyGroup):
    enabled: BoolProperty(name="Fracture", description="It is one body until a blow parts it into pieces")
    pieces: IntProperty(
        name="Pieces", description="About how many it is cut into", default=30, min=2, max=MOST_PIECES
    )
    breaks_at: _breaks_at()
    pattern: EnumProperty(
        name="Pattern",
        description="How the cuts run",
        items=[
            ("EVEN", "Even", "Pieces of about one size, for stone, china and concrete"),
            ("NEAR", "Near a Point", "Finest at a point, and coarser away from it"),
            ("RADIAL", "Radial", "Spokes and rings about a point, for glass"),
            ("SPLINTERS", "Splinters", "Long along a grain, for wood"),
            ("BRICKS", "Bricks", "Level courses, each shifted by half a brick"),
            ("SHELLS", "Loose Parts", "The mesh is already in pieces, and is not cut"),
        ],
    )
    seed: IntProperty(name="Seed", description="Another number cuts it another way", min=0)
    point: PointerProperty(
        name="Point",
        description="The pieces are finest where this object is on the first frame. If it is empty, in the middle",
        type=bpy.types.Object,
    )
    axis: EnumProperty(
        name="Axis",
        description="The body's own axis along which the blow comes, or the grain runs",
        items=[
            (
                "AUTO",
                "By Its Shape",
                "A blow comes across its thinnest side, and a grain runs along its longest",
            ),
            *((axis, axis, "") for axis in "XYZ"),
        ],
    )
    has_brick: BoolProperty(name="Brick", description="Set the size of a brick, in place of their number")
    brick: FloatVectorProperty(
        name="Brick",
        description="The length, depth and height of one",
        default=(0.22, 0.1, 0.07),
        min=1e-5,
        subtype="XYZ_LENGTH",
    )
    gap: _gap()
    rough: FloatProperty(
        name="Rough",
        description="How jagged the cuts look. They collide as if they were flat",
        min=0,
        max=1,
        subtype="FACTOR",
    )
    thickness: _length("Thickness", "What an open sheet is given, such as a pane. At 0, 1% of its diagonal")
    inside: PointerProperty(
        name="Inside",
        description="The material of the cut faces. If this is empty, the object's first",
        type=bpy.types.Material,
    )


class Glue(bpy.types.PropertyGroup):
    enabled: BoolProperty(
        name="Glue", description="Its bodies that touch at the start are one, until a blow parts them"
    )
    breaks_at: _breaks_at()
    gap: _gap()
