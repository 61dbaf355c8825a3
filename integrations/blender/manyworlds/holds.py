"""The frames before a release, on which a body keeps its own values and its constraints stay live."""

from dataclasses import dataclass

import bpy

from . import curves, keys, rotations, space, state
from .tracks import Track

# A take's pose within this share of the scene's is the scene's own, but for rounding.
UNCHANGED = 1e-5
# The constraints let go this many frames after the last held one. Blender merges keys under 0.01 apart.
SWITCH = 0.02


@dataclass
class Hold:
    # The last frame of it.
    end: float
    # Of each property that places the object.
    channels: keys.Channels


def find(scene: bpy.types.Scene, tracks: dict[bpy.types.Object, Track]) -> dict[bpy.types.Object, Hold]:
    """For as long as each held object is where its track has it. It plays the scene, which must have no take."""
    held = {
        # The last key is left for what follows the hold.
        it: dict(zip(track.frames[:-1], track.poses, strict=False))
        for it, track in tracks.items()
        if it.manyworlds.is_held or (it.rigid_body and it.rigid_body.kinematic)
    }
    values: dict[bpy.types.Object, keys.Channels] = {it: {} for it in held}
    ends = {}
    for frame in sorted({frame for poses in held.values() for frame in poses}):
        if not held:
            break
        space.go_to(scene, frame)
        for it in [it for it in held if frame in held[it]]:
            # A shot has the scene's poses on whole frames only.
            if frame % 1 == 0:
                pose = held[it][frame] @ space.stretch_of(it.matrix_world).to_4x4()
                if not space.is_near(it.matrix_world, pose, UNCHANGED):
                    del held[it]
                    continue
                ends[it] = frame
            live = [path for path, constraint in state.influences(it).items() if not constraint.mute]
            for path in ("location", rotations.path_of(it), "scale", *state.DELTAS, *live):
                values[it].setdefault(path, {})[frame] = curves.value_of(it, path)
    # A take's keys allow for one value of each delta.
    return {
        it: _cut(values[it], end)
        for it, end in ends.items()
        if all(keys.is_steady(values[it][path].values()) for path in state.DELTAS)
    }


def _cut(values: keys.Channels, end: float) -> Hold:
    paths = [path for path in values if path not in state.DELTAS]
    return Hold(end, {path: {at: it for at, it in values[path].items() if at <= end} for path in paths})


def after(hold: Hold, track: Track) -> Track:
    """The rest of a track, from the moment at which the constraints let go."""
    last = track.frames.index(hold.end)
    later = [key for key, frame in enumerate(track.frames) if frame > hold.end + 2 * SWITCH]
    rest = Track([track.frames[key] for key in later], [track.poses[key] for key in later])
    if later:
        wait = SWITCH if any(path.startswith("constraints[") for path in hold.channels) else 0
        rest.poses.insert(0, track.poses[last].lerp(rest.poses[0], wait / (rest.frames[0] - hold.end)))
        rest.frames.insert(0, hold.end + wait)
    return rest


def write(it: bpy.types.Object, hold: Hold, channels: keys.Channels) -> None:
    """Keys the hold, and then the channels that follow it."""
    constraints = {path: each for path, each in state.influences(it).items() if path in hold.channels}
    free = channels | {path: dict.fromkeys(channels["location"], (0.0,)) for path in constraints}
    whole = {path: dict(sorted((free[path] | hold.channels[path]).items())) for path in free}
    # The object's own values mean something else once its constraints have let go, so they jump there.
    keys.write(it, whole, [hold.end] if constraints else [])
    for constraint in constraints.values():
        constraint.mute = False
