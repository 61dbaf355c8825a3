"""Results that are arrays. NumPy is imported only when the first is made, so that the command starts quickly."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class States:
    """States of one body. The last axis of each array holds a vector, and the others count worlds or times."""

    position: NDArray[np.float64]
    """Of the body's origin as modelled, in metres."""
    rotation: NDArray[np.float64]
    """Unit quaternions: x, y, z, w."""
    velocity: NDArray[np.float64]
    """Of its centre of mass, in metres a second."""
    spin: NDArray[np.float64]
    """About the world's axes, in degrees a second."""
    visible: NDArray[np.bool_]
    """Whether it has been born. It has no axis for a vector."""


@dataclass(frozen=True, eq=False)
class Motion(States):
    """A body's state at each frame, bit for bit as in an exported CSV file."""

    frame: NDArray[np.int64]
    """The number of each row's frame."""
    time: NDArray[np.float64]
    """Its time, in seconds on screen."""


@dataclass(frozen=True, eq=False)
class Jacobian:
    """How one body's state at one time changes with each parameter. Turns are in degrees."""

    position: NDArray[np.float64]
    """Where the body is then."""
    parameters: list[str]
    """The name of each column, such as `ball.velocity.x`."""
    rows: list[str]
    """The name of each row: x, y and z of the position, the rotation, the velocity and the spin."""
    matrix: NDArray[np.float64]
