"""What goes from files to files."""

import json
import os
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Literal

from . import _native, reports
from ._options import StrPath, Unit, UpAxis, store_path
from ._progress import Listener, watched


def examples() -> dict[str, str]:
    """The names that `Shot.example` takes, each with what it shows."""
    return dict(_native.examples())


def schema() -> dict[str, Any]:
    """A JSON Schema of a shot's keys."""
    parsed: dict[str, Any] = json.loads(_native.schema())
    return parsed


def inspect(path: StrPath) -> dict[str, Any]:
    """Describes a mesh, scene, skeleton, shot or store, as `manyworlds inspect --json` does."""
    return watched(lambda watch: _native.inspect(path, watch))


def merge(
    parts: StrPath | Iterable[StrPath], output: StrPath, *, count: int | None = None, append: bool = False
) -> reports.Merged:
    """Joins stores of one shot and seed, or folders of them. They may overlap, repeat and come in any order.

    If the output exists, its own worlds are one more part. With `count`, it is an error if any of so many worlds is
    missing. `append` adds to the end of the output instead of writing it anew.
    """
    paths = [parts] if isinstance(parts, str | os.PathLike) else list(parts)
    given = {"count": count, "append": append}
    return watched(lambda watch: _native.merge(paths, store_path(output), given, watch))


def repair(store: StrPath, *, threads: int = 0, progress: Listener = None) -> reports.Repaired:
    """Checks every byte of a store, and samples its damaged worlds again."""
    return watched(lambda watch: _native.repair(store, {"threads": threads}, watch), progress)


def pose(
    skeleton: StrPath,
    targets: StrPath,
    output: StrPath,
    *,
    method: Literal["ccd", "fabrik", "gradient"] | None = None,
    clip: str | None = None,
) -> reports.Posed:
    """Bends a skeleton's motion so that joints reach the `[[reach]]` tables of a TOML file, and writes it."""
    given = {"method": method, "clip": clip}
    return watched(lambda watch: _native.pose(skeleton, targets, output, given, watch))


def clean_track(
    track: StrPath,
    output: StrPath,
    *,
    units: Unit = "m",
    up: UpAxis = "y",
    fps: float | Fraction | str | None = None,
    body: str | None = None,
) -> reports.Cleaned:
    """Estimates a clean pose, velocity and spin for each row of a noisy CSV track, and writes them as CSV.

    `units` and `up` are the track's own. `fps` is for one with frames and no times, and `body` for one of several.
    """
    given = {"units": units, "up": up, "fps": fps, "body": body}
    return watched(lambda watch: _native.clean_track(track, output, given, watch))
