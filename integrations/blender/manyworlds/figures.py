"""A skeleton, its clip and its skin as the binary glTF file that a ragdoll's `skeleton` names.

Blender's own exporter would keep a control rig's hierarchy, and depends on the selection and on its last settings.
A joint has its bone's own axes.
"""

import json
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils import Matrix

from . import space
from .bones import Skeleton, rigid
from .skins import Skin

# The bones of one moment, by name.
Pose = dict[str, Matrix]

COMPONENTS = {"<f4": 5126, "<u2": 5123, "<u4": 5125}
SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Figure:
    def __init__(self, skeleton: Skeleton, size: float) -> None:
        """In its rest pose. `size` is the metres in one unit of the armature's own."""
        self._skeleton, self._size, self._bytes = skeleton, size, bytearray()
        self._root: dict[str, Any] = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": []}
        names, bones = skeleton.joint_names(), skeleton.bones
        numbers = {name: number for number, name in enumerate(skeleton.parents)}
        rest = _in_shot({name: bones[name].matrix_local for name in numbers}, size)
        nodes: list[dict[str, Any]] = []
        for (name, parent), local in zip(skeleton.parents.items(), self._local(rest), strict=True):
            nodes.append({"name": names[name], "translation": local[:3], "rotation": local[3:]})
            if parent:
                nodes[numbers[parent]].setdefault("children", []).append(numbers[name])
        unbinds = [np.array(rest[name].inverted()).T for name in numbers]
        # glTF has no tails, so a last bone's is a joint of its own.
        for name in filter(skeleton.is_leaf, numbers):
            tail = Matrix.Translation((0, bones[name].length * size, 0))
            nodes[numbers[name]]["children"] = [len(nodes)]
            nodes.append({"name": f"{names[name]} (tail)", "translation": tail.translation[:]})
            unbinds.append(np.array((rest[name] @ tail).inverted()).T)
        binds = self._accessor(np.reshape(unbinds, (-1, 16)))
        self._root["skins"] = [{"joints": list(range(len(nodes))), "inverseBindMatrices": binds}]
        self._root |= {"nodes": nodes, "scenes": [{"nodes": [0]}], "scene": 0}

    def add_clip(self, times: Sequence[float], poses: Sequence[Pose], unit: float) -> None:
        """The poses are in Blender's world, whose unit is so many metres."""
        joints = ({name: pose[name] for name in self._skeleton.parents} for pose in poses)
        rows = np.array([self._local(_in_shot(pose, unit)) for pose in joints])
        turns = rows[..., 3:]
        turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=2) < 0, -1, 1), axis=0)[..., None]
        clock = self._accessor(np.reshape(times, (-1, 1)))
        clip: dict[str, list[Any]] = {"samplers": [], "channels": []}
        for node in range(rows.shape[1]):
            for path, values in (("translation", rows[:, node, :3]), ("rotation", turns[:, node])):
                clip["channels"].append(
                    {"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}}
                )
                clip["samplers"].append({"input": clock, "output": self._accessor(values)})
        self._root["animations"] = [clip]

    def add_skin(self, skin: Skin) -> None:
        attributes = {
            "POSITION": self._accessor(skin.vertices @ np.array(space.TO_Y_UP).T * self._size),
            "JOINTS_0": self._accessor(skin.joints, "<u2"),
            "WEIGHTS_0": self._accessor(skin.weights),
        }
        indices = self._accessor(skin.triangles.reshape(-1, 1), "<u4")
        meshes, nodes = self._root.setdefault("meshes", []), self._root["nodes"]
        self._root["scenes"][0]["nodes"].append(len(nodes))
        nodes.append({"name": f"skin {len(meshes) + 1}", "mesh": len(meshes), "skin": 0})
        meshes.append({"primitives": [{"attributes": attributes, "indices": indices}]})

    def contents(self) -> bytes:
        text = json.dumps(self._root | {"buffers": [{"byteLength": len(self._bytes)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self._bytes), b"BIN\0") + self._bytes
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def _local(self, pose: Pose) -> list[list[float]]:
        """Each joint against its parent: a translation, and a quaternion with w last."""
        rows = []
        for name, parent in self._skeleton.parents.items():
            local = pose[parent].inverted() @ pose[name] if parent else pose[name]
            w, *axis = local.to_quaternion().normalized()
            rows.append([*local.translation, *axis, w])
        return rows

    def _accessor(self, rows: Any, kind: str = "<f4") -> int:
        """Each row is a multiple of four bytes, so nothing needs padding."""
        values, views = np.asarray(rows, kind), self._root["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self._bytes), "byteLength": values.nbytes})
        self._bytes += values.tobytes()
        layout = {"componentType": COMPONENTS[kind], "type": SHAPES[values.shape[1]], "count": len(values)}
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        self._root["accessors"].append({"bufferView": len(views) - 1, **layout, **bounds})
        return len(views) - 1


def _in_shot(pose: Pose, unit: float) -> Pose:
    to_shot = space.TO_Y_UP.to_4x4()
    placed = {name: to_shot @ rigid(matrix) for name, matrix in pose.items()}
    for matrix in placed.values():
        matrix.translation *= unit
    return placed
