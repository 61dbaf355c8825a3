"""The buttons that set a scene up. Each is one undo step."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

from math import radians
from typing import Any, ClassVar

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Operator
from mathutils import Vector

from . import coats, fractures, parts, pieces, report
from .bodies import carrier
from .operators import Undoable, is_ready

# How long a body that is let go passes through what held it, in seconds on screen.
CLEARING = 0.25
COPIES = 10
# A fall is chaotic, so the target of a ragdoll or a piece starts this wide: as a share of its size, and in radians.
FALL_TOLERANCE, FALL_ANGLE = 0.1, radians(30)


def body_of(context: Context) -> Any:
    """The active rigid body, or None. A take's copy stands for its original."""
    it = context.object and (context.object.manyworlds.original or context.object)
    return it if it and it.rigid_body else None


def armature_of(context: Context) -> Any:
    """The active armature, or the one that deforms the active mesh, or None."""
    it = context.object
    if not it or it.rigid_body or it.manyworlds.copy_name:
        return None
    return it if it.type == "ARMATURE" else it.find_armature()


def directed(context: Context) -> Any:
    """The active rigid body or ragdoll, or None."""
    rig = armature_of(context)
    return rig if rig and rig.manyworlds.is_ragdoll else body_of(context)


def select_only(context: Context, it: bpy.types.Object) -> None:
    for selected in context.selected_objects:
        selected.select_set(False)
    it.select_set(True)
    context.view_layer.objects.active = it


def rigid_body_world(scene: bpy.types.Scene) -> None:
    """Gives the scene one for its whole range, if it has none."""
    if not scene.rigidbody_world:
        bpy.ops.rigidbody.world_add()
        cache = scene.rigidbody_world.point_cache
        cache.frame_end, cache.frame_start = scene.frame_end, scene.frame_start


def _add_empty(context: Context, name: str, look: str, size: float) -> bpy.types.Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = look, size
    context.collection.objects.link(empty)
    return empty


class OnBody(Undoable):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context) and body_of(context) is not None

    def execute(self, context: Context) -> set[str]:
        self.change(context, body_of(context))
        return {"FINISHED"}

    def change(self, context: Context, body: bpy.types.Object) -> None:
        raise NotImplementedError


class AddTarget(Undoable, Operator):
    bl_idname = "manyworlds.add_target"
    bl_label = "Add Target"
    bl_description = "Add an empty at the 3D cursor, for the active body or ragdoll to reach"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context) and directed(context) is not None

    def execute(self, context: Context) -> set[str]:
        body = directed(context)
        empty = _add_empty(context, f"{body.name} target", "ARROWS", max(body.dimensions))
        empty.location, target = context.scene.cursor.location, empty.manyworlds.target
        target.body, target.frame = body, context.scene.frame_current
        target.break_frame = target.frame
        if number := pieces.number_of(context.object):
            target.piece, target.piece_number = "NUMBER", number
        if body.manyworlds.is_ragdoll or body in fractures.breakable(context.scene):
            target.tolerance, target.angle = FALL_TOLERANCE * max(body.dimensions), FALL_ANGLE
        select_only(context, empty)
        return {"FINISHED"}


class ChangeHits(Undoable, Operator):
    bl_idname = "manyworlds.change_hits"
    bl_label = "Add Hit"
    bl_description = "Add a body for the target's body to hit, or take one off the list"

    remove: IntProperty(default=-1, options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context) and context.object is not None

    def execute(self, context: Context) -> set[str]:
        hits = context.object.manyworlds.target.hits
        if self.remove < 0:
            hits.add()
        else:
            hits.remove(self.remove)
        return {"FINISHED"}


class LetGo(OnBody, Operator):
    bl_idname = "manyworlds.let_go"
    bl_label = "Let Go on This Frame"
    bl_description = (
        "Hold the body until the current frame, and let it pass through what holds it as it leaves"
    )

    def change(self, context: Context, body: bpy.types.Object) -> None:
        own, scene = body.manyworlds, context.scene
        own.is_held, own.release = True, scene.frame_current
        if holder := own.ignore or carrier(body)[0]:
            own.ignore, own.ignore_ends = holder, True
            own.ignore_until = own.release + round(CLEARING * scene.render.fps)


