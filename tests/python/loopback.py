"""A real scheduler and workers, each a process with a folder of its own, that listen on loopback alone."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
# The last two are those that docs/guides/farm.md advises.
SETTINGS = {
    "DASK_LOGGING__DISTRIBUTED": "warning",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
}
# The seconds that a process may take to start, on a machine that is busy.
PATIENCE = 120


class Cluster:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        self.file = self._folder / "scheduler.json"
        self.workers: dict[str, subprocess.Popen[bytes]] = {}
        self.scheduler = self._start("scheduler", "dask_scheduler", "--port=0")

    def add_worker(self, name: str) -> None:
        flags = [f"--name={name}", "--nthreads=1", "--no-nanny", "--local-directory=."]
        self.workers[name] = self._start(name, "dask_worker", *flags)

    def _start(self, name: str, module: str, *flags: str) -> subprocess.Popen[bytes]:
        (self._folder / name).mkdir()
        command = [sys.executable, "-m", f"distributed.cli.{module}", f"--scheduler-file={self.file}"]
        process = subprocess.Popen(
            [*command, *LOOPBACK, *flags],
            cwd=self._folder / name,
            env=os.environ | SETTINGS,
            start_new_session=True,
        )
        self._stack.callback(kill, process)
        return process


def kill(process: subprocess.Popen[bytes]) -> None:
    """Ends a process and its children with no warning, as a power cut would."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def started(workers: int) -> Iterator[tuple[Cluster, Client]]:
    with ExitStack() as stack:
        cluster = Cluster(stack)
        for number in range(workers):
            cluster.add_worker(f"worker{number}")
        client = stack.enter_context(Client(scheduler_file=str(cluster.file), timeout=PATIENCE))
        client.wait_for_workers(workers, timeout=PATIENCE)
        yield cluster, client
