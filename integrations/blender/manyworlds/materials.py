"""What a body is made of, and what slows it."""

from math import inf, log

import bpy

from . import space
from .bodies import Reader, Table
from .forces import Resistance
from .playback import steady
from .program import Failure


def keys(reader: Reader, it: bpy.types.Object, fields: Resistance) -> Table:
    table = _surface(reader, it)
    if not reader.is_simulated(it):
        return table
    mass, linear, angular = (
        steady(it.rigid_body, reader.settings[it], name)
        for name in ("mass", "linear_damping", "angular_damping")
    )
    damping = {
        "linear": _rate(reader.scene, linear) + fields.linear / mass,
        "angular": _rate(reader.scene, angular),
    }
    table["mass"] = space.rounded(mass)
    if any(damping.values()):
        table["damping"] = {name: space.rounded(rate) for name, rate in damping.items()}
    if fields.quadratic:
        table["drag"] = space.rounded(fields.quadratic)
    return table | ({"lock_rotation": True} if all(it.lock_rotation) else {})


def _surface(reader: Reader, it: bpy.types.Object) -> Table:
    own = it.manyworlds
    table: Table = {"material": own.material.lower()}
    if own.material == "OWN":
        friction, bounce = (
            steady(it.rigid_body, reader.settings[it], name) for name in ("friction", "restitution")
        )
        if bounce > 1:
            raise Failure(f'"{it.name}" has a Bounciness above 1, which would add energy: lower it')
        table = {"friction": space.rounded(friction), "bounce": space.rounded(bounce), "combine": "product"}
    if own.rolls_freely or own.rolling_friction:
        rolling = 0.0 if own.rolls_freely else space.rounded(own.rolling_friction * reader.unit)
        table |= {"rolling_friction": rolling, "spinning_friction": rolling}
    return table


def _rate(scene: bpy.types.Scene, damping: float) -> float:
    """In 1/s. Blender's damping is the share of a speed that is lost in a second. At 1, each substep loses it all."""
    substeps = scene.rigidbody_world.substeps_per_frame * space.frame_rate(scene)
    return float(min(-log(1 - damping) if damping < 1 else inf, substeps))
