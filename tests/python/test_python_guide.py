"""The manual's code, and the example script."""

import re
import runpy
from pathlib import Path
from typing import Any

import pytest
from command import ROOT


@pytest.mark.filterwarnings("error")
def test_the_guides_code_runs() -> None:
    page = ROOT / "docs/guides/python.md"
    text, names = page.read_text(encoding="utf-8"), dict[str, Any]()
    for block in re.finditer(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        exec(compile("\n" * text.count("\n", 0, block.start(1)) + block[1], page, "exec"), names)  # noqa: S102
    assert Path("far.usda").exists() and len(names["some"]) >= 20


def test_the_example_stops_its_die_on_the_circle(capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(ROOT / "examples/throw.py"))
    assert re.search(r"stops 0\.0(0\d|10) mm", capsys.readouterr().out) and Path("throw.glb").exists()
