"""Running the manyworlds program."""

import json
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

# Without it, Windows opens a console for each run.
NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Failure(Exception):
    """Its message tells the artist the cause and the way out."""


def locate() -> str:
    chosen = bpy.context.preferences.addons[__package__].preferences.program
    # A program started from a desktop icon often lacks the PATH that a terminal has.
    places = (
        [bpy.path.abspath(chosen)] if chosen else ["manyworlds", str(Path.home() / ".cargo/bin/manyworlds")]
    )
    for place in places:
        if found := shutil.which(place):
            return found
    raise Failure("The manyworlds program was not found: set it in Preferences > Add-ons > manyworlds")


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