class AddRegion(OnBody, Operator):
    bl_idname = "manyworlds.add_region"
    bl_label = "Add Region"
    bl_description = "Add a box around the body, for its copies to start in"

    def change(self, context: Context, body: bpy.types.Object) -> None:
        own, scene = body.manyworlds, context.scene
        own.count = own.count if own.count > 1 else COPIES
        # Each copy gets a cube of twice its own size.
        size = max(body.dimensions) * own.count ** (1 / 3)
        own.region = _add_empty(context, f"{body.name} region", "CUBE", size)
        own.region.location = body.matrix_world.translation + Vector((0, 0, size))
        if not own.is_born:
            own.born, own.last_born = scene.frame_start, (scene.frame_start + scene.frame_end) // 2


class FreezeCollider(OnBody, Operator):
    bl_idname = "manyworlds.freeze_collider"
    bl_label = "Freeze Collider"
    bl_description = "Keep the mesh as it is now for collisions, so that remodelling changes no motion"

    def change(self, context: Context, body: bpy.types.Object) -> None:
        shown = parts.with_instances(context.scene.objects)
        children = [it for it in shown if parts.body_above(it) == body and parts.collides(it, body)]
        collider = _freeze(context, body, body)
        for child in children:
            _freeze(context, child, collider).matrix_parent_inverse = parts.place_in(body, child)
        body.manyworlds.collider = collider


def _freeze(context: Context, it: bpy.types.Object, parent: bpy.types.Object) -> bpy.types.Object:
    mesh = bpy.data.meshes.new_from_object(it.evaluated_get(context.evaluated_depsgraph_get()))
    collider = bpy.data.objects.new(f"{it.name} collider", mesh)
    collider.parent, collider.display_type, collider.hide_render = parent, "WIRE", True
    mesh.name = collider.name
    context.collection.objects.link(collider)
    return collider


class KeepTextures(OnBody, Operator):
    bl_idname = "manyworlds.keep_textures"
    bl_label = "Keep Textures"
    bl_description = "Have paint tint the active body's own materials, in place of covering them"

    def change(self, context: Context, body: bpy.types.Object) -> None:
        own = (body, *(child for child in body.children_recursive if not child.rigid_body))
        for material in dict.fromkeys(material for it in own for material in coats.own_materials(it)):
            if not coats.tint(material):
                cause = "is linked" if material.library else "has no Principled BSDF"
                self.report({"WARNING"}, f'"{material.name}" {cause}, so paint will cover it')
        for it in filter(coats.is_worn, context.scene.objects):
            coats.wear(it, False)
            coats.wear(it, True)


class MeasureJoints(Undoable, Operator):
    bl_idname = "manyworlds.measure_joints"
    bl_label = "Measure Joints From Here"
    bl_description = (
        "Joints keep the anchors and limits that they had before Start From This Frame. "
        "Take them from the constraints' empties and the bodies as they are now"
    )

    def execute(self, context: Context) -> set[str]:
        for it in context.scene.objects:
            if it.manyworlds.rest:
                it.manyworlds.rest = ""
        return {"FINISHED"}


class Show(Operator):
    bl_idname = "manyworlds.show"
    bl_label = "Show"
    bl_description = "Select this body, and go to the frame if one is named"
    bl_options: ClassVar[set[str]] = {"UNDO", "INTERNAL"}

    body: StringProperty()
    frame: IntProperty(default=-1)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT"

    def execute(self, context: Context) -> set[str]:
        if self.frame >= 0:
            context.scene.frame_set(self.frame)
        it = report.object_of(context.scene, self.body)
        if it and it.name in context.view_layer.objects:
            select_only(context, it)
        return {"FINISHED"}


CLASSES = (AddTarget, ChangeHits, LetGo, AddRegion, FreezeCollider, KeepTextures, MeasureJoints, Show)
