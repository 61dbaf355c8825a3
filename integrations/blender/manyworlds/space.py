"""Blender has Z up and a unit of the scene's choosing. A shot has Y up, and metres."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils import Matrix, Quaternion, Vector

from .program import Failure

TO_Y_UP = Matrix(((1, 0, 0), (0, 0, 1), (0, -1, 0)))

Conversion = Callable[[Quaternion], list[float]]


def rounded(value: float) -> float:
    """Without the digits that single precision makes up, so that 0.1 is written as 0.1."""
    return float(f"{value:.7g}") + 0.0


def direction(vector: Iterable[float]) -> list[float]:
    x, y, z = vector
    return [rounded(x), rounded(z), rounded(-y)]


def direction_back(vector: Iterable[float]) -> Vector:
    """From a shot's axes to Blender's."""
    return TO_Y_UP.transposed() @ Vector(vector)


def sizes(vector: Iterable[float]) -> list[float]:
    return [abs(size) for size in direction(vector)]


def rotation(turn: Quaternion) -> list[float]:
    """For a body, whose own axes are converted too."""
    return [*direction((turn.x, turn.y, turn.z)), rounded(turn.w)]


def camera_rotation(turn: Quaternion) -> list[float]:
    """A camera looks along its own -Z in both programs, so its own axes stay."""
    w, x, y, z = (TO_Y_UP @ turn.to_matrix()).to_quaternion()
    return [rounded(x), rounded(y), rounded(z), rounded(w)]


def matrix_of(it: bpy.types.Object) -> Matrix:
    """In the world, as it is now."""
    return it.matrix_world.copy()


def turn_of(matrix: Matrix) -> Quaternion:
    """The rotation whose Z is the matrix's. What is left is a scale, unless it shears; a mirror is along X."""
    _, y, z = (Vector(column) for column in matrix.to_3x3().col)
    z.normalize()
    x = y.cross(z).normalized()
    return Matrix((x, z.cross(x), z)).transposed().to_quaternion()


def pose_of(matrix: Matrix) -> Matrix:
    """Its place and its turn, with no stretch."""
    return Matrix.LocRotScale(matrix.translation, turn_of(matrix), None)


def stretch_of(matrix: Matrix) -> Matrix:
    """What a matrix does to a mesh before it turns and moves it."""
    return turn_of(matrix).to_matrix().transposed() @ matrix.to_3x3()


def scale_of(matrix: Matrix) -> Vector:
    """Its stretch without any shear, as Blender's own simulation has it."""
    scale = Vector([column.length for column in matrix.to_3x3().col])
    scale.x *= -1 if matrix.is_negative else 1
    return scale


def is_near(a: Matrix, b: Matrix, tolerance: float) -> bool:
    """`tolerance` is a share of the largest entry."""
    largest = max(abs(entry) for row in a for entry in row)
    return all(abs(entry) <= tolerance * largest for row in a - b for entry in row)


def metres_a_unit(scene: bpy.types.Scene) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else rounded(scene.unit_settings.scale_length)


def frame_rate(scene: bpy.types.Scene) -> float:
    """Blender keeps the 1.001 of the NTSC rates in single precision."""
    return float(scene.render.fps / rounded(scene.render.fps_base))


def time_of(frame: float) -> str:
    return f"{rounded(frame):.7g}f"


def changing(values: Sequence[Any]) -> list[int]:
    """The places of those that differ from a neighbour. Straight lines through them give all the others."""
    last = len(values) - 1
    return [
        at for at, it in enumerate(values) if not values[max(at - 1, 0)] == it == values[min(at + 1, last)]
    ]


def keyed(key: str, first_frame: float, values: list[Any]) -> Any:
    """A setting that has a value on each frame: one value, or keyframes where it changes."""
    return [{"time": time_of(first_frame + at), key: values[at]} for at in changing(values)] or values[0]


def frames(scene: bpy.types.Scene) -> range:
    """Those that Blender simulates to play the scene's range. A cache that lies outside it was never set."""
    first, last = scene.frame_start, scene.frame_end
    cache = scene.rigidbody_world and scene.rigidbody_world.point_cache
    if cache and max(cache.frame_start, first) < min(cache.frame_end, last):
        first, last = cache.frame_start, min(cache.frame_end, last)
    return range(first, last + 1)


def check_simulated(scene: bpy.types.Scene, frame: float, subject: str) -> None:
    first, last = frames(scene)[0], frames(scene)[-1]
    if not first <= frame <= last:
        raise Failure(
            f"{subject} on frame {frame:g}, outside frames {first} to {last}, which are simulated: "
            "move it, or widen the scene's range and the rigid body world's cache"
        )


def ancestry(it: bpy.types.Object) -> list[bpy.types.Object]:
    """An object, its parent, and so on."""
    return [it, *ancestry(it.parent)] if it else []


def rewind(scene: bpy.types.Scene) -> None:
    """Goes to the first simulated frame. Blender moves a body that is below an active one an update late."""
    nestings = (
        sum(bool(above.rigid_body) for above in ancestry(it)) for it in scene.objects if it.rigid_body
    )
    for _ in range(max(nestings, default=1)):
        scene.frame_set(frames(scene)[0])


def go_to(scene: bpy.types.Scene, frame: float) -> None:
    scene.frame_set(int(frame // 1), subframe=frame % 1)


@contextmanager
def switched(owners: Iterable[Any], name: str, value: bool) -> Iterator[None]:
    """Inside this, each has that setting."""
    changed = [it for it in owners if getattr(it, name) != value]
    try:
        for it in changed:
            setattr(it, name, value)
        yield
    finally:
        for it in changed:
            setattr(it, name, not value)


@contextmanager
def scrubbing(scene: bpy.types.Scene) -> Iterator[None]:
    """Frames may be set freely inside this, with Blender's own simulation off."""
    frame, subframe, world = scene.frame_current, scene.frame_subframe, scene.rigidbody_world
    try:
        with switched([world] if world else [], "enabled", False):
            yield
    finally:
        scene.frame_set(frame, subframe=subframe)
