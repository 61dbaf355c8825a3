"""The approved take that a scene is built on, and the other files that a shot needs."""

import hashlib
from itertools import compress
from pathlib import Path

import bpy

from . import copies, document, ids, space, tracks
from .bodies import Table
from .program import Failure
from .shapes import MeshFiles

# Beside the shot. Its files are named for their contents.
FOLDER = "inputs"


class Layer:
    """The bodies that moved in the take play as they did. The rest of the set is sent as it is now."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.file = existing(scene.manyworlds.layer, "The layer's take", "clear Layer, under Take")
        self._shot = tracks.facts(self.file)
        self._names = ids.present_names(scene, tracks.moving(self._shot))
        self._originals = copies.originals(scene, self._names.values())
        self.objects = set(self._originals.values())

    def under(self, shot: Table, files: MeshFiles) -> Table:
        """The shot, with the layer in place of those objects' own bodies."""
        played, owners = {it.name for it in self.objects}, tracks.owners(self._shot)
        names = (it["name"] for it in self._shot["bodies"])
        left_out = [it for it in names if self._names.get(owners.get(it, it)) not in self._originals]
        table: Table = {"name": "approved", "take": add_file(self.file, files), "without": left_out}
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


def existing(path: str, subject: str, way_out: str) -> Path:
    file = Path(bpy.path.abspath(path))
    if not file.is_file():
        raise Failure(f"{subject}, {file}, is gone: {way_out}")
    return file


def add_file(file: Path, files: MeshFiles) -> str:
    return add_input(file.read_bytes(), file.suffix, files)


def add_data(data: bpy.types.Image | bpy.types.VectorFont, subject: str, files: MeshFiles) -> str:
    """Its file, saved or packed."""
    file = Path(bpy.path.abspath(data.filepath, library=data.library))
    if not (data.packed_file or file.is_file()):
        raise Failure(f'{subject} needs "{data.name}", which has no file: save it, or pack it')
    return add_input(data.packed_file.data if data.packed_file else file.read_bytes(), file.suffix, files)


def add_input(contents: bytes, suffix: str, files: MeshFiles) -> str:
    """A copy goes beside the shot, so that the shot's folder is whole."""
    name = f"{FOLDER}/{hashlib.sha256(contents).hexdigest()[:16]}{suffix.lower()}"
    files[name] = contents
    return name
