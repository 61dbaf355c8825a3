"""Worlds, takes and solutions, beside mechanics and beside what the commands give."""

import csv
import re
import subprocess
from pathlib import Path

import manyworlds
import numpy as np
import pytest
from command import PROGRAM, ROOT, run
from manyworlds import Error, Shot, ShotWarning, Take, Worlds

DIE = str(ROOT / "examples/die.toml")
FACE_UP: manyworlds.keys.Want = {"body": "die", "at": "end", "up": "+y"}
GRAVITY = np.array([0, -9.81, 0])


def thrown() -> Shot:
    return Shot({"duration": 1, "body": [{"name": "ball", "sphere": 0.1, "vary": {"velocity": 1}}]})


def rows(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_takes_motion_and_impacts_have_the_bits_of_the_commands_csv_files() -> None:
    shot = Shot.load(DIE).edit(fps=23.976, start_frame=1001, speed=0.7)
    shot.save("die.toml")
    run("sample", "die.toml", "-n", "9", "--seed", "3", "-o", "die.worlds")
    run("export", "die.worlds", "--world", "7", "-o", "take.csv", "--impacts", "hits.csv")
    take = shot.sample(9, seed=3).take(7)
    it = take.motion("die")
    written = [[float(cell) for key, cell in row.items() if key != "body"] for row in rows("take.csv")]
    assert (
        np.column_stack([it.frame, it.time, it.position, it.rotation, it.velocity, it.spin]).tolist()
        == written
    )
    hits = [(float(row["time"]), row["other"], float(row["speed"])) for row in rows("hits.csv")]
    assert hits and [(hit["time"], hit["other"], hit["speed"]) for hit in take.impacts()] == hits


def test_the_states_of_thrown_balls_lie_on_their_parabolas_in_the_order_asked_for() -> None:
    worlds, times = thrown().sample(range(10, 60)), np.array([0, 0.5, 1])
    some = [59, 10, 33, 33]
    launches = np.array([worlds.take(world).states("ball", 0).velocity for world in some])
    expected = launches[:, None] * times[:, None] + GRAVITY * times[:, None] ** 2 / 2
    when: list[float | str] = [0, "12f", "end"]
    assert worlds.states("ball", when, some).position == pytest.approx(expected, abs=2e-3)
    ends = worlds.states("ball", "end")
    assert (
        ends.rotation.shape == (50, 4) and ends.visible.all() and worlds.numbers.tolist() == [*range(10, 60)]
    )
    assert ends.position[[49, 0, 23, 23]] == pytest.approx(expected[:, 2], abs=1e-5)
    assert worlds.states("ball", 0, []).position.shape == (0, 3)


def test_finding_gives_what_the_command_does_and_a_filter_keeps_the_same() -> None:
    shot = Shot.load(DIE).edit(want=[FACE_UP])
    worlds = shot.sample(100, store="die.worlds")
    assert worlds.explain(rank="spin", limit=3) == run("find", "die.worlds", "--rank=spin", "--limit=3")
    found = worlds.find().tolist()
    assert found == shot.sample(100, only_matches=True).numbers.tolist() and 0 < len(found) < 50
    assert sorted(found + worlds.find(avoid=FACE_UP).tolist()) == [*range(100)]


def test_parts_that_are_extended_and_merged_are_the_worlds_of_one_run() -> None:
    shot = thrown()
    shot.sample(10, seed=2).extend(20).save("a.worlds")
    shot.sample(0, seed=2, store="job.worlds").extend(range(25, 30), store="b.worlds")
    with pytest.raises(Error, match="20 to 24"):
        manyworlds.merge(["a.worlds", Path("b.worlds")], "all.worlds", count=30)
    merged = Worlds.open("all.worlds").extend(30)
    assert (merged.states("ball", 1).position == shot.sample(30, seed=2).states("ball", 1).position).all()


def test_a_damaged_store_is_warned_of_gives_no_short_array_and_is_repaired() -> None:
    ends = thrown().sample(200, store="a.worlds").states("ball", "end").position
    content = bytearray(Path("a.worlds").read_bytes())
    content[-2000] ^= 1
    Path("a.worlds").write_bytes(content)
    with pytest.warns(ShotWarning, match="damaged"):
        Worlds.open("a.worlds").find()
    with pytest.raises(Error, match="damaged"), pytest.warns(ShotWarning):
        Worlds.open("a.worlds").states("ball", "end")
    assert manyworlds.repair("a.worlds")["was_damaged"]
    assert (Worlds.open("a.worlds").states("ball", "end").position == ends).all()


def test_a_solved_take_is_the_commands_and_its_refinements_keep_its_beginning() -> None:
    solution = Shot.load(DIE).solve(seed=2)
    solution.export("own.csv")
    run("solve", DIE, "--seed=2", "-o", "command.csv")
    assert solution.met and solution.goals[0]["met"] and rows("own.csv") == rows("command.csv")
    own, other = (
        solution.take.motion("die"),
        Worlds.of([solution.take]).refine(2, after="12f").take(1).motion("die"),
    )
    assert (own.position[:12] == other.position[:12]).all() and (own.position[-1] != other.position[-1]).any()
    assert (solution.take.shot.solve(like=solution.take).take.motion("die").position == own.position).all()


def test_a_goal_out_of_reach_gives_the_closest_take_and_is_never_scored() -> None:
    shot = thrown().edit(key=[{"body": "ball", "time": 1, "position": {"x": 3}}])
    solution = shot.solve(seconds=0.1, score=lambda _: pytest.fail("it was scored"))
    assert not solution.met and solution.score is None and solution.misses and solution.advice


def test_several_scored_solutions_are_saved_best_first() -> None:
    def reach(take: Take) -> float:
        return -float(take.states("ball", "end").position[0])

    solution = thrown().solve(score=reach, enough=-0.9, count=3)
    solution.export("three.worlds")
    ends = Worlds.open("three.worlds").states("ball", "end").position[:, 0]
    assert solution.score == reach(solution.take) and len(ends) == 3 and 1 >= ends[0] >= ends[2] >= 0.9


def test_every_flag_of_an_export_is_a_keyword_that_gives_the_same_file() -> None:
    options: manyworlds.ExportOptions = {
        "fps": 25,
        "start_frame": 9,
        "subframes": 2,
        "units": "cm",
        "up": "z",
    }
    flags = [f"--{key.replace('_', '-')}={it}" for key, it in options.items()]
    Shot(
        {
            "duration": 0.5,
            "body": [{"name": "ball", "sphere": 0.1, "copies": [{"position": [x, 0, 0]} for x in (0, 1)]}],
        }
    ).save("two.toml")
    run("simulate", "two.toml", *flags, "--instancer", "-o", "two.usda")
    expected = Path("two.usda").read_text()
    Shot.load("two.toml").simulate().export("two.usda", **options | {"instancer": True})
    assert Path("two.usda").read_text() == expected and "PointInstancer" in expected

    page = subprocess.run([*PROGRAM, "export", "--help"], capture_output=True, text=True, check=True).stdout
    listed = re.findall(r"^ +--([a-z-]+)", page.split("Export:")[1].split("Choose worlds")[0], re.MULTILINE)
    assert {flag.replace("-", "_") for flag in listed} == manyworlds.ExportOptions.__optional_keys__ - {
        "inputs"
    }


def test_a_thrown_ball_moves_by_its_velocity_times_the_time() -> None:
    found = thrown().jacobian("ball", 0.5)
    assert found.matrix[0, found.parameters.index("ball.velocity.x")] == pytest.approx(0.5)


def test_a_restarted_shot_goes_on_falling_and_clips_are_named() -> None:
    worlds = thrown().sample(3)
    take = worlds.take(1)
    assert take.restart("later.toml", "12f")["frame"] == 12
    later = Shot.load("later.toml").simulate().states("ball", 0.25).position
    assert later == pytest.approx(take.states("ball", 0.75).position, abs=1e-6)
    with pytest.warns(ShotWarning, match="rest"):
        clips = worlds.export_clips("fall.glb", np.array([2, 0]))
    assert [(clip["name"], clip["world"]) for clip in clips] == [("fall_01", 2), ("fall_02", 0)]


def test_files_are_posed_cleaned_and_inspected_as_by_the_commands() -> None:
    track, skeleton = ROOT / "examples/tracks/ball.csv", ROOT / "examples/skeletons/walker.bvh"
    assert manyworlds.clean_track(track, "a.csv") == run("track", str(track), "-o", "b.csv")
    assert manyworlds.inspect(skeleton) == run("inspect", str(skeleton))
    Path("reach.toml").write_text(
        '[[reach]]\njoint = "LeftHand"\nposition = [0, 900, 0]\nduring = [0, 0.05]\n'
    )
    posed = manyworlds.pose(skeleton, "reach.toml", "a.bvh", method="ccd")
    assert posed == run("pose", str(skeleton), "--targets=reach.toml", "--method=ccd", "-o", "b.bvh")
