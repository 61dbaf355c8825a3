"""Empties as keys."""

from math import degrees

import bpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from . import space
from .bodies import Reader, Table
from .program import Failure

# The kinds of moment that name a frame, and those that are a bounce.
ON_FRAME = ("FRAME", "SETTLES", "BOUNCE_FRAME")
AT_BOUNCE = ("BOUNCE", "BOUNCE_FRAME")
# The picture's axes that each kind of place on screen holds.
ON_SCREEN = {"SCREEN": "xy", "SCREEN_X": "x", "SCREEN_Y": "y"}


def is_target(it: bpy.types.Object) -> bool:
    return it.type == "EMPTY" and bool(it.manyworlds.target.body or it.manyworlds.target.collection)


def of(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those that are switched on."""
    empties = (it for it in scene.objects if is_target(it) and not it.manyworlds.copy_name)
    return sorted((it for it in empties if it.manyworlds.target.enabled), key=lambda it: it.name)


def tables(reader: Reader) -> list[Table]:
    # Blender does not place what is disabled in viewports.
    with space.switched(of(reader.scene), "hide_viewport", False):
        return [_key(reader, empty) for empty in sorted(of(reader.scene), key=reader.id_of)]


def _key(reader: Reader, empty: bpy.types.Object) -> Table:
    scene, target = reader.scene, empty.manyworlds.target
    frame = target.frame if target.when in ON_FRAME else reader.frames[-1]
    names = _names(reader, empty)
    space.check_simulated(scene, frame, f'The target "{empty.name}" is')
    # The empty may itself be animated, and a marker may have switched the camera.
    scene.frame_set(frame)
    conditions = _place(reader, empty) | _turn(scene, empty) | _sight(scene, empty)
    if target.counts_bounces:
        conditions["bounces"] = target.bounces
    if not conditions and target.when in ("END", "FRAME"):
        raise Failure(f'The target "{empty.name}" asks for nothing: give it a place or a turn')

    time = space.time_of(frame)
    moments: dict[str, Table] = {
        "END": {"time": "end"},
        "FRAME": {"time": time},
        "SETTLES": {"settles": time},
        "BOUNCE": {"bounce": target.bounce},
        "BOUNCE_FRAME": {"bounce": target.bounce, "time": time},
    }
    key: Table = {"name": empty.name, "body": names if len(names) > 1 else names[0]}
    return key | ({"all": True} if target.each else {}) | moments[target.when] | conditions


def _names(reader: Reader, empty: bpy.types.Object) -> list[str]:
    """That of a body with copies stands for them all."""
    target = empty.manyworlds.target
    chosen = set(target.collection.all_objects if target.collection else [target.body])
    if names := [it.name for it in reader.bodies if it in chosen and reader.is_simulated(it)]:
        return names
    subject, fault = (target.collection, "has no") if target.collection else (target.body, "is not an")
    raise Failure(f'The target "{empty.name}" is for "{subject.name}", which {fault} active rigid body')


def _camera(scene: bpy.types.Scene, empty: bpy.types.Object) -> bpy.types.Object:
    if not scene.camera or scene.camera.type != "CAMERA":
        raise Failure(f'The target "{empty.name}" looks through the scene\'s camera, and the scene has none')
    return scene.camera


def _place(reader: Reader, empty: bpy.types.Object) -> Table:
    target, origin = empty.manyworlds.target, empty.matrix_world.translation
    if target.place == "ANY":
        return {}
    if target.place in ON_SCREEN:
        camera = _camera(reader.scene, empty)
        if camera.data.type == "PANO":
            raise Failure(
                f'The target "{empty.name}" is on the screen of a panoramic camera: give it a place'
            )
        # The shot's camera has no shift, so the empty must be seen without it too.
        right, up, depth = world_to_camera_view(reader.scene, camera, origin) + _shift(reader.scene, camera)
        if depth <= 0:
            raise Failure(f'The target "{empty.name}" is behind the camera')
        at = {axis: space.rounded(right if axis == "x" else 1 - up) for axis in ON_SCREEN[target.place]}
        within = space.rounded(target.screen_tolerance / 100)
        return {"screen": {"camera": camera.name, "at": at, "within": within}}
    x, y, z = space.direction(origin * reader.unit)
    position = [x, y, z] if target.place == "EXACT" else {"x": x, "z": z}
    return {"position": position, "tolerance": space.rounded(target.tolerance * reader.unit)}


def _shift(scene: bpy.types.Scene, camera: bpy.types.Object) -> Vector:
    """How far the picture's middle is from the camera's axis, in its widths and heights."""
    top_right, _, bottom_left, _ = camera.data.view_frame(scene=scene)
    middle, size = (top_right + bottom_left) / 2, top_right - bottom_left
    return Vector((middle.x / size.x, middle.y / size.y, 0))


def _turn(scene: bpy.types.Scene, empty: bpy.types.Object) -> Table:
    target, turn = empty.manyworlds.target, space.turn_of(empty.matrix_world)
    angle = {"angle": space.rounded(degrees(target.angle))}
    if target.turn == "UP":
        return {"up": space.direction(turn.inverted() @ Vector((0, 0, 1))), **angle}
    if target.turn == "EXACT":
        return {"rotation": space.rotation(turn), **angle}
    if target.turn == "FACING":
        sign, letter = target.axis
        axis = space.direction(float(f"{sign}1") * (letter == it) for it in "XYZ")
        return {"facing": {"axis": axis, "toward": _camera(scene, empty).name}, **angle}
    return {}


def _sight(scene: bpy.types.Scene, empty: bpy.types.Object) -> Table:
    target = empty.manyworlds.target
    lens = target.sight != "ANY" and _camera(scene, empty).data
    if lens and (lens.shift_x or lens.shift_y or lens.type == "PANO"):
        raise Failure(
            f'The target "{empty.name}" asks what a shifted or panoramic camera sees, which manyworlds cannot tell: '
            "set Seen to Either Way, or take the shift off"
        )
    if target.sight == "VISIBLE":
        return {"visible": {"camera": _camera(scene, empty).name, "share": space.rounded(target.share / 100)}}
    return {"hidden": _camera(scene, empty).name} if target.sight == "HIDDEN" else {}
