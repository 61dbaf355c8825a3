"""One world's motion."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from . import _native, _notebook, reports
from ._errors import Error
from ._options import ExportOptions, Look, StrPath, Time, times_of
from ._progress import Listener, watched
from ._results import Motion, States

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._shot import Shot


class Take:
    """The motion of one chosen world, from `Shot.simulate`, `Shot.solve` or `Worlds.take`.

    In a notebook it plays itself.
    """

    shot: Shot
    """The shot that it is a world of."""

    def __init__(self, native: _native.Take, shot: Shot) -> None:
        self._native, self.shot = native, shot

    def motion(self, body: str) -> Motion:
        """A body's state at each frame, bit for bit as in an exported CSV file."""
        return Motion(*self._native.motion(body), self.shot.frames, self.shot.times)

    def states(self, body: str, when: Time | Sequence[Time] | ArrayLike) -> States:
        """A body's state at any time, between frames too. For a list of times, each array has a row for each."""
        return States(*self._native.states(body, *times_of(when)))

    def impacts(self) -> list[reports.Impact]:
        """Its impacts, in order of time."""
        return self._native.impacts()

    def paint(self) -> dict[str, tuple[int, int, int]]:
        """The paint on each body that has any: red, green and blue, from 0 to 255 in sRGB."""
        return self._native.paint()

    def stats(self) -> dict[str, dict[str, float]] | None:
        """The engine's `counts` and `seconds` for each stage. There are none if its motion was read from a store."""
        return self._native.stats()

    def export(self, path: StrPath, **options: Unpack[ExportOptions]) -> None:
        """Writes the motion, whole or not at all. The extension picks the format, and `.worlds` keeps it as a take."""
        inputs = options.get("inputs") or []
        if isinstance(inputs, list | tuple):
            # A store does not know its shot's folder, and a USD layer looks for its set beside each input.
            options["inputs"] = [*inputs, self.shot._native.folder() / "shot"]
        watched(lambda watch: self._native.export(path, dict(options), watch))

    def restart(self, path: StrPath, at: Time | None = None) -> reports.Restarted:
        """Writes a `.toml` shot that starts from the frame nearest to a time, or else from the last."""
        return self._native.restart(path, {"at": at})

    def preview(
        self,
        path: StrPath,
        *,
        frame: int | None = None,
        first: int | None = None,
        last: int | None = None,
        strip: int | None = None,
        hold: float = 0.0,
        progress: Listener = None,
        **look: Unpack[Look],
    ) -> None:
        """Draws it as a `.gif`, as a film where there is ffmpeg, or as `.png` files. It needs a GPU, but no display.

        A PNG is of one `frame`, by default the last, or of a `strip` of so many side by side. A run of `#` in its name
        asks for one of each frame. `first` and `last` bound the frames, and `hold` stays on the last for some seconds.
        """
        check_studio()
        given = {"frame": frame, "first": first, "last": last, "strip": strip, "hold": hold, **look}
        watched(lambda watch: _native.preview(self._native, path, given, watch), progress)

    def __repr__(self) -> str:
        return f"<Take of {self.shot!r}>"

    def _repr_html_(self) -> str:
        return self._picture(repr(self))

    def _picture(self, caption: str) -> str:
        is_long = len(self.shot.times) > _notebook.MOST_FRAMES
        return _notebook.picture(
            caption,
            "png" if is_long else "gif",
            lambda path: (
                self.preview(path, strip=6) if is_long else self.preview(path, size=(480, 270), hold=1)
            ),
            lambda: [self.motion(body).position for body in _notebook.moving(self.shot.inspect())],
        )


def check_studio() -> None:
    if not _native.HAS_STUDIO:
        raise Error(
            "this build has no previews\nhelp: install the package with its default features", "system"
        )
