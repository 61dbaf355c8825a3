"""The keyword arguments that several calls share, and the few that are put into the library's form here."""

import operator
import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, TypedDict

from . import keys
from ._errors import Error
from ._toml import text_of

StrPath = str | os.PathLike[str]
Names = str | Sequence[str]
Unit = Literal["m", "cm", "mm", "in", "ft"]
UpAxis = Literal["y", "z"]
Time = float | str
"""Seconds on screen, a frame such as `"1086f"`, or `"end"`."""

# The program's own limit, which is where JSON readers start to round numbers.
MOST_WORLDS = 2**53


class _Filter(TypedDict, total=False):
    want: Sequence[keys.Want] | keys.Want | None
    """What must happen, in place of the shot's own criteria."""
    avoid: Sequence[keys.Want] | keys.Want | None
    """What must not."""
    criteria: StrPath | keys.Criteria | None
    """The same as a TOML file, or as a dict of its tables, which may have cameras and keys too."""


class Sampling(_Filter, total=False):
    """Which worlds are drawn and kept. With any criteria, only the worlds that meet them are kept."""

    seed: int
    """Another seed gives other worlds."""
    only_matches: bool
    """Keep only the worlds that meet the shot's own criteria."""
    threads: int
    """By default one for each core."""


class Query(_Filter, total=False):
    """Which worlds to list. By default, all that meet the shot's own criteria, by ascending number."""

    rank: str | None
    """Put the best first, by `spin`, `impacts`, `rest`, `height`, `distance:X,Y,Z`, `key`, `like:ID` or `natural`."""
    reverse: bool
    """List them in the opposite order."""
    diverse: int | None
    """Of the matches, pick this many that look as unlike each other as possible."""
    bodies: Names | None
    """The bodies or groups to rank and compare by, in place of all that are simulated."""
    limit: int | None
    """List at most this many."""


class ExportOptions(TypedDict, total=False):
    """How motion is written. By default it has the shot's own frames, in metres with Y up."""

    fps: float | Fraction | str | None
    """Frames a second: 25, 23.976 or `"30000/1001"`."""
    start_frame: int | None
    """The number of the first frame, which holds the start pose."""
    subframes: int | None
    """Keys for each frame, for motion blur."""
    units: Unit | None
    up: UpAxis | None
    figure: str | None
    """The ragdoll that a BVH file holds, where the shot has several."""
    trim: bool
    """End at the frame where all has come to rest."""
    instancer: bool
    """In USD, write the bodies of each shape as one PointInstancer, with velocities for motion blur."""
    impacts: StrPath | None
    """A CSV file for the time, bodies, place and strength of each impact."""
    inputs: Sequence[StrPath]
    """Files that must not be overwritten. The shot's own never are."""


class Look(TypedDict, total=False):
    """How pictures look."""

    size: tuple[int, int]
    """In pixels, of a frame or of one cell."""
    camera: str | None
    """One of the shot's cameras, in place of a view that holds all the motion."""
    paths: bool
    """Draw each body's path."""
    light: bool
    """Use the light theme."""
    grid: bool
    """Draw the grid on the floor."""
    numbers: bool
    """Write each frame's number in its corner. It is on by default."""
    plate: bool
    """Show the camera's plate. It is on by default."""


def with_criteria(given: Mapping[str, Any]) -> dict[str, Any]:
    """The same keywords, with any criteria that are Python values as the text `criteria_text`."""
    rest = dict(given)
    tables = {key: it for key in ("want", "avoid") if (it := rest.pop(key, None)) is not None}
    tables = {key: [it] if isinstance(it, Mapping) else it for key, it in tables.items()}
    if tables and rest.get("criteria") is not None:
        raise Error("`criteria` cannot go with `want` or `avoid`")
    if isinstance(rest.get("criteria"), Mapping):
        rest["criteria_text"] = text_of(rest.pop("criteria"))
    elif tables:
        rest["criteria_text"] = text_of(tables)
    return rest


def world_number(world: Any, what: str = "the world's number") -> int:
    if hasattr(world, "__index__") and getattr(world, "ndim", 0) == 0 and 0 <= world <= MOST_WORLDS:
        return operator.index(world)
    raise Error(f"{what} is {world!r}, and must be a whole number from 0 to {MOST_WORLDS:,}")


def span_of(count: int | range) -> tuple[int, int]:
    """The first number of some worlds, and one more than the last."""
    if not isinstance(count, range):
        return 0, world_number(count, "the count of worlds")
    if count.step != 1:
        raise Error(f"the worlds are {count}, and a range of them must go up by one")
    return world_number(count.start), world_number(max(count.start, count.stop))


def store_path(path: StrPath) -> StrPath:
    if os.path.splitext(path)[1].lower() != ".worlds":
        raise Error(f"{os.fspath(path)}: a store's name ends in .worlds; `export` writes other formats")
    return path


def times_of(when: Any) -> tuple[list[Any], list[int]]:
    """The times, and the shape that they give an array: none for one time alone."""
    when = when.tolist() if hasattr(when, "tolist") else when
    if isinstance(when, str) or not isinstance(when, Sequence):
        return [when], []
    return list(when), [len(when)]
