"""The buttons that run the program or handle its takes. Each that changes the scene is one undo step."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Operator

from . import actions, restart, shot, take, targets
from .program import Failure, Run
from .searches import Search, Solving, Varying

# A studio that cannot start says so sooner than this.
STUDIO_START_SECONDS = 0.5
POLL_SECONDS = 0.1


def _attempt(operator: Operator, work: Callable[[], Iterable[str] | None]) -> set[str]:
    """Reports the warnings that the work returns, or its failure."""
    try:
        for warning in work() or ():
            operator.report({"WARNING"}, warning)
    except (Failure, OSError) as failure:
        operator.report({"ERROR"}, str(failure))
        return {"CANCELLED"}
    return {"FINISHED"}


def is_ready(context: Context) -> bool:
    """In edit mode a mesh's changes are not yet on the object."""
    return context.mode == "OBJECT" and InBackground.search is None


class Undoable:
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context)


class Send(Operator):
    bl_idname = "manyworlds.send"
    bl_label = "Send to Studio"
    bl_description = (
        "Open the rigid bodies, constraints, animation, cameras and targets in the manyworlds studio"
    )

    # A studio reloads its shot when that changes, so each shot needs only one.
    studios: ClassVar[dict[Path, Run]] = {}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context)

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: self._send(context.scene))

    def _send(self, scene: bpy.types.Scene) -> list[str]:
        path, warnings = shot.write(scene)
        if path not in Send.studios or not Send.studios[path].is_running():
            studio = Send.studios[path] = Run("studio", path)
            if not studio.is_running(STUDIO_START_SECONDS):
                studio.result()
        self.report({"INFO"}, f"Sent as {path}")
        return warnings


class Bring(Undoable, Operator):
    bl_idname = "manyworlds.bring"
    bl_label = "Bring Take Back"
    bl_description = "Key the objects with the take that was last saved in the studio"

    filepath: StringProperty(description="A take. If this is empty, the newest", options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: self._bring(context.scene))

    def _bring(self, scene: bpy.types.Scene) -> list[str]:
        stores = [Path(bpy.path.abspath(self.filepath)).absolute()] if self.filepath else shot.takes(scene)
        if not stores:
            raise Failure("There is no take yet: choose a world in the studio, and save")
        warnings = take.apply(scene, shot.lasting(stores[0]))
        self.report({"INFO"}, f'Keyed with "{stores[0].stem}"')
        return warnings


class Plain(Undoable):
    """A button that keys the scene as it plays with nothing varied."""

    # Operator has it.
    report: Callable[[set[str], str], None]

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: self._show(context.scene))

    def _show(self, scene: bpy.types.Scene) -> list[str]:
        path, warnings = shot.write(scene)
        store = shot.new_take(scene, "Plain")
        run = Run("simulate", path, "-o", store)
        run.result()
        return warnings + run.warnings() + take.apply(scene, store)


class ShowCopies(Plain, Operator):
    bl_idname = "manyworlds.show_copies"
    bl_label = "Show Copies"
    bl_description = "Lay the copies out, and key the scene as it plays with nothing varied"


class ShowPieces(Plain, Operator):
    bl_idname = "manyworlds.show_pieces"
    bl_label = "Show Pieces"
    bl_description = "Cut it, and key the scene as it plays with nothing varied"


class InBackground(Undoable):
    """A button whose search goes on while the artist works."""

    # The one that is under way.
    search: ClassVar[Search | None] = None
    # Operator has it.
    report: Callable[[set[str], str], None]

    @staticmethod
    def begin(scene: bpy.types.Scene) -> Search:
        raise NotImplementedError

    @staticmethod
    def stop() -> None:
        if InBackground.search:
            InBackground.search.cancel()

    def execute(self, context: Context) -> set[str]:
        """For scripts: it returns when the keys are there."""
        return _attempt(self, lambda: self.begin(context.scene).finish())

    def invoke(self, context: Context, _event: Event) -> set[str]:
        def start() -> list[str]:
            InBackground.search = self.begin(context.scene)
            return []

        if _attempt(self, start) == {"CANCELLED"}:
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        search = InBackground.search
        if event.type == "ESC" or search is None or search.cancelled:
            self.cancel(context)
            self.report({"INFO"}, "Cancelled: nothing was keyed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if search.run.is_running():
            _show(context, f"{search.progress()[1]}. Esc cancels")
            return {"PASS_THROUGH"}
        # Other modes have their own undo, which would not hold the keys.
        if context.mode != "OBJECT":
            _show(context, "Solved: the keys come in Object Mode. Esc cancels")
            return {"PASS_THROUGH"}
        self.cancel(context)
        return _attempt(self, search.finish)

    def cancel(self, context: Context) -> None:
        """Blender calls this too, when it closes or loads another file."""
        InBackground.stop()
        InBackground.search = None
        context.window_manager.event_timer_remove(self._timer)
        _show(context, None)


class Solve(InBackground, Operator):
    bl_idname = "manyworlds.solve"
    bl_label = "Solve"
    bl_description = "Find a motion that meets every target, and key the objects with it"

    @staticmethod
    def begin(scene: bpy.types.Scene) -> Search:
        return Solving(scene)


class Carry(InBackground, Operator):
    bl_idname = "manyworlds.carry"
    bl_label = "Carry Approved Take"
    bl_description = "Solve the edited scene, keeping as close to the approved take as physics allows"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context) and bool(context.scene.manyworlds.approved)

    @staticmethod
    def begin(scene: bpy.types.Scene) -> Search:
        return Solving(scene, like=Path(bpy.path.abspath(scene.manyworlds.approved)))


