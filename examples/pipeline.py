"""Brings down the shelves of a USD set, so that one tin rolls to the lens and stops with its label upright.

python examples/pipeline.py [--worlds 24] [--stock low] [--scheduler tcp://head:8786]

It writes aisle.worlds and take.usda into the current folder. docs/guides/pipeline.md explains it.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import manyworlds
import manyworlds_dask
import numpy as np
from distributed import Client, LocalCluster
from manyworlds import keys
from numpy.typing import NDArray

# Where the tin should stop, 40 cm before the lens.
MARK = np.array([0.0, 0.04, 2.0])
# Each shelf's height in metres, and the second at which its brackets give way.
SHELVES = {"Low": (0.14, 0.2), "Middle": (0.49, 0.7), "Top": (0.84, 0.9)}


def build(stock: str) -> manyworlds.Shot:
    scene = {"file": "sets/aisle.usda", "fixed": True, "variants": [f"Goods{{stock={stock}}}"]}
    aisle = manyworlds.Shot({"start_frame": 1001, "duration": 5, "import": scene}, Path(__file__).parent)
    goods: list[keys.Body] = [
        {"name": name, "fixed": False, "material": "cardboard", "friction": 0.2}
        for name in aisle.bodies
        if name.startswith("Goods_")
    ]
    shelves: list[keys.Body] = [
        {"name": name, "fixed": False, "mass": 8, "friction": 0.3, "bounce": 0, "held": [0, time]}
        for name, (_, time) in SHELVES.items()
    ]
    hinges: list[keys.Joint] = [
        {"kind": "hinge", "bodies": [name], "anchor": [0, height, 0], "axis": "+x", "twist": [0, 35]}
        for name, (height, _) in SHELVES.items()
    ]
    # It lies along X, with its label toward +Z.
    tin: keys.Body = {
        "name": "tin",
        "mesh": "meshes/tin.fbx",
        "mass": 0.4,
        "bounce": 0.1,
        "rolling_friction": 0.0042,
        "position": [0, 0.19, 0.08],
        "vary": {"position": [0.02, 0, 0.03], "rotation": [180, 1, 0]},
    }
    return aisle.edit(body=[*goods, *shelves, tin], joint=hinges, impact={"normal": 1, "bounce": 0.1})


def miss(end: manyworlds.States) -> NDArray[np.float64]:
    """How far the tin is from the mark, in metres, plus a centimetre for each degree that it is turned.

    The tin was modelled with its label upright and facing the lens, so any turn is a miss.
    """
    turn = np.degrees(2 * np.arccos(np.minimum(np.abs(end.rotation[..., 3]), 1)))
    return np.asarray(np.linalg.norm(end.position - MARK, axis=-1) + turn / 100)


@contextmanager
def two_workers() -> Iterator[Client]:
    """A cluster on this machine, which no other can reach."""
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def main() -> None:
    parser = argparse.ArgumentParser(description="Rolls a tin to the lens as the shelves come down.")
    parser.add_argument("--worlds", type=int, default=24, help="how many to sample")
    parser.add_argument("--stock", choices=["full", "low"], default="full", help="300 goods, or 12")
    parser.add_argument("--scheduler", help="a running cluster, in place of two workers on this machine")
    flags = parser.parse_args()

    shot = build(flags.stock)
    shot.check_export("take.usda")
    with manyworlds_dask.connect(flags.scheduler) if flags.scheduler else two_workers() as client:
        manyworlds_dask.sample(client, shot, flags.worlds, "aisle.worlds")

    # The store is full, so this only opens it, with the shot that knows where the set lies.
    worlds = shot.sample(flags.worlds, store="aisle.worlds")
    scores = miss(worlds.states("tin", "end"))
    best = worlds.numbers[np.nanargmin(scores)]
    print(f"of {len(worlds)} worlds, number {best} has the least score: {np.nanmin(scores):.2f}")
    worlds.take(best).export("take.usda")


if __name__ == "__main__":
    main()
