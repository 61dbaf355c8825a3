"""The scene's cameras as tables of a shot."""

from math import atan, degrees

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
            key = "height" if it.data.type == "ORTHO" else "fov"
            table = {"name": it.name, key: space.keyed(key, reader.frames[0], views)}
            table["aspect"] = space.rounded(self._aspect())
            tables.append(table | reader.motion(matrices, space.camera_rotation))
        return tables

    def _aspect(self) -> float:
        render = self.reader.scene.render
        return float(
            render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
        )

    def _view(self, lens: bpy.types.Camera) -> float:
        """On the present frame: the vertical angle in degrees, or the height of an orthographic view."""
        # The sensor, or the orthographic scale, spans the width or the height of the picture.
        aspect = self._aspect()
        spans_width = lens.sensor_fit == "HORIZONTAL" or (lens.sensor_fit == "AUTO" and aspect >= 1)
        to_height = 1 / aspect if spans_width else 1
        if lens.type == "ORTHO":
            return space.rounded(lens.ortho_scale * to_height * self.reader.unit)
        sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
        return space.rounded(min(degrees(2 * atan(sensor * to_height / 2 / lens.lens)), 179))
