"""Putting a take on the scene's own objects as keyframes, and taking it off again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from mathutils import Matrix, Vector

from . import coats, copies, curves, holds, ids, keys, layers, parts, pieces, rotations, space, state, tracks
from .falls import Fall
from .program import Failure
from .space import ancestry, rewind
from .state import State
from .tracks import Track

VISIBILITY = ("hide_viewport", "hide_render")


def keyed(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [it for it in scene.objects if it.manyworlds.before_take]


def store_of(scene: bpy.types.Scene) -> Path:
    """That of the take on the objects."""
    store = Path(bpy.path.abspath(scene.manyworlds.take))
    if not store.is_file():
        raise Failure(f"The take's file, {store}, is gone: solve again, or bring a take back")
    return store


def portable(store: Path) -> str:
    """Relative to the .blend file if it is below that, so that the two can move together."""
    is_below = bpy.data.filepath and store.is_relative_to(Path(bpy.data.filepath).parent)
    return bpy.path.relpath(str(store)) if is_below else str(store)


@contextmanager
def set_aside(scene: bpy.types.Scene) -> Iterator[None]:
    """Inside this, the scene's own objects are as they were before any take."""
    for it in keyed(scene):
        state.check_unlocked(it)
    states = {it: State.in_take(it) for it in keyed(scene) if not it.manyworlds.copy_name}
    try:
        for it in states:
            State.before_take(it).put_on(it)
        yield
    finally:
        for it, then in states.items():
            then.put_on(it)


def clear(scene: bpy.types.Scene) -> None:
    for it in keyed(scene):
        state.check_unlocked(it)
    for it in keyed(scene):
        state.give_back(it)
    copies.remove(scene)
    scene.manyworlds.take = ""
    scene.manyworlds.report.clear()


def apply(scene: bpy.types.Scene, store: Path) -> list[str]:
    """Replaces any earlier take, and returns warnings. If it fails, nothing has changed."""
    motion, warnings = tracks.read(scene, store)
    warnings += put_on(scene, motion, store.stem)[1]
    scene.manyworlds.take = portable(store)
    return warnings


def with_pieces(motion: dict[str, Track]) -> dict[str, Track]:
    return motion | {name: own for track in motion.values() for name, (_, own) in track.pieces.items()}


def put_on(
    scene: bpy.types.Scene, motion: dict[str, Track], name: str
) -> tuple[dict[str, list[bpy.types.Object]], list[str]]:
    """Returns each body's object with those below it, and warnings."""
    originals = copies.originals(scene, motion)
    if not originals:
        raise Failure(f'No body that moves in "{name}" is an object of this scene')
    warnings = [f'"{body}" is not in this scene' for body in sorted(motion.keys() - originals.keys())]
    falls = [Fall(it, motion[body]) for body, it in originals.items() if motion[body].limbs]
    with space.scrubbing(scene):
        clear(scene)
        ids.keep(ids.of_objects(scene))
        cast = copies.make(scene, originals)
        wholes = {body: family for body, family in cast.items() if motion[body].pieces}
        if wholes:
            rewind(scene)
            cast |= pieces.make(scene, wholes, motion)
            motion = with_pieces(motion)
        moved = {
            family[0]: motion[body] for body, family in cast.items() if _is_moved(family[0], motion[body])
        }
        moved |= _led_in(scene, moved) if moved else {}
        for fall in falls:
            fall.read_clip(scene)
        rigs = [fall.it for fall in falls]
        born = [it for body, family in cast.items() if motion[body].unborn or body in wholes for it in family]
        mixed = layers.mixed_values(scene, [*moved, *born, *rigs])
        rewind(scene)
        scales = {it: space.scale_of(originals.get(body, it).matrix_world) for body, (it, *_) in cast.items()}
        held = holds.find(scene, moved)
        rewind(scene)
        # Its other curves must play on as they did, though the take's action no longer mixes with anything.
        for (it, path), column in mixed.items():
            state.borrow(it, name, [*state.TRANSFORMS, *state.DELTAS, *state.influences(it)])
            keys.write(it, {path: column})
        rewind(scene)
        # Parents come first, so that their keys are there when their children's are worked out.
        for depth in sorted({len(ancestry(it)) for it in (*moved, *rigs)}):
            level = {it: track for it, track in moved.items() if len(ancestry(it)) == depth}
            warnings += _key_level(scene, level, scales, held, name) if level else []
            for fall in falls:
                if len(ancestry(fall.it)) == depth:
                    fall.key(scene, name)
        for body, family in cast.items():
            _key_visibility(family, motion[body], name)
            _paint(family, motion[body], name)
    return cast, warnings


