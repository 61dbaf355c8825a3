"""What the add-on keeps in the preferences, on scenes and on objects."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

from math import radians

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .formation_settings import Formation
from .fracture_settings import Fracture, Glue
from .ragdoll_settings import Ragdoll
from .target_settings import Hit, Target, is_body

# Blender 4.5 and later mark a path that starts with // in red, unless they are told that it is meant.
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
PRESETS = [
    ("SUBTLE", "Subtle", "Speed and spin may change by about 3%, and a bounce may tilt by 2°"),
    ("NATURAL", "Natural", "Speed and spin may change by about 10%, and a bounce may tilt by 5°"),
    ("LOOSE", "Loose", "Speed and spin may change by about 25%, and a bounce may tilt by 10°"),
    ("NONE", "None", "Nothing may change"),
]
# Those of the program. A .blend file keeps the number of each, so a new one goes last.
MATERIALS = "aluminium cardboard ceramic clay cloth concrete foam glass ice plastic rubber steel stone wood"
PATTERNS = [
    ("SCATTER", "Scatter", "At random, within a region"),
    ("ROW", "Row", "A row along the object's X, with the object's place in its middle"),
    ("GRID", "Grid", "A block of rows and layers"),
    ("WALL", "Wall", "A brick wall in a running bond, along the object's X"),
    ("RING", "Round Tower", "A round wall in a running bond"),
    ("PYRAMID", "Pyramid", "Layers that each have one fewer than the last"),
    ("TOWER", "Tower", "A stack. With several across, its layers lie crosswise"),
    ("CURVE", "Along Curve", "Standing on a curve and turned to follow it, as dominoes are"),
    ("SURFACE", "Over Surface", "Strewn over another body, and resting on it"),
]


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="Program",
        description="Another manyworlds program, in place of the one that comes with the add-on",
        subtype="FILE_PATH",
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


class Finding(bpy.types.PropertyGroup):
    """One entry of the report. Its `name` is its heading."""

    text: StringProperty()
    icon: StringProperty()
    # What a click on it selects, and goes to.
    body: StringProperty()
    frame: IntProperty(default=-1)


class Known:
    # What it is known by, whatever it is called, and its name when that was last noted.
    id: StringProperty(options={"HIDDEN"})
    known_as: StringProperty(options={"HIDDEN"})


class SceneSettings(Known, bpy.types.PropertyGroup):
    folder: StringProperty(
        name="Folder",
        description="Where the shot and its takes are kept",
        default="//manyworlds",
        subtype="DIR_PATH",
        options=RELATIVE_PATH,
    )
    vary: EnumProperty(
        name="Vary",
        description="How far a solve may go from the scene as it is, for the size and speed of each body",
        items=PRESETS,
        default="NATURAL",
    )
    has_impact_limits: BoolProperty(
        name="Own Impacts", description="Set how bounces may vary, in place of the preset"
    )
    impact_normal: FloatProperty(
        name="Tilt",
        description="The most that the direction of a bounce may be changed",
        default=radians(5),
        min=0,
        max=radians(45),
        subtype="ANGLE",
    )
    impact_bounce: FloatProperty(
        name="Bounce",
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
        description="More than one shows bounces between frames in motion blur. Fast spins get the keys that they need",
        default=1,
        min=1,
        max=64,
    )
    approved: StringProperty(
        name="Approved",
        description="The take that is carried onto the scene after an edit",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    locks_frames: BoolProperty(
        name="Lock Up To", description="Carrying keeps every body exactly as approved, up to a frame"
    )
    last_locked: IntProperty(name="Lock Up To", description="The last frame that carrying may not change")
    layer: StringProperty(
        name="Layer",
        description="A take whose bodies play exactly as they did, under the scene's other bodies",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    picture: StringProperty(
        name="Picture",
        description="A PNG or JPEG that fills the camera's frame. Each body gets the colour of where it will be",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    picture_empty: PointerProperty(
        name="Image Empty",
        description="In place of Picture: an image that you have placed in the scene. It is cast along its Z",
        type=bpy.types.Object,
        poll=lambda _self, candidate: candidate.type == "EMPTY" and candidate.empty_display_type == "IMAGE",
    )
    painted: PointerProperty(
        name="Collection",
        description="The bodies to paint. If this is empty, all that move",
        type=bpy.types.Collection,
    )
    has_picture_frame: BoolProperty(
        name="On Frame", description="The picture is whole on a frame, not at the end"
    )
    picture_frame: IntProperty(name="On Frame", description="When the picture is whole")
    action_name: StringProperty(
        name="Name", description="The actions are NAME_01, NAME_02 and so on", default="tumble"
    )
    action_count: IntProperty(name="Count", description="How many to make", default=20, min=1, max=1000)

    # The store of the take that is on the objects.
    take: StringProperty(options={"HIDDEN"})
    report: CollectionProperty(type=Finding, options={"HIDDEN"})


def _is_another(self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return candidate != self.id_data


def _is_mesh_below(self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return candidate.type == "MESH" and candidate.parent == self.id_data


def _is_region(self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return candidate.type in ("EMPTY", "MESH") and candidate != self.id_data


def _is_curve(_self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return bool(candidate.type == "CURVE")


def _is_another_body(self: bpy.types.PropertyGroup, candidate: bpy.types.Object) -> bool:
    return is_body(self, candidate) and _is_another(self, candidate)


def _release_in_range(self: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    if self.is_held and not context.scene.frame_start <= self.release <= context.scene.frame_end:
        self.release = context.scene.frame_current


class ObjectSettings(Known, bpy.types.PropertyGroup):
    velocity: FloatVectorProperty(
        name="Velocity",
        description="At the start, or what a ragdoll gains as it goes limp",
        subtype="VELOCITY",
        unit="VELOCITY",
    )
    spin: FloatVectorProperty(
        name="Spin",
        description="The turn in one second about the world's axes, at the start or as a ragdoll goes limp",
        subtype="EULER",
    )
    vary: EnumProperty(
        name="Vary",
        description="How far a solve may change this body's throw",
        items=[
            ("SCENE", "As the Scene", "The scene's preset"),
            *PRESETS,
            ("CUSTOM", "Custom", "Limits of your own"),
        ],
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

    locks_motion: BoolProperty(
        name="Lock Motion",
        description="Carrying keeps it exactly as approved, even if a target is then missed",
    )

    is_held: BoolProperty(
        name="Held",
        description="It follows its parent, constraints and keys until it is let go",
        update=_release_in_range,
    )
    release: IntProperty(
        name="Release", description="The last frame on which it is held, or plays its animation"
    )
    vary_release: FloatProperty(
        name="± Frames",
        description="A solve may let go this many frames earlier or later",
        min=0,
        max=100,
    )
    ignore: PointerProperty(
        name="Object",
        description="It passes through this body, and through those that are parented to this object",
        type=bpy.types.Object,
        poll=_is_another,
    )
    ignore_collection: PointerProperty(
        name="Collection", description="It passes through all its bodies", type=bpy.types.Collection
    )
    ignore_ends: BoolProperty(name="Until", description="After a frame, it collides with them again")
    ignore_until: IntProperty(name="Until", description="The last frame on which it passes through them")

    pattern: EnumProperty(name="Arrange", description="How its copies are laid out", items=PATTERNS)
    count: IntProperty(
        name="Count",
        description="How many there are of it. Along a curve, 1 stands for as many as fit",
        default=1,
        min=1,
        max=100_000,
    )
    across: IntProperty(name="Across", description="How many lie side by side", default=5, min=1, max=100_000)
    deep: IntProperty(
        name="Deep", description="How many lie one behind another", default=5, min=1, max=100_000
    )
    high: IntProperty(name="High", description="How many layers there are", default=5, min=1, max=100_000)
    square: BoolProperty(name="Square", description="Each layer is a square, and not a row")
    has_gap: BoolProperty(name="Gap", description="Set the gap, in place of one that suits the object's size")
    gap: FloatProperty(
        name="Gap",
        description="The room between neighbours",
        min=0,
        step=0.1,
        precision=4,
        subtype="DISTANCE",
    )
    curve: PointerProperty(
        name="Curve",
        description="The copies stand on its first spline. Where that runs along X, they are turned as the object is",
        type=bpy.types.Object,
        poll=_is_curve,
    )
    ground: PointerProperty(
        name="On",
        description="Each copy is set down on this body",
        type=bpy.types.Object,
        poll=_is_another_body,
    )
    slope: FloatProperty(
        name="Steepest",
        description="Steeper parts stay bare",
        default=radians(15),
        min=0,
        max=radians(79),
        subtype="ANGLE",
    )
    region: PointerProperty(
        name="Region",
        description="The copies start within this object's bounds, or within the ball of a sphere empty",
        type=bpy.types.Object,
        poll=_is_region,
    )
    layout: IntProperty(name="Seed", description="Another number scatters them another way", min=0)
    turns_at_random: BoolProperty(
        name="Turn at Random", description="Otherwise each is turned as the object is", default=True
    )
    is_born: BoolProperty(name="Appear Later", description="Until then it is hidden, and touches nothing")
    born: FloatProperty(
        name="On Frame", description="When it, or the first copy, appears", step=100, precision=1
    )
    last_born: FloatProperty(
        name="Last Copy", description="When the last copy appears", step=100, precision=1
    )

    material: EnumProperty(
        name="Material",
        description="What its friction and bounce come from",
        items=[
            ("OWN", "Rigid Body's", "The Friction and Bounciness of its rigid body"),
            *((name.upper(), name.title(), "") for name in MATERIALS.split()),
        ],
    )
    rolling_friction: FloatProperty(
        name="Roll Friction",
        description="Brings a round body to rest, from rolling or spinning on the spot. At 0, it follows from its size",
        min=0,
        step=0.1,
        precision=4,
        subtype="DISTANCE",
    )
    rolls_freely: BoolProperty(
        name="Rolls Freely", description="Nothing resists its rolling, as in Blender's own simulation"
    )
    children_collide: BoolProperty(
        name="Children Collide",
        description="The meshes below it that have no rigid body are part of it",
        default=True,
    )
    collider: PointerProperty(
        name="Collider",
        description="A child whose mesh collides in place of this one's, which can then be remodelled freely",
        type=bpy.types.Object,
        poll=_is_mesh_below,
    )
    target: PointerProperty(type=Target)
    formation: PointerProperty(type=Formation)
    fracture: PointerProperty(type=Fracture)
    ragdoll: PointerProperty(type=Ragdoll)
    limit_bounce: FloatProperty(
        name="Limit Bounce",
        description="The share of its speed that the joint keeps when it meets one of the constraint's limits",
        min=0,
        max=1,
        subtype="FACTOR",
    )

    # While a take is on the object: the rest of what it replaced, as JSON, and its own action.
    before_take: StringProperty(options={"HIDDEN"})
    action_before_take: PointerProperty(type=bpy.types.Action, options={"HIDDEN"})
    # On an object that a take has made: the body that it shows, or is part of, and what it is a copy of.
    copy_name: StringProperty(options={"HIDDEN"})
    original: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    # Once a joined body or its constraint has been started from a later frame: the world matrix, as JSON,
    # from which the joint's anchor and limits are measured.
    rest: StringProperty(options={"HIDDEN"})

    @property
    def is_ragdoll(self) -> bool:
        return bool(self.ragdoll.enabled and self.id_data.type == "ARMATURE" and not self.copy_name)

    @property
    def has_copies(self) -> bool:
        return bool(self.count > 1 or self.pattern != "SCATTER")


def _make_overridable(*groups: type) -> None:
    """On a library override, as most characters are, Blender saves no other property, and a take could not be cleared."""
    for group in groups:
        for declaration in group.__annotations__.values():
            declaration.keywords["override"] = OVERRIDABLE


_make_overridable(Known, Fracture, Ragdoll, ObjectSettings)

CLASSES = (
    Preferences,
    Finding,
    SceneSettings,
    Hit,
    Target,
    Formation,
    Fracture,
    Glue,
    Ragdoll,
    ObjectSettings,
)
