"""The manyworlds tab of the 3D viewport's sidebar."""

from typing import ClassVar

import bpy
from bpy.types import Context, Menu, Panel, UILayout

from . import shot
from .operators import AddTarget, Bring, Cancel, Clear, Send, Solve


class InSidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "manyworlds"


def _fields(layout: UILayout, owner: bpy.types.PropertyGroup, *names: str) -> None:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for name in names:
        column.prop(owner, name)


class Takes(Menu):
    bl_idname = "MANYWORLDS_MT_takes"
    bl_label = "Takes"

    def draw(self, context: Context) -> None:
        stores = shot.takes(context.scene)
        for store in stores:
            name = "In View When Saved" if store.stem == shot.IN_VIEW else store.stem
            self.layout.operator(Bring.bl_idname, text=name).filepath = str(store)
        if not stores:
            self.layout.label(text="None yet")


class Main(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_main"
    bl_label = "manyworlds"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        if Solve.search:
            share, text = Solve.search.progress()
            layout.progress(factor=share, text=text)
            layout.operator(Cancel.bl_idname, icon="CANCEL")
        else:
            layout.operator(AddTarget.bl_idname, icon="EMPTY_ARROWS")
            layout.operator(Solve.bl_idname, icon="PLAY")
        layout.separator()
        layout.operator(Send.bl_idname, icon="EXPORT")
        row = layout.row(align=True)
        row.operator(Bring.bl_idname, icon="IMPORT")
        row.menu(Takes.bl_idname, text="", icon="DOWNARROW_HLT")
        layout.operator(Clear.bl_idname, icon="X")
        if not bpy.data.filepath:
            layout.label(text="Save the file to keep takes", icon="INFO")


class Body(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_body"
    bl_label = "Throw"

    @classmethod
    def poll(cls, context: Context) -> bool:
        it = context.object
        return bool(it and it.rigid_body and (it.rigid_body.type == "ACTIVE" or it.manyworlds.before_take))

    def draw(self, context: Context) -> None:
        own = context.object.manyworlds
        if own.before_take:
            self.layout.label(text="Clear the take to move its start", icon="INFO")
        _fields(self.layout, own, "velocity", "spin")
        self.layout.label(text="May vary by")
        _fields(self.layout, own, "vary_position", "vary_rotation", "vary_velocity", "vary_spin")


class Target(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_target"
    bl_label = "Target"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.type == "EMPTY")

    def draw(self, context: Context) -> None:
        target = context.object.manyworlds.target
        _fields(self.layout, target, "body")
        if target.body:
            _fields(self.layout, target, "at_rest", *([] if target.at_rest else ["frame"]))
            _fields(self.layout, target, "place", *([] if target.place == "ANY" else ["tolerance"]))
            _fields(self.layout, target, "turn", *([] if target.turn == "ANY" else ["angle"]))


class Options(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_options"
    bl_label = "Options"
    bl_options: ClassVar[set[str]] = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        names = ("impact_normal", "impact_bounce", "seed", "seconds", "subframes", "folder")
        _fields(self.layout, context.scene.manyworlds, *names)


CLASSES = (Takes, Main, Body, Target, Options)
