"""Measures what a cluster costs beside one process, and prints the tables of docs/internals/performance.md.

It needs a quiet machine, and a release build of the package installed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from command import PROGRAM, ROOT, run
from distributed import Client
from loopback import Cluster, started
from manyworlds_dask.cluster import BATCH, Job
from manyworlds_dask.worker import Part

CORES = os.cpu_count() or 1


def example(name: str) -> str:
    return str(ROOT / "examples" / f"{name}.toml")


def table(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")


def overhead(cluster: Cluster, store: Path, count: int, repeats: int) -> None:
    """Whole commands, taking turns so that a drift in the machine's speed falls on all alike."""
    job = ["sample", example("heap"), "-n", str(count), "-o", str(store)]
    dask = [sys.executable, "-m", "manyworlds_dask", *job]
    commands = {
        "`manyworlds sample`": [*PROGRAM, *job],
        "`manyworlds-dask sample`, with its own cluster": dask,
        f"the same on a scheduler and {CORES} worker processes": [*dask, f"--scheduler-file={cluster.file}"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for name in [*commands] * repeats:
        began = time.perf_counter()
        subprocess.run(commands[name], check=True, capture_output=True)
        times[name].append(time.perf_counter() - began)
        store.unlink()
    table(f"{count:,} worlds of the heap", "median s", "overhead")
    medians = [statistics.median(seconds) for seconds in times.values()]
    for name, seconds in zip(commands, medians, strict=True):
        print(f"| {name} | {seconds:.1f} | {seconds / medians[0] - 1:.1%} |")


def carrying(cluster: Cluster, client: Client) -> None:
    """Tasks that simulate nothing, so that the scheduler and the client are never idle."""

    def spent() -> tuple[float, float]:
        return sum(psutil.Process(cluster.scheduler.pid).cpu_times()[:2]), time.process_time()

    table("CPU ms", "scheduler", "client")
    for unit, tasks, megabytes in (("part", 1000, 0), ("MB", 40, 16)):
        before, left = spent(), tasks
        with Job(client, lambda _, size: Part(range(1), os.urandom(size), 0), {}) as job:
            while left or job.under_way:
                while left and job.under_way < BATCH:
                    job.submit(megabytes * 1_000_000)
                    left -= 1
                job.results()
        each = [1e3 * (b - a) / (tasks * (megabytes or 1)) for a, b in zip(before, spent(), strict=True)]
        print(f"| for each {unit} | {each[0]:.1f} | {each[1]:.1f} |")


def sizes(store: Path) -> None:
    table("shot", "bytes a world")
    for shot, count in (("die", 2000), ("dice", 500), ("heap", 10)):
        run("sample", example(shot), "-n", str(count), "-o", str(store))
        print(f"| {shot} | {store.stat().st_size / count:,.0f} |")
        store.unlink()


def merging(folder: Path) -> None:
    table("worlds of the die, in 10 parts", "store, MB", "merge, CPU s", "its memory, MB")
    for count in (20_000, 200_000):
        pieces, store = folder / str(count), folder / f"{count}.worlds"
        pieces.mkdir()
        for first in range(0, count, count // 10):
            numbers = f"--range={first}..{first + count // 10}"
            run("sample", example("die"), numbers, "-o", str(pieces / f"{first}.worlds"))
        began, peak = sum(os.times()[2:4]), 0
        with subprocess.Popen([*PROGRAM, "merge", pieces, "-o", store], stderr=subprocess.DEVNULL) as merge:
            # The peak that `wait4` gives would be that of this process, which the child was at first.
            while merge.poll() is None:
                status = Path(f"/proc/{merge.pid}/status").read_text()
                peak = max([peak, *(int(it.split()[1]) for it in status.splitlines() if "VmHWM" in it)])
                time.sleep(0.001)
        seconds = sum(os.times()[2:4]) - began
        print(f"| {count:,} | {store.stat().st_size / 1e6:.0f} | {seconds:.2f} | {peak * 1024 / 1e6:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=1000, help="of the heap, in each run")
    parser.add_argument("--repeats", type=int, default=3, help="0 leaves out the overhead")
    given = parser.parse_args()
    with TemporaryDirectory() as name, started(CORES) as (cluster, client):
        store = Path(name, "store.worlds")
        if given.repeats:
            overhead(cluster, store, given.worlds, given.repeats)
        carrying(cluster, client)
        sizes(store)
        merging(Path(name))


if __name__ == "__main__":
    main()
