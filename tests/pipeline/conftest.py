"""Each test runs in a folder of its own, and Blender never sees the user's settings."""

import os
import tempfile

import pytest

_settings = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = _settings.name


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
