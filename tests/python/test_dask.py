"""What a cluster makes, beside what one machine does."""

import json
import shutil
import signal
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil
import pytest
from command import run
from distributed import Client
from loopback import PATIENCE, Cluster, kill, started
from manyworlds import Shot, Take, Worlds
from manyworlds_dask import Failure, Progress, connect, extend, sample, solve, worker
from manyworlds_dask.cluster import Job

ROCK = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
SHOT = """
duration = 0.6
body = [
    { name = "floor", plane = true },
    { name = "rock", mesh = "rock.obj", position = [0, 0.3, 0], vary = { velocity = 1, rotation = 90 } },
]
"""
RIGHT = '[[want]]\nbody = "rock"\nat = 0.2\ninside = { min = [0.1, -9, -9], max = [9, 9, 9] }\n'
KEY = '[[key]]\nbody = "rock"\ntime = 0.1\nposition.x = {}\n'

Farm = tuple[Cluster, Client]


@pytest.fixture(scope="module")
def farm() -> Iterator[Farm]:
    with started(workers=2) as running:
        yield running


@pytest.fixture(autouse=True)
def _beside_a_shot(_in_a_scratch_folder: None) -> None:
    Path("set").mkdir()
    Path("set/rock.obj").write_text(ROCK)
    Path("set/rock.toml").write_text(SHOT)


def here(command: str) -> Any:
    return run(*command.split())


def worlds(store: str) -> dict[int, bytes]:
    """Each world's record, read as docs/internals/store-format.md describes."""
    data, offset, records = Path(store).read_bytes(), 12, {}
    while offset < len(data):
        tag, length, first, _, count = struct.unpack_from("<4sIQQI", data, offset)
        start, offset = offset + 40, offset + 40 + length
        words = struct.unpack_from(f"<{2 * count}I", data, offset - 8 * count) if tag == b"WRLD" else ()
        for begin, end, number in zip((0, *words), words, words[count:], strict=False):
            assert first + number not in records
            records[first + number] = data[start + begin : start + end]
    return records


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def busy(client: Client) -> list[str]:
    """The names of the workers that have a thread in a task."""
    names = client.run(lambda dask_worker: dask_worker.active_threads and dask_worker.name)
    return [name for name in names.values() if name]


def test_a_run_that_loses_a_worker_midway_holds_the_worlds_of_a_local_run(farm: Farm) -> None:
    cluster, client = farm
    here("sample set/rock.toml -n 6000 --seed 3 -o local.worlds")
    victim, tried_by_then = cluster.workers["worker0"], list[int]()

    def cut_the_power(done: Progress) -> None:
        # The shot is gone too, so the worker that takes its place can have it only from the cluster.
        if not tried_by_then and done.tried and "worker0" in busy(client):
            kill(victim)
            tried_by_then.append(done.tried)
            shutil.rmtree("set")
            cluster.add_worker("spare")
            wait_until(lambda: "spare" in [it["name"] for it in client.scheduler_info()["workers"].values()])

    done = sample(client, "set/rock.toml", 6000, "farm.worlds", seed=3, report=cut_the_power)
    assert 0 < tried_by_then[0] < 6000 and (done.tried, done.worlds) == (6000, 6000)
    assert worlds("farm.worlds") == worlds("local.worlds")


def test_a_filtered_run_tries_only_the_gaps_and_keeps_only_the_matches(farm: Farm) -> None:
    Path("right.toml").write_text(RIGHT)
    filtered = "sample set/rock.toml --only-matches --criteria right.toml"
    here(f"{filtered} -n 300 -o local.worlds")
    here(f"{filtered} --range 100..150 -o farm.worlds")
    for planned in (250, 0):
        done = sample(farm[1], "set/rock.toml", 300, "farm.worlds", only_matches=True, criteria="right.toml")
        assert done.tried == planned and 30 < done.worlds < 150
        assert worlds("farm.worlds") == worlds("local.worlds")


def test_a_run_that_goes_on_gives_the_store_the_edited_goals(farm: Farm) -> None:
    here("sample set/rock.toml -n 20 -o farm.worlds")
    Path("set/rock.toml").write_text(SHOT + RIGHT)
    sample(farm[1], "set/rock.toml", 60, "farm.worlds")
    here("sample set/rock.toml -n 60 -o local.worlds")
    assert here("find farm.worlds") == here("find local.worlds")


def test_a_refinement_is_shared_out_like_a_sample(farm: Farm) -> None:
    here("sample set/rock.toml -n 1 -o one.worlds")
    here("refine one.worlds -n 60 -o local.worlds")
    here("refine one.worlds --empty -o farm.worlds")
    assert extend(farm[1], "farm.worlds", 60).worlds == 60
    assert worlds("farm.worlds") == worlds("local.worlds") != worlds("one.worlds")


def test_a_store_of_another_seed_is_refused_and_left_as_it_is(farm: Farm) -> None:
    here("sample set/rock.toml -n 5 --seed 1 -o farm.worlds")
    before = Path("farm.worlds").read_bytes()
    with pytest.raises(Failure, match="farm.worlds holds worlds of seed 1, not 0"):
        sample(farm[1], "set/rock.toml", 50, "farm.worlds")
    assert Path("farm.worlds").read_bytes() == before


def test_a_worker_that_cannot_use_the_job_is_named(farm: Farm) -> None:
    with Job(farm[1], worker.sample, {worker.JOB: b"not a store"}) as job:
        job.submit(range(5))
        with pytest.raises(Failure, match="on the worker .*: .*job.worlds"):
            wait_until(job.results)


