"""Each test runs in a folder of its own, and never sees the user's Blender settings or cache of meshes."""

import importlib
import os
import tempfile
from pathlib import Path

import pytest

# Blender reads this when it is first imported.
_settings = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = _settings.name
os.environ["MANYWORLDS_CACHE"] = "off"

import bpy
from harness import PROGRAM, new_scene
from sets import PACKAGE, pack, use_program


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    archive = pack(tmp_path_factory.mktemp("zip"), "--without-program")
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    yield importlib.import_module(PACKAGE)
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert not hasattr(bpy.types.Object, "manyworlds")


@pytest.fixture
def addon(installed):
    use_program(PROGRAM)
    scene = new_scene()
    scene.frame_start, scene.frame_end = 1001, 1060
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("set.blend").resolve()))
    return installed
