"""Runs the manyworlds program of this machine."""

import json
import logging
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]

# How often a command is asked whether it is still wanted, in seconds.
PATIENCE = 0.2

log = logging.getLogger("manyworlds_dask")


class Failure(Exception):
    """Its message names the cause and the way out."""


def locate() -> str:
    name = os.environ.get("MANYWORLDS") or "manyworlds"
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise Failure(
        f"cannot find the program {name}\nhelp: put manyworlds on the PATH, or set MANYWORLDS to it"
    )


def path(file: StrPath) -> str:
    """A file's name as an argument, which a leading dash would turn into a flag."""
    name = os.fspath(file)
    return os.path.join(os.curdir, name) if name.startswith("-") else name


def options(**values: object) -> list[str]:
    """`options(only_matches=True, seed=3, like=None)` is `--only-matches --seed=3`."""
    given = {
        "--" + key.replace("_", "-"): it for key, it in values.items() if it is not None and it is not False
    }
    return [flag if value is True else f"{flag}={value}" for flag, value in given.items()]


def run(
    *arguments: str,
    folder: Path | None = None,
    warn: bool = False,
    is_wanted: Callable[[], bool] = lambda: True,
) -> Any:
    """Gives a command's result. A status of 1 is no failure: it says that nothing meets the goals."""
    with subprocess.Popen(
        [locate(), "--json", *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            results, messages = _wait(process, is_wanted)
        finally:
            # The program leaves its files sound whenever it is ended.
            process.kill()
    if process.returncode not in (0, 1):
        cause = "\n".join(_texts(messages, "error"))
        raise Failure(cause or f"manyworlds stopped with status {process.returncode}\n{messages}".strip())
    if warn:
        for warning in _texts(messages, "warning"):
            log.warning(warning)
    return json.loads(results)


def _texts(messages: str, kind: str) -> Iterator[str]:
    for line in messages.split("\n"):
        # A line may come from the system and not from the program.
        with suppress(ValueError, TypeError, KeyError):
            if (message := json.loads(line))["type"] == kind:
                yield message["text"]


def _wait(process: subprocess.Popen[str], is_wanted: Callable[[], bool]) -> tuple[str, str]:
    while True:
        try:
            return process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            if not is_wanted():
                raise Failure("the task was cancelled") from None
