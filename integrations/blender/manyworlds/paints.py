"""The picture that bodies are painted with, as tables of a shot."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from . import buildup, space
from .bodies import Reader, Table
from .program import Failure

# An image empty's picture is cast from this many of its longer sides in front of it.
DISTANCE = 10


def tables(reader: Reader, layer: buildup.Layer | None) -> tuple[list[Table], list[Table]]:
    """The paint, and any camera that it needs besides the scene's own."""
    scene, settings = reader.scene, reader.scene.manyworlds
    if not (settings.picture_empty or settings.picture):
        return [], []
    frame = settings.picture_frame if settings.has_picture_frame else reader.frames[-1]
    space.check_simulated(scene, frame, "The picture is")
    table = {"name": "picture", "body": _bodies(reader, layer), "time": space.time_of(frame)}
    if empty := settings.picture_empty:
        camera = _projector(reader, empty, frame)
        picture = buildup.add_data(empty.data, f'The paint "{empty.name}"', reader.meshes)
        return [table | {"picture": picture, "camera": camera["name"]}], [camera]
    file = buildup.existing(settings.picture, "The picture", "choose another, under Paint")
    lens: Any = scene.camera and scene.camera.type == "CAMERA" and scene.camera.data
    if not lens or lens.shift_x or lens.shift_y or lens.type == "PANO":
        raise Failure("Paint needs an Image Empty, or the scene to have a camera with no shift or panorama")
    return [table | {"picture": buildup.add_file(file, reader.meshes), "camera": scene.camera.name}], []


def _bodies(reader: Reader, layer: buildup.Layer | None) -> list[str]:
    """Without a collection, all that physics moves is painted, but what a layer plays."""
    collection, moving = reader.scene.manyworlds.painted, set(filter(reader.is_simulated, reader.bodies))
    chosen = (
        moving & set(collection.all_objects) if collection else moving - (layer.objects if layer else set())
    )
    if not chosen:
        raise Failure("There is no active rigid body to paint: choose a collection that has one, under Paint")
    return [it.name for it in reader.bodies if it in chosen]


def _projector(reader: Reader, empty: bpy.types.Object, frame: int) -> Table:
    """An orthographic camera whose frame is the empty's picture."""
    if not empty.data or not all(empty.data.size):
        raise Failure(f'The paint "{empty.name}" has no picture: open one, in its Data properties')
    # Blender does not place what is disabled in viewports.
    with space.switched([empty], "hide_viewport", False):
        reader.scene.frame_set(frame)
        matrix = space.matrix_of(empty)
    size = Vector(empty.data.size) * empty.empty_display_size / max(empty.data.size)
    width, height = size * space.scale_of(matrix).xy
    if min(width, height) <= 0:
        raise Failure(f'The paint "{empty.name}" is mirrored or has no size: give it a positive scale')
    middle = matrix @ (size * (Vector(empty.empty_image_offset) + Vector((0.5, 0.5)))).to_3d()
    pose = Matrix.LocRotScale(middle, space.turn_of(matrix), None)
    pose @= Matrix.Translation((0, 0, DISTANCE * max(width, height)))
    lens = {"height": space.rounded(height * reader.unit), "aspect": space.rounded(width / height)}
    return {"name": empty.name, **lens, **reader.motion([pose], space.camera_rotation)}
