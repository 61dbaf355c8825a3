"""Texts, meshes and image empties as the places that bodies must fill."""

from typing import Any

import bpy
import numpy as np
from mathutils import Quaternion, Vector

from . import buildup, shapes, space
from .bodies import Reader, Table
from .program import Failure

# What differs from a picture's top left corner by more than this share of a channel is its subject.
CONTRAST = 96 / 255
# Places whose heights differ by less than this lie level, in metres. So does a turn that tilts less, in radians.
LEVEL = 1e-5


def can_be_one(it: bpy.types.Object) -> bool:
    is_picture = it.type == "EMPTY" and it.empty_display_type == "IMAGE"
    return (is_picture or it.type in ("FONT", "MESH")) and not (it.rigid_body or it.manyworlds.copy_name)


def is_one(it: bpy.types.Object) -> bool:
    return can_be_one(it) and bool(it.manyworlds.formation.body or it.manyworlds.formation.collection)


def tables(reader: Reader) -> list[Table]:
    chosen = [it for it in reader.objects if is_one(it) and it.manyworlds.formation.enabled]
    # Blender does not place what is disabled in viewports.
    with space.switched(chosen, "hide_viewport", False):
        return [_table(reader, it) for it in chosen]


def _table(reader: Reader, it: bpy.types.Object) -> Table:
    own = it.manyworlds.formation
    chosen = set(own.collection.all_objects if own.collection else [own.body])
    names = [body.name for body in reader.bodies if body in chosen and reader.is_simulated(body)]
    if not names:
        subject, fault = (own.collection, "has no") if own.collection else (own.body, "is not an")
        raise Failure(f'The formation "{it.name}" is for "{subject.name}", which {fault} active rigid body')
    frame = own.frame if own.has_frame else reader.frames[-1]
    space.check_simulated(reader.scene, frame, f'The formation "{it.name}" is')
    reader.scene.frame_set(frame)
    return {
        "name": it.name,
        "body": names if len(names) > 1 else names[0],
        "time": space.time_of(frame) if own.has_frame else "end",
        **{"FONT": _text, "MESH": _vertices, "EMPTY": _picture}[it.type](reader, it),
        "tolerance": space.rounded(own.tolerance * reader.unit),
    }


def _place(it: bpy.types.Object, point: Any, is_level: bool) -> Table | list[float]:
    """Bodies that rest in level places find their own height."""
    x, y, z = map(space.rounded, point)
    return {"x": x, "z": z} if is_level and not it.manyworlds.formation.has_frame else [x, y, z]


def _vertices(reader: Reader, it: bpy.types.Object) -> Table:
    points = np.unique(shapes.Part.of(it, np.array(it.matrix_world)).vertices * reader.unit, axis=0)
    if not len(points):
        raise Failure(f'The formation "{it.name}" has no vertices')
    is_level = bool(np.ptp(points[:, 1]) < LEVEL)
    return {"places": [_place(it, point, is_level) for point in points]}


def _text(reader: Reader, it: bpy.types.Object) -> Table:
    """Blender's built-in font has no file, so the program's own stands in for it."""
    corners = shapes.Part.of(it, np.identity(4)).vertices @ np.array(space.TO_Y_UP)
    if not len(corners):
        raise Failure(f'The formation "{it.name}" has no letters')
    font = it.data.font
    file = {"font": _file(reader, it, font)} if font and font.filepath != "<builtin>" else {}
    return {"text": it.data.body, **file, **_laid_out(reader, it, corners[:, :2])}


def _picture(reader: Reader, it: bpy.types.Object) -> Table:
    """The program centres and sizes the picture's subject, and not its frame."""
    image = it.data
    if not image or not all(image.size):
        raise Failure(f'The formation "{it.name}" has no picture: open one, in its Data properties')
    file, size = _file(reader, it, image), np.array(image.size)
    pixels = np.empty((size[1], size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    subject = (pixels[..., 3:] >= 0.5).all(axis=2)
    if subject.all():
        subject = (abs(pixels - pixels[-1, 0])[..., :3] > CONTRAST).any(axis=2)
    if not subject.any():
        raise Failure(f'The formation "{it.name}" has a picture that shows nothing')
    inked = np.argwhere(subject)[:, ::-1] + 0.5 + size * np.array(it.empty_image_offset)
    outline = {"outline": True} if it.manyworlds.formation.outline else {}
    return {"picture": file, **outline, **_laid_out(reader, it, inked * it.empty_display_size / size.max())}


def _laid_out(reader: Reader, it: bpy.types.Object, points: Any) -> Table:
    """The keys that lay places over these points of the object's own XY plane."""
    low, high, matrix = points.min(axis=0), points.max(axis=0), it.matrix_world
    middle = matrix @ Vector((*(low + high) / 2, 0)) * reader.unit
    turn = Quaternion([0 if abs(part) < LEVEL else part for part in space.turn_of(matrix)])
    is_level = not (turn.x or turn.y) or not (turn.w or turn.z)
    return {
        "center": _place(it, space.direction(middle), is_level),
        "turn": space.rotation(turn),
        "width": space.rounded((high[0] - low[0]) * matrix.col[0].xyz.length * reader.unit),
    }


def _file(reader: Reader, it: bpy.types.Object, data: bpy.types.Image | bpy.types.VectorFont) -> str:
    return buildup.add_data(data, f'The formation "{it.name}"', reader.meshes)
