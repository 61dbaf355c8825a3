"""Shots as Python values, and what is said of bad ones."""

import pickle
import tomllib
import warnings
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import manyworlds
import numpy as np
import pytest
from command import ROOT, run
from manyworlds import Error, Shot, ShotWarning

ROCK = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def ball(**keys: Any) -> dict[str, Any]:
    return {"duration": 1, "body": [{"name": "ball", "sphere": 0.1, **keys}]}


@pytest.mark.parametrize("name", ["die", "phone", "chain", "stairs", "layered", "filmed-bounce"])
def test_an_example_is_the_same_shot_after_its_way_through_python_values(name: str) -> None:
    shot = Shot.example(name)
    values = tomllib.loads((ROOT / f"examples/{name}.toml").read_text(encoding="utf-8"))
    assert shot.edit().to_dict() == values and Shot(values, ROOT / "examples").inspect() == shot.inspect()


def test_numpy_values_tuples_ratios_and_odd_names_keep_their_meaning() -> None:
    name = 'a "b"\\ é.𝄞'
    keys = {"name": name, "velocity": np.array([0.1 + 0.2, 1e-7, 3]), "position": (np.int64(1), 2, 0)}
    shot = Shot(ball(**keys, fixed=np.False_, mass=None) | {"fps": Fraction(24000, 1001)})
    state = shot.simulate().states(name, 0)
    assert state.velocity.tolist() == [0.1 + 0.2, 1e-7, 3] and state.position.tolist() == [1, 2, 0]
    assert shot.fps == 24000 / 1001


def test_a_shot_keeps_its_mesh_when_it_is_edited_pickled_and_saved_elsewhere() -> None:
    mesh = Path("set/meshes/rock.obj")
    mesh.parent.mkdir(parents=True)
    mesh.write_text(ROCK)
    shot = Shot(ball(sphere=None, mesh=Path("meshes/rock.obj")), folder="set")
    mesh.unlink()
    pickle.loads(pickle.dumps(shot.edit_body("ball", mass=3))).save("out/rock.toml")
    assert run("inspect", "out/rock.toml")["bodies"][0]["mass"] == pytest.approx(3)
    assert Path("out/meshes/rock.obj").read_text() == ROCK


def test_a_shot_is_saved_over_another_only_when_asked() -> None:
    Shot(ball()).save("ball.toml")
    longer = Shot.load("ball.toml").edit(duration=2)
    with pytest.raises(Error, match="ball.toml: it is already there"):
        longer.save("ball.toml")
    longer.save("ball.toml", replace=True)
    assert Shot.load("ball.toml").duration == 2 and [it.name for it in Path().iterdir()] == ["ball.toml"]


def test_an_error_has_the_commands_message_and_fields_even_after_pickling() -> None:
    Path("bad.toml").write_text("duration = 1\nfsp = 24\n")
    with pytest.raises(Error) as raised:
        Shot.load("bad.toml")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.file, error.line, error.column) == ("shot", "bad.toml", 2, 1)
    assert str(error) == f"{error.message}\n  --> bad.toml:2:1\nhelp: did you mean `fps`?"


def test_an_error_in_values_shows_the_line_that_it_names() -> None:
    with pytest.raises(Error, match="did you mean `friction`") as raised:
        Shot(ball(fricton=0.5))
    assert raised.value.__notes__ == [f"line {raised.value.line}: fricton = 0.5"]


def endless() -> list[Any]:
    items: list[Any] = []
    items.append(items)
    return items


BAD: dict[str, Callable[[Any], object]] = {
    r"`body\[0\].color` is a set": lambda _: Shot(ball(color={1})),
    r"`body\[0\].position\[1\]` is a NoneType": lambda _: Shot(ball(position=[0, None, 0])),
    "nested more than": lambda _: Shot(ball(parts=endless())),
    "`mass`": lambda _: Shot(ball(mass=np.nan)),
    "`Shot.load` reads a file": lambda shot: type(shot)("die.toml"),
    r'no \[\[body\]\] is named "bal"': lambda shot: shot.edit_body("bal"),
    "the count of worlds is -1": lambda shot: shot.sample(-1),
    "the count of worlds is 2.5": lambda shot: shot.sample(2.5),
    "must go up by one": lambda shot: shot.sample(range(0, 9, 2)),
    "`seed` is -1": lambda shot: shot.sample(1, seed=-1),
    "ends in .worlds": lambda shot: shot.sample(1, store="a.csv"),
    "`seconds` is 0": lambda shot: shot.solve(seconds=0),
    "the shot has no goals": lambda shot: shot.solve(),
    "must be a function": lambda shot: shot.solve(score=1),
    "did you mean `ball`": lambda shot: shot.simulate().motion("bal"),
    "outside the shot": lambda shot: shot.sample(1).states("ball", 2),
    '"soon" is not a time': lambda shot: shot.sample(1).states("ball", "soon"),
    "its numbers are 0": lambda shot: shot.sample(2).states("ball", 0, [1, 2]),
    "for a mask": lambda shot: shot.sample(2).states("ball", 0, [True, False]),
    "the metrics are": lambda shot: shot.sample(1).find(rank="best"),
    "is not a unit": lambda shot: shot.simulate().export("a.csv", units="furlong"),
    "different shots": lambda shot: manyworlds.Worlds.of([shot.simulate(), shot.edit(duration=2).simulate()]),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_gets_an_error_that_names_it(cause: str) -> None:
    with pytest.raises(Error, match=cause):
        BAD[cause](Shot(ball(vary={"velocity": 1})))


def test_a_misspelt_keyword_is_refused() -> None:
    with pytest.raises(TypeError, match="'sed'"):
        Shot(ball()).sample(1, sed=1)  # type: ignore[call-arg]


def test_a_warning_points_at_the_callers_line_and_can_be_made_an_error() -> None:
    with pytest.warns(ShotWarning, match="var") as caught:
        Shot(ball()).sample(1)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"), pytest.raises(ShotWarning):
        Shot(ball()).sample(1)


def test_the_types_have_every_key_of_the_schema() -> None:
    assert manyworlds.keys.ShotKeys.__optional_keys__ == set(manyworlds.schema()["properties"])
