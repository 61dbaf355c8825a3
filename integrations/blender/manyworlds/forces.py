"""The rigid body world's gravity, Speed and force fields."""

from dataclasses import dataclass
from itertools import zip_longest
from math import inf, sqrt
from typing import Any, NoReturn

import bpy
from mathutils import Matrix, Vector

from . import space
from .bodies import Reader, Table
from .playback import steady
from .program import Failure

# A shot's slowest. Blender's own Speed goes down to 0, which freezes the action.
SLOWEST = 1e-4
# The kinds of field that do nothing to Blender's rigid bodies.
IDLE = ("NONE", "CHARGE", "LENNARDJ", "BOID", "GUIDE")
# Those that a shot can hold, and in which of their shapes.
SHAPES = {
    "FORCE": ["POINT"],
    "HARMONIC": ["POINT"],
    "VORTEX": ["PLANE", "LINE"],
    "WIND": ["POINT", "PLANE", "LINE"],
    "DRAG": ["POINT", "PLANE", "LINE"],
}
# The world's weight for each kind is named for it, but for these.
WEIGHTS = {"MAGNET": "magnetic", "FLUID_FLOW": "smokeflow"}
# As far as a shot's coordinates go, in metres.
FARTHEST = 1e6


@dataclass(frozen=True)
class Resistance:
    """A force against a body's velocity v: `linear` · v in newtons, and `quadratic` · v²."""

    linear: float = 0
    quadratic: float = 0


