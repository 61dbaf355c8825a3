"""Rigid-body objects, and the scene's cameras, as tables of a shot."""

import json
from dataclasses import dataclass, field
from math import atan, ceil, degrees
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import curves, shapes, space
from .program import Failure

Table = dict[str, Any]

# Poses within this share of their size and distance are the same: single precision, with some room.
SAME_POSE = 1e-6


@dataclass
class Course:
    """What an object does with no simulation: an entry for each frame, or just one if it cannot move."""

    matrices: list[Matrix] = field(default_factory=list)
    # Its rigid body's Animated switch.
    animated: list[bool] = field(default_factory=list)
    # A camera's angle of view, or its height.
    views: list[float] = field(default_factory=list)


class Reader:
    """Reads a scene. It sets the frame, so use it inside `space.scrubbing`."""

    def __init__(self, scene: bpy.types.Scene, meshes: shapes.MeshFiles) -> None:
        self.scene, self.meshes = scene, meshes
        self.unit = space.metres_a_unit(scene)
        self.warnings: list[str] = []
        members = scene.rigidbody_world and scene.rigidbody_world.collection
        objects = sorted(scene.objects, key=lambda it: it.name)
        objects = [it for it in objects if not it.manyworlds.copy_name]
        colliders = {it.manyworlds.collider for it in objects}
        rigid = [it for it in objects if it.rigid_body and members and it.name in members.all_objects]
        self.rigid = [it for it in rigid if it not in colliders]
        # The scene's own camera comes first.
        self.cameras = sorted(
            (it for it in objects if it.type == "CAMERA"), key=lambda it: it != scene.camera
        )
        self.courses = self._follow([*self.rigid, *self.cameras])
        self.owners = {it: self._owner(it) for it in self.rigid}

    def _follow(self, objects: list[bpy.types.Object]) -> dict[bpy.types.Object, Course]:
        courses = {it: Course() for it in objects}
        moving = [
            it
            for it in objects
            if any(above.animation_data or above.constraints for above in ancestry(it))
            or (it in self.cameras and it.data.animation_data)
        ]
        first, last = self.scene.frame_start, self.scene.frame_end
        rewind(self.scene)
        for frame in range(first, (last if moving else first) + 1):
            self.scene.frame_set(frame)
            for it in objects if frame == first else moving:
                courses[it].matrices.append(it.matrix_world.copy())
                courses[it].animated.append(bool(it.rigid_body and it.rigid_body.kinematic))
                if it.type == "CAMERA":
                    courses[it].views.append(self._view(it.data))
        rewind(self.scene)
        return courses

    def is_simulated(self, it: bpy.types.Object) -> bool:
        """Whether physics moves it, from the start or from some later frame."""
        body = it.rigid_body
        is_active = it in self.rigid and body.type == "ACTIVE" and body.enabled
        return is_active and (it.manyworlds.is_held or not all(self.courses[it].animated))

    def release(self, it: bpy.types.Object) -> int | None:
        """The last frame on which a simulated body is held, unless it is loose from the start."""
        if it.manyworlds.is_held:
            return it.manyworlds.release
        held = self.courses[it].animated.index(False)
        return self.scene.frame_start + held - 1 if held else None

    def _owner(self, it: bpy.types.Object) -> bpy.types.Object:
        """The body that an object is part of: a compound above it, or a simulated one that carries it."""
        for above in [] if self.is_simulated(it) and self.release(it) is not None else ancestry(it)[1:]:
            if above in self.rigid:
                is_compound = above.rigid_body.collision_shape == "COMPOUND"
                if is_compound or (self.is_simulated(above) and not self.is_simulated(it)):
                    return self._owner(above)
        return it

    def body_tables(self) -> dict[bpy.types.Object, Table]:
        tables = {it: self._body(it) for it in self.rigid if self.owners[it] == it}
        if not any(self.is_simulated(it) for it in self.rigid):
            raise Failure("Nothing can move: give an object an active rigid body, in its Physics properties")
        return {it: table for it, table in tables.items() if table}

    def _body(self, it: bpy.types.Object) -> Table:
        body, course, is_simulated = it.rigid_body, self.courses[it], self.is_simulated(it)
        shape = self._shape(it, is_simulated)
        if not shape:
            self.warnings.append(f'"{it.name}" is left out: it has no faces, or is scaled to nothing')
            return {}
        table = {"name": it.name, **shape}
        table |= {"friction": space.rounded(body.friction), "bounce": space.rounded(min(body.restitution, 1))}
        if rolling := space.rounded(it.manyworlds.rolling_friction * self.unit):
            table |= {"rolling_friction": rolling, "spinning_friction": rolling}
        if it.manyworlds.rest:
            table["rest"] = self._pose(rest_matrix(it), space.rotation)
        if not is_simulated:
            motion = self._motion(it, course.matrices, space.rotation)
            return table | motion | ({} if "animation" in motion else {"fixed": True})

        own, release = it.manyworlds, self.release(it)
        table["mass"] = space.rounded(body.mass)
        if not own.is_held and any(course.animated[course.animated.index(False) :]):
            self.warnings.append(
                f'"{it.name}" stays simulated once it is let go: switching Animated back on is ignored'
            )
        if release is not None:
            keyframes = self._keyframes(self._held(it, release), space.rotation)
            return table | {"animation": keyframes, "release": space.time_of(release)}
        table |= self._pose(course.matrices[0], space.rotation)
        table["velocity"] = space.direction(own.velocity * self.unit)
        table["spin"] = space.direction(map(degrees, own.spin))
        return table

    def _held(self, it: bpy.types.Object, release: int) -> list[Matrix]:
        """Its course up to the release, and the follow-through for as long as a world may hold on."""
        scene = self.scene
        if not scene.frame_start <= release <= scene.frame_end:
            raise Failure(f'"{it.name}" is let go on frame {release}, outside the scene\'s range')
        matrices = self.courses[it].matrices[: release - scene.frame_start + 1]
        if len(self.courses[it].matrices) == 1 or not it.manyworlds.vary_release:
            return matrices
        scene.frame_set(release)
        # A Child Of that is keyed off at the release must hold on too.
        switches = [curve for curve in curves.of(it) if curve.data_path.startswith("constraints[")]
        with space.switched(switches, "mute", True):
            for later in range(ceil(it.manyworlds.vary_release)):
                scene.frame_set(release + later + 1)
                matrices.append(it.matrix_world.copy())
        rewind(scene)
        return matrices

    def _shape(self, it: bpy.types.Object, is_simulated: bool) -> Table:
        start = self.courses[it].matrices[0]
        if start.to_3x3().determinant() == 0:
            return {}
        stretch = space.stretch_of(start)
        if is_simulated:
            # Keys cannot hold a shear, so what is simulated must not have one either.
            unsheared = Matrix.Diagonal(space.scale_of(start))
            if not space.is_near(stretch, unsheared, 1e-4):
                self.warnings.append(
                    f'"{it.name}" is sheared by the scale of its parent, and loses the shear'
                )
            stretch = unsheared
        to_body = Matrix.Scale(self.unit, 4) @ stretch.to_4x4()
        members = [part for part in self.rigid if self.owners[part] == it]
        # Blender's compound has no shape of its own.
        members = [part for part in members if part.rigid_body.collision_shape != "COMPOUND"] or members
        shown, solid = [], []
        for part in members:
            place = to_body if part == it else to_body @ start.inverted() @ self.courses[part].matrices[0]
            shown.append(shapes.Part.of(part, np.array(place)))
            solid.append(_collider(part, place) if part.manyworlds.collider else shown[-1])
        return shapes.keys(shown, solid, members[0].rigid_body.collision_shape, self.meshes)

    def camera_tables(self) -> list[Table]:
        return [self._camera(it) for it in self.cameras]

    def _camera(self, it: bpy.types.Object) -> Table:
        lens, course = it.data, self.courses[it]
        if lens.shift_x or lens.shift_y or lens.type == "PANO":
            self.warnings.append(f'The shift or panorama of "{it.name}" is ignored')
        view = space.keyed("height" if lens.type == "ORTHO" else "fov", self.scene.frame_start, course.views)
        motion = self._motion(it, course.matrices, space.camera_rotation)
        return {"name": it.name, **view, "aspect": space.rounded(self._aspect()), **motion}

    def _aspect(self) -> float:
        render = self.scene.render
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
            return space.rounded(lens.ortho_scale * to_height * self.unit)
        sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
        return space.rounded(min(degrees(2 * atan(sensor * to_height / 2 / lens.lens)), 179))

    def _motion(self, it: bpy.types.Object, matrices: list[Matrix], rotation: space.Conversion) -> Table:
        first = matrices[0]
        if all(space.is_near(first, matrix, SAME_POSE) for matrix in matrices):
            return self._pose(first, rotation)
        if it.rigid_body and not all(
            space.is_near(space.stretch_of(first), space.stretch_of(m), 1e-3) for m in matrices
        ):
            self.warnings.append(f'"{it.name}" keeps the size that it has on the first frame')
        return {"animation": self._keyframes(matrices, rotation)}

    def _keyframes(self, matrices: list[Matrix], rotation: space.Conversion) -> list[Table]:
        return [
            {"time": space.time_of(frame), **self._pose(matrix, rotation)}
            for frame, matrix in enumerate(matrices, self.scene.frame_start)
        ]

    def _pose(self, matrix: Matrix, rotation: space.Conversion) -> Table:
        return {
            "position": space.direction(matrix.translation * self.unit),
            "rotation": rotation(space.turn_of(matrix)),
        }


