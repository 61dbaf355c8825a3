"""The approved take that a scene is built on, and the picture that its bodies are painted with."""

import hashlib
from itertools import compress
from pathlib import Path
from typing import Any

import bpy

from . import copies, document, ids, space, tracks
from .bodies import Reader, Table
from .program import Failure
from .shapes import MeshFiles

# Beside the shot. Its files are named for their contents.
FOLDER = "inputs"


class Layer:
    """The bodies that moved in the take play as they did. The rest of the set is sent as it is now."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.file = _existing(scene.manyworlds.layer, "The layer's take", "clear Layer, under Take")
        self._shot = tracks.facts(self.file)
        self._names = ids.present_names(scene, tracks.moving(self._shot))
        self._originals = copies.originals(scene, self._names.values())
        self.objects = set(self._originals.values())

    def under(self, shot: Table, files: MeshFiles) -> Table:
        """The shot, with the layer in place of those objects' own bodies."""
        played, owners = {it.name for it in self.objects}, tracks.owners(self._shot)
        names = (it["name"] for it in self._shot["bodies"])
        left_out = [it for it in names if self._names.get(owners.get(it, it)) not in self._originals]
        table: Table = {"name": "approved", "take": _add(self.file, files), "without": left_out}
        if shot["start_frame"] != self._shot["start_frame"]:
            table["start"] = space.time_of(shot["start_frame"])
        own = {
            "body": [it for it in shot["body"] if it["name"] not in played],
            "joint": [it for it in shot["joint"] if not played.issuperset(it["bodies"])],
            "glue": [it for it in shot["glue"] if played.isdisjoint(it["bodies"])],
        }
        # The ragdolls go last, since it is by them that the names of their limbs are known.
        is_own = [it["name"] not in played for it in shot["ragdoll"]]
        shot = document.renamed(shot | own, self._old_names())
        return shot | {"ragdoll": list(compress(shot["ragdoll"], is_own)), "layer": [table]}

    def _old_names(self) -> dict[str, str]:
        """What the take calls each object that has been renamed since."""
        olds = {}
        for old, now in self._names.items():
            if it := self._originals.get(now):
                olds[it.name] = old.removesuffix(now.removeprefix(it.name))
        return {now: old for now, old in olds.items() if now != old}


def paint_tables(reader: Reader, layer: Layer | None) -> list[Table]:
    """Without a collection, all that physics moves is painted, but what a layer plays."""
    scene, settings = reader.scene, reader.scene.manyworlds
    if not settings.picture:
        return []
    picture = _existing(settings.picture, "The picture", "choose another, under Paint")
    lens: Any = scene.camera and scene.camera.type == "CAMERA" and scene.camera.data
    if not lens or lens.shift_x or lens.shift_y or lens.type == "PANO":
        raise Failure("Paint needs the scene to have a camera, with no shift or panorama")
    moving = set(filter(reader.is_simulated, reader.bodies))
    chosen = (
        moving & set(settings.painted.all_objects)
        if settings.painted
        else moving - (layer.objects if layer else set())
    )
    if not chosen:
        raise Failure("There is no active rigid body to paint: choose a collection that has one, under Paint")
    frame = settings.picture_frame if settings.has_picture_frame else reader.frames[-1]
    space.check_simulated(scene, frame, "The picture is")
    bodies = [it.name for it in reader.bodies if it in chosen]
    seen = {"camera": scene.camera.name, "time": space.time_of(frame)}
    return [{"name": "picture", "body": bodies, "picture": _add(picture, reader.meshes), **seen}]


def _existing(path: str, subject: str, way_out: str) -> Path:
    file = Path(bpy.path.abspath(path))
    if not file.is_file():
        raise Failure(f"{subject}, {file}, is gone: {way_out}")
    return file


def _add(file: Path, files: MeshFiles) -> str:
    return add_input(file.read_bytes(), file.suffix, files)


def add_input(contents: bytes, suffix: str, files: MeshFiles) -> str:
    """A copy goes beside the shot, so that the shot's folder is whole."""
    name = f"{FOLDER}/{hashlib.sha256(contents).hexdigest()[:16]}{suffix.lower()}"
    files[name] = contents
    return name