class Forces:
    """Make it before the reader plays the scene."""

    def __init__(self, reader: Reader) -> None:
        self.reader, scene, playback = reader, reader.scene, reader.playback
        world = scene.rigidbody_world
        self.gravity = playback.watch(self._gravity)
        self.world, self.weights = map(playback.watch_settings, (world, world.effector_weights))
        chosen = world.effector_weights.collection
        present = set(chosen.all_objects if chosen else bpy.context.view_layer.objects)
        self.fields = {
            it: (playback.watch_settings(it.field), playback.watch(space.matrix_of, it))
            for it in reader.objects
            if it.field and it.field.type not in IDLE and it in present and not it.hide_viewport
        }

    def _gravity(self) -> list[float]:
        scene = self.reader.scene
        weights = scene.rigidbody_world.effector_weights
        return space.direction(
            scene.gravity * self.reader.unit * weights.all * weights.gravity * scene.use_gravity
        )

    def settings(self) -> Table:
        playback = self.reader.playback
        steady(self.reader.scene.rigidbody_world, self.world, "enabled")
        speed = playback.keyed("speed", [max(space.rounded(it.time_scale), SLOWEST) for it in self.world])
        return {"gravity": playback.keyed("value", self.gravity)} | ({} if speed == 1 else {"speed": speed})

    def field_tables(self) -> tuple[list[Table], Resistance]:
        """With the sum of what the fields do against the velocity of every body."""
        tables, total = [], Resistance()
        for it, (settings, matrices) in self.fields.items():
            effects = [self._effect(it, *each) for each in zip(settings, matrices, self.weights, strict=True)]
            for at, column in enumerate(zip_longest(*(own for own, _ in effects), fillvalue={})):
                tables += self.reader.playback.timed(f"{it.name} {at + 1}" if at else it.name, column)
            resistance, *others = {resistance for _, resistance in effects[1:]}
            if others:
                _refuse(it, "slows bodies by an amount that changes", "keep its Flow, drag and weight steady")
            total = Resistance(total.linear + resistance.linear, total.quadratic + resistance.quadratic)
        return tables, total

    def _effect(
        self, it: bpy.types.Object, field: Any, matrix: Matrix, weights: Any
    ) -> tuple[list[Table], Resistance]:
        """On one frame."""
        weight = weights.all * getattr(weights, WEIGHTS.get(field.type, field.type.lower()))
        if weight <= 0 or not field.apply_to_location:
            return [], Resistance()
        self._check(it, field)
        # Blender divides each force by the frame rate, without its base.
        unit, rate, strength = self.reader.unit, self.reader.scene.render.fps, field.strength * weight
        axis, center = matrix.col[2].xyz.normalized(), {"center": space.direction(matrix.translation * unit)}
        tables: list[Table] = []
        resistance = Resistance(field.flow * weight)
        if field.type == "DRAG":
            # Blender's Linear acts on the square of the speed, and its Quadratic on the speed.
            linear, quadratic = (min(each, 2) * weight for each in (field.quadratic_drag, field.linear_drag))
            resistance = Resistance(linear, quadratic * rate / unit)
        elif field.type == "VORTEX":
            tables = [center | _vortex(axis, strength / rate, strength**2 / rate)]
            resistance = Resistance(resistance.linear + 1)
        elif field.type == "HARMONIC":
            # The pulls toward three lines at right angles add up to twice the pull toward where they cross.
            tables = [center | _vortex(line, 0, strength / rate / 2) for line in Matrix.Identity(3)]
            tables.append(center | {"strength": space.rounded(strength / rate * field.rest_length * unit)})
            resistance = Resistance(2 * field.harmonic_damping * sqrt(abs(field.strength)))
        elif field.type == "WIND":
            tables = [{"force": space.direction(axis * strength / rate * unit)}]
        else:
            tables = [center | {"strength": space.rounded(strength / rate * unit)}]
        if min(resistance.linear, resistance.quadratic) < 0:
            _refuse(it, "has a negative drag or Flow", "make it 0 or more")
        if field.falloff_power or field.use_max_distance:
            falloff = center | self._falloff(it, field, resistance)
            tables = [table | falloff for table in tables]
        return tables if strength else [], resistance

    def _check(self, it: bpy.types.Object, field: Any) -> None:
        if field.type not in SHAPES:
            _refuse(it, "is of a kind that manyworlds lacks", "use Force, Wind, Vortex, Harmonic or Drag")
        if any(map(self.reader.is_simulated, space.ancestry(it))):
            _refuse(it, "is carried by a simulated body", "put it on an object of its own")
        shapes = SHAPES[field.type]
        is_narrowed = field.falloff_type != "SPHERE" and (field.radial_falloff or field.use_radial_max)
        for is_set, setting in (
            (field.shape not in shapes, f"Shape to {shapes[0].title()}"),
            (field.noise, "Noise Amount to 0"),
            (field.z_direction != "BOTH", "Z Direction to Both Z"),
            (is_narrowed, "Falloff Shape to Sphere"),
            (field.use_absorption, "Absorption off"),
            (field.type == "FORCE" and field.use_gravity_falloff, "Gravitation off"),
        ):
            if is_set:
                _refuse(it, "has a setting that manyworlds lacks", f"set its {setting}")

    def _falloff(self, it: bpy.types.Object, field: Any, resistance: Resistance) -> Table:
        unit = self.reader.unit
        if field.type not in ("FORCE", "WIND") or (field.falloff_power and unit != 1):
            _refuse(it, "falls off in a way that manyworlds lacks", "set Power to 0 and Max Distance off")
        if field.shape != "POINT" or field.falloff_type != "SPHERE" or resistance.linear:
            way = "set its Shape to Point, its Falloff Shape to Sphere and its Flow to 0"
            _refuse(it, "falls off in a way that manyworlds lacks", way)
        far = min(field.distance_max * unit if field.use_max_distance else inf, FARTHEST)
        near = min(field.distance_min * unit if field.use_min_distance else 0, far)
        return {
            "falloff": space.rounded(field.falloff_power),
            "reach": [space.rounded(near), space.rounded(far)],
        }


def _vortex(axis: Vector, around: float, inward: float) -> Table:
    return {"axis": space.direction(axis), "strength": space.rounded(around), "inward": space.rounded(inward)}


def _refuse(it: bpy.types.Object, cause: str, way: str) -> NoReturn:
    raise Failure(
        f'The force field "{it.name}" {cause}: {way}, or leave it out under Rigid Body World > Field Weights'
    )
