"""Solves a shot by a race of seeds, since the time that a search takes varies widely with its seed."""

import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from distributed import Client

from . import program, worker
from .cluster import Job
from .program import Failure, StrPath


@dataclass(frozen=True)
class Solution:
    """The first world that met the goals, or else the closest of all."""

    met: bool
    # `manyworlds solve --seed` finds the same world with it, unless `seconds` stopped the search.
    seed: int
    # What `manyworlds solve --json` printed for that seed.
    report: dict[str, Any]


# Takes how many searches are running, and how many have given up.
Report = Callable[[int, int], None]


def solve(
    client: Client,
    shot: StrPath,
    output: StrPath,
    *,
    seed: int = 0,
    searches: int | None = None,
    seconds: float | None = None,
    like: StrPath | None = None,
    world: int | None = None,
    impacts: StrPath | None = None,
    export_flags: Sequence[str] = (),
    report: Report | None = None,
) -> Solution:
    """Runs `manyworlds solve` with seeds from `seed` up, and writes the first world that meets the goals.

    There is one search for each thread of the cluster, unless `searches` says how many. `seconds` limits each.
    `like` is a store with a take to stay close to, and `world` its number if there are several.
    `impacts` is a CSV file for the list of impacts. `export_flags` are the other flags of
    `manyworlds export`, such as `["--fps", "25"]`.
    """
    if searches is not None and searches < 1:
        raise Failure(f"the count of searches is {searches}, and the least is 1")
    if seconds is not None and not 0 < seconds < math.inf:
        raise Failure(f"the limit is {seconds} seconds, and must be a number above 0")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        files = _prepare(scratch, shot, like, world)
        for file in filter(None, [output, impacts]):
            _check_output(Path(file), [shot, like])
        _rehearse(scratch, shot, Path(output), export_flags)
        flags = program.options(seconds=seconds, like=None if like is None else worker.LIKE)
        with Job(client, worker.solve, files) as job:
            best = _race(job, seed, searches, flags, report)
        take = scratch / worker.TAKE
        take.write_bytes(best.take)
        flags = [*export_flags, *program.options(impacts=impacts)]
        try:
            program.run("export", str(take), "-o", program.path(output), *flags, warn=True)
        except Failure as failure:
            raise Failure(f"{failure}\nhelp: `manyworlds solve --seed {best.seed}` finds it again") from None
    return Solution(best.report["met"], best.seed, best.report)


def _prepare(scratch: Path, shot: StrPath, like: StrPath | None, world: int | None) -> dict[str, bytes]:
    program.run("sample", program.path(shot), "--empty", "-o", str(scratch / worker.JOB), warn=True)
    if like is not None:
        _copy_world(program.path(like), world, scratch / worker.LIKE)
    elif world is not None:
        raise Failure("a world is named, but no store to take it from\nhelp: add --like")
    return {file.name: file.read_bytes() for file in scratch.iterdir()}


def _copy_world(store: str, world: int | None, copy: Path) -> None:
    """Makes a store of that world alone, in the form that it has, so that a search goes as it would from there."""
    program.run("export", store, *program.options(world=world), "-o", str(copy), warn=True)
    facts = program.run("inspect", store)
    if world is None:
        shutil.copyfile(store, copy)
    elif facts["holds"] != "takes" and facts["replays"]:
        copy.unlink()
        program.run("extend", store, f"--range={world}..{world + 1}", "-o", str(copy))


def _check_output(output: Path, inputs: list[StrPath | None]) -> None:
    """The program exports from a copy of the take, so it does not know of these inputs."""
    if not output.parent.is_dir():
        raise Failure(f"cannot write {output}: there is no folder {output.parent}")
    if output.exists() and any(file is not None and output.samefile(file) for file in inputs):
        raise Failure(f"cannot write {output}: it is one of the inputs")


def _rehearse(scratch: Path, shot: StrPath, output: Path, flags: Sequence[str]) -> None:
    """Refuses now what every worker would, or what would be refused only after the search."""
    trial = scratch / "trial"
    trial.mkdir()
    command = ["solve", str(Path(shot).absolute()), "--seconds=0.001", "--threads=1"]
    program.run(*command, "-o", program.path(output.name), *flags, folder=trial)


def _race(
    job: Job[worker.Search], seed: int, searches: int | None, flags: list[str], report: Report | None
) -> worker.Search:
    begun, closest = 0, None
    while True:
        while begun < (searches or max(job.threads, 1)):
            job.submit(seed + begun, flags)
            begun += 1
        ended = job.results() + ([closest] if closest else [])
        closest = min(ended, key=_standing, default=None)
        if closest and (closest.report["met"] or not job.under_way):
            return closest
        if report:
            report(min(job.under_way, job.threads), begun - job.under_way)


def _standing(search: worker.Search) -> tuple[bool, float, int]:
    """Least is best. A miss that JSON cannot hold is infinite."""
    misses = (goal["miss"] for goal in search.report["worlds"][0]["goals"])
    return not search.report["met"], sum(math.inf if it is None else it for it in misses), search.seed
