"""A shot: building and editing it, and all that starts from it."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _native, keys
from ._errors import Error
from ._options import ExportOptions, Names, Sampling, StrPath, Time, with_criteria
from ._progress import Listener, watched
from ._results import Jacobian
from ._solution import Solution
from ._take import Take
from ._toml import text_of
from ._worlds import Worlds, sampled

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Shot:
    """Bodies, joints, what may vary, and goals, checked and ready to simulate.

    It is made from a dict of the keys that a shot's file has, and never changes: `edit` gives another.

        Shot({"duration": 2, "body": [{"name": "ball", "sphere": 0.1, "vary": {"velocity": 1}}]})

    Values may be NumPy's, tuples and paths too, and a key that is `None` is left out. The files that it names are read
    at once, from `folder`.
    """

    def __init__(self, values: keys.ShotKeys | Mapping[str, Any], folder: StrPath = "") -> None:
        self._native = _built(text_of(values), lambda text, watch: _from_text(text, {}, folder, watch))

    @classmethod
    def _of(cls, native: _native.Shot) -> Self:
        shot = cls.__new__(cls)
        shot._native = native
        return shot

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Reads a `.toml` shot with the files that it names, or a scene that carries physics."""
        return cls._of(watched(lambda watch: _native.Shot.load(path, watch)))

    @classmethod
    def from_text(cls, text: str, folder: StrPath = "") -> Self:
        """Reads a shot's TOML."""
        return cls._of(_built(text, lambda text, watch: _from_text(text, {}, folder, watch)))

    @classmethod
    def example(cls, name: str) -> Self:
        """One of the shots that `examples` lists, such as `"die"`."""
        return cls._of(watched(lambda watch: _native.Shot.example(name, watch)))

    @property
    def text(self) -> str:
        """Its TOML."""
        return self._native.text()

    @property
    def duration(self) -> float:
        """In seconds on screen."""
        return self._native.duration()

    @property
    def fps(self) -> float:
        return self._native.fps()

    @property
    def bodies(self) -> list[str]:
        """The name of each body, fixed ones and copies too."""
        return self._native.bodies()

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """The time of each frame, in seconds on screen."""
        times = self._native.frame_times()
        times.flags.writeable = False
        return times

    @cached_property
    def frames(self) -> NDArray[np.int64]:
        """The number of each frame."""
        import numpy as np

        frames = np.arange(len(self.times), dtype=np.int64) + self._native.start_frame()
        frames.flags.writeable = False
        return frames

    def inspect(self) -> dict[str, Any]:
        """Its timing, bodies, cameras, goals and files, as `manyworlds inspect --json` describes them."""
        return self._native.facts()

    def to_dict(self) -> dict[str, Any]:
        """A fresh copy of its keys, to change and give to `edit`."""
        return tomllib.loads(self.text.removeprefix("\ufeff"))

    def edit(self, values: Mapping[str, Any] | None = None, /, **changes: Unpack[keys.ShotKeys]) -> Self:
        """A shot with other keys: all new `values`, or these with some at the top replaced.

        It keeps the files that this one has read, and loses the comments. A key that is set to `None` is removed.
        """
        text = text_of({**(self.to_dict() if values is None else values), **changes})
        return self._of(_built(text, self._native.edited))

    def edit_body(self, body: str, /, **changes: Unpack[keys.Body]) -> Self:
        """The same for the keys of the `[[body]]` that has this name."""
        values = self.to_dict()
        tables = {table.get("name"): table for table in values.get("body", [])}
        if body not in tables:
            names = ", ".join(map(str, list(tables)[:32])) or "none"
            raise Error(f'no [[body]] is named "{body}"\nhelp: the shot has {names}')
        tables[body].update(changes)
        return self.edit(values)

    def save(self, path: StrPath, *, replace: bool = False) -> None:
        """Writes it as a `.toml` file, and beside that the files that it names, unless they are there.

        Nothing is overwritten but the `.toml` file, and that only with `replace`.
        """
        self._native.save(path, replace)

    def simulate(self, *, threads: int = 0, stats: bool = False, progress: Listener = None) -> Take:
        """Plays it as written, with nothing varied. With `stats`, the engine's stages are timed for `Take.stats`."""
        given = {"threads": threads, "stats": stats}
        return watched(lambda watch: Take(self._native.simulate(given, watch), self), progress)

    def sample(
        self,
        count: int | range,
        *,
        store: StrPath | None = None,
        progress: Listener = None,
        **options: Unpack[Sampling],
    ) -> Worlds:
        """Draws worlds 0 to `count - 1`, or a range of them, within its limits.

        World k of a shot and seed is the same on every machine. They are kept in memory, or in a `.worlds` file if you
        name a `store`. A store that is there already is filled up: only the worlds that it lacks are made.
        """
        given = with_criteria(options)
        sampler = watched(lambda watch: _native.Sampler.of_shot(self._native, given, watch))
        return sampled(sampler, count, store, progress, self)

    def solve(
        self,
        *,
        seed: int = 0,
        seconds: float | None = None,
        score: Callable[[Take], float | np.floating[Any]] | None = None,
        enough: float = 0.0,
        count: int = 1,
        like: Take | StrPath | None = None,
        lock: Names = (),
        lock_before: Time | None = None,
        threads: int = 0,
        progress: Listener = None,
    ) -> Solution:
        """Searches and steers until every goal is met. If that cannot be done, it gives the closest world.

        The result depends on the `seed` alone, unless `seconds` ends the search. Without that, it gives up once it has
        stopped gaining. `count` asks for several solutions that look different.

        `score` is a function of a take. The search goes on among the worlds that meet the goals, if there are any, to
        bring it down to `enough`. It is called on this thread, and an exception in it ends the search.

        `like` is a take, or the file of one, to start from and stay close to. The motion of the bodies in `lock`, and
        all motion before `lock_before`, then stay bit for bit.
        """
        if score is not None and not callable(score):
            raise Error(f"`score` is {score!r}, and must be a function of a take")
        near = like if like is None or isinstance(like, Take) else Worlds.open(like).take()
        ask: Any = None if score is None else lambda take: score(Take(take, self))
        given = {"seed": seed, "seconds": seconds, "enough": enough, "count": count, "threads": threads}
        locks = {"lock": lock, "lock_before": lock_before}

        def search(watch: _native.Watch) -> Solution:
            report, advice, found = self._native.solve(
                near._native if near else None, ask, given | locks, watch
            )
            _, _, misses, least = found[0]
            return Solution(report["met"], [Take(it[0], self) for it in found], least, misses, advice, report)

        return watched(search, progress)

    def jacobian(self, body: str, when: Time) -> Jacobian:
        """How a body's state at a time changes with each parameter, for the shot as written."""
        import numpy as np

        found = watched(lambda watch: self._native.jacobian(body, when, watch))
        matrix = np.array(found["jacobian"], dtype=np.float64)
        return Jacobian(np.array(found["position"]), found["parameters"], found["rows"], matrix)

    def check_export(self, path: StrPath, **options: Unpack[ExportOptions]) -> None:
        """Raises now what `Take.export` would raise only after a long search."""
        self._native.check_export(path, dict(options))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled shot carries its files."""
        return _unpickled, (self.text, self._native.files(), str(self._native.folder()))

    def __repr__(self) -> str:
        count = len(self.bodies)
        return f"<Shot of {count:,} {'body' if count == 1 else 'bodies'}, {self.duration:g} s at {self.fps:g} fps>"


_from_text = _native.Shot.from_text


def _unpickled(text: str, files: dict[str, bytes], folder: str) -> Shot:
    return Shot._of(_built(text, lambda text, watch: _from_text(text, files, folder, watch)))


def _built(text: str, build: Callable[[str, _native.Watch], _native.Shot]) -> _native.Shot:
    """An error names a line of a text that is in no file, so it gets a note that shows the line."""
    try:
        return watched(lambda watch: build(text, watch))
    except Error as error:
        if error.file == "shot" and error.line and error.line <= len(lines := text.split("\n")):
            error.add_note(f"line {error.line}: {lines[error.line - 1][:200]}")
        raise
