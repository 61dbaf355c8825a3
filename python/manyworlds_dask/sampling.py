"""Fills a store from a cluster."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from distributed import Client
from manyworlds import Error, Sampling, Shot, StrPath, Worlds

from . import worker
from .cluster import Job
from .parts import Parts
from .store import Store

# Tasks for each thread: one to run, and one to start without waiting for the client.
AHEAD = 2
# The library's own limit.
MOST_WORLDS = 2**53


@dataclass(frozen=True)
class Progress:
    """How far a run has come."""

    # The worlds that it is to try: those asked for, less those already there.
    planned: int
    tried: int
    # How many the store holds, which under a filter is fewer than were tried.
    worlds: int
    threads: int


Report = Callable[[Progress], None]


def sample(
    client: Client,
    shot: Shot | StrPath,
    count: int,
    store: StrPath,
    *,
    report: Report | None = None,
    **options: Unpack[Sampling],
) -> Progress:
    """Fills a store up to `count` worlds, the same that `Shot.sample` makes with these options.

    It goes on from what the store holds, and keeps what has arrived if it is interrupted. With `only_matches`, or any
    criteria, the workers send only the worlds that meet them.
    """
    loaded = shot if isinstance(shot, Shot) else Shot.load(shot)
    return _fill(client, lambda path: loaded.sample(0, store=path, **options), count, store, report)


def extend(client: Client, store: StrPath, count: int, *, report: Report | None = None) -> Progress:
    """The same for a store that `sample` or `refine` has begun, with its own shot, seed and filter."""
    return _fill(client, lambda path: Worlds.open(store).extend(0, store=path), count, store, report)


def _fill(
    client: Client, begin: Callable[[StrPath], object], count: int, path: StrPath, report: Report | None
) -> Progress:
    """`begin` makes a store of the job, and adds no worlds to it."""
    if not 1 <= count <= MOST_WORLDS:
        raise Error(f"the count of worlds is {count:,}, and must be from 1 to {MOST_WORLDS:,}")
    with TemporaryDirectory() as scratch:
        began, is_resumed = time.monotonic(), Path(path).exists()
        begin(Path(scratch, worker.JOB))
        seconds_to_load = time.monotonic() - began
        empty = Path(scratch, worker.JOB).read_bytes()
        store = Store(path, empty, Path(scratch))
        if is_resumed:
            # Only sampling gives a store the shot's edited goals: `merge` leaves the store its own.
            begin(path)
        parts = Parts(store.missing(count), seconds_to_load)
        planned = parts.left
        with Job(client, worker.sample, {worker.JOB: empty}) as job:
            try:
                _gather(job, parts, store, report)
            finally:
                store.flush()
            threads = job.threads
    if gaps := store.missing(count):
        lost = f"{sum(map(len, gaps)):,} worlds, from number {gaps[0].start}"
        raise Error(
            f"{path} lacks {lost}, which arrived damaged\nhelp: the same command goes on from there",
            "damaged",
        )
    return Progress(planned, planned, store.worlds, threads)


def _gather(job: Job[worker.Part], parts: Parts, store: Store, report: Report | None) -> None:
    planned, tried = parts.left, 0
    while tried < planned:
        # With no worker yet, a waiting task is what makes an adaptive cluster start one.
        threads = max(job.threads, 1)
        while parts.left and job.under_way < AHEAD * threads:
            job.submit(parts.cut(threads))
        store.flush(when_due=True)
        for part in job.results():
            store.add(part.chunks)
            parts.learn(len(part.numbers), part.seconds, len(part.chunks), threads)
            tried += len(part.numbers)
        if report:
            report(Progress(planned, tried, store.worlds, job.threads))
