"""The motion of one world of a store."""

import csv
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import bpy
from mathutils import Matrix, Quaternion, Vector

from . import space
from .program import Run


@dataclass
class Track:
    """One body's keys, in the scene's units and axes."""

    frames: list[float] = field(default_factory=list)
    poses: list[Matrix] = field(default_factory=list)
    # How many keys come before it is born.
    unborn: int = 0


def read(scene: bpy.types.Scene, store: Path, *flags: object) -> tuple[dict[str, Track], list[str]]:
    """Only the bodies that physics moves, since the others keep their own animation. Warnings come second."""
    bodies = Run("inspect", store, "--json").json()["shot"]["bodies"]
    tracks = {body["name"]: Track() for body in bodies if body["mass"] is not None}
    options = ("--up", "z", "--fps", space.frame_rate(scene), "--subframes", scene.manyworlds.subframes)
    with tempfile.TemporaryDirectory() as folder:
        motion = Path(folder, "take.csv")
        export = Run("export", store, "-o", motion, *options, *flags).finish()
        warnings = [it.removeprefix(f"{motion}: ") for it in export.warnings()]
        with motion.open(encoding="utf-8", newline="") as rows:
            for row in csv.DictReader(rows):
                # A name that a spreadsheet would take for a formula comes with an apostrophe in front.
                if track := tracks.get(re.sub(r"^'(?='*\s*[=+@-])", "", row["body"])):
                    position = Vector([float(row[axis]) / space.metres_a_unit(scene) for axis in "xyz"])
                    turn = Quaternion([float(row[f"q{axis}"]) for axis in "wxyz"])
                    track.frames.append(float(row["frame"]))
                    track.poses.append(Matrix.LocRotScale(position, turn, None))
                    track.unborn += row.get("visible") == "0"
    return tracks, warnings
