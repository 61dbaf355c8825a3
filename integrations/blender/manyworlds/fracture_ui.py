"""The panels and the button for breaking things."""

import bmesh
import bpy
from bpy.types import Context, Operator, Panel, UILayout

from . import fractures, operators, panels, space, state, tools

# Of pieces that come with no rigid body, in kg/m³: that of concrete, china and glass.
DENSITY = 2400
# Blender's least mass, in kg.
LIGHTEST = 0.001


class GlueSelected(operators.Undoable, Operator):
    bl_idname = "manyworlds.glue_selected"
    bl_label = "Glue Selected"
    bl_description = (
        "Make one body of the selected meshes until a blow parts them. Those with no rigid body get one"
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return operators.is_ready(context) and bool(_selected(context))

    def execute(self, context: Context) -> set[str]:
        scene, collection = context.scene, bpy.data.collections.new("Glue")
        scene.collection.children.link(collection)
        collection.manyworlds.enabled = True
        members = _selected(context)
        for it in members:
            collection.objects.link(it)
        if bare := [it for it in members if not it.rigid_body]:
            tools.rigid_body_world(scene)
            volumes = [_volume(context, it) * space.metres_a_unit(scene) ** 3 for it in bare]
            for it, volume in zip(bare, volumes, strict=True):
                with context.temp_override(object=it, active_object=it):
                    bpy.ops.rigidbody.object_add()
                it.rigid_body.mass = max(DENSITY * volume, LIGHTEST)
        return {"FINISHED"}


def _selected(context: Context) -> list[bpy.types.Object]:
    own = (it.manyworlds.original or it for it in context.selected_objects)
    return [it for it in dict.fromkeys(own) if it.type == "MESH" and not it.library]


def _volume(context: Context, it: bpy.types.Object) -> float:
    mesh = bmesh.new()
    mesh.from_object(it, context.evaluated_depsgraph_get())
    volume = mesh.calc_volume() * abs(it.matrix_world.determinant())
    mesh.free()
    return float(volume)


class FracturePanel(panels.Closed, Panel):
    bl_idname = "MANYWORLDS_PT_fracture"
    bl_label = "Fracture"
    bl_parent_id = "MANYWORLDS_PT_body"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return tools.body_of(context) is not None

    def draw_header(self, context: Context) -> None:
        self.layout.prop(tools.body_of(context).manyworlds.fracture, "enabled", text="")

    def draw(self, context: Context) -> None:
        layout, own = self.layout, tools.body_of(context).manyworlds.fracture
        layout.active = own.enabled
        panels.fields(layout, own, "breaks_at", "pattern")
        if own.pattern == "SHELLS":
            panels.fields(layout, own, "gap")
        else:
            _cuts(layout, own)
        layout.operator(operators.ShowPieces.bl_idname, icon="MOD_EXPLODE")


def _cuts(layout: UILayout, own: bpy.types.PropertyGroup) -> None:
    are_bricks = own.pattern == "BRICKS"
    panels.fields(
        layout, own, are_bricks and "has_brick", "brick" if are_bricks and own.has_brick else "pieces"
    )
    point, axis = own.pattern in fractures.POINTED and "point", own.pattern in fractures.AXIS_KEYS and "axis"
    panels.fields(layout, own, point, axis, "seed", "rough", "thickness", "inside")


class GluePanel(panels.Closed, Panel):
    bl_idname = "MANYWORLDS_PT_glue"
    bl_label = "Glue"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.type == "MESH")

    def draw(self, context: Context) -> None:
        it = context.object.manyworlds.original or context.object
        self.layout.operator(GlueSelected.bl_idname, icon="LINKED")
        for collection in context.scene.collection.children_recursive:
            if it.name in collection.all_objects and state.MARK not in collection:
                self.layout.prop(collection.manyworlds, "enabled", text=f"Glue all in {collection.name}")
                if collection.manyworlds.enabled:
                    panels.fields(self.layout, collection.manyworlds, "breaks_at", "gap")


CLASSES = (GlueSelected, FracturePanel, GluePanel)
