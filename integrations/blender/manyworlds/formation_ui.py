"""The button and the panel of a formation."""

from math import radians, sqrt

import bpy
from bpy.types import Context, Operator, Panel

from . import formations, space, tools
from .panels import InSidebar

# The first text, and its tolerance, in widths of a body.
TEXT, TEXT_SIZE, TOLERANCE = "HI", 20, 0.125
# The limit of velocity with which a body of this width can be aimed, in metres a second and in metres.
AIM, AIMED_WIDTH = 1.5, 0.08
SPIN = radians(400)


class AddFormation(tools.OnBody, Operator):
    bl_idname = "manyworlds.add_formation"
    bl_label = "Add Formation"
    bl_description = "Add a text at the 3D cursor, for the active body's copies to fall into"

    def change(self, context: Context, body: bpy.types.Object) -> None:
        own, width, unit = body.manyworlds, sum(body.dimensions) / 3, space.metres_a_unit(context.scene)
        if own.vary != "CUSTOM":
            own.vary, own.vary_spin = "CUSTOM", SPIN
            own.vary_velocity = AIM * sqrt(width * unit / AIMED_WIDTH) / unit
            # A body in any other pattern may lie on something, which a turn would put it inside.
            own.vary_rotation = radians(180) if own.has_copies and own.pattern == "SCATTER" else 0
        letters = bpy.data.curves.new("Formation", "FONT")
        letters.body, letters.size, letters.align_x, letters.align_y = (
            TEXT,
            TEXT_SIZE * width,
            "CENTER",
            "CENTER",
        )
        text = bpy.data.objects.new("Formation", letters)
        text.location, text.hide_render, text.display_type = context.scene.cursor.location, True, "WIRE"
        text.manyworlds.formation.body, text.manyworlds.formation.tolerance = body, TOLERANCE * width
        context.collection.objects.link(text)
        tools.select_only(context, text)


class FormationPanel(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_formation"
    bl_label = "Formation"

    @classmethod
    def poll(cls, context: Context) -> bool:
        body = tools.body_of(context)
        return (
            body.manyworlds.has_copies
            if body
            else bool(context.object and formations.can_be_one(context.object))
        )

    def draw(self, context: Context) -> None:
        if tools.body_of(context):
            self.layout.operator(AddFormation.bl_idname, icon="FONT_DATA")
            return
        own, column = context.object.manyworlds.formation, self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        names = [] if own.collection else ["body"]
        names += ["collection"]
        if formations.is_one(context.object):
            names += ["enabled", "tolerance", "has_frame", *(["frame"] if own.has_frame else [])]
            names += ["outline"] if context.object.type == "EMPTY" else []
        for name in names:
            column.prop(own, name)


CLASSES = (AddFormation, FormationPanel)
