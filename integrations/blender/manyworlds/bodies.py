"""The scene's rigid bodies: which there are, when physics moves them, and their shapes."""

import json
from enum import Enum
from functools import cached_property
from math import ceil, degrees
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import curves, ids, parts, shapes, space
from .parts import Instance
from .playback import Playback
from .program import Failure
from .space import ancestry

Table = dict[str, Any]

# Poses within this share of their size and distance are the same: single precision, with some room.
SAME_POSE = 1e-6
# The same for sizes, and for places within a body. Blender's own simulation heeds no less.
SAME_SHAPE = 1e-3


class Mode(Enum):
    """What moves a body in one step."""

    SIMULATED = 0
    # It is passive, or Animated is on.
    ANIMATED = 1
    # Dynamic is off: it stays where it is, whatever its keys say.
    FROZEN = 2


class Reader:
    """Reads a scene, once `playback` has played it. It sets the frame, so use it inside `space.scrubbing`."""

    def __init__(self, scene: bpy.types.Scene, meshes: shapes.MeshFiles) -> None:
        self.scene, self.meshes, self.playback = scene, meshes, Playback(scene)
        self.unit, self.frames = space.metres_a_unit(scene), self.playback.frames
        self.warnings: list[str] = []
        # In the order of their ids, which no renaming changes.
        self.ids = ids.of_objects(scene)
        own = set(scene.objects)
        self.objects = [it for it in self.ids if it in own]
        shown = sorted(parts.with_instances(self.objects), key=self.id_of)
        world = scene.rigidbody_world and scene.rigidbody_world.collection
        members = set(world.all_objects if world else ())
        self.ragdolls = [it for it in self.objects if it.manyworlds.is_ragdoll]
        colliders = {it.manyworlds.collider for it in shown}
        rigid = (it for it in shown if it.rigid_body and (it in members or isinstance(it, Instance)))
        self.rigid = [it for it in rigid if parts.source_of(it) not in colliders]
        if self.ragdolls and not scene.rigidbody_world:
            raise Failure("A ragdoll needs a rigid body world: select it, and press Go Limp on This Frame")
        if not self.ragdolls and not any(it.rigid_body.type == "ACTIVE" for it in self.rigid):
            raise Failure("Nothing can move: give an object an active rigid body, in its Physics properties")

        watch = self.playback.watch
        self.matrices = {it: watch(space.matrix_of, it) for it in self.rigid}
        self.settings = {it: self.playback.watch_settings(it.rigid_body) for it in self.rigid}
        deforming = (
            it for it in self.rigid if it.rigid_body.use_deform and it.rigid_body.collision_shape == "MESH"
        )
        self._forms = {it: watch(shapes.form_of, it) for it in deforming}
        # Of each body, the places of the meshes below it that have no rigid body.
        self._children: dict[Any, dict[Any, list[Matrix]]] = {it: {} for it in self.rigid}
        for it in shown:
            if (body := parts.body_above(it)) in self._children:
                self._children[body][it] = watch(parts.place_in, body, it)

    def id_of(self, it: bpy.types.Object) -> str:
        return (
            f"{self.id_of(it.instancer)}/{self.ids[it.source]}" if isinstance(it, Instance) else self.ids[it]
        )

    def naming(self, it: bpy.types.Object) -> Table:
        """A body's id is its name, unless the shot says otherwise."""
        return {"name": it.name} | ({} if self.id_of(it) == ids.composed(it.name) else {"id": self.id_of(it)})

    def ragdoll_above(self, it: bpy.types.Object) -> bpy.types.Object | None:
        """The ragdoll that it hangs from, by parents or a constraint."""
        holders = (holder for above in ancestry(it) for holder in (above, carrier(above)[0]))
        return next((holder for holder in holders if holder in self.ragdolls), None)

    @cached_property
    def modes(self) -> dict[bpy.types.Object, list[Mode]]:
        """For the step that ends on each frame."""
        return {it: self._modes(it) for it in self.rigid}

    def _modes(self, it: bpy.types.Object) -> list[Mode]:
        own, modes = it.manyworlds, []
        for frame, body in zip(self.frames, self.settings[it], strict=True):
            if body.type != "ACTIVE" or (frame <= own.release if own.is_held else body.kinematic):
                modes.append(Mode.ANIMATED)
            else:
                modes.append(Mode.SIMULATED if body.enabled else Mode.FROZEN)
        return modes

    def is_simulated(self, it: bpy.types.Object) -> bool:
        """Whether physics moves it, from the start or from some later frame."""
        if it not in self.modes:
            return False
        body = self.settings[it][-1]
        return Mode.SIMULATED in self.modes[it][1:] or (
            it.manyworlds.is_held and body.type == "ACTIVE" and body.enabled
        )

    def directed(self) -> list[bpy.types.Object]:
        """All that a take keys: what physics moves, or may break."""
        bodies = (it for it in self.bodies if self.is_simulated(it) or it.manyworlds.fracture.enabled)
        return [*bodies, *self.ragdolls]

    def is_carried(self, it: bpy.types.Object) -> bool:
        """Whether it follows its animation at any time."""
        return it.manyworlds.is_held or Mode.ANIMATED in self.modes[it]

    def release(self, it: bpy.types.Object) -> int | None:
        """For a simulated body that is ever carried, the last frame before physics first has it."""
        if it.manyworlds.is_held:
            return it.manyworlds.release
        return self.frames[self.modes[it].index(Mode.SIMULATED, 1) - 1] if self.is_carried(it) else None

    @cached_property
    def layers(self) -> dict[bpy.types.Object, list[tuple[tuple[bool, ...], int, int]]]:
        """Its collision collections, and the frames between which it has them."""
        runs = self.playback.runs
        return {
            it: list(runs([body.collision_collections for body in self.settings[it]])) for it in self.rigid
        }

    @cached_property
    def owners(self) -> dict[bpy.types.Object, bpy.types.Object]:
        return {it: self._owner(it) for it in self.rigid}

    def _owner(self, it: bpy.types.Object) -> bpy.types.Object:
        """The body that an object is part of: a compound above it, or a simulated one that carries it."""
        for above in [] if self.is_simulated(it) and self.is_carried(it) else ancestry(it)[1:]:
            if above in self.modes:
                is_compound = above.rigid_body.collision_shape == "COMPOUND"
                if is_compound or (self.is_simulated(above) and not self.is_simulated(it)):
                    return self._owner(above)
        return it

    @cached_property
    def bodies(self) -> dict[bpy.types.Object, Table]:
        """Each with its name, its shape and its motion."""
        if not self.ragdolls and not any(map(self.is_simulated, self.rigid)):
            raise Failure("Nothing can move: every active rigid body is Animated, or has Dynamic off")
        members: dict[Any, list[Any]] = {}
        for it, owner in self.owners.items():
            members.setdefault(owner, []).append(it)
        tables = {it: self._body(it, members[it]) for it in self.rigid if it in members}
        return {it: table for it, table in tables.items() if table}

    def _body(self, it: bpy.types.Object, members: list[bpy.types.Object]) -> Table:
        is_simulated = self.is_simulated(it)
        if is_simulated and isinstance(it, Instance):
            raise Failure(
                f'"{it.source.name}" is active within the collection instance "{it.instancer.name}", '
                "where it cannot be keyed: use Object > Apply > Make Instances Real"
            )
        if not is_simulated and (ragdoll := self.ragdoll_above(it)):
            self.warnings.append(
                f'"{it.name}" does not collide, since it hangs from the ragdoll "{ragdoll.name}"'
            )
            return {}
        shape = self._shape(it, members)
        if not shape:
            self.warnings.append(f'"{it.name}" is left out: it has no faces, or is scaled to nothing')
            return {}
        table = self.naming(it) | shape
        if it.manyworlds.rest:
            table["rest"] = self._pose(rest_matrix(it), space.rotation)
        if is_simulated:
            return table | self._start(it) | self._later_holds(it)
        motion = self.motion(self._course(it), space.rotation)
        return table | motion | ({} if "animation" in motion else {"fixed": True})

    def _course(self, it: bpy.types.Object) -> list[Matrix]:
        """Where it is on each frame on which physics does not move it."""
        course = self.matrices[it][:1]
        for mode, matrix in zip(self.modes[it][1:], self.matrices[it][1:], strict=True):
            course.append(course[-1] if mode == Mode.FROZEN else matrix)
        carried = [
            matrix for mode, matrix in zip(self.modes[it], course, strict=True) if mode == Mode.ANIMATED
        ]
        if not _are_near([course[0], *carried], SAME_SHAPE, space.stretch_of):
            raise Failure(
                f'"{it.name}" changes its size, and a body in manyworlds cannot: keep its scale steady, '
                "or take its rigid body off and animate a collider of one size in its place"
            )
        return course

    def _start(self, it: bpy.types.Object) -> Table:
        own, release, body = it.manyworlds, self.release(it), self.settings[it][0]
        is_thrown = any(own.velocity) or any(own.spin)
        if release is None:
            table = self._pose(self.matrices[it][0], space.rotation)
            if body.use_deactivation and body.use_start_deactivated and not is_thrown:
                return table | {"asleep": True}
            velocity, spin = (
                space.direction(own.velocity * self.unit),
                space.direction(map(degrees, own.spin)),
            )
            return table | {"velocity": velocity, "spin": spin}
        space.check_simulated(self.scene, release, f'"{it.name}" is let go')
        if is_thrown and self.modes[it][0] != Mode.ANIMATED:
            raise Failure(
                f'"{it.name}" is Animated later on, so it cannot be thrown: set its Velocity and Spin to 0'
            )
        last = max(at for at, mode in enumerate(self.modes[it]) if mode == Mode.ANIMATED)
        course = self._course(it)[: max(last, release - self.frames[0]) + 1]
        if self.frames[len(course) - 1] == release:
            course += self._follow_through(it, release)
        return {"animation": self._keyframes(course, space.rotation), "release": space.time_of(release)}

    def _follow_through(self, it: bpy.types.Object, release: int) -> list[Matrix]:
        """Its course after the release, for as long as a world may hold on."""
        matrices = []
        if it.manyworlds.vary_release:
            self.scene.frame_set(release)
            # A Child Of that is keyed off at the release must hold on too.
            switches = [curve for curve in curves.of(it) if curve.data_path.startswith("constraints[")]
            with space.switched(switches, "mute", True):
                for later in range(ceil(it.manyworlds.vary_release)):
                    self.scene.frame_set(release + later + 1)
                    matrices.append(space.matrix_of(it))
            space.rewind(self.scene)
        return matrices

    def _later_holds(self, it: bpy.types.Object) -> Table:
        """The spans in which physics does not move it, other than that before its release."""
        spans, release, modes = [], self.release(it), self.modes[it]
        for is_free, start, end in self.playback.runs([mode == Mode.SIMULATED for mode in modes]):
            if is_free or (release is not None and end <= release):
                continue
            if release is not None and modes[start + 1 - self.frames[0]] == Mode.FROZEN:
                raise Failure(
                    f'"{it.name}" is Animated at one time, and has Dynamic off from frame {start + 1}: '
                    "keep to one of the two, or solve up to there and use Start From This Frame"
                )
            # The jump back onto its animation must not show on the frame before.
            spans.append(self.playback.span(start if release is None else start + 0.5, end))
        return {"held": spans} if spans else {}

    def _shape(self, it: bpy.types.Object, members: list[bpy.types.Object]) -> Table:
        start = self.matrices[it][0]
        if start.to_3x3().determinant() == 0:
            return {}
        stretch = space.stretch_of(start)
        if self.is_simulated(it):
            # Keys cannot hold a shear, so what is simulated must not have one either.
            unsheared = Matrix.Diagonal(space.scale_of(start))
            if not space.is_near(stretch, unsheared, 1e-4):
                self.warnings.append(
                    f'"{it.name}" is sheared by the scale of its parent, and loses the shear'
                )
            stretch = unsheared
        to_body = Matrix.Scale(self.unit, 4) @ stretch.to_4x4()
        shown: list[shapes.Part] = []
        solid: list[shapes.Part] = []
        for member in members:
            if len(set(self._forms.get(member, ()))) > 1:
                raise Failure(
                    f'"{member.name}" is Deforming, and a body in manyworlds keeps its shape: untick that, '
                    "or parent a rigid body to each bone that must collide"
                )
            place = to_body if member == it else to_body @ start.inverted() @ self.matrices[member][0]
            kind = member.rigid_body.collision_shape
            # Blender's compound has no shape of its own.
            if kind != "COMPOUND" or len(members) == 1:
                shown.append(shapes.Part.of(member, np.array(place), kind))
                solid.append(_collider(member, place) if member.manyworlds.collider else shown[-1])
            for child, places in self._children[member].items():
                part = shapes.Part.of(child, np.array(place @ places[0]))
                shown += [part] if parts.is_seen(child) else []
                if parts.collides(child, member) and self._stays_on(it, child, places):
                    solid.append(part)
        return shapes.keys(shown, solid, self.meshes)

    def _stays_on(self, body: bpy.types.Object, child: bpy.types.Object, places: list[Matrix]) -> bool:
        stays = _are_near(places, SAME_SHAPE)
        if not stays and self.is_simulated(body):
            raise Failure(
                f'"{child.name}" moves on "{body.name}", so it cannot collide as part of that: '
                "untick the body's Children Collide, or press Freeze Collider"
            )
        return stays

    def motion(self, matrices: list[Matrix], rotation: space.Conversion) -> Table:
        """A pose, or keyframes."""
        if _are_near(matrices, SAME_POSE):
            return self._pose(matrices[0], rotation)
        return {"animation": self._keyframes(matrices, rotation)}

    def _keyframes(self, matrices: list[Matrix], rotation: space.Conversion) -> list[Table]:
        """There are none within a pause, so they stay the same when the scene is made longer."""
        return [
            {"time": space.time_of(self.frames[0] + at), **self._pose(matrices[at], rotation)}
            for at in space.changing(matrices) or [0]
        ]

    def _pose(self, matrix: Matrix, rotation: space.Conversion) -> Table:
        return {
            "position": space.direction(matrix.translation * self.unit),
            "rotation": rotation(space.turn_of(matrix)),
        }


