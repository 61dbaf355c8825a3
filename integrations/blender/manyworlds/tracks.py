"""The motion of one world of a store."""

import csv
import re
import tempfile
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import chain
from math import ceil, hypot, log2
from operator import itemgetter
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from . import ids, shards, space
from .program import Failure, Run
from .rotations import CLOSEST
from .shards import Shard

# In degrees. A body gets keys enough to turn no more than this between two, since Blender takes the short way.
WIDEST_TURN = 45
# Pieces have parted once one is this far from its place among the others, in metres or in radians.
PARTED = 1e-6
# A name that a spreadsheet would take for a formula comes with an apostrophe in front.
ESCAPE = re.compile(r"^'(?='*\s*[=+@-])")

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
    # Of a ragdoll: the poses of each joint that has a body, and the first frame on which any world lets it go.
    limbs: dict[str, list[Matrix]] = field(default_factory=dict)
    release: float = 0
    # Of a fractured body: each piece by its name, and the first frame on which those are shown in its place.
    pieces: dict[str, tuple[Shard, "Track"]] = field(default_factory=dict)
    broken: float | None = None


def facts(file: Path) -> dict[str, Any]:
    """What `inspect` tells of a shot, or of a store's."""
    told = Run("inspect", file).result()
    shot: dict[str, Any] = told.get("shot", told)
    if "ragdolls" not in shot:
        raise Failure(
            "The program is older than the add-on: update it, or clear Program in the add-on's preferences"
        )
    return shot


def owners(shot: dict[str, Any]) -> dict[str, str]:
    """The ragdoll that each limb is of."""
    return {limb["body"]: it["name"] for it in shot["ragdolls"] for limb in it["limbs"]}


def moving(shot: dict[str, Any]) -> dict[str, str]:
    """The id of each body or ragdoll that physics moves, or that a layer plays, by its name."""
    ragdolls = owners(shot)
    return {
        it["name"]: it["id"]
        for it in shot["bodies"]
        if it["mass"] is not None or ("layer" in it and it["role"] != "fixed")
        if ragdolls.get(it["name"], it["name"]) == it["name"]
    }


