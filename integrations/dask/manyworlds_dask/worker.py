"""What runs on the workers. Each task is one command on one thread, in a folder of its own."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from distributed import WorkerPlugin, get_worker

from . import program

# A store with no worlds: the shot, its meshes, the seed and the filter.
JOB = "job.worlds"
# The take that a solution is to stay close to.
LIKE = "like.worlds"
TAKE = "take.worlds"


@dataclass
class Files(WorkerPlugin):
    """A job's files, by name. The scheduler sends a plugin to each worker once, and to any that joins later."""

    contents: dict[str, bytes]


@dataclass(frozen=True)
class Part:
    numbers: range
    # What the job's store grew by. A store is only ever appended to, so the meshes need not travel back.
    chunks: bytes
    seconds: float


@dataclass(frozen=True)
class Search:
    seed: int
    take: bytes
    # What `manyworlds solve --json` printed.
    report: dict[str, Any]


def sample(job: str, numbers: range) -> Part:
    began = time.monotonic()
    with _unpacked(job) as folder:
        start = (folder / JOB).stat().st_size
        _run(folder, "extend", JOB, f"--range={numbers.start}..{numbers.stop}")
        with (folder / JOB).open("rb") as store:
            store.seek(start)
            return Part(numbers, store.read(), time.monotonic() - began)


def solve(job: str, seed: int, flags: list[str]) -> Search:
    with _unpacked(job) as folder:
        report = _run(folder, "solve", JOB, f"--seed={seed}", *flags, "-o", TAKE)
        return Search(seed, (folder / TAKE).read_bytes(), report)


@contextmanager
def _unpacked(job: str) -> Iterator[Path]:
    worker = get_worker()
    files = worker.plugins.get(job)
    if not isinstance(files, Files):
        raise program.Failure(f"the worker on {socket.gethostname()} was not sent the shot")
    # Dask clears this folder after a worker that was killed.
    with TemporaryDirectory(dir=worker.local_directory) as folder:
        for name, content in files.contents.items():
            Path(folder, name).write_bytes(content)
        yield Path(folder)


def _run(folder: Path, *arguments: str) -> Any:
    worker = get_worker()
    # Dask cannot stop a thread. It only marks the task, when the client gives it up or goes away.
    task = worker.state.tasks[worker.get_current_task()]
    try:
        return program.run(
            *arguments, "--threads=1", folder=folder, is_wanted=lambda: task.state != "cancelled"
        )
    except program.Failure as failure:
        raise program.Failure(f"on the worker {socket.gethostname()}: {failure}") from None
