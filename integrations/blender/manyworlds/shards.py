"""The shapes of the pieces in a store, read from its glTF export."""

import json
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from mathutils import Quaternion, Vector
from numpy.typing import NDArray

from . import space
from .program import Run

# glTF's numbers for the types of a component, and its words for how many there are.
COMPONENTS = {5121: "<u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}


@dataclass
class Shard:
    """In the scene's units and axes. Its origin is its centre of mass, and its axes are the whole's."""

    # Its origin, in the whole's own frame.
    offset: Vector
    # These three have a row for each triangle, and in that one for each corner.
    corners: NDArray[np.float32]
    normals: NDArray[np.float32]
    uvs: NDArray[np.float32]
    # Whether each triangle is on a cut. Only those have UVs.
    is_inner: NDArray[np.bool_]


# By the name of each whole, and then of each of its pieces.
Wholes = dict[str, dict[str, Shard]]


def read(store: Path, shot: dict[str, Any], unit: float, *flags: object) -> Wholes:
    """`shot` is what `inspect` tells of the store."""
    pieces = {it["name"]: it["whole"] for it in shot["bodies"] if "whole" in it}
    if not pieces:
        return {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "take.glb")
        Run("export", store, "-o", path, "--start-frame", 0, *flags).result()
        file = _Glb(path.read_bytes())
    wholes: Wholes = {}
    for name, whole in pieces.items():
        wholes.setdefault(whole, {})[name] = file.shard(name, whole, unit)
    return wholes


class _Glb:
    def __init__(self, contents: bytes) -> None:
        (length,) = struct.unpack_from("<I", contents, 12)
        self.json, self.binary = json.loads(contents[20 : 20 + length]), memoryview(contents)[28 + length :]
        self.nodes = {node["name"]: node for node in self.json["nodes"] if "mesh" in node}

    def shard(self, name: str, whole: str, unit: float) -> Shard:
        own, around = (Vector(self.nodes[it].get("translation", (0, 0, 0))) for it in (name, whole))
        *axis, w = self.nodes[whole].get("rotation", (0, 0, 0, 1))
        offset = space.direction_back(Quaternion((w, *axis)).inverted() @ (own - around)) / unit
        primitives = map(self._triangles, self.json["meshes"][self.nodes[name]["mesh"]]["primitives"])
        corners, normals, uvs, is_inner = map(np.concatenate, zip(*primitives, strict=True))
        to_z_up = np.array(space.TO_Y_UP, np.float32)
        return Shard(offset, corners @ to_z_up / unit, normals @ to_z_up, uvs, is_inner)

    def _triangles(self, primitive: dict[str, Any]) -> tuple[NDArray[Any], ...]:
        attributes, triangles = primitive["attributes"], self._array(primitive["indices"]).reshape(-1, 3)
        corners, normals = (self._array(attributes[it])[triangles] for it in ("POSITION", "NORMAL"))
        # The add-on sends no UVs, so those that come back are the cuts' own.
        is_inner = "TEXCOORD_0" in attributes
        uvs = (
            self._array(attributes["TEXCOORD_0"])[triangles] if is_inner else np.zeros_like(corners[..., :2])
        )
        return corners, normals, uvs, np.full(len(triangles), is_inner)

    def _array(self, index: int) -> NDArray[Any]:
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        start += accessor.get("byteOffset", 0)
        kind, width = COMPONENTS[accessor["componentType"]], WIDTHS[accessor["type"]]
        return np.frombuffer(self.binary, kind, accessor["count"] * width, start).reshape(-1, width)
