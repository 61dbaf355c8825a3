"""What runs on the workers. Each task is one call of the library on one thread, in a folder of its own."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from distributed import WorkerPlugin, get_worker
from manyworlds import Error, Progress, Worlds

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
    # What `manyworlds solve --json` prints.
    report: dict[str, Any]


def sample(job: str, numbers: range) -> Part:
    began = time.monotonic()
    with _unpacked(job) as folder:
        start = (folder / JOB).stat().st_size
        Worlds.open(folder / JOB).extend(numbers, threads=1, progress=_while_wanted())
        with (folder / JOB).open("rb") as store:
            store.seek(start)
            return Part(numbers, store.read(), time.monotonic() - began)


def solve(job: str, seed: int, options: dict[str, Any]) -> Search:
    with _unpacked(job) as folder:
        shot, like = Worlds.open(folder / JOB).shot, folder / LIKE if (folder / LIKE).exists() else None
        solution = shot.solve(seed=seed, like=like, threads=1, progress=_while_wanted(), **options)
        solution.export(folder / TAKE)
        return Search(seed, (folder / TAKE).read_bytes(), solution.report)


@contextmanager
def _unpacked(job: str) -> Iterator[Path]:
    """The folder of a job's files. An error in the `with` block comes to name the worker."""
    worker = get_worker()
    files = worker.plugins.get(job)
    if not isinstance(files, Files):
        raise Error(f"the worker on {socket.gethostname()} was not sent the shot", "system")
    # Dask clears this folder after a worker that was killed.
    with TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True) as folder:
        for name, content in files.contents.items():
            Path(folder, name).write_bytes(content)
        try:
            yield Path(folder)
        except Error as error:
            raise Error(f"on the worker {socket.gethostname()}: {error}", error.kind) from None


def _while_wanted() -> Callable[[Progress], None]:
    """Dask cannot stop a thread. It only marks the task, when the client gives it up or goes away."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def check(_: Progress) -> None:
        if task.state == "cancelled":
            raise Error("the task was cancelled", "cancelled")

    return check
