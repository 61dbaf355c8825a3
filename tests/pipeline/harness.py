"""Runs manyworlds, and reads what it writes with other programs."""

import csv
import json
import os
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROGRAM = Path(os.environ.get("MANYWORLDS", ROOT / "target/debug/manyworlds")).resolve()
# From a shot's axes to Blender's.
Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
FLOOR = '[[body]]\nname = "floor"\nplane = true\n'


def run(*arguments, status=0):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


@dataclass
class Track:
    frames: np.ndarray
    positions: np.ndarray
    rotations: np.ndarray

    def carry(self, points, key):
        """Points of the body's own frame, in the world."""
        return points @ self.rotations[key].T + self.positions[key]


def read_csv(path):
    rows = {}
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            rows.setdefault(row["body"], []).append(
                [float(row[c]) for c in ["frame", "x", "y", "z", "qw", "qx", "qy", "qz"]]
            )
    tables = {name: np.array(table) for name, table in rows.items()}
    return {
        name: Track(it[:, 0], it[:, 1:4], np.array([Quaternion(q).to_matrix() for q in it[:, 4:]]))
        for name, it in tables.items()
    }


def simulate(shot, *flags):
    run("simulate", shot, "-o", "motion.csv", *flags)
    return read_csv("motion.csv")


def corners(size):
    return np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]) * size


def gap(a, b):
    """The farthest that a point of either set lies from the other set."""
    distances = np.linalg.norm(a[:, None] - b[None], axis=2)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())


def validate_gltf(path):
    """Khronos's validator must find no error, and nothing to warn of."""
    done = subprocess.run(["node", HERE / "validate.js", path], capture_output=True, text=True, check=True)
    assert [issue for issue in json.loads(done.stdout)["messages"] if issue["severity"] < 2] == []


def gltf_json(path):
    data = Path(path).read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]] if data[:4] == b"glTF" else data)


def new_scene():
    """Empties Blender, and keeps its add-ons."""
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene


def open_in_blender(path, fps=24, fps_base=1.0):
    scene = new_scene()
    # Blender 5.0's glTF importer multiplies the rate by its base, where all the rest of Blender divides.
    scene.render.fps, scene.render.fps_base = fps, 1 / fps_base
    if path.endswith((".usda", ".usdc")):
        bpy.ops.wm.usd_import(filepath=str(Path(path).resolve()), merge_parent_xform=False)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    scene.render.fps, scene.render.fps_base = fps, fps_base
    return scene


def vertices(name, frame):
    """Those of an object in Blender's world, or if it has none, those of the first mesh below it."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    it = bpy.data.objects[name]
    while it.type != "MESH":
        it = min(it.children, key=lambda child: child.type != "MESH")
    return np.array([it.matrix_world @ vertex.co for vertex in it.data.vertices])


def add_box(name, size, location, body=None, offset=(0, 0, 0)):
    """`offset` moves its mesh away from its origin. `body` is ACTIVE or PASSIVE."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    it = bpy.context.object
    it.name = name
    for vertex in it.data.vertices:
        vertex.co = np.array(vertex.co) * size + offset
    if body:
        bpy.ops.rigidbody.object_add(type=body)
    return it


def add_empty(name, location=(0, 0, 0), rotation=(0, 0, 0), scale=(1, 1, 1)):
    bpy.ops.object.empty_add(location=location, rotation=rotation)
    it = bpy.context.object
    it.name, it.scale = name, scale
    return it


def animate(it, path, keys):
    for frame, value in keys.items():
        owner, _, name = path.rpartition(".")
        setattr(it.path_resolve(owner) if owner else it, name, value)
        it.keyframe_insert(path, frame=frame)
