"""The button and the panel of a ragdoll."""

from bpy.types import Context, Operator, Panel

from . import panels, space, tools
from .operators import Undoable, is_ready


class MakeRagdoll(Undoable, Operator):
    bl_idname = "manyworlds.make_ragdoll"
    bl_label = "Go Limp on This Frame"
    bl_description = (
        "Make the armature a ragdoll, which plays its animation until the current frame and then falls"
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context) and tools.armature_of(context) is not None

    def execute(self, context: Context) -> set[str]:
        own, scene = tools.armature_of(context).manyworlds, context.scene
        tools.rigid_body_world(scene)
        frames = space.frames(scene)
        own.ragdoll.enabled, own.release = True, min(max(scene.frame_current, frames[0]), frames[-1])
        return {"FINISHED"}


class RagdollPanel(panels.InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_ragdoll"
    bl_label = "Ragdoll"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return tools.armature_of(context) is not None

    def draw_header(self, context: Context) -> None:
        self.layout.prop(tools.armature_of(context).manyworlds.ragdoll, "enabled", text="")

    def draw(self, context: Context) -> None:
        layout, own = self.layout, tools.armature_of(context).manyworlds
        layout.operator(MakeRagdoll.bl_idname, icon="ARMATURE_DATA")
        if not own.is_ragdoll:
            return
        panels.fields(layout, own, "release", "vary_release")
        panels.fields(layout, own.ragdoll, "stiffness")
        limits = ["vary_velocity", "vary_spin"] if own.vary == "CUSTOM" else []
        panels.fields(layout, own, "velocity", "spin", "vary", *limits)
        panels.optional(layout, own.ragdoll, "has_mass", "mass")
        panels.fields(layout, own.ragdoll, "friction", "bounce", "fits_meshes")
        layout.label(text="Passes Through")
        panels.passing(layout, own)


CLASSES = (MakeRagdoll, RagdollPanel)
