"""Reaches a cluster, and keeps track of one job's tasks on it."""

import logging
import math
import os
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Generic, Self, TypeVar

import dask
from distributed import Client, Future, KilledWorker, LocalCluster, Security
from manyworlds import Error, StrPath

from .worker import Files

T = TypeVar("T")

# In seconds: the pause between looks at the tasks, which costs no message, and between counts of the threads.
LOOK = 0.05
COUNT = 1.0
# A task that fails is tried this many more times, in case its machine was short of memory or disk.
RETRIES = 2
# How many results are fetched together, and so are in memory at once.
BATCH = 16
# Dask's profiler and its watch on the event loop take 5% of a core, to look at threads that only wait.
QUIET = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "500ms"}


@contextmanager
def connect(
    scheduler: str | None = None, *, scheduler_file: StrPath | None = None, threads: int | None = None
) -> Iterator[Client]:
    """A client of the scheduler at an address, or of the one that wrote a file.

    With neither, it starts a cluster in this process, which listens on loopback alone and has no dashboard.
    That has `threads` threads, or one for each core.
    """
    with ExitStack() as stack:
        try:
            if scheduler_file is not None:
                if not os.path.exists(scheduler_file):
                    warnings.warn(f"waiting for a scheduler to write {scheduler_file}", stacklevel=3)
                client = Client(scheduler_file=str(scheduler_file))
            else:
                client = Client(scheduler or stack.enter_context(_local(threads)))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            named = scheduler or scheduler_file
            what = f"reach the scheduler {named}" if named else "start a cluster"
            raise Error(f"cannot {what}: {error}", "system") from error
        yield stack.enter_context(client)


@contextmanager
def _local(threads: int | None) -> Iterator[LocalCluster]:
    # The library works without the interpreter's lock, so the worker needs no process of its own.
    with (
        dask.config.set(QUIET),
        LocalCluster(
            n_workers=1,
            threads_per_worker=threads or None,
            processes=False,
            protocol="tls" if Security().require_encryption else "tcp",
            host="127.0.0.1",
            # A scheduler serves HTTP even without a dashboard.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


class Job(Generic[T]):
    """Calls of one function on the workers, which hold the job's files until its `with` block ends."""

    def __init__(self, client: Client, task: Callable[..., T], files: dict[str, bytes]) -> None:
        self._client, self._task, self._files = client, task, files
        self._name = f"manyworlds-{uuid.uuid4().hex}"
        self._futures: list[Future[T]] = []
        self._threads, self._counted = 0, -math.inf

    def __enter__(self) -> Self:
        with _explained():
            self._client.register_plugin(Files(self._files), name=self._name)
        return self

    def __exit__(self, *_: object) -> None:
        # If the cluster has gone, so has all that this would clear.
        with suppress(OSError, RuntimeError, CancelledError):
            if self._client.status == "running":
                self._client.cancel(self._futures)
                self._client.unregister_worker_plugin(self._name)

    @property
    def under_way(self) -> int:
        return len(self._futures)

    @property
    def threads(self) -> int:
        """Of all the workers, which may come and go."""
        if time.monotonic() - self._counted > COUNT:
            with _explained():
                self._threads = sum(self._client.nthreads().values())
            self._counted = time.monotonic()
        return self._threads

    def submit(self, *arguments: Any) -> None:
        with _explained():
            future = self._client.submit(self._task, self._name, *arguments, pure=False, retries=RETRIES)
        self._futures.append(future)

    def results(self) -> list[T]:
        """Those of some tasks that have ended, or after a short pause, none."""
        # One that was lost with its worker counts as done to Dask, which runs it again all the same.
        ended = [it for it in self._futures if it.status in ("finished", "error", "cancelled")][:BATCH]
        if not ended:
            time.sleep(LOOK)
            return []
        with _explained():
            results: list[T] = self._client.gather(ended)
        self._futures = [it for it in self._futures if it not in ended]
        return results


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise Error(f"one task has lost {error.allowed_failures + 1} workers", "system") from error
    except ImportError as error:
        raise Error(
            f"the cluster cannot load a task: {error}\nhelp: install manyworlds[dask] there", "system"
        ) from error
    except (OSError, CancelledError) as error:
        raise Error(f"the cluster failed: {error}", "system") from error
