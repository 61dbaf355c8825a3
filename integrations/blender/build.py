"""Packs the add-on, with the program, as an extension that Blender can install."""

import argparse
import json
import os
import struct
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("manyworlds")
ROOT = SOURCE.parents[2]

# Blender's name for each platform, by the format of a program and the number that it has for the processor.
PLATFORMS = {
    ("ELF", 62): "linux-x64",
    ("ELF", 183): "linux-arm64",
    ("PE", 0x8664): "windows-x64",
    ("PE", 0xAA64): "windows-arm64",
    ("Mach-O", 0x1000007): "macos-x64",
    ("Mach-O", 0x100000C): "macos-arm64",
}
# Rust's.
TARGETS = {
    "linux-x64": "x86_64-unknown-linux-gnu",
    "linux-arm64": "aarch64-unknown-linux-gnu",
    "windows-x64": "x86_64-pc-windows-msvc",
    "windows-arm64": "aarch64-pc-windows-msvc",
    "macos-x64": "x86_64-apple-darwin",
    "macos-arm64": "aarch64-apple-darwin",
}
NOTICES = "THIRD-PARTY.txt"


def platform_of(program: Path) -> str:
    """From its own header, so that a zip can be packed on any system and cannot get the wrong label."""
    with program.open("rb") as file:
        head = file.read(4096).ljust(4096, b"\0")
    kind = ("", 0)
    if head.startswith(b"\x7fELF"):
        kind = ("ELF", struct.unpack_from("<H", head, 18)[0])
    elif head.startswith(b"\xcf\xfa\xed\xfe"):
        kind = ("Mach-O", struct.unpack_from("<I", head, 4)[0])
    elif (
        head.startswith(b"MZ") and (header := head[struct.unpack_from("<I", head, 60)[0] :])[:4] == b"PE\0\0"
    ):
        kind = ("PE", int.from_bytes(header[4:6], "little"))
    if kind not in PLATFORMS:
        raise ValueError(f"{program} is not a compiled program for one of {', '.join(PLATFORMS.values())}")
    return PLATFORMS[kind]


def compile_program() -> Path:
    command = [os.environ.get("CARGO", "cargo"), "build", "--locked", "--release", "--bin", "manyworlds"]
    command += ["--message-format", "json-render-diagnostics"]
    report = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    messages = map(json.loads, report.splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def notices(platform: str) -> bytes:
    command = [sys.executable, str(ROOT / "scripts" / "notices.py"), "--target", TARGETS[platform]]
    return subprocess.run([*command, "--package", "manyworlds"], stdout=subprocess.PIPE, check=True).stdout


def build(folder: Path, program: Path | None, compression: int) -> Path:
    manifest = (SOURCE / "blender_manifest.toml").read_text(encoding="utf-8")
    version, platform = tomllib.loads(manifest)["version"], program and platform_of(program)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (f"manyworlds-{version}-{platform}.zip" if platform else f"manyworlds-{version}.zip")
    draft = path.with_name(f".{path.name}.part")
    try:
        with zipfile.ZipFile(draft, "w", compression, strict_timestamps=False) as archive:
            for file in [*sorted(SOURCE.glob("*.py")), ROOT / "LICENSE-APACHE", ROOT / "LICENSE-MIT"]:
                archive.write(file, file.name)
            if program and platform:
                manifest = f'platforms = ["{platform}"]\n{manifest}'
                name = "bin/manyworlds.exe" if platform.startswith("windows") else "bin/manyworlds"
                archive.write(program, name)
                # An ordinary file that anyone may run, as Unix has it, for the tools that heed that.
                archive.getinfo(name).create_system, archive.getinfo(name).external_attr = 3, 0o100755 << 16
                archive.writestr(NOTICES, notices(platform))
            archive.writestr("blender_manifest.toml", manifest)
            # `writestr` makes a file that only its owner can read, which would not do for a whole studio's.
            for entry in archive.infolist():
                entry.external_attr |= 0o644 << 16
        return draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "target", help="where the zip goes")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--program", type=Path, help="one that is built already, for any platform")
    choice.add_argument("--without-program", action="store_true", help="for a studio that installs it apart")
    parser.add_argument("--uncompressed", action="store_true", help="larger, and quicker to make")
    options = parser.parse_args()
    try:
        program = None if options.without_program else options.program or compile_program()
        print(
            build(
                options.folder, program, zipfile.ZIP_STORED if options.uncompressed else zipfile.ZIP_DEFLATED
            )
        )
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
