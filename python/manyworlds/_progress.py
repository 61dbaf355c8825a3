"""Watching long calls, and what becomes of one that is interrupted."""

import html
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from . import _native
from ._errors import Error

T = TypeVar("T")

# In seconds: how long work runs before it is shown, and how often it is then drawn again.
PATIENCE = 0.5
PACE = 0.1
# In characters.
BAR = 24


@dataclass(frozen=True)
class Progress:
    """How far a call has come. Printed, it is a line for people. The figures that a task lacks are `None`."""

    task: str
    """`sampling`, `simulating`, `solving`, `placing`, `scoring` or `drawing`; `working` while it has no figures."""
    text: str
    done: int | None = None
    """Worlds, frames, or bodies that are placed."""
    total: int | None = None
    kept: int | None = None
    """How many of the worlds met the criteria."""
    simulations: int | None = None
    found: int | None = None
    """How many solutions there are."""
    wanted: int | None = None
    miss: float | None = None
    """How far the best world is from the goals, in metres."""
    score: float | None = None
    """The least so far."""

    def __str__(self) -> str:
        return self.text


Listener = Callable[[Progress], object] | bool | None
"""A function to call twenty times a second, `True` for a line on standard error, or `False` for nothing. By default
there is a bar in a terminal or a notebook. A function that raises `StopIteration` ends the call with what it has."""


def watched(work: Callable[[_native.Watch], T], progress: Listener = False) -> T:
    """Runs a call of the library. An exception that interrupts it gets what the call had so far, as its `partial`."""
    display = None if callable(progress) else _display(progress)
    listener = progress if callable(progress) else display.show if display else None
    latest = Progress("working", "working")

    def tell(news: dict[str, Any] | None, text: str | None) -> None:
        nonlocal latest
        if news and text:
            figures = {it.name: news[it.name] for it in fields(Progress) if it.name in news}
            latest = Progress(text=text, **figures)
        if listener:
            listener(latest)

    watch = _native.Watch(tell)
    try:
        result = work(watch)
    except Error:
        interruption = watch.take_interruption()
        if interruption is None or isinstance(interruption, StopIteration):
            raise
        vars(interruption)["partial"] = None
    else:
        interruption = watch.take_interruption()
        if interruption is None or isinstance(interruption, StopIteration):
            return result
        vars(interruption)["partial"] = result
    finally:
        if display:
            display.close()
    raise interruption


class _Line:
    """On standard error. On a terminal it is drawn over, and in a log there is one each second."""

    def __init__(self) -> None:
        self._due, self._width = time.monotonic() + PATIENCE, 0

    def show(self, progress: Progress) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + self._draw(progress)

    def _draw(self, progress: Progress) -> float:
        """Gives the seconds until the next time."""
        if not _is_terminal():
            print(progress, file=sys.stderr, flush=True)
            return 1.0
        text = str(progress)
        if progress.total and progress.done is not None:
            text = f"{'#' * (BAR * progress.done // progress.total):-<{BAR}} {text}"
        print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
        self._width = len(text)
        return PACE

    def close(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)


class _Cell(_Line):
    """A bar in a notebook's cell, which needs no widgets."""

    _handle: Any = None

    def _draw(self, progress: Progress) -> float:
        amounts = f' value="{progress.done}" max="{progress.total}"' if progress.total else ""
        bundle = {"text/html": f"<progress{amounts}></progress> {html.escape(progress.text)}"}
        bundle["text/plain"] = progress.text
        if self._handle is None:
            self._handle = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)
        else:
            self._handle.update(bundle, raw=True)
        return PACE

    def close(self) -> None:
        if self._handle is not None:
            self._handle.update({"text/html": "", "text/plain": ""}, raw=True)


def _is_terminal() -> bool:
    # A host program's standard error may be missing, or lack this.
    return bool(getattr(sys.stderr, "isatty", bool)())


def _display(wish: bool | None) -> _Line | None:
    if wish is False:
        return None
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    if hasattr(shell, "kernel"):
        return _Cell()
    return _Line() if wish or _is_terminal() else None