def test_a_score_travels_to_the_workers_with_a_shot_that_is_in_no_file(farm: Farm) -> None:
    def off(take: Take) -> float:
        return float(abs(take.states("rock", 0.1).position[0] - 0.03))

    shot = Shot.load("set/rock.toml").edit(duration=0.2)
    found = solve(farm[1], shot, "take.worlds", score=off, enough=1e-6)
    assert found.met and off(Worlds.open("take.worlds").take()) < 1e-5


def test_the_seed_that_wins_a_race_gives_the_same_take_on_one_machine(farm: Farm) -> None:
    Path("set/rock.toml").write_text(SHOT + KEY.format(0.05))
    found = solve(farm[1], "set/rock.toml", "farm.csv", seed=5, start_frame=1001)
    here(f"solve set/rock.toml --seed {found.seed} --start-frame 1001 -o local.csv")
    assert found.met and found.seed in (5, 6)
    assert Path("farm.csv").read_text() == Path("local.csv").read_text()


def test_a_race_can_start_from_a_take(farm: Farm) -> None:
    here("sample set/rock.toml -n 3 -o some.worlds")
    Path("set/rock.toml").write_text(SHOT + KEY.format(0.05))
    solve(farm[1], "set/rock.toml", "farm.csv", searches=1, like="some.worlds", world=2)
    here("solve set/rock.toml --like some.worlds --world 2 -o local.csv")
    assert Path("farm.csv").read_text() == Path("local.csv").read_text()


def test_what_cannot_be_solved_or_written_is_refused_before_the_search(farm: Farm) -> None:
    for output, why in [
        ("take.glb", "rock.toml: the shot has no goals"),
        ("take.abc", "take.abc"),
        ("none/take.glb", "folder does not exist"),
        ("set/rock.obj", "rock.obj"),
    ]:
        with pytest.raises(Failure, match=why):
            solve(farm[1], "set/rock.toml", output, report=lambda *_: pytest.fail("it searched"))


def test_searches_that_are_given_up_stop_on_the_workers(farm: Farm) -> None:
    client = farm[1]
    Path("set/rock.toml").write_text(SHOT + KEY.format(9))

    def interrupt(*_: int) -> None:
        if busy(client):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(client, "set/rock.toml", "take.glb", seconds=2 * PATIENCE, report=interrupt)
    wait_until(lambda: not busy(client))


def test_goals_out_of_reach_give_the_closest_take_and_status_1(farm: Farm) -> None:
    Path("set/rock.toml").write_text(SHOT + KEY.format(9))
    command = [sys.executable, "-m", "manyworlds_dask", "solve", "set/rock.toml", "--seconds=0.3", "--json"]
    ran = subprocess.run(
        [*command, f"--scheduler-file={farm[0].file}", "-o", "take.glb"], check=False, capture_output=True
    )
    assert ran.returncode == 1, ran.stderr
    # At 1 m/s the rock covers 0.1 m of the 9.
    assert json.loads(ran.stdout)["worlds"][0]["goals"][0]["miss"] == pytest.approx(8.9, abs=0.1)
    assert Path("take.glb").exists()


@pytest.fixture
def _interruptible() -> Iterator[None]:
    """A background job ignores Ctrl-C, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_interruptible")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_store_can_be_read_as_it_grows_and_an_interrupted_run_goes_on(
    farm: Farm, stop: signal.Signals
) -> None:
    command = [sys.executable, "-m", "manyworlds_dask", "sample", "set/rock.toml", "-n", "1,000,000,000"]
    flags = ["--threads=1", "-o", "farm.worlds"]
    with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: Path("farm.worlds").exists() and Path("farm.worlds").stat().st_size > 2000)
            seen = here("find farm.worlds")
            process.send_signal(stop)
            messages = process.communicate(timeout=PATIENCE)[1]
        finally:
            process.kill()
    assert seen["total"] > 0 and not seen["damaged"]
    assert process.returncode == 2 and "/1,000,000,000 tried" in messages and "interrupted" in messages

    kept = worlds("farm.worlds")
    count = max(kept) + 20
    assert sample(farm[1], "set/rock.toml", count, "farm.worlds").tried == count - len(kept)
    here(f"sample set/rock.toml -n {count} -o local.worlds")
    assert worlds("farm.worlds") == worlds("local.worlds")


def test_the_local_cluster_listens_on_loopback_alone_and_has_no_dashboard() -> None:
    with connect(threads=1) as client:
        listening = [it.laddr for it in psutil.Process().net_connections() if it.status == psutil.CONN_LISTEN]
        assert {address[0] for address in listening if address} == {"127.0.0.1"}
        assert client.cluster and not client.cluster.scheduler.http_application.applications
        assert sum(client.nthreads().values()) == 1


@pytest.mark.filterwarnings("error::manyworlds.ShotWarning")
def test_a_solved_layer_lies_over_the_set_itself_and_not_over_a_copy(farm: Farm) -> None:
    Path("set/stage.usda").write_text('#usda 1.0\n(metersPerUnit = 1)\ndef Sphere "Ball" {}\n')
    ball = {"name": "Ball", "vary": {"velocity": 1}}
    key = {"body": "Ball", "time": 0.1, "position": {"x": 0.05}}
    solve(
        farm[1],
        Shot({"duration": 0.2, "import": "stage.usda", "body": [ball], "key": [key]}, "set"),
        "take.usda",
    )
    assert "@./set/stage.usda@" in Path("take.usda").read_text()
