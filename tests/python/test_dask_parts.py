"""How a run is cut into parts."""

import heapq
import random

import pytest
from manyworlds_dask import parts
from manyworlds_dask.parts import Parts


def test_parts_cover_each_missing_world_once() -> None:
    chance = random.Random(1)
    missing = [range(3, 4), range(10, 5000), range(9000, 9100)]
    run, covered = Parts(missing, 0), list[int]()
    while run.left:
        covered += (part := run.cut(chance.randint(1, 9)))
        run.learn(len(part), chance.random(), chance.randrange(10**8), 2)
    assert covered == [number for gap in missing for number in gap]


@pytest.mark.parametrize("threads, seconds_a_world", [(2, 0.1), (1000, 0.1), (1000, 1e-4)])
def test_threads_stay_busy_for_ten_minutes_with_few_parts(threads: int, seconds_a_world: float) -> None:
    """On a clock of its own, where each part takes 20 ms to start."""
    run = Parts([range(round(600 * threads / seconds_a_world))], 0.01)
    now, count, ends = 0.0, 0, list[tuple[float, int, float]]()
    while run.left or ends:
        while run.left and len(ends) < threads:
            worlds, count = len(run.cut(threads)), count + 1
            seconds = 0.02 + worlds * seconds_a_world
            heapq.heappush(ends, (now + seconds, worlds, seconds))
        now, worlds, seconds = heapq.heappop(ends)
        run.learn(worlds, seconds, 0, threads)
    assert now < 1.03 * 600 and count < 1.3 * 600 * parts.PARTS_A_SECOND


def test_large_worlds_make_short_parts() -> None:
    run = Parts([range(10**9)], 0)
    run.learn(1000, 0.1, 10 * parts.BYTES, 2)
    assert len(run.cut(2)) == 100
