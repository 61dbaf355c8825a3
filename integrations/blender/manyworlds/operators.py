"""The buttons. Each that changes the scene is one undo step."""

# Blender declares a property with a call where a type would be.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Operator

from . import shot, take
from .program import Failure, Run

# A studio that cannot start says so sooner than this.
STUDIO_START_SECONDS = 0.5
POLL_SECONDS = 0.1


def _attempt(operator: Operator, work: Callable[[], Iterable[str]]) -> set[str]:
    """Reports the warnings that the work returns, or its failure."""
    try:
        for warning in work():
            operator.report({"WARNING"}, warning)
    except (Failure, OSError) as failure:
        operator.report({"ERROR"}, str(failure))
        return {"CANCELLED"}
    return {"FINISHED"}


def _is_ready(context: Context) -> bool:
    """In edit mode a mesh's changes are not yet on the object."""
    return context.mode == "OBJECT" and Solve.search is None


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
        return _is_ready(context)

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: self._send(context.scene))

    def _send(self, scene: bpy.types.Scene) -> list[str]:
        path, warnings = shot.write(scene)
        if path not in Send.studios or not Send.studios[path].is_running():
            studio = Send.studios[path] = Run("studio", path)
            if not studio.is_running(STUDIO_START_SECONDS):
                studio.finish()
        self.report({"INFO"}, f"Sent as {path}")
        return warnings


class Bring(Operator):
    bl_idname = "manyworlds.bring"
    bl_label = "Bring Take Back"
    bl_description = "Key the objects with the take that was last saved in the studio"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    filepath: StringProperty(description="A take. If this is empty, the newest", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_ready(context)

    def execute(self, context: Context) -> set[str]:
        return _attempt(self, lambda: self._bring(context.scene))

    def _bring(self, scene: bpy.types.Scene) -> list[str]:
        stores = [Path(bpy.path.abspath(self.filepath)).absolute()] if self.filepath else shot.takes(scene)
        if not stores:
            raise Failure("There is no take yet: choose a world in the studio, and save")
        warnings = take.apply(scene, stores[0])
        self.report({"INFO"}, f'Keyed with "{stores[0].stem}"')
        return warnings


class Search:
    """One run of `manyworlds solve`. Its take is kept beside the shot, where the studio finds it too."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        path, self.warnings = shot.write(scene)
        if not shot.has_goals(path):
            raise Failure("There is nothing to solve for: select a body, and press Add Target")
        # By name, since an undo during the search replaces the scene.
        self.scene, self.seconds = scene.name, scene.manyworlds.seconds
        folder = shot.takes_folder(scene)
        folder.mkdir(exist_ok=True)
        self.store = next(it for number in count(1) if not (it := folder / f"Solve {number}.worlds").exists())
        self.run = Run(
            "solve",
            path,
            "-o",
            self.store,
            "--seed",
            scene.manyworlds.seed,
            "--seconds",
            self.seconds,
            "--json",
        )
        self.cancelled = False

    def progress(self) -> tuple[float, str]:
        """The share of its time that it has used, and how near it has come."""
        lines = [line for line in self.run.messages() if line[:1].isdigit()]
        return min(self.run.seconds() / self.seconds, 1.0), lines[-1] if lines else "Solving"

    def cancel(self) -> None:
        self.cancelled = True
        self.run.cancel()

    def finish(self) -> list[str]:
        """Waits for it, and keys the objects with the closest world, whether or not that meets the goals."""
        result = self.run.json()
        if self.scene not in bpy.data.scenes:
            raise Failure(f'The scene "{self.scene}" is gone. The take is in {self.store}')
        warnings = self.warnings + self.run.warnings() + take.apply(bpy.data.scenes[self.scene], self.store)
        misses = [
            f"{goal['goal']}: {goal['description']}"
            for goal in result["worlds"][0]["goals"]
            if not goal["met"]
        ]
        return (
            warnings
            if result["met"]
            else [*warnings, f"This is the closest that was found. {'; '.join(misses)}"]
        )


class Solve(Operator):
    bl_idname = "manyworlds.solve"
    bl_label = "Solve"
    bl_description = "Find a motion that meets every target, and key the objects with it"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    # The one that is under way in the background.
    search: ClassVar[Search | None] = None

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_ready(context)

    @staticmethod
    def stop() -> None:
        if Solve.search:
            Solve.search.cancel()

    def execute(self, context: Context) -> set[str]:
        """For scripts: it returns when the keys are there."""
        return _attempt(self, lambda: Search(context.scene).finish())

    def invoke(self, context: Context, _event: Event) -> set[str]:
        def start() -> list[str]:
            Solve.search = Search(context.scene)
            return []

        if _attempt(self, start) == {"CANCELLED"}:
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        search = Solve.search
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
        Solve.stop()
        Solve.search = None
        context.window_manager.event_timer_remove(self._timer)
        _show(context, None)


def _show(context: Context, status: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(status)
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D":
            area.tag_redraw()


class Cancel(Operator):
    bl_idname = "manyworlds.cancel"
    bl_label = "Cancel"
    bl_description = "Stop solving, and key nothing"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return Solve.search is not None

    def execute(self, _context: Context) -> set[str]:
        Solve.stop()
        return {"FINISHED"}


class Clear(Operator):
    bl_idname = "manyworlds.clear"
    bl_label = "Clear Take"
    bl_description = "Give the objects their own animation and rigid-body settings back"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_ready(context) and bool(take.keyed(context.scene))

    def execute(self, context: Context) -> set[str]:
        take.clear(context.scene)
        return {"FINISHED"}


class AddTarget(Operator):
    bl_idname = "manyworlds.add_target"
    bl_label = "Add Target"
    bl_description = "Add an empty at the 3D cursor, for the active body to reach"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_ready(context) and bool(context.object and context.object.rigid_body)

    def execute(self, context: Context) -> set[str]:
        body, scene = context.object, context.scene
        empty = bpy.data.objects.new(f"{body.name} target", None)
        empty.empty_display_type, empty.empty_display_size = "ARROWS", max(body.dimensions)
        empty.location = scene.cursor.location
        empty.manyworlds.target.body, empty.manyworlds.target.frame = body, scene.frame_current
        context.collection.objects.link(empty)
        for selected in context.selected_objects:
            selected.select_set(False)
        empty.select_set(True)
        context.view_layer.objects.active = empty
        return {"FINISHED"}


CLASSES = (Send, Bring, Solve, Cancel, Clear, AddTarget)
