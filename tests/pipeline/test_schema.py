"""`manyworlds schema`, in an independent validator."""

import json
import re
import subprocess
import tomllib

import pytest
from harness import PROGRAM, ROOT
from jsonschema import Draft7Validator

BALL = "duration = 1\n[[body]]\nname = 'ball'\nsphere = 0.1\n"


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(subprocess.run([PROGRAM, "schema"], capture_output=True, check=True).stdout)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_every_example_is_valid(validator):
    examples = sorted((ROOT / "examples").glob("*.toml"))
    assert len(examples) > 20
    for path in examples:
        validator.validate(tomllib.loads(path.read_text(encoding="utf-8")))


def test_every_shot_in_the_reference_is_valid(validator):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/shots.md").read_text(encoding="utf-8"), re.DOTALL)
    assert len(blocks) > 10
    for block in blocks:
        validator.validate({"duration": 1} | tomllib.loads(block))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("friction = 1", "fricton = 1"),
        ("vary.velocity = 1", "vary.velocty = 1"),
        ("bounce = 1", "bounce = 1.5"),
        ("material = 'Wood'", "material = 'would'"),
        ("position = [1, 2, 3]", "position = [1, 2]"),
        ("born = '12f'", "born = 'soon'"),
        ("collider.parts = [{ parts = [{ sphere = 1 }] }]", "collider.parts = [{ parts = [{ ball = 1 }] }]"),
        ("[[push]]\nbody = 'ball'\nforce = [1, 0, 0]", "[[push]]\nbody = 'ball'"),
        ("[[want]]\nbody = 'ball'\nin_view.fov = 30", "[[want]]\nbody = 'ball'\nin_view.fow = 30"),
    ],
)
def test_a_slip_is_invalid(validator, right, wrong):
    assert validator.is_valid(tomllib.loads(BALL + right))
    assert not validator.is_valid(tomllib.loads(BALL + wrong))
