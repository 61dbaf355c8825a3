"""The frames before a release, on which a body keeps its own values and its constraints stay live."""

from dataclasses import dataclass, field

import bpy

from . import keys, space, state
from .tracks import Track

# A take's pose within this share of the scene's is the scene's own, but for rounding.
UNCHANGED = 1e-5
# The constraints let go this many frames after the last held one. Blender merges keys under 0.01 apart.
SWITCH = 0.02


@dataclass
class Hold:
    frames: list[float] = field(default_factory=list)
    # Of each property that places the object, on each of those frames.
    channels: keys.Channels = field(default_factory=dict)


def find(scene: bpy.types.Scene, tracks: dict[bpy.types.Object, Track]) -> dict[bpy.types.Object, Hold]:
    """For as long as each held object is where its track has it. It plays the scene, which must have no take."""
    holds = {
        it: Hold() for it in tracks if it.manyworlds.is_held or (it.rigid_body and it.rigid_body.kinematic)
    }
    held, ends = list(holds), dict.fromkeys(holds, 0)
    # Every track has the same frames. The last is left for what follows the hold.
    for key, frame in enumerate(next(iter(tracks.values())).frames[:-1]):
        if not held:
            break
        space.go_to(scene, frame)
        for it in list(held):
            # A shot has the scene's poses on whole frames only.
            if frame % 1 == 0:
                pose = tracks[it].poses[key] @ space.stretch_of(it.matrix_world).to_4x4()
                if not space.is_near(it.matrix_world, pose, UNCHANGED):
                    held.remove(it)
                    continue
                ends[it] = key + 1
            live = [path for path, constraint in state.influences(it).items() if not constraint.mute]
            holds[it].frames.append(frame)
            for path in ("location", keys.rotation_path(it), "scale", *state.DELTAS, *live):
                holds[it].channels.setdefault(path, []).append(state.value_of(it, path))
    return {it: _cut(hold, ends[it]) for it, hold in holds.items() if ends[it] and _has_steady_deltas(hold)}


def _has_steady_deltas(hold: Hold) -> bool:
    """A take's keys allow for one value of each."""
    return all(keys.is_steady(hold.channels[path]) for path in state.DELTAS)


def _cut(hold: Hold, count: int) -> Hold:
    channels = {path: values[:count] for path, values in hold.channels.items() if path not in state.DELTAS}
    return Hold(hold.frames[:count], channels)


def after(hold: Hold, track: Track) -> Track:
    """The rest of a track, from the moment at which the constraints let go."""
    last = len(hold.frames) - 1
    later = [
        key for key in range(last + 1, len(track.frames)) if track.frames[key] > hold.frames[-1] + 2 * SWITCH
    ]
    rest = Track([track.frames[key] for key in later], [track.poses[key] for key in later])
    if later and any(path.startswith("constraints[") for path in hold.channels):
        rest.poses.insert(
            0, track.poses[last].lerp(rest.poses[0], SWITCH / (rest.frames[0] - hold.frames[-1]))
        )
        rest.frames.insert(0, hold.frames[-1] + SWITCH)
    return rest


def write(it: bpy.types.Object, hold: Hold, frames: list[float], channels: keys.Channels) -> None:
    """Keys the hold, and then the channels that follow it on their frames."""
    constraints = {path: each for path, each in state.influences(it).items() if path in hold.channels}
    # The object's own values mean something else once its constraints have let go, so they jump there.
    steps = [len(hold.frames) - 1] if constraints else []
    free = channels | {path: [[0.0]] * len(frames) for path in constraints}
    keys.write(it, hold.frames + frames, {path: hold.channels[path] + free[path] for path in free}, steps)
    for constraint in constraints.values():
        constraint.mute = False