def read(
    scene: bpy.types.Scene, store: Path, world: int | None = None, trim: bool = False
) -> tuple[dict[str, Track], list[str]]:
    """Only the bodies that physics moves, since the others keep their own animation. Warnings come second.

    Each is under the name that its object has now.
    """
    shot = facts(store)
    known, unit = moving(shot), space.metres_a_unit(scene)
    chosen = () if world is None else ("--world", world)
    wholes = _as_cut(scene, shot, shards.read(store, shot, unit, *chosen))
    # A piece of the set that stays where it is has no mass.
    known |= {it["name"]: it["id"] for it in shot["bodies"] if "whole" in it}
    names = ids.present_names(scene, known)
    # A ragdoll's limbs have their keys on the same frames.
    members = {name: [name] for name in names}
    members |= {it["name"]: [limb["body"] for limb in it["limbs"]] for it in shot["ragdolls"]}
    fps, subframes = space.frame_rate(scene), scene.manyworlds.subframes
    options = ("--up", "z", "--fps", fps, *chosen, *(["--trim"] if trim else []))
    rows, warnings = _export(store, set(chain(*members.values())), "--subframes", subframes, *options)

    breaks = {whole: _break_frame([rows[name] for name in pieces]) for whole, pieces in wholes.items()}

    # The most that each turns from one key to the next. Its spin is in physical time.
    seconds = shot["top_speed"] / fps / subframes
    turns = {
        name: seconds * max(hypot(*_numbers(it, "w", "xyz")) for body in bodies for it in rows[body])
        for name, bodies in members.items()
    }
    if fast := {name: turn for name, turn in turns.items() if turn > WIDEST_TURN}:
        fastest = max(fast, key=fast.__getitem__)
        split = min(2 ** ceil(log2(fast[fastest] / WIDEST_TURN)), int(1 / CLOSEST) // subframes)
        if fast[fastest] / split >= 180:
            raise Failure(
                f'"{names[fastest]}" spins too fast for Blender\'s keys: lower its spin, or the Speed'
            )
        bodies = {body for name in fast for body in members[name]}
        dense, _ = _export(store, bodies, "--subframes", subframes * split, *options)
        for name in fast:
            kept = sorted({at for body in members[name] for at in _needed(dense[body], split)})
            rows |= {body: [dense[body][at] for at in kept] for body in members[name]}
    tracks = {name: _track(each, unit) for name, each in rows.items()}
    for it in shot["ragdolls"]:
        track = tracks[it["name"]]
        track.limbs = {limb["joint"]: _of_bone(tracks[limb["body"]], limb["axes"]) for limb in it["limbs"]}
        track.release = round(track.frames[0] + it["release"][0] * fps, 4)
    motion = {names[name]: tracks[name] for name in members}
    masses = {it["name"]: it["mass"] or 0 for it in shot["bodies"]}
    for whole, own in wholes.items():
        pieces = {names[name]: (shard, motion.pop(names[name])) for name, shard in own.items()}
        heaviest = names[max(own, key=masses.__getitem__)]
        motion[heaviest.rpartition(".")[0]] = _whole(pieces, heaviest, breaks[whole])
    return motion, warnings


def _as_cut(scene: bpy.types.Scene, shot: dict[str, Any], wholes: shards.Wholes) -> shards.Wholes:
    """A layer that is played from a later frame may start broken. Only its own take shows where its pieces belong."""
    layer = Path(bpy.path.abspath(scene.manyworlds.layer))
    played = {it["whole"] for it in shot["bodies"] if "layer" in it and "whole" in it}
    if not played or not layer.is_file() or (under := facts(layer))["start_frame"] == shot["start_frame"]:
        return wholes
    cut = shards.read(layer, under, space.metres_a_unit(scene))
    return wholes | {it: cut[it] for it in played if cut.get(it, {}).keys() == wholes[it].keys()}


def _break_frame(pieces: list[Rows]) -> float | None:
    """That of the first key on which they no longer lie together as they did at the start."""
    places = np.array([[_numbers(row, "", "xyz") for row in rows] for rows in pieces])
    turns = np.array([[_numbers(row, "q", "xyzw") for row in rows] for rows in pieces])
    # Each has the whole's axes, so until the break all have one quaternion. This turns by its inverse.
    axis, w, apart = -turns[0, :, :3], turns[0, :, 3:], places - places[0]
    own = apart + 2 * np.cross(axis, np.cross(axis, apart) + w * apart)
    twists = np.minimum(*(np.linalg.norm(turns + sign * turns[0], axis=2) for sign in (1, -1)))
    strays = np.maximum(np.linalg.norm(own - own[:, :1], axis=2), 2 * twists).max(axis=0)
    return next(
        (float(row["frame"]) for row, stray in zip(pieces[0], strays, strict=True) if stray > PARTED), None
    )


def _whole(pieces: dict[str, tuple[Shard, Track]], heaviest: str, broken: float | None) -> Track:
    """Once it is hidden it goes with its heaviest piece, and so does a light or a camera that hangs from it."""
    shard, guide = pieces[heaviest]
    poses = [pose @ Matrix.Translation(-shard.offset) for pose in guide.poses]
    # Paint differs from piece to piece, so those that have any are shown from the start.
    if any(track.paint for _, track in pieces.values()):
        return Track(guide.frames, poses, guide.unborn, pieces=pieces, broken=guide.frames[0])
    whole = Track(guide.frames, poses, guide.unborn, pieces=pieces, broken=broken)
    for _, track in pieces.values():
        track.unborn = sum(broken is None or frame < broken for frame in track.frames)
    return whole


def _of_bone(limb: Track, axes: list[float]) -> list[Matrix]:
    """`axes` are the body's in its joint's, as a quaternion with w last. A joint keeps its bone's axes in a shot."""
    x, y, z, w = axes
    to_bone = (Quaternion((w, x, y, z)).to_matrix() @ space.TO_Y_UP).transposed().to_4x4()
    return [pose @ to_bone for pose in limb.poses]


def _export(store: Path, bodies: Container[str], *flags: object) -> tuple[dict[str, Rows], list[str]]:
    rows: dict[str, Rows] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        motion = Path(folder, "take.csv")
        export = Run("export", store, "-o", motion, *flags)
        export.result()
        with motion.open(encoding="utf-8", newline="") as file:
            lines = csv.reader(file)
            headings = next(lines)
            column = headings.index("body")
            for line in lines:
                if (name := ESCAPE.sub("", line[column])) in bodies:
                    rows[name].append(dict(zip(headings, line, strict=True)))
    return dict(rows), export.warnings()


def _numbers(row: dict[str, str], prefix: str, axes: str) -> list[float]:
    return [float(row[prefix + axis]) for axis in axes]


def _needed(rows: Rows, split: int) -> list[int]:
    """The places of one row in each `split`, and of those between them that the body's turn needs."""
    turns = np.array(list(map(itemgetter("qw", "qx", "qy", "qz"), rows)), float)
    steps = np.degrees(2 * np.arccos(np.minimum(abs((turns[:-1] * turns[1:]).sum(axis=1)), 1)))
    kept, turned = [], 0.0
    for at, step in enumerate(steps.tolist()):
        if at % split == 0 or turned + step > WIDEST_TURN:
            kept.append(at)
            turned = 0
        turned += step
    return [*kept, len(rows) - 1]


def _track(rows: Rows, unit: float) -> Track:
    places = ((Vector(_numbers(it, "", "xyz")) / unit, Quaternion(_numbers(it, "q", "wxyz"))) for it in rows)
    return Track(
        [float(row["frame"]) for row in rows],
        [Matrix.LocRotScale(position, turn, None) for position, turn in places],
        sum(row.get("visible") == "0" for row in rows),
        rows[0].get("color", ""),
    )
