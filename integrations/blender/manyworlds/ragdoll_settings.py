"""What the add-on keeps on an armature that is a ragdoll. Its release, shove and limits are those of any body."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import BoolProperty, FloatProperty


class Ragdoll(bpy.types.PropertyGroup):
    enabled: BoolProperty(
        name="Ragdoll", description="It plays its animation until its release, and then falls"
    )
    stiffness: FloatProperty(
        name="Stiffness",
        description="From 0, which is limp, to 1, which holds its pose",
        default=0.15,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    has_mass: BoolProperty(name="Mass", description="Set its mass, in place of one that suits its size")
    mass: FloatProperty(name="Mass", description="Of the whole figure", default=70, min=0.001, unit="MASS")
    friction: FloatProperty(
        name="Friction",
        description="It is multiplied by that of what it touches",
        default=1,
        min=0,
        soft_max=1,
    )
    bounce: FloatProperty(
        name="Bounciness",
        description="It is multiplied by that of what it touches",
        default=0.1,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    fits_meshes: BoolProperty(
        name="Fit to Meshes",
        description="Its limbs are as thick as the meshes that it deforms. Otherwise remodelling changes no motion",
        default=True,
    )
