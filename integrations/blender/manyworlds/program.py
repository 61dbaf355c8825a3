"""Running the manyworlds program."""

import filecmp
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import bpy

# Where the zip of a platform has the program.
CARRIED = Path(__file__).with_name("bin") / ("manyworlds.exe" if sys.platform == "win32" else "manyworlds")
EXECUTABLE = 0o755
# Without it, Windows opens a console for each run.
NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Failure(Exception):
    """Its message tells the artist the cause and the way out."""


def locate() -> str:
    """The one in the preferences, or else the add-on's own. A zip without one looks where Cargo and pip put it."""
    if chosen := bpy.context.preferences.addons[__package__].preferences.program:
        places = [bpy.path.abspath(chosen)]
    elif CARRIED.is_file():
        return str(_runnable(CARRIED))
    else:
        # A program started from a desktop icon often lacks the PATH that a terminal has.
        places = [
            "manyworlds",
            *(str(Path.home() / it / CARRIED.name) for it in (".cargo/bin", ".local/bin")),
        ]
    for place in places:
        if found := shutil.which(place):
            return found
    raise Failure("The manyworlds program was not found: set it in Preferences > Add-ons > manyworlds")


def _runnable(program: Path) -> Path:
    """Blender unpacks a zip without its permissions. Where those cannot be changed, a copy of the user's own runs."""
    if not os.access(program, os.X_OK):
        with suppress(OSError):
            program.chmod(EXECUTABLE)
    if not os.access(program, os.X_OK):
        program = _own_copy(program)
    if sys.platform == "darwin":
        _lift_quarantine(program)
    return program


def _own_copy(program: Path) -> Path:
    copy = Path(bpy.utils.extension_path_user(__package__, create=True), program.name)
    if not copy.exists() or not filecmp.cmp(program, copy):
        draft = copy.with_name(f"{copy.name}.{os.getpid()}")
        shutil.copy2(program, draft)
        draft.chmod(EXECUTABLE)
        draft.replace(copy)
    return copy


@cache
def _lift_quarantine(program: Path) -> None:
    """macOS marks what some tools unpack from a download, and runs no such program unless Apple has notarised it."""
    subprocess.run(
        ["/usr/bin/xattr", "-d", "com.apple.quarantine", program], capture_output=True, check=False
    )


class Run:
    """One command, under way. Its output goes to files, so that it never waits for a reader."""

    def __init__(self, *arguments: object) -> None:
        command = [locate(), *map(str, arguments), "--json"]
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._results, self._messages = (Path(self._folder.name, name) for name in ("results", "messages"))
        self._started = time.monotonic()
        with self._results.open("wb") as results, self._messages.open("wb") as messages:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=results, stderr=messages, creationflags=NO_CONSOLE
            )

    def seconds(self) -> float:
        return time.monotonic() - self._started

    def is_running(self, waiting: float = 0) -> bool:
        try:
            self._process.wait(waiting)
        except subprocess.TimeoutExpired:
            return True
        return False

    def messages(self, kind: str) -> list[dict[str, Any]]:
        """Its errors, warnings or progress so far."""
        messages = []
        for line in self._messages.read_bytes().splitlines():
            # A line may be half written, or come from a graphics driver.
            with suppress(ValueError, TypeError, KeyError):
                if (message := json.loads(line))["type"] == kind:
                    messages.append(message)
        return messages

    def warnings(self) -> list[str]:
        return [warning["message"] for warning in self.messages("warning")]

    def cancel(self) -> None:
        """The program writes each file whole or not at all, so it can be ended at any moment."""
        self._process.kill()
        self._process.wait()

    def result(self) -> Any:
        """Waits for what it prints, if anything. A status of 1 only means that the goals are not met."""
        if (status := self._process.wait()) not in (0, 1):
            cause = "\n".join(error["text"] for error in self.messages("error"))
            said = self._messages.read_text(encoding="utf-8", errors="replace")[-500:]
            raise Failure(cause or f"manyworlds stopped with status {status}\n{said}".strip())
        return json.loads(self._results.read_bytes() or "null")
