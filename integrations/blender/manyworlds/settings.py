"""What the add-on keeps in the preferences, on scenes and on objects."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

from math import radians

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

# Blender 4.5 and later mark a path that starts with // in red, unless they are told that it is meant.
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="Program",
        description="The manyworlds program. If this is empty, it is looked for on the PATH and in ~/.cargo/bin",
        subtype="FILE_PATH",
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


class SceneSettings(bpy.types.PropertyGroup):
    folder: StringProperty(
        name="Folder",
        description="Where the shot and its takes are kept",
        default="//manyworlds",
        subtype="DIR_PATH",
        options=RELATIVE_PATH,
    )
    impact_normal: FloatProperty(
        name="Impact Tilt",
        description="The most that the direction of a bounce may be changed",
        default=radians(5),
        min=0,
        max=radians(45),
        subtype="ANGLE",
    )
    impact_bounce: FloatProperty(
        name="Impact Bounce",
        description="The most that the strength of a bounce may be changed, as a fraction",
        default=0.1,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    seed: IntProperty(name="Seed", description="Another seed finds another solution", min=0)
    seconds: FloatProperty(name="Time Limit", description="Seconds to search for", default=60, min=0.1)
    subframes: IntProperty(
        name="Keys a Frame",
        description="More than one, for fast spins and motion blur",
        default=1,
        min=1,
        max=64,
    )


def _is_body(_self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return candidate.rigid_body is not None


class Target(bpy.types.PropertyGroup):
    """Makes an empty a goal for a body."""

    body: PointerProperty(
        name="Body", description="The body that must reach this empty", type=bpy.types.Object, poll=_is_body
    )
    at_rest: BoolProperty(
        name="At Rest", description="It must be here, and still, on the last frame", default=True
    )
    frame: IntProperty(name="Frame", description="When it must be here")
    place: EnumProperty(
        name="Place",
        items=[
            ("LEVEL", "Any Height", "Its origin is at, above or below the empty"),
            ("EXACT", "Exact", "Its origin is at the empty"),
            ("ANY", "Anywhere", "It may be anywhere"),
        ],
    )
    turn: EnumProperty(
        name="Turn",
        items=[
            ("ANY", "Any", "It may be turned any way"),
            ("UP", "Same Side Up", "It has the same side up as the empty"),
            ("EXACT", "Exact", "It is turned as the empty is"),
        ],
    )
    tolerance: FloatProperty(name="Within", default=0.001, min=1e-6, subtype="DISTANCE", precision=4)
    angle: FloatProperty(name="Angle", default=radians(1), min=1e-4, max=radians(180), subtype="ANGLE")


class ObjectSettings(bpy.types.PropertyGroup):
    velocity: FloatVectorProperty(
        name="Velocity", description="At the start", subtype="VELOCITY", unit="VELOCITY"
    )
    spin: FloatVectorProperty(
        name="Spin",
        description="At the start: the turn in one second about the world's axes",
        subtype="EULER",
    )
    vary_position: FloatVectorProperty(
        name="Position", description="The most that the start may move", min=0, subtype="TRANSLATION"
    )
    vary_rotation: FloatProperty(
        name="Rotation", description="The most that the start may turn", min=0, subtype="ANGLE"
    )
    vary_velocity: FloatProperty(
        name="Velocity", description="The most that the throw may change", default=0.5, min=0, unit="VELOCITY"
    )
    vary_spin: FloatProperty(
        name="Spin",
        description="The most that the spin may change",
        default=radians(180),
        min=0,
        subtype="ANGLE",
    )
    target: PointerProperty(type=Target)

    # While a take is on the object: the rest of what it replaced, as JSON, and its own action.
    before_take: StringProperty(options={"HIDDEN"})
    action_before_take: PointerProperty(type=bpy.types.Action, options={"HIDDEN"})


CLASSES = (Preferences, SceneSettings, Target, ObjectSettings)
