"""Poses in the world as keys of an object's own location, rotation and scale."""

from collections.abc import Container, Iterable, Sequence

import bpy
from mathutils import Matrix, Vector

from . import curves, rotations, space

# The values of each property, by its path and then by the frame.
Channels = dict[str, dict[float, Sequence[float]]]

# Values within this share of each other differ only by single precision.
STEADY = 1e-5


def is_steady(column: Iterable[Sequence[float]]) -> bool:
    first, *others = column
    return all(abs(a - b) <= STEADY * abs(b) for value in others for a, b in zip(value, first, strict=True))


def even_out(it: bpy.types.Object, above: list[Matrix]) -> list[Matrix]:
    """Turning under an uneven scale would shear it. Unlike its own transform, the parent inverse can undo that."""
    if is_even(above[0]):
        return above
    undo = space.stretch_of(above[0]).inverted_safe().to_4x4()
    it.matrix_parent_inverse = it.matrix_parent_inverse @ undo
    return [matrix @ undo for matrix in above]


def is_even(matrix: Matrix) -> bool:
    stretch = space.stretch_of(matrix)
    return space.is_near(stretch @ stretch, Matrix.Scale(stretch[2][2] ** 2, 3), 1e-5)


def is_sheared(basis: Matrix) -> bool:
    return not space.is_near(space.stretch_of(basis), Matrix.Diagonal(space.scale_of(basis)), 1e-3)


def channels(it: bpy.types.Object, bases: dict[float, Matrix], rotation_before: Sequence[float]) -> Channels:
    """The values that give it each of these transforms of its own."""
    # A mirror stays on the axes on which the artist put it.
    signs = Vector(
        [-1 if own * delta < 0 else 1 for own, delta in zip(it.scale, it.delta_scale, strict=True)]
    )
    unmirrored = {frame: basis @ Matrix.Diagonal(signs).to_4x4() for frame, basis in bases.items()}
    turns = {frame: space.turn_of(matrix) for frame, matrix in unmirrored.items()}
    return {
        "location": {frame: basis.translation - it.delta_location for frame, basis in bases.items()},
        rotations.path_of(it): rotations.keys(it, turns, rotation_before),
        "scale": {
            frame: [
                a * b / (c or 1) for a, b, c in zip(space.scale_of(m), signs, it.delta_scale, strict=True)
            ]
            for frame, m in unmirrored.items()
        },
    }


def write(it: bpy.types.Object, values: Channels, steps: Container[float] = ()) -> None:
    """Leaves out a scale that stays as it is, and the keys within a stretch where nothing changes.

    The keys on the frames in `steps` hold their values.
    """
    for path, column in values.items():
        if path == "scale" and is_steady([it.scale, *column.values()]):
            continue
        frames, rows = list(column), [tuple(value) for value in column.values()]
        kept = sorted({0, *space.changing(rows), len(rows) - 1})
        held = [index for index, at in enumerate(kept) if frames[at] in steps]
        curves.key(it, path, [frames[at] for at in kept], [rows[at] for at in kept], held)
