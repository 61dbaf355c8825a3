"""What a text, a mesh or an image empty keeps as a formation."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty


class Formation(bpy.types.PropertyGroup):
    body: PointerProperty(
        name="Copies Of",
        description="The rigid body whose copies must fill this object's shape",
        type=bpy.types.Object,
        poll=lambda _, it: it.rigid_body is not None,
    )
    collection: PointerProperty(
        name="Or Collection",
        description="The rigid bodies that must fill this object's shape, whichever takes which place",
        type=bpy.types.Collection,
    )
    enabled: BoolProperty(name="In Use", default=True)
    tolerance: FloatProperty(
        name="Within",
        description="How near to its place each body must be",
        default=0.01,
        min=1e-6,
        subtype="DISTANCE",
    )
    has_frame: BoolProperty(
        name="On a Frame",
        description="The bodies pass through their places on one frame, and need not come to rest in them",
    )
    frame: IntProperty(name="Frame", default=1)
    outline: BoolProperty(
        name="Outline Only", description="The places run round the edge of the picture's subject"
    )