class MakeActions(InBackground, Operator):
    bl_idname = "manyworlds.make_actions"
    bl_label = "Make Actions"
    bl_description = "Make an action of each of several unlike worlds, ending where it comes to rest"

    @staticmethod
    def begin(scene: bpy.types.Scene) -> Search:
        return Varying(scene)


def _show(context: Context, status: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(status)
    for area in context.screen.areas if context.screen else ():
        # Only the sidebar: drawing a heavy scene over and over would take the processor from the search.
        for region in area.regions if area.type == "VIEW_3D" else ():
            if region.type == "UI":
                region.tag_redraw()


class Cancel(Operator):
    bl_idname = "manyworlds.cancel"
    bl_label = "Cancel"
    bl_description = "Stop solving, and key nothing"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return InBackground.search is not None

    def execute(self, _context: Context) -> set[str]:
        InBackground.stop()
        return {"FINISHED"}


class OnTake(Undoable):
    """It needs a take on the objects, whose store is known."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context) and bool(context.scene.manyworlds.take)


class Clear(Undoable, Operator):
    bl_idname = "manyworlds.clear"
    bl_label = "Clear Take"
    bl_description = (
        "Give the objects their own animation and rigid-body settings back, and remove the copies"
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_ready(context) and bool(take.keyed(context.scene))

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: take.clear(context.scene))


class Restart(OnTake, Operator):
    bl_idname = "manyworlds.restart"
    bl_label = "Start From This Frame"
    bl_description = (
        "Make the take's current frame the scene's first: bodies start where they are, at their speed"
    )

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: restart.restart(context.scene))


class Approve(OnTake, Operator):
    bl_idname = "manyworlds.approve"
    bl_label = "Approve Take"
    bl_description = "Remember the take that is on the objects, to carry it onto the scene after later edits"

    def execute(self, context: Context) -> set[str]:
        context.scene.manyworlds.approved = context.scene.manyworlds.take
        return {"FINISHED"}


class BuildOn(OnTake, Operator):
    bl_idname = "manyworlds.build_on"
    bl_label = "Build on This Take"
    bl_description = (
        "Play the take's bodies exactly as they are in every later solve, under any bodies that you add"
    )

    def execute(self, context: Context) -> set[str]:
        settings = context.scene.manyworlds
        settings.layer, settings.approved = settings.take, ""
        for empty in targets.of(context.scene):
            empty.manyworlds.target.enabled = False
        self.report({"INFO"}, "Its targets are switched off: add new bodies, and targets for them")
        return {"FINISHED"}


class TakesAsActions(Undoable, Operator):
    bl_idname = "manyworlds.takes_as_actions"
    bl_label = "Starred Takes as Actions"
    bl_description = "Make an action of each take that is starred in the studio, with the take's name"

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: self._make(context.scene))

    def _make(self, scene: bpy.types.Scene) -> list[str]:
        if not (stores := shot.starred(scene)):
            raise Failure("No take is starred yet: star some worlds in the studio, and save")
        return actions.make(scene, f"takes of {scene.name}", [actions.Clip(it.stem, it) for it in stores])


CLASSES = (
    Send,
    Bring,
    ShowCopies,
    ShowPieces,
    Solve,
    Carry,
    MakeActions,
    Cancel,
    Clear,
    Restart,
    Approve,
    BuildOn,
    TakesAsActions,
)
