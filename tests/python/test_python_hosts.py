"""Living in another's process: threads, Ctrl-C, progress, notebooks and the command."""

import base64
import os
import re
import signal
import subprocess
import sys
import threading
import time
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest
from command import PROGRAM
from manyworlds import Progress, Shot, Take, Worlds, _native, _progress

FOR_EVER = 10**12


@pytest.fixture
def _interruptible() -> Iterator[None]:
    """A background job ignores Ctrl-C, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_python_runs_while_another_thread_samples() -> None:
    is_sampling, has_run, made = threading.Event(), threading.Event(), list[Worlds]()

    def until_it_has_run(progress: Progress) -> None:
        if progress.done:
            is_sampling.set()
        if has_run.is_set():
            raise StopIteration

    shot = Shot.example("die")
    work = threading.Thread(target=lambda: made.append(shot.sample(FOR_EVER, progress=until_it_has_run)))
    work.start()
    assert is_sampling.wait(60) and len(shot.sample(2)) == 2
    has_run.set()
    work.join()
    assert len(made[0]) > 0


@pytest.mark.usefixtures("_interruptible")
def test_ctrl_c_ends_sampling_and_the_store_keeps_what_was_made() -> None:
    def press_it() -> None:
        while not Path("die.worlds").exists() or Path("die.worlds").stat().st_size < 5000:
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=press_it, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        Shot.example("die").sample(FOR_EVER, store="die.worlds")
    assert len(vars(raised.value)["partial"]) == len(Worlds.open("die.worlds")) > 0


def test_a_score_runs_on_the_callers_thread_and_its_exception_comes_back_with_the_best_so_far() -> None:
    threads, scores = set[int](), list[float]()

    def score(take: Take) -> float:
        threads.add(threading.get_ident())
        if len(scores) == 30:
            raise ZeroDivisionError("mine")
        scores.append(float(take.states("die", "end").position[0]) + 9)
        return scores[-1]

    with pytest.raises(ZeroDivisionError, match="mine") as raised:
        Shot.example("die").edit(key=[]).solve(score=score, seconds=600)
    assert threads == {threading.get_ident()} and len(scores) == 30
    assert vars(raised.value)["partial"].score in scores


def test_a_score_that_is_no_number_is_a_type_error() -> None:
    with pytest.raises(TypeError):
        Shot.example("die").solve(score=lambda _: None)  # type: ignore[arg-type, return-value]


def test_progress_is_silent_in_a_log_unless_asked_for_and_a_bar_in_a_notebook(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setattr(_progress, "PATIENCE", 0)
    monkeypatch.setattr(_progress, "PACE", 0)
    shot, shown = Shot.example("die"), list[str]()
    shot.sample(5)
    assert capsys.readouterr().err == ""
    shot.sample(5, progress=True)
    assert re.match("working|. of 5 worlds", capsys.readouterr().err)

    def display(bundle: dict[str, str], **_: Any) -> Any:
        shown.append(bundle["text/html"])
        return types.SimpleNamespace(update=display)

    shell = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    shot.sample(5)
    assert shown[-2:] == ['<progress value="5" max="5"></progress> 5 of 5 worlds', ""]


def test_a_take_and_a_store_draw_themselves_with_a_gpu_and_without(monkeypatch: pytest.MonkeyPatch) -> None:
    worlds = Shot.example("die").edit(duration=0.1, key=[]).sample(2)
    if _native.HAS_STUDIO:
        for html, magic in [(worlds.take(0)._repr_html_(), b"GIF8"), (worlds._repr_html_(), b"\x89PNG")]:
            assert base64.b64decode(html.split("base64,")[1].split('"')[0]).startswith(magic)
    monkeypatch.setattr(_native, "HAS_STUDIO", False)
    for html, paths in [(worlds.take(0)._repr_html_(), 1), (worlds._repr_html_(), 2)]:
        assert len(ElementTree.fromstring(html).findall(".//{*}polyline")) == 2 * paths


def test_importing_loads_no_numpy_and_no_graphics_library() -> None:
    code = "import sys, manyworlds; assert 'numpy' not in sys.modules"
    if sys.platform == "linux":
        code += (
            "; import re; assert not re.search('vulkan|libX|libGL|wayland', open('/proc/self/maps').read())"
        )
    bare = {key: it for key, it in os.environ.items() if "DISPLAY" not in key}
    subprocess.run([sys.executable, "-c", code], env=bare, check=True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only Unix forks")
def test_a_forked_process_is_refused_and_does_not_hang() -> None:
    code = "import os, manyworlds; worlds = manyworlds.Shot.example('die').sample(2); worlds.find()"
    code += "; os.wait() if os.fork() else worlds.find()"
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, timeout=60
    )
    assert "manyworlds.Error" in done.stderr and "spawn" in done.stderr


def test_the_command_keeps_its_statuses_and_its_name() -> None:
    done = subprocess.run([*PROGRAM, "solve"], capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "Usage: manyworlds solve" in done.stderr
