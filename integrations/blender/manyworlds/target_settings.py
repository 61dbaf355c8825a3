"""What the add-on keeps on an empty that is a target."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

from math import radians

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)


def is_body(_self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return candidate.rigid_body is not None and not candidate.manyworlds.copy_name


def _is_body_or_ragdoll(self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return is_body(self, candidate) or bool(candidate.manyworlds.is_ragdoll)


class Hit(bpy.types.PropertyGroup):
    body: PointerProperty(
        name="Hits", description="A body that it touches", type=bpy.types.Object, poll=_is_body_or_ragdoll
    )


class Target(bpy.types.PropertyGroup):
    """Makes an empty a goal for a body."""

    enabled: BoolProperty(name="Enabled", description="Solve for this target", default=True)
    body: PointerProperty(
        name="Body",
        description="The body that must reach this empty",
        type=bpy.types.Object,
        poll=_is_body_or_ragdoll,
    )
    bone: StringProperty(
        name="Bone",
        description="The ragdoll's limb that moves this bone is meant. If this is empty, its pelvis",
    )
    any_limb: BoolProperty(name="Any Limb", description="Any of the ragdoll's limbs may reach this empty")
    collection: PointerProperty(
        name="Collection", description="Any of its bodies may reach this empty", type=bpy.types.Collection
    )
    each: BoolProperty(
        name="Every One", description="All the copies, limbs or bodies of the collection, in place of any one"
    )
    piece: EnumProperty(
        name="Piece",
        description="Which of a broken body's pieces is meant",
        items=[
            ("ANY", "Any", "Any of its pieces"),
            ("LARGEST", "Largest", "The piece in the middle of its heaviest part"),
            ("NUMBER", "By Number", "One piece. Its number changes when the body is cut another way"),
            ("REGION", "In Region", "The pieces whose centres are within an object's bounds at the start"),
        ],
    )
    piece_number: StringProperty(
        name="Number", description="The end of the piece's name: 7 for vase.7, or 2.7 in a copy", default="1"
    )
    piece_region: PointerProperty(
        name="Region",
        description="Its bounds count, or the ball of a sphere empty. Put it on the body where that starts",
        type=bpy.types.Object,
        poll=lambda _self, candidate: candidate.type in ("EMPTY", "MESH"),
    )
    breakage: EnumProperty(
        name="Breaks",
        items=[
            ("ANY", "Either Way", "It may break or not"),
            ("BROKEN", "Breaks", "It loses a piece, comes unglued or breaks a constraint"),
            ("WHOLE", "Stays Whole", "It does not break"),
            ("FRAME", "On Frame", "It first breaks on a frame"),
            ("BOUNCE", "At Bounce", "It first breaks at the landing that would have been this bounce"),
        ],
    )
    break_frame: IntProperty(name="Frame", description="When it first breaks")
    break_bounce: IntProperty(name="Bounce", description="1 is its first landing", default=2, min=1)
    counts_parts: BoolProperty(name="Parts", description="It must break into about so many parts")
    parts: IntProperty(
        name="Parts",
        description="How many, give or take a fifth. Pieces that hold together are one part",
        default=10,
        min=2,
    )
    is_avoided: BoolProperty(name="Avoid", description="What this target describes must not happen")
    when: EnumProperty(
        name="When",
        items=[
            ("END", "Ends at Rest", "It is here, and still, on the last frame"),
            ("FRAME", "On Frame", "It passes here on a frame"),
            ("SETTLES", "Stops on Frame", "It comes to rest here for good, on this very frame"),
            ("BOUNCE", "At Bounce", "One of its bounces is here"),
            ("BOUNCE_FRAME", "Bounces on Frame", "One of its bounces is here, and on this very frame"),
            ("ANYTIME", "At Any Time", "It is here at some moment"),
        ],
    )
    has_beat: BoolProperty(
        name="Then Every", description="The bodies meet it one after another, in the order of their names"
    )
    beat: FloatProperty(
        name="Then Every", description="The frames from each body to the next", default=12, min=0.01, step=100
    )
    counts_turns: BoolProperty(name="Turns", description="It must turn over just so many times")
    turns: FloatProperty(
        name="Turns", description="How many times it turns over", default=1, min=0, step=50, precision=1
    )
    hits: CollectionProperty(type=Hit)
    in_order: BoolProperty(name="In Order", description="It hits each of them in turn, in place of any one")
    counts_hits: BoolProperty(name="Times", description="It must hit them just so many times")
    times: IntProperty(name="Times", description="How many times it hits them", default=1, min=1)
    relative_to: PointerProperty(
        name="Relative To",
        description="The place moves with this body, from where the empty is beside its start",
        type=bpy.types.Object,
        poll=is_body,
    )
    under: PointerProperty(
        name="On Top Of", description="The body that it lies on", type=bpy.types.Object, poll=is_body
    )
    spacing: FloatProperty(
        name="Spacing",
        description="From each body's origin to the next's",
        default=0.1,
        min=0,
        subtype="DISTANCE",
    )
    frame: IntProperty(name="Frame", description="When it must be here")
    bounce: IntProperty(name="Bounce", description="Which bounce: 1 is the first", default=1, min=1)
    counts_bounces: BoolProperty(name="Bounces", description="It must bounce just so many times")
    bounces: IntProperty(name="Bounces", description="How many times it bounces", default=2, min=0)
    place: EnumProperty(
        name="Place",
        items=[
            ("LEVEL", "Any Height", "Its origin is at, above or below the empty"),
            ("EXACT", "Exact", "Its origin is at the empty"),
            ("ANY", "Anywhere", "It may be anywhere"),
            ("SCREEN", "On Screen", "The camera sees its origin where it sees the empty, at any depth"),
            ("SCREEN_X", "Screen X", "It is as far left or right in the picture as the empty"),
            ("SCREEN_Y", "Screen Y", "It is as high in the picture as the empty"),
            (
                "INSIDE",
                "Inside",
                "Its origin is within the empty's box, or within the ball of a sphere empty",
            ),
            (
                "THROUGH",
                "Through Hoop",
                "It passes through a circle of the empty's size, going along the empty's Z",
            ),
            ("ON_TOP", "On Top Of", "It lies on another body, wherever that is"),
            (
                "ROW",
                "In a Row",
                "The bodies are in a row along the empty's X, in the order of their names, anywhere",
            ),
        ],
    )
    turn: EnumProperty(
        name="Turn",
        items=[
            ("ANY", "Any", "It may be turned any way"),
            ("UP", "Same Side Up", "It has the same side up as the empty"),
            ("EXACT", "Exact", "It is turned as the empty is"),
            ("FACING", "Faces Camera", "One of its own axes points at the camera"),
            ("STANDING", "Left Standing", "The side that was up at the start still is"),
            ("FALLEN", "Knocked Down", "It has tipped by more than 45° from how it started"),
        ],
    )
    axis: EnumProperty(
        name="Axis",
        description="The body's own axis that points at the camera",
        items=[(sign + axis, sign + axis, "") for sign in "+-" for axis in "XYZ"],
        default="+Z",
    )
    sight: EnumProperty(
        name="Seen",
        items=[
            ("ANY", "Either Way", "It may be seen or not"),
            ("VISIBLE", "Visible", "It is in the picture, and other bodies do not hide it"),
            ("HIDDEN", "Hidden", "It is out of the picture, or behind other bodies"),
        ],
    )
    share: FloatProperty(
        name="At Least", description="How much of it shows", default=90, min=1, max=100, subtype="PERCENTAGE"
    )
    through: PointerProperty(
        name="Through",
        description="A body that hides nothing, such as a glass",
        type=bpy.types.Object,
        poll=is_body,
    )
    tolerance: FloatProperty(name="Within", default=0.001, min=1e-6, subtype="DISTANCE", precision=4)
    screen_tolerance: FloatProperty(
        name="Within",
        description="As a share of the picture's height",
        default=1,
        min=0.001,
        max=100,
        subtype="PERCENTAGE",
    )
    angle: FloatProperty(name="Angle", default=radians(1), min=1e-4, max=radians(180), subtype="ANGLE")
