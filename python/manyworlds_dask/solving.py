"""Solves a shot by a race of seeds, since the time that a search takes varies widely with its seed."""

import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack

from distributed import Client
from manyworlds import Error, ExportOptions, Shot, StrPath, Take, Worlds, inspect

from . import worker
from .cluster import Job


@dataclass(frozen=True)
class Solution:
    """The first world that met the goals, or else the closest of all. With a score, the best."""

    met: bool
    # `manyworlds solve --seed` finds the same world with it, unless `seconds` stopped the search.
    seed: int
    # What `manyworlds solve --json` prints for that seed.
    report: dict[str, Any]


# Takes how many searches are running, and how many have given up.
Report = Callable[[int, int], None]


def solve(
    client: Client,
    shot: Shot | StrPath,
    output: StrPath,
    *,
    seed: int = 0,
    searches: int | None = None,
    seconds: float | None = None,
    score: Callable[[Take], float] | None = None,
    enough: float = 0.0,
    like: StrPath | None = None,
    world: int | None = None,
    report: Report | None = None,
    **export: Unpack[ExportOptions],
) -> Solution:
    """Runs `Shot.solve` with seeds from `seed` up, and exports the first world that meets the goals.

    There is one search for each thread of the cluster, unless `searches` says how many. `seconds` limits each.
    With a `score`, it is the first world whose score is down to `enough`, or else that of the least.
    `like` is a store with a take to stay close to, and `world` its number if there are several.
    """
    if searches is not None and searches < 1:
        raise Error(f"the count of searches is {searches}, and the least is 1")
    if seconds is not None and not 0 < seconds < math.inf:
        raise Error(f"the limit is {seconds} seconds, and must be a number above 0")
    loaded = shot if isinstance(shot, Shot) else Shot.load(shot)
    export["inputs"] = [*export.get("inputs", []), *([] if like is None else [like])]
    loaded.check_export(output, **export)
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        loaded.sample(0, store=scratch / worker.JOB)
        if like is not None:
            _copy_world(like, world, scratch / worker.LIKE)
        elif world is not None:
            raise Error("a world is named, but no store to take it from\nhelp: add --like")
        # This refuses now what every worker would.
        near = None if like is None else scratch / worker.LIKE
        loaded.solve(seconds=0.001, score=score, enough=enough, like=near, threads=1, progress=False)
        files = {file.name: file.read_bytes() for file in scratch.glob("*.worlds")}
        with Job(client, worker.solve, files) as job:
            best = _race(job, seed, searches, {"seconds": seconds, "score": score, "enough": enough}, report)
        (scratch / worker.TAKE).write_bytes(best.take)
        try:
            take = Worlds.open(scratch / worker.TAKE).take()
            # The store's own shot lies in the scratch folder, far from any USD set.
            take.shot = loaded
            take.export(output, **export)
        except Error as error:
            raise Error(f"{error}\nhelp: solving with seed {best.seed} finds it again", error.kind) from None
    return Solution(best.report["met"], best.seed, best.report)


def _copy_world(store: StrPath, world: int | None, copy: Path) -> None:
    """Makes a store of that world alone, in the form that it has, so that a search goes as it would from there."""
    worlds = Worlds.open(store)
    take = worlds.take(world)
    if world is None:
        shutil.copyfile(store, copy)
    elif worlds.replays and inspect(store)["holds"] != "takes":
        worlds.extend(range(world, world + 1), store=copy)
    else:
        take.export(copy)


def _race(
    job: Job[worker.Search], seed: int, searches: int | None, options: dict[str, Any], report: Report | None
) -> worker.Search:
    begun, closest = 0, None
    while True:
        while begun < (searches or max(job.threads, 1)):
            job.submit(seed + begun, options)
            begun += 1
        ended = job.results() + ([closest] if closest else [])
        closest = min(ended, key=_standing, default=None)
        is_won = closest and closest.report["met"] and closest.report["ending"] == "solved"
        if closest and (is_won or not job.under_way):
            return closest
        if report:
            report(min(job.under_way, job.threads), begun - job.under_way)


def _standing(search: worker.Search) -> tuple[bool, float, int]:
    """Least is best: the score of a world that has one, and else its miss. One that JSON cannot hold is infinite."""
    world = search.report["worlds"][0]
    figures = [world["score"]] if "score" in world else [goal["miss"] for goal in world["goals"]]
    return not search.report["met"], sum(math.inf if it is None else it for it in figures), search.seed
