"""Packs the add-on as an extension that Blender can install: `python3 build.py [FOLDER]`."""

import sys
import tomllib
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("manyworlds")


def build(folder: Path) -> Path:
    manifest = SOURCE / "blender_manifest.toml"
    version = tomllib.loads(manifest.read_text(encoding="utf-8"))["version"]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"manyworlds-{version}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in [manifest, *sorted(SOURCE.glob("*.py")), *sorted(SOURCE.parents[2].glob("LICENSE-*"))]:
            archive.write(file, file.name)
    return path


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else SOURCE.parents[2] / "target"))
