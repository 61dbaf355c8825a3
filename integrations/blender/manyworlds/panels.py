"""The manyworlds tab of the 3D viewport's sidebar."""

import textwrap
from pathlib import Path
from typing import ClassVar

import bpy
from bpy.types import Context, Menu, Panel, UILayout

from . import curves, fractures, operators, patterns, searches, shot, targets, tools
from .bodies import carrier
from .state import State

# The width of an average letter, and of a panel's margins with the tabs, at a scale of 1, in pixels.
LETTER, MARGINS = 6.2, 70
MOST_FINDINGS = 12
# The settings that go with each of a target's places.
OF_PLACE = {
    **dict.fromkeys(targets.POINTS, ("relative_to", "tolerance")),
    **dict.fromkeys(targets.ON_SCREEN, ("screen_tolerance",)),
    "INSIDE": ("relative_to",),
    "ON_TOP": ("under",),
    "ROW": ("spacing", "tolerance"),
}
OF_PIECE = {"NUMBER": ("piece_number",), "REGION": ("piece_region",)}
OF_BREAKAGE = {"FRAME": ("break_frame",), "BOUNCE": ("break_bounce",)}


class InSidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "manyworlds"


class Closed(InSidebar):
    bl_options: ClassVar[set[str]] = {"DEFAULT_CLOSED"}


class OfSimulated(InSidebar):
    bl_parent_id = "MANYWORLDS_PT_body"

    @classmethod
    def poll(cls, context: Context) -> bool:
        it = tools.body_of(context)
        return it is not None and _own_body(it)[0] == "ACTIVE"


def _own_body(it: bpy.types.Object) -> list[str | bool]:
    """Its rigid body's type and Animated switch, as they are without a take."""
    before = it.manyworlds.before_take and State.before_take(it).rest["body"]
    return before or [it.rigid_body.type, it.rigid_body.kinematic]


def _column(layout: UILayout) -> UILayout:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def fields(layout: UILayout, owner: bpy.types.PropertyGroup, *names: str | bool) -> None:
    """Leaves out each name that is False."""
    column = _column(layout)
    for name in filter(None, names):
        column.prop(owner, name)


def optional(layout: UILayout, owner: bpy.types.PropertyGroup, switch: str, name: str) -> None:
    """A value that counts only while the box beside it is ticked."""
    row = _column(layout).row(heading=owner.bl_rna.properties[name].name)
    row.prop(owner, switch, text="")
    value = row.row()
    value.active = getattr(owner, switch)
    value.prop(owner, name, text="")


def _paragraph(layout: UILayout, context: Context, text: str) -> None:
    """Blender's labels do not wrap."""
    width = context.region.width / context.preferences.system.ui_scale if context.region else 280
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(int((width - MARGINS) / LETTER), 10), max_lines=6, placeholder=" …"):
        column.label(text=line)


class Takes(Menu):
    bl_idname = "MANYWORLDS_MT_takes"
    bl_label = "Takes"

    def draw(self, context: Context) -> None:
        stores = shot.takes(context.scene)
        for store in stores:
            name = "In View When Saved" if store.stem == shot.IN_VIEW else store.stem
            self.layout.operator(operators.Bring.bl_idname, text=name).filepath = str(store)
        if not stores:
            self.layout.label(text="None yet")


