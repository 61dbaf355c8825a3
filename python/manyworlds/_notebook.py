"""Pictures for a notebook. A server often has no GPU, so there the bodies' paths are drawn as lines."""

from __future__ import annotations

import base64
import html
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ._errors import Error

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# They bound the time that a cell takes, and the size of the notebook.
MOST_FRAMES = 240
MOST_PATHS = 200
# Of one view of the paths, in pixels.
WIDTH, HEIGHT, MARGIN = 320, 200, 8


def picture(
    caption: str, kind: str, render: Callable[[Path], object], paths: Callable[[], list[NDArray[np.float64]]]
) -> str:
    """HTML of what `render` writes, as a file of this kind, or if that cannot be done, of the paths."""
    try:
        with TemporaryDirectory() as folder:
            render(file := Path(folder, f"picture.{kind}"))
            figure = f'<img src="data:image/{kind};base64,{base64.b64encode(file.read_bytes()).decode()}">'
    except Error:
        figure = _drawing(paths())
    return f"<div>{figure}<p><code>{html.escape(caption)}</code></p></div>"


def moving(facts: dict[str, Any]) -> list[str]:
    """The names of the first bodies of a shot that are not fixed."""
    return [body["name"] for body in facts["bodies"] if body["role"] != "fixed"][:MOST_PATHS]


def _drawing(paths: list[NDArray[np.float64]]) -> str:
    """From the front and from above, to one scale."""
    import numpy as np

    paths = [path[:: 1 + len(path) // MOST_FRAMES] for path in paths if np.isfinite(path).all()]
    if not paths:
        return ""
    least, most = np.concatenate(paths).min(axis=0), np.concatenate(paths).max(axis=0)
    room = np.array([WIDTH, HEIGHT, HEIGHT]) - 2 * MARGIN
    scale, shapes = (room / np.maximum(most - least, 1e-9)).min(), []
    for view, (title, axis, sign) in enumerate([("front", 1, -1), ("top", 2, 1)]):
        shapes.append(f'<text x="{view * WIDTH + MARGIN}" y="14" font-size="11" fill="gray">{title}</text>')
        for index, path in enumerate(paths):
            placed = (path - (least + most) / 2)[:, [0, axis]] * [scale, sign * scale]
            placed += [(view + 0.5) * WIDTH, HEIGHT / 2]
            points, color = (
                " ".join(f"{x:.1f},{y:.1f}" for x, y in placed),
                f"hsl({index * 47 % 360},60%,50%)",
            )
            shapes.append(f'<polyline points="{points}" fill="none" stroke="{color}" stroke-opacity="0.6"/>')
            shapes.append(f'<circle cx="{placed[-1, 0]:.1f}" cy="{placed[-1, 1]:.1f}" r="2" fill="{color}"/>')
    size = f'width="{2 * WIDTH}" height="{HEIGHT}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>'
