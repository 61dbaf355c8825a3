"""Making a frame of a take the scene's new start."""

import json
import tempfile
import tomllib
from math import radians
from pathlib import Path

import bpy
from mathutils import Matrix, Quaternion

from . import copies, curves, formations, ids, layers, space, state, take, targets, tracks
from .bodies import Table, rest_matrix
from .program import Failure, Run
from .space import ancestry, rewind


def restart(scene: bpy.types.Scene) -> list[str]:
    """From the current frame. Returns warnings. If it fails, nothing has changed."""
    frame = scene.frame_current
    space.check_simulated(scene, frame, "The playhead is")
    starts = _starts(scene, take.store_of(scene), frame)
    originals = copies.originals(scene, starts)
    with space.scrubbing(scene):
        take.clear(scene)
        rewind(scene)
        _note_rest_poses(scene)
        scales = {name: space.scale_of(it.matrix_world) for name, it in originals.items()}
        cast = copies.make(scene, originals)
        _adopt(scene, [it for family in cast.values() for it in family if it.manyworlds.copy_name])
        scene.frame_end, scene.frame_start = scene.frame_end + frame - scene.frame_start, frame
        cache = scene.rigidbody_world.point_cache
        cache.frame_end, cache.frame_start = scene.frame_end, scene.frame_start
        for name in sorted(cast, key=lambda name: len(ancestry(cast[name][0]))):
            _set_free(scene, cast[name][0], starts[name])
            _place(scene, cast[name][0], starts[name], Matrix.Diagonal(scales[name]).to_4x4())
    goals = [it.manyworlds.target for it in targets.of(scene)]
    goals += [it.manyworlds.formation for it in filter(formations.is_one, scene.objects)]
    for goal in goals:
        goal.enabled = False
    return ["The targets are switched off, since they were for the motion that is now past"] if goals else []


def _starts(scene: bpy.types.Scene, store: Path, frame: int) -> dict[str, Table]:
    """Of each body that is loose by then, or waits to be born. One that is still held goes on as it is."""
    if ragdolls := tracks.facts(store)["ragdolls"]:
        raise Failure(
            f'The ragdoll "{ragdolls[0]["name"]}" cannot start from a frame of a take: press Build on This Take'
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "start.toml")
        Run("restart", store, "--at", space.time_of(frame), "-o", path).result()
        tables = tomllib.loads(path.read_text(encoding="utf-8")).get("body", [])
    starts = {}
    names = ids.present_names(scene, {it["name"]: it.get("id", it["name"]) for it in tables})
    for table in tables:
        for number, copy in enumerate(table.get("copies", []), 1):
            starts[f"{names[table['name']]}.{number}"] = table | copy
        if "position" in table and not {"copies", "fixed", "animation", "ride"} & table.keys():
            starts[names[table["name"]]] = table
    return starts


def _note_rest_poses(scene: bpy.types.Scene) -> None:
    for empty in scene.objects:
        if constraint := empty.rigid_body_constraint:
            ends = (above for end in (constraint.object1, constraint.object2) for above in ancestry(end))
            for it in (empty, *(end for end in ends if end.rigid_body)):
                it.manyworlds.rest = json.dumps([list(row) for row in rest_matrix(it)])


def _adopt(scene: bpy.types.Scene, made: list[bpy.types.Object]) -> None:
    """Copies become the artist's own objects, and their collection stands for them where the original did."""
    homes = {}
    for it in made:
        homes[it.manyworlds.original] = next(home for home in it.users_collection if state.MARK in home)
        it.manyworlds.copy_name, it.manyworlds.original, it.manyworlds.id = "", None, ""
        if it.rigid_body and it.name not in scene.rigidbody_world.collection.objects:
            scene.rigidbody_world.collection.objects.link(it)
    for original, home in homes.items():
        home.pop(state.MARK, None)
        home.objects.link(original)
    for it in scene.objects:
        own, target = it.manyworlds, it.manyworlds.target
        if target.body in homes and not target.collection:
            target.body, target.collection = None, homes[target.body]
        if own.ignore in homes and not own.ignore_collection:
            own.ignore, own.ignore_collection = None, homes[own.ignore]


def _set_free(scene: bpy.types.Scene, it: bpy.types.Object, start: Table) -> None:
    paths = {curve.data_path for curve in curves.of(it)} | layers.paths_in_tracks(it)
    if not paths.isdisjoint(state.TAKEN_OVER):
        layers.set_mixing(it, layers.PLAIN)
    if not paths.isdisjoint(state.TAKEN_OVER) and it.animation_data.action:
        # The artist may want the old keys again.
        it.animation_data.action.use_fake_user = True
        curves.assign(it, it.animation_data.action.copy(), curves.slot_of(it))
    state.cut_loose(it)
    if it.rigid_body:
        it.rigid_body.kinematic = False
        # One that has been woken must go on moving.
        it.rigid_body.use_start_deactivated = start.get("asleep", False)
    own = it.manyworlds
    own.velocity = space.direction_back(start.get("velocity", (0, 0, 0))) / space.metres_a_unit(scene)
    own.spin = space.direction_back(start.get("spin", (0, 0, 0))) * radians(1)
    own.pattern, own.count, own.is_held, own.is_born = "SCATTER", 1, False, "born" in start
    if own.is_born:
        own.born = scene.frame_start + start["born"] * space.frame_rate(scene)
    elif own.vary == "CUSTOM":
        # Such limits would shake it off the frame. A preset leaves a resting body alone.
        own.vary = "SCENE"


def _place(scene: bpy.types.Scene, it: bpy.types.Object, start: Table, scale: Matrix) -> None:
    *axis, w = start["rotation"]
    position = space.direction_back(start["position"]) / space.metres_a_unit(scene)
    if it.parent:
        state.pin(it)
        rewind(scene)
        it.matrix_parent_inverse @= it.matrix_basis @ it.matrix_world.inverted_safe()
    it.matrix_basis = Matrix.LocRotScale(position, Quaternion((w, *space.direction_back(axis))), None) @ scale
    state.pin(it)
