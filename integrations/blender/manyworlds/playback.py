"""What the scene is like on each simulated frame, whether keys, NLA strips or drivers change it.

Blender uses a setting's value on a frame for the step that ends on that frame.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from types import SimpleNamespace
from typing import Any, TypeVar

import bpy

from . import space
from .program import Failure

T = TypeVar("T")
# The first and the last time of it, as a shot has them.
Span = list[str]


class Playback:
    """Each `watch` returns a list, which `play` then fills with a value for each frame."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.scene, self.frames = scene, space.frames(scene)
        self._watched: list[tuple[Callable[[], Any], list[Any]]] = []

    def watch(self, read: Callable[..., T], *arguments: object) -> list[T]:
        values: list[T] = []
        self._watched.append((lambda: read(*arguments), values))
        return values

    def watch_settings(self, owner: bpy.types.bpy_struct) -> list[Any]:
        """Copies of all its properties."""
        if owner.id_data.animation_data:
            return self.watch(_copy, owner)
        return [_copy(owner)] * len(self.frames)

    def play(self) -> None:
        """It ends on the first frame."""
        space.rewind(self.scene)
        for frame in self.frames:
            self.scene.frame_set(frame)
            for read, values in self._watched:
                # Most things never change, and then one value serves for all the frames.
                value = read()
                values.append(values[-1] if values and values[-1] == value else value)
        space.rewind(self.scene)

    def runs(self, values: Sequence[T]) -> Iterator[tuple[T, int, int]]:
        """Each value that lasts for some steps, with the frames that those lie between."""
        for value, run in groupby(zip(self.frames[1:], values[1:], strict=True), key=lambda it: it[1]):
            frames = [frame for frame, _ in run]
            yield value, frames[0] - 1, frames[-1]

    def span(self, start: float, end: int) -> Span:
        """One that lasts to the end stays the same when the scene is made longer."""
        return [space.time_of(start), "end" if end == self.frames[-1] else space.time_of(end)]

    def timed(self, name: str, tables: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """From a table for each frame, which may be empty: one for each run, with the time for which it acts."""
        runs = list(self.runs(tables))
        timed: list[dict[str, Any]] = []
        for table, start, end in runs:
            if table:
                own = f"{name} from {start}" if timed else name
                timed.append({"name": own, **table} | ({"during": self.span(start, end)} if runs[1:] else {}))
        return timed

    def keyed(self, key: str, values: list[Any]) -> Any:
        """One value, or keyframes in the middles of the steps, so that each step gets its due."""
        return space.keyed(key, self.frames[0] + 0.5, values[1:])


def steady(owner: bpy.types.bpy_struct, settings: list[Any], name: str) -> Any:
    """The value of a setting that a shot has only one of."""
    values: set[Hashable] = {getattr(it, name) for it in settings[1:]}
    if len(values) > 1:
        label = owner.bl_rna.properties[name].name
        raise Failure(
            f'{label} changes on "{owner.id_data.name}", and manyworlds has one value for the whole shot: '
            "clear its keys or its driver, or solve up to the change and use Start From This Frame"
        )
    return values.pop()


def _copy(owner: bpy.types.bpy_struct) -> SimpleNamespace:
    properties = (it for it in owner.bl_rna.properties if it.type != "COLLECTION")
    values = ((it, getattr(owner, it.identifier)) for it in properties)
    return SimpleNamespace(
        **{it.identifier: tuple(value) if getattr(it, "is_array", False) else value for it, value in values}
    )
