"""Prints the licences of the libraries and fonts in a build, which must go with every copy of it."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


def libraries(name: str, target: str) -> list[dict[str, Any]]:
    """The crates that one of the project's is linked from."""
    command = [os.environ.get("CARGO", "cargo"), "metadata", "--locked", "--format-version", "1"]
    command += ["--filter-platform", target]
    metadata = json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)
    needs = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    used, waiting = set(), [package["id"] for package in metadata["packages"] if package["name"] == name]
    while waiting:
        if (crate := waiting.pop()) not in used:
            used.add(crate)
            waiting += (it["pkg"] for it in needs[crate] if any(not use["kind"] for use in it["dep_kinds"]))
    return [package for package in metadata["packages"] if package["id"] in used]


def notices(packages: list[dict[str, Any]]) -> str:
    lines, users = ["manyworlds includes these libraries.", ""], dict[str, list[str]]()
    for package in packages:
        name, folder = f"{package['name']} {package['version']}", Path(package["manifest_path"]).parent
        files = list(folder.glob("fonts/*.txt"))
        # The project's own crates have no source.
        if package["source"]:
            lines.append(
                f"{name}: {package['license'] or 'see below'}. {package['repository'] or ''}".strip()
            )
            starts = ("licen", "unlicen", "copying", "copyright", "notice")
            found = [it for it in folder.iterdir() if it.name.lower().startswith(starts)]
            files += (file for it in found for file in (it, *it.glob("*")) if file.is_file())
        for file in sorted(files):
            text = file.read_text(encoding="utf-8", errors="replace").strip()
            users.setdefault(text, []).append(f"{name} ({file.name})")
    for text, names in users.items():
        lines += ["", "=" * 80, *names, "=" * 80, "", text]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="host-tuple", help="Rust's name for it; by default this machine")
    crates = ["manyworlds-python", "manyworlds"]
    parser.add_argument("--package", choices=crates, default=crates[0], help="the wheel's, or the program's")
    options = parser.parse_args()
    sys.stdout.buffer.write(notices(libraries(options.package, options.target)).encode())


if __name__ == "__main__":
    main()
