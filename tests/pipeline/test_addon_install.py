"""The zip that carries the program."""

import os
import struct
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from harness import HERE, PROGRAM, write
from sets import pack, use_program


def test_a_fresh_blender_with_no_program_on_its_path_installs_the_zip_and_solves_a_scene():
    archive = Path(pack(".", "--program", PROGRAM, "--uncompressed"))
    done = subprocess.run(
        [sys.executable, HERE / "fresh_blender.py", archive], capture_output=True, text=True, check=False
    )
    with zipfile.ZipFile(archive) as contents:
        names, notices = contents.namelist(), contents.read("THIRD-PARTY.txt").decode()
        [platform] = tomllib.loads(contents.read("blender_manifest.toml").decode())["platforms"]
    archive.unlink()
    assert done.returncode == 0 and "on its mark" in done.stdout, done.stdout + done.stderr
    assert archive.stem.endswith(platform) and {"LICENSE-MIT", "LICENSE-APACHE"} <= set(names)
    assert all(it in notices for it in ("\nnalgebra ", "Inter-LICENSE.txt", "UBUNTU FONT LICENCE"))
    assert "\nrapier3d " not in notices


def test_a_zip_is_labelled_by_its_programs_own_header(monkeypatch):
    monkeypatch.syspath_prepend(HERE.parents[1] / "integrations/blender")
    from build import platform_of

    heads = {
        "windows-x64": b"MZ".ljust(60) + struct.pack("<I4sH", 64, b"PE", 0x8664),
        "macos-arm64": struct.pack("<II", 0xFEEDFACF, 0x0100000C),
        "linux-arm64": b"\x7fELF".ljust(18) + struct.pack("<H", 183),
    }
    for platform, head in heads.items():
        Path("program").write_bytes(head)
        assert platform_of(Path("program")) == platform
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        pack("out", "--program", write("script", "#!/bin/sh\n"))
    assert "script is not a compiled program" in refusal.value.stderr and not Path("out").exists()


def test_the_preference_overrides_the_carried_program_which_is_copied_if_it_cannot_be_made_runnable(
    addon, monkeypatch
):
    carried = Path(write("manyworlds", "#!/bin/sh\n")).resolve()
    monkeypatch.setattr(addon.program, "CARRIED", carried)
    assert addon.program.locate() == str(PROGRAM)

    def chmod(path, mode):
        if path == carried:
            raise PermissionError
        os.chmod(path, mode)

    use_program("")
    monkeypatch.setattr(Path, "chmod", chmod)
    for text in ("#!/bin/sh\necho old\n", "#!/bin/sh\necho newer\n"):
        carried.write_text(text)
        assert subprocess.check_output(addon.program.locate(), text=True) in text
