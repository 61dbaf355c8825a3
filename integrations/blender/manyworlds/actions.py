"""Several worlds as named actions, each ending where it comes to rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy

from . import report, state, take, tracks

# Holds the name of the set that an action belongs to, so that making that set again replaces it.
SET = "manyworlds_set"


@dataclass
class Clip:
    name: str
    store: Path
    # Which of the store's worlds, unless it has only one.
    world: int | None = None


def numbered(name: str, store: Path, worlds: Sequence[int]) -> list[Clip]:
    digits = max(len(str(len(worlds))), 2)
    return [Clip(f"{name}_{number:0{digits}}", store, world) for number, world in enumerate(worlds, 1)]


def make(scene: bpy.types.Scene, name: str, clips: list[Clip]) -> list[str]:
    """Stashes each on its object, in an NLA track of the clip's name, and leaves the first playing."""
    motions, warnings = [], []
    for clip in clips:
        motion, doubts = tracks.read(scene, clip.store, clip.world, trim=True)
        motions.append(motion)
        warnings += [f"{clip.name}: {doubt}" for doubt in doubts]

    # Copies are made afresh for each world, so an object is known by its body and its place in the family.
    made: list[tuple[Clip, str, int, bpy.types.Action]] = []
    for clip, motion in reversed(list(zip(clips, motions, strict=True))):
        cast, doubts = take.put_on(scene, motion, clip.name)
        warnings += [doubt for doubt in doubts if doubt not in warnings]
        every = take.with_pieces(motion)
        for body, family in cast.items():
            for index, it in enumerate(family):
                if it.manyworlds.before_take:
                    made.append((clip, body, index, _keep(it, every[body].frames)))

    _remove(name)
    is_alone = len(made) == len(clips)
    for clip, body, index, action in reversed(made):
        it = cast[body][index] if body in cast else None
        action.name, action[SET] = clip.name if is_alone else f"{clip.name} {it.name if it else body}", name
        if it:
            _stash(it, action, clip.name)
    lengths = [round(last - first) + 1 for first, last in (entry[3].frame_range for entry in made)]
    names = ", ".join(clip.name for clip in clips)
    report.add(scene, "ACTION", f"{len(clips)} made, of {min(lengths)} to {max(lengths)} frames", names)
    return warnings


def _keep(it: bpy.types.Object, frames: list[float]) -> bpy.types.Action:
    """Its action, which is then no longer the take's to delete."""
    action = it.animation_data.action
    del action[state.MARK]
    action.use_fake_user = action.use_frame_range = True
    action.frame_end, action.frame_start = frames[-1], frames[0]
    return action


def _stash(it: bpy.types.Object, action: bpy.types.Action, name: str) -> None:
    """As Blender's own Stash does. Exporters to games take such tracks as clips."""
    track = it.animation_data.nla_tracks.new()
    track.strips.new(name, int(action.frame_start), action)
    track.name, track.mute, track.lock = name, True, True


def _remove(name: str) -> None:
    earlier = [action for action in bpy.data.actions if action.get(SET) == name]
    for it in bpy.data.objects:
        for track in list(it.animation_data.nla_tracks) if it.animation_data and not it.library else ():
            if len(track.strips) == 1 and track.strips[0].action in earlier:
                it.animation_data.nla_tracks.remove(track)
    for action in earlier:
        bpy.data.actions.remove(action)
