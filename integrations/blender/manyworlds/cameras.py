"""The scene's cameras as tables of a shot."""

import re
from pathlib import Path

import bpy

from . import space
from .bodies import Reader, Table


class Cameras:
    """Make it before the reader plays the scene."""

    def __init__(self, reader: Reader) -> None:
        self.reader, scene, watch = reader, reader.scene, reader.playback.watch
        # The scene's own comes first.
        cameras = sorted(
            (it for it in reader.objects if it.type == "CAMERA"), key=lambda it: it != scene.camera
        )
        self.courses = {it: (watch(space.matrix_of, it), watch(self._view, it.data)) for it in cameras}

    def tables(self) -> list[Table]:
        reader, tables = self.reader, []
        for it, (matrices, views) in self.courses.items():
            if it.data.shift_x or it.data.shift_y or it.data.type == "PANO":
                reader.warnings.append(f'The studio shows "{it.name}" without its shift or panorama')
            table: Table = {"name": it.name, **self._lens(it.data, views)}
            table["aspect"] = space.rounded(self._aspect())
            tables.append(table | _plate(it.data) | reader.motion(matrices, space.camera_rotation))
        return tables

    def _lens(self, lens: bpy.types.Camera, views: list[tuple[float, float]]) -> Table:
        first_frame = self.reader.frames[0]
        if lens.type == "ORTHO":
            heights = [space.rounded(width / self._aspect() * self.reader.unit) for width, _ in views]
            return {"height": space.keyed("height", first_frame, heights)}
        # A shot's sensor has one size, so the lens makes up for one that is animated.
        sensor = views[0][0]
        lengths = [space.rounded(length * sensor / width) for width, length in views]
        return {
            "focal_length": space.keyed("focal_length", first_frame, lengths),
            "sensor_width": space.rounded(sensor),
        }

    def _aspect(self) -> float:
        render = self.reader.scene.render
        return float(
            render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
        )

    def _view(self, lens: bpy.types.Camera) -> tuple[float, float]:
        """On the present frame: the width of the picture, on the sensor or in the scene, and the focal length."""
        # The sensor, or the orthographic scale, spans the width or the height of the picture.
        aspect = self._aspect()
        spans_width = lens.sensor_fit == "HORIZONTAL" or (lens.sensor_fit == "AUTO" and aspect >= 1)
        sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
        span = lens.ortho_scale if lens.type == "ORTHO" else sensor
        return span * (1 if spans_width else aspect), lens.lens


def _plate(lens: bpy.types.Camera) -> Table:
    """The first background image that is shown, and is a PNG or a JPEG on disk, or a sequence of them."""
    for background in lens.background_images if lens.show_background_images else []:
        is_clip = background.source == "MOVIE_CLIP"
        source = background.clip if is_clip else background.image
        if not source or not background.show_background_image:
            continue
        path = Path(bpy.path.abspath(source.filepath, library=source.library))
        if path.suffix.lower() not in {".png", ".jpg", ".jpeg"} or not path.is_file():
            continue
        numbered = re.fullmatch(r"(.*?)(\d+)(\D*)", path.stem) if source.source == "SEQUENCE" else None
        if not numbered:
            return {"plate": path.as_posix()}
        before, digits, after = numbered.groups()
        # A clip counts its frames from the file that it names, and an image from 1.
        timing = source if is_clip else background.image_user
        offset = (int(digits) if is_clip else 1) + timing.frame_offset - timing.frame_start
        file = path.with_stem(before + "#" * len(digits) + after)
        return {"plate": {"file": file.as_posix(), "offset": offset}}
    return {}
