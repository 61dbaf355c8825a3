"""Puts the Python sources together with the module that Cargo has built, so that the tests need no wheel.

With MANYWORLDS_INSTALLED set, they test the package that is installed instead.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from command import ROOT

os.environ["MANYWORLDS_CACHE"] = "off"

if not os.environ.get("MANYWORLDS_INSTALLED"):
    _module = ROOT / "target/debug" / ("lib_native.dylib" if sys.platform == "darwin" else "lib_native.so")
    assert _module.exists(), "build the module first: cargo build --workspace --lib --example throw"
    _site = tempfile.TemporaryDirectory()
    shutil.copytree(ROOT / "python", _site.name, copy_function=os.symlink, dirs_exist_ok=True)
    Path(_site.name, "manyworlds/_native.abi3.so").symlink_to(_module)
    sys.path.insert(0, _site.name)
    # For the command, and for Dask's workers.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_site.name, os.environ.get("PYTHONPATH")]))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