def _is_moved(it: bpy.types.Object, track: Track) -> bool:
    """A ragdoll keeps its own transform, and so does a passive body that breaks."""
    return not track.limbs and not (track.pieces and it.rigid_body and it.rigid_body.type == "PASSIVE")


def _led_in(scene: bpy.types.Scene, moved: dict[bpy.types.Object, Track]) -> dict[bpy.types.Object, Track]:
    """The tracks of those that move by themselves before the simulation starts, with that motion in front."""
    first = int(min(track.frames[0] for track in moved.values()))
    frames = [float(frame) for frame in range(scene.frame_start, min(first, scene.frame_end) + 1)]
    poses: dict[bpy.types.Object, list[Matrix]] = {it: [] for it in moved if not it.manyworlds.has_copies}
    for frame in frames if len(frames) > 1 else ():
        space.go_to(scene, frame)
        for it, own in poses.items():
            own.append(space.pose_of(it.matrix_world))
    return {
        it: Track(frames[:-1] + moved[it].frames, own[:-1] + moved[it].poses)
        for it, own in poses.items()
        if any(pose != own[0] for pose in own)
    }


def _key_level(
    scene: bpy.types.Scene,
    level: dict[bpy.types.Object, Track],
    scales: dict[bpy.types.Object, Vector],
    held: dict[bpy.types.Object, holds.Hold],
    name: str,
) -> list[str]:
    """Of objects none of which is below another. `scales` are those that they must have in the world."""
    for it in level:
        state.borrow(it, name, [*state.TRANSFORMS, *state.DELTAS, *state.influences(it)])
        state.cut_loose(it)
        # It still pushes whatever Blender goes on simulating. Left active, it would make any body below it lag.
        if it.rigid_body:
            it.rigid_body.type, it.rigid_body.kinematic = "PASSIVE", True
        state.pin(it)
    free = {it: holds.after(held[it], track) for it, track in level.items() if it in held}
    frames = {frame for track in (*level.values(), *free.values()) for frame in track.frames}
    parents, warnings = _parent_matrices(scene, list(level), sorted(frames)), []
    for it, track in level.items():
        # A new parent inverse would give the held values another meaning.
        hold = (
            held[it]
            if it in free and free[it].frames and keys.is_even(parents[it][free[it].frames[0]])
            else None
        )
        track, rotation = free[it] if hold else track, rotations.path_of(it)
        above = keys.even_out(it, [parents[it][frame] for frame in track.frames])
        sized = Matrix.Diagonal(scales[it]).to_4x4()
        bases = {
            frame: up.inverted_safe() @ pose @ sized
            for frame, up, pose in zip(track.frames, above, track.poses, strict=True)
        }
        if hold:
            holds.write(it, hold, keys.channels(it, bases, hold.channels[rotation][hold.end]))
        else:
            keys.write(it, keys.channels(it, bases, curves.value_of(it, rotation)))
        if any(map(keys.is_sheared, bases.values())):
            warnings.append(f'"{it.name}" is distorted, since the scale of its parent changes unevenly')
    return warnings


def _parent_matrices(
    scene: bpy.types.Scene, objects: list[bpy.types.Object], frames: list[float]
) -> dict[bpy.types.Object, dict[float, Matrix]]:
    """For each frame, all that comes before an object's own transform. This holds for bones as parents too."""
    matrices = {it: dict.fromkeys(frames, Matrix.Identity(4)) for it in objects}
    for frame in frames if objects[0].parent else ():
        space.go_to(scene, frame)
        for it in objects:
            matrices[it][frame] = it.matrix_world @ it.matrix_basis.inverted_safe()
    return matrices


def _key_visibility(family: list[bpy.types.Object], track: Track, name: str) -> None:
    """It is hidden until it is born, and once it is broken. What the artist has hidden, as a collider is, stays so."""
    first, broken = track.frames[0], track.broken
    born = dict.fromkeys(track.frames[track.unborn : track.unborn + 1], False)
    for it in family:
        hidden = {first: bool(track.unborn)} | born
        # Only surfaces are cut: a light on it shines on.
        if broken is not None and it.type in parts.SURFACES:
            hidden = {frame: value for frame, value in hidden.items() if frame < broken} | {broken: True}
        if any(hidden.values()):
            paths = [path for path in VISIBILITY if not getattr(it, path)]
            state.borrow(it, name, paths)
            for path in paths:
                curves.key(it, path, list(hidden), [[value] for value in hidden.values()], range(len(hidden)))


def _paint(family: list[bpy.types.Object], track: Track, name: str) -> None:
    for it in family if track.paint else ():
        if it.type == "MESH":
            state.borrow(it, name, ["color"])
            curves.remove(it, ["color"])
            it.color = coats.linear(track.paint)
            coats.wear(it, True)