def _collider(it: bpy.types.Object, place: Matrix) -> shapes.Part:
    collider = it.manyworlds.collider
    if collider.parent != it:
        raise Failure(f'The collider "{collider.name}" must be parented to "{it.name}"')
    # Blender applies no modifiers to what is disabled in viewports.
    with space.switched([collider], "hide_viewport", False):
        return shapes.Part.of(
            collider, np.array(place @ collider.matrix_parent_inverse @ collider.matrix_basis)
        )


def rest_matrix(it: bpy.types.Object) -> Matrix:
    """Where it is while its joints are at their zero."""
    return Matrix(json.loads(it.manyworlds.rest)) if it.manyworlds.rest else it.matrix_world


def carrier(it: bpy.types.Object) -> tuple[bpy.types.Object | None, str]:
    """The object that it rides on, and the bone if there is one."""
    for constraint in it.constraints:
        if constraint.type in ("CHILD_OF", "COPY_TRANSFORMS") and constraint.target:
            return constraint.target, constraint.subtarget
    return it.parent, it.parent_bone if it.parent_type == "BONE" else ""


def ancestry(it: bpy.types.Object) -> list[bpy.types.Object]:
    """An object, its parent, and so on."""
    return [it, *ancestry(it.parent)] if it else []


def rewind(scene: bpy.types.Scene) -> None:
    """Goes to the first frame. Blender moves a body that is below an active one an update late."""
    nestings = (
        sum(bool(above.rigid_body) for above in ancestry(it)) for it in scene.objects if it.rigid_body
    )
    for _ in range(max(nestings, default=1)):
        scene.frame_set(scene.frame_start)