class Main(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_main"
    bl_label = "manyworlds"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        fields(layout, scene.manyworlds, "vary")
        if scene.rigidbody_world:
            _column(layout).prop(scene.rigidbody_world, "time_scale", text="Speed")
        if search := operators.InBackground.search:
            share, text = search.progress()
            layout.progress(factor=share, text=f"{search.run.seconds():.0f} s")
            layout.operator(operators.Cancel.bl_idname, icon="CANCEL")
            _paragraph(layout, context, text)
        else:
            layout.operator(tools.AddTarget.bl_idname, icon="EMPTY_ARROWS")
            layout.operator(operators.Solve.bl_idname, icon="PLAY")
        layout.separator()
        layout.operator(operators.Send.bl_idname, icon="EXPORT")
        row = layout.row(align=True)
        row.operator(operators.Bring.bl_idname, icon="IMPORT")
        row.menu(Takes.bl_idname, text="", icon="DOWNARROW_HLT")
        if not bpy.data.filepath:
            layout.label(text="Save the file to keep takes", icon="INFO")


class Take(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_take"
    bl_label = "Take"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.manyworlds
        if settings.take:
            is_approved = settings.take == settings.approved
            layout.label(text=Path(settings.take).stem, icon="SOLO_ON" if is_approved else "KEYFRAME")
        column = layout.column(align=True)
        column.operator(operators.Clear.bl_idname, icon="X")
        column.operator(operators.Restart.bl_idname, icon="REW")
        column.operator(operators.BuildOn.bl_idname, icon="RENDERLAYERS")
        fields(layout, settings, bool(settings.layer) and "layer")
        column = layout.column(align=True)
        column.operator(operators.Approve.bl_idname, icon="SOLO_ON")
        column.operator(operators.Carry.bl_idname, icon="FORWARD")
        if settings.approved:
            optional(layout, settings, "locks_frames", "last_locked")
            if (it := tools.directed(context)) and (it.manyworlds.is_ragdoll or _own_body(it)[0] == "ACTIVE"):
                _column(layout).prop(it.manyworlds, "locks_motion", text=f"Lock {it.name}")
            if locked := searches.locked(context.scene):
                _paragraph(layout, context, f"Locked: {', '.join(locked)}")


class Report(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_report"
    bl_label = "Report"
    bl_parent_id = "MANYWORLDS_PT_take"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.manyworlds.report)

    def draw(self, context: Context) -> None:
        findings = context.scene.manyworlds.report
        for finding in findings[:MOST_FINDINGS]:
            column = self.layout.column(align=True)
            row = column.row()
            row.label(text=finding.name, icon=finding.icon)
            if finding.body:
                show = row.operator(tools.Show.bl_idname, text="", icon="RESTRICT_SELECT_OFF", emboss=False)
                show.body, show.frame = finding.body, finding.frame
            _paragraph(column, context, finding.text)
        if len(findings) > MOST_FINDINGS:
            self.layout.label(text=f"and {len(findings) - MOST_FINDINGS} more")


class Body(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_body"
    bl_label = "Body"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return tools.body_of(context) is not None

    def draw(self, context: Context) -> None:
        it = tools.body_of(context)
        self.layout.label(text=it.name if it == context.object else f"A copy of {it.name}", icon="RIGID_BODY")
        rolling = not it.manyworlds.rolls_freely and "rolling_friction"
        fields(
            self.layout, it.manyworlds, "material", "rolls_freely", rolling, "children_collide", "collider"
        )
        if not it.manyworlds.collider:
            self.layout.operator(tools.FreezeCollider.bl_idname, icon="FREEZE")
        if it.manyworlds.rest:
            self.layout.operator(tools.MeasureJoints.bl_idname, icon="RIGID_BODY_CONSTRAINT")


class Throw(OfSimulated, Panel):
    bl_idname = "MANYWORLDS_PT_throw"
    bl_label = "Throw"

    def draw(self, context: Context) -> None:
        it = tools.body_of(context)
        layout, own, (holder, bone) = self.layout, it.manyworlds, carrier(it)
        is_held = own.is_held or _own_body(it)[1] or _is_keyed_off(it)
        if own.before_take and not is_held:
            _paragraph(layout, context, "Clear the take to move its start")
        if holder and is_held:
            layout.label(text=f"Held by {bone or holder.name}", icon="BONE_DATA" if bone else "OBJECT_DATA")
        if holder or is_held:
            layout.operator(tools.LetGo.bl_idname, icon="VIEW_PAN")
        optional(layout, own, "is_held", "release")
        fields(layout, own, *(["vary_release"] if is_held else ["velocity", "spin"]), "vary")
        if own.vary == "CUSTOM":
            pose = [] if is_held else ["vary_position", "vary_rotation"]
            fields(layout, own, *pose, "vary_velocity", "vary_spin")


def _is_keyed_off(it: bpy.types.Object) -> bool:
    """Whether keys on Animated let it go, which hide that it is held on the later frames."""
    action = it.manyworlds.action_before_take or (it.animation_data and it.animation_data.action)
    return bool(action) and any(curve.data_path == "rigid_body.kinematic" for curve in curves.all_in(action))


class Ignore(OfSimulated, Closed, Panel):
    bl_idname = "MANYWORLDS_PT_ignore"
    bl_label = "Passes Through"

    def draw(self, context: Context) -> None:
        passing(self.layout, tools.body_of(context).manyworlds)


def passing(layout: UILayout, own: bpy.types.PropertyGroup) -> None:
    fields(layout, own, "ignore", "ignore_collection")
    optional(layout, own, "ignore_ends", "ignore_until")


class Copies(OfSimulated, Closed, Panel):
    bl_idname = "MANYWORLDS_PT_copies"
    bl_label = "Copies"

    def draw(self, context: Context) -> None:
        own = tools.body_of(context).manyworlds
        are_many = own.has_copies
        fields(self.layout, own, "pattern")
        if own.pattern in patterns.SETTINGS:
            fields(self.layout, own, *patterns.SETTINGS[own.pattern])
            optional(self.layout, own, "has_gap", "gap")
        else:
            fields(self.layout, own, "count", *(["region", "layout", "turns_at_random"] if are_many else []))
            if not own.region:
                self.layout.operator(tools.AddRegion.bl_idname, icon="CUBE")
        fields(self.layout, own, "is_born", own.is_born and "born", own.is_born and are_many and "last_born")
        if are_many:
            self.layout.operator(operators.ShowCopies.bl_idname, icon="MOD_ARRAY")


class Joint(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_joint"
    bl_label = "Joint"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.rigid_body_constraint)

    def draw(self, context: Context) -> None:
        fields(self.layout, context.object.manyworlds, "limit_bounce")


class Target(InSidebar, Panel):
    bl_idname = "MANYWORLDS_PT_target"
    bl_label = "Target"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.type == "EMPTY")

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.object.manyworlds.target, "enabled", text="")

    def draw(self, context: Context) -> None:
        layout, target = self.layout, context.object.manyworlds.target
        layout.active = target.enabled
        fields(layout, target, not target.collection and "body", "collection")
        if not targets.is_target(context.object):
            return
        is_ragdoll = not target.collection and target.body.manyworlds.is_ragdoll
        if is_ragdoll and not target.any_limb:
            _column(layout).prop_search(target, "bone", target.body.data, "bones")
        fields(layout, target, is_ragdoll and "any_limb")
        _breakage(layout, context.scene, target)
        is_group = target.piece in ("ANY", "REGION") and (
            bool(target.collection)
            or target.body.manyworlds.has_copies
            or targets.is_of_a_whole(target)
            or (is_ragdoll and target.any_limb)
        )
        is_bounce, has_frame = target.when in targets.AT_BOUNCE, target.when in targets.ON_FRAME
        fields(layout, target, is_group and not targets.is_series(target) and "each", "is_avoided")
        fields(layout, target, "when", is_bounce and "bounce", has_frame and "frame")
        if is_group and has_frame:
            optional(layout, target, "has_beat", "beat")
        optional(layout, target, "counts_bounces", "bounces")
        optional(layout, target, "counts_turns", "turns")
        fields(layout, target, "place", *OF_PLACE.get(target.place, ()))
        fields(
            layout,
            target,
            "turn",
            target.turn == "FACING" and "axis",
            target.turn in targets.ANGLED and "angle",
        )
        fields(layout, target, "sight", *(["share", "through"] if target.sight == "VISIBLE" else []))
        _hits(layout, target)


def _breakage(layout: UILayout, scene: bpy.types.Scene, target: bpy.types.PropertyGroup) -> None:
    """Shown only if its bodies can break, or while it asks that they do."""
    bodies = set(target.collection.all_objects if target.collection else [target.body])
    is_set = (target.piece, target.breakage, target.counts_parts) != ("ANY", "ANY", False)
    if not is_set and bodies.isdisjoint(fractures.breakable(scene)):
        return
    fields(layout, target, "piece", *OF_PIECE.get(target.piece, ()))
    fields(layout, target, "breakage", *OF_BREAKAGE.get(target.breakage, ()))
    if target.breakage != "WHOLE":
        optional(layout, target, "counts_parts", "parts")


def _hits(layout: UILayout, target: bpy.types.PropertyGroup) -> None:
    for index, hit in enumerate(target.hits):
        row = _column(layout).row(align=True)
        row.prop(hit, "body")
        row.operator(tools.ChangeHits.bl_idname, text="", icon="X").remove = index
    layout.operator(tools.ChangeHits.bl_idname, icon="ADD")
    fields(layout, target, len(target.hits) > 1 and "in_order")
    if target.hits and not (target.in_order and len(target.hits) > 1):
        optional(layout, target, "counts_hits", "times")


class Paint(Closed, Panel):
    bl_idname = "MANYWORLDS_PT_paint"
    bl_label = "Paint"

    def draw(self, context: Context) -> None:
        settings = context.scene.manyworlds
        fields(self.layout, settings, "picture_empty", not settings.picture_empty and "picture", "painted")
        optional(self.layout, settings, "has_picture_frame", "picture_frame")
        self.layout.operator(tools.KeepTextures.bl_idname, icon="TEXTURE")


class Actions(Closed, Panel):
    bl_idname = "MANYWORLDS_PT_actions"
    bl_label = "Actions"

    def draw(self, context: Context) -> None:
        fields(self.layout, context.scene.manyworlds, "action_name", "action_count")
        self.layout.operator(operators.MakeActions.bl_idname, icon="ACTION")
        self.layout.operator(operators.TakesAsActions.bl_idname, icon="SOLO_ON")


class Options(Closed, Panel):
    bl_idname = "MANYWORLDS_PT_options"
    bl_label = "Options"

    def draw(self, context: Context) -> None:
        settings = context.scene.manyworlds
        impacts = ["impact_normal", "impact_bounce"] if settings.has_impact_limits else []
        fields(self.layout, settings, "seed", "seconds", "subframes", "has_impact_limits", *impacts)
        fields(self.layout, settings, "folder", "approved")


CLASSES = (Takes, Main, Take, Report, Body, Throw, Ignore, Copies, Joint, Target, Paint, Actions, Options)
