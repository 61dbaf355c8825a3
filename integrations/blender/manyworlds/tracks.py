"""The motion of one world of a store."""

import csv
import re
import tempfile
from collections.abc import Container
from dataclasses import dataclass, field
from math import acos, ceil, degrees, hypot, log2
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Quaternion, Vector

from . import ids, space
from .program import Failure, Run
from .rotations import CLOSEST

# In degrees. A body gets keys enough to turn no more than this between two, since Blender takes the short way.
WIDEST_TURN = 45

Rows = list[dict[str, str]]


@dataclass
class Track:
    """One body's keys, in the scene's units and axes."""

    frames: list[float] = field(default_factory=list)
    poses: list[Matrix] = field(default_factory=list)
    # How many keys come before it is born.
    unborn: int = 0
    # As `#rrggbb`, if it has any.
    paint: str = ""


def moving(shot: dict[str, Any]) -> dict[str, str]:
    """The id of each body that physics moves, or that a layer plays, by its name. `shot` is as `inspect` tells it."""
    bodies = shot["bodies"]
    return {
        it["name"]: it["id"]
        for it in bodies
        if it["mass"] is not None or ("layer" in it and it["role"] != "fixed")
    }


def read(scene: bpy.types.Scene, store: Path, *flags: object) -> tuple[dict[str, Track], list[str]]:
    """Only the bodies that physics moves, since the others keep their own animation. Warnings come second.

    Each is under the name that its object has now.
    """
    shot = Run("inspect", store).result()["shot"]
    names = ids.present_names(scene, moving(shot))
    fps, subframes = space.frame_rate(scene), scene.manyworlds.subframes
    options = ("--up", "z", "--fps", fps, *flags)
    rows, warnings = _export(store, names, "--subframes", subframes, *options)

    # The most that each body turns from one key to the next. Its spin is in physical time.
    seconds = shot["top_speed"] / fps / subframes
    turns = {name: seconds * max(hypot(*_numbers(it, "w", "xyz")) for it in rows[name]) for name in rows}
    if fast := {name: turn for name, turn in turns.items() if turn > WIDEST_TURN}:
        fastest = max(fast, key=fast.__getitem__)
        split = min(2 ** ceil(log2(fast[fastest] / WIDEST_TURN)), int(1 / CLOSEST) // subframes)
        if fast[fastest] / split >= 180:
            raise Failure(
                f'"{names[fastest]}" spins too fast for Blender\'s keys: lower its spin, or the Speed'
            )
        dense, _ = _export(store, fast, "--subframes", subframes * split, *options)
        rows |= {name: _thinned(each, split) for name, each in dense.items()}
    return {names[name]: _track(each, space.metres_a_unit(scene)) for name, each in rows.items()}, warnings


def _export(store: Path, bodies: Container[str], *flags: object) -> tuple[dict[str, Rows], list[str]]:
    rows: dict[str, Rows] = {}
    with tempfile.TemporaryDirectory() as folder:
        motion = Path(folder, "take.csv")
        export = Run("export", store, "-o", motion, *flags)
        export.result()
        with motion.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                # A name that a spreadsheet would take for a formula comes with an apostrophe in front.
                if (name := re.sub(r"^'(?='*\s*[=+@-])", "", row["body"])) in bodies:
                    rows.setdefault(name, []).append(row)
    return rows, export.warnings()


def _numbers(row: dict[str, str], prefix: str, axes: str) -> list[float]:
    return [float(row[prefix + axis]) for axis in axes]


def _thinned(rows: Rows, split: int) -> Rows:
    """One row in each `split`, and those between them that the body's turn needs."""
    turns = [Quaternion(_numbers(row, "q", "wxyz")) for row in rows]
    kept, turned = [], 0.0
    for at, row in enumerate(rows[:-1]):
        step = degrees(2 * acos(min(abs(turns[at].dot(turns[at + 1])), 1)))
        if at % split == 0 or turned + step > WIDEST_TURN:
            kept.append(row)
            turned = 0
        turned += step
    return [*kept, rows[-1]]


def _track(rows: Rows, unit: float) -> Track:
    places = ((Vector(_numbers(it, "", "xyz")) / unit, Quaternion(_numbers(it, "q", "wxyz"))) for it in rows)
    return Track(
        [float(row["frame"]) for row in rows],
        [Matrix.LocRotScale(position, turn, None) for position, turn in places],
        sum(row.get("visible") == "0" for row in rows),
        rows[0].get("color", ""),
    )