def _are_near(matrices: list[Matrix], tolerance: float, measure: Any = Matrix) -> bool:
    first = matrices[0]
    return all(it == first or space.is_near(measure(first), measure(it), tolerance) for it in matrices)


def _collider(it: bpy.types.Object, place: Matrix) -> shapes.Part:
    collider, body = it.manyworlds.collider, parts.source_of(it)
    if collider.parent != body:
        raise Failure(f'The collider "{collider.name}" must be parented to "{body.name}"')
    return shapes.Part.of(
        collider, np.array(place @ parts.place_in(body, collider)), it.rigid_body.collision_shape
    )


def rest_matrix(it: bpy.types.Object) -> Matrix:
    """Where it is while its joints are at their zero."""
    return Matrix(json.loads(it.manyworlds.rest)) if it.manyworlds.rest else it.matrix_world


def limbs_of(ragdoll: bpy.types.Object) -> str:
    """The name of the group of all its bodies."""
    return f"{ragdoll.name}.*"


def carrier(it: bpy.types.Object) -> tuple[bpy.types.Object | None, str]:
    """The object that it rides on, and the bone if there is one."""
    for constraint in it.constraints:
        if constraint.type in ("CHILD_OF", "COPY_TRANSFORMS") and constraint.target:
            return constraint.target, constraint.subtarget
    return it.parent, it.parent_bone if it.parent_type == "BONE" else ""
