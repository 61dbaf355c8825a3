"""The `manyworlds` command that the package brings, to compare its library with."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = [sys.executable, "-m", "manyworlds"]


def run(*arguments: str) -> Any:
    """Gives a command's result. A status of 1 is no failure: it says that nothing meets the goals."""
    done = subprocess.run([*PROGRAM, "--json", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)
