"""A set of worlds to browse."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _native, _notebook, reports
from ._errors import Error
from ._options import (
    ExportOptions,
    Look,
    Names,
    Query,
    Sampling,
    StrPath,
    Time,
    span_of,
    store_path,
    times_of,
    with_criteria,
    world_number,
)
from ._progress import Listener, watched
from ._results import States
from ._take import Take, check_studio

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._shot import Shot


class Worlds:
    """Worlds of one shot, known by their numbers: in memory, or in a `.worlds` store.

    They come from `Shot.sample` or `Worlds.open`, and never change: a store that grows is seen by opening it again.
    In a notebook they draw a contact sheet.
    """

    def __init__(self, native: _native.Worlds, shot: Shot | None = None) -> None:
        self._native = native
        if shot is not None:
            self.shot = shot

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Opens a store. Its worlds are read as they are needed."""
        return cls(watched(lambda watch: _native.Worlds.open(path, watch)))

    @classmethod
    def of(cls, takes: Iterable[Take]) -> Self:
        """Some takes of one shot, numbered from 0, to save together or to refine."""
        takes = list(takes)
        natives = [take._native for take in takes]
        return cls(watched(lambda watch: _native.Worlds.of_takes(natives, watch)), takes[0].shot)

    @cached_property
    def shot(self) -> Shot:
        """The shot that they are worlds of. A store carries its own."""
        from ._shot import Shot

        return Shot._of(self._native.shot())

    @property
    def path(self) -> Path | None:
        """The store that they are in."""
        return self._native.path()

    @property
    def replays(self) -> bool:
        """Whether this version of the engine made them. If not, they are judged and exported as they were stored."""
        return self._native.replays()

    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        """The number of each world, ascending. Only a filter or a range makes them other than 0, 1, 2 and so on."""
        numbers = watched(self._native.numbers).view("int64")
        numbers.flags.writeable = False
        return numbers

    def __len__(self) -> int:
        return self._native.count()

    def find(self, **query: Unpack[Query]) -> NDArray[np.int64]:
        """The numbers of the worlds that meet the shot's wants and avoids, or those that are given here.

        worlds.find(want={"body": "die", "at": "end", "up": "+y"}, rank="spin", limit=10)
        """
        return watched(lambda watch: self._native.find(with_criteria(query), watch)).view("int64")

    def explain(self, **query: Unpack[Query]) -> reports.Explanation:
        """The same, with each world's rank, how many each criterion leaves, and if none match, the nearest misses."""
        return watched(lambda watch: self._native.explain(with_criteria(query), watch))

    def states(
        self, body: str, when: Time | Sequence[Time] | ArrayLike, worlds: ArrayLike | None = None
    ) -> States:
        """A body's state at one time, with a row for each of `numbers`, or for each of `worlds`.

        For a list of times, the arrays are of worlds by times. The states are read from the stored paths, as `find`
        reads them, and so are close but not exact. Those of a world that failed are NaN.
        """
        numbers = self.numbers if worlds is None else _numbers(worlds)
        (times, shape), flat = times_of(when), numbers.ravel().view("uint64")
        shape = [*numbers.shape, *shape]
        return States(*watched(lambda watch: self._native.states(body, times, flat, shape, watch)))

    def take(self, world: int | np.integer[Any] | None = None) -> Take:
        """The exact motion of one world. A set of one needs no number."""
        number = self._number(world)
        return Take(watched(lambda watch: self._native.take(number, watch)), self.shot)

    def refine(
        self,
        count: int | range,
        *,
        world: int | np.integer[Any] | None = None,
        bodies: Names = (),
        after: Time | None = None,
        resimulate: bool = False,
        store: StrPath | None = None,
        progress: Listener = None,
        **options: Unpack[Sampling],
    ) -> Worlds:
        """Samples around one world, as `Shot.sample` does around the shot.

        All that happens before `after` is kept. With `bodies`, the others stay as they are until one of those touches
        them. `resimulate` goes ahead even if another version of the engine made the world.
        """
        given = with_criteria(options) | {"bodies": bodies, "after": after, "resimulate": resimulate}
        number = self._number(world)
        sampler = watched(lambda watch: _native.Sampler.refining(self._native, number, given, watch))
        return sampled(sampler, count, store, progress, self.shot)

    def extend(
        self, count: int | range, *, store: StrPath | None = None, threads: int = 0, progress: Listener = None
    ) -> Worlds:
        """Gives these worlds with more, up to `count`, of the same shot, seed, filter and refinement.

        Worlds that are in a store grow there. With another `store`, that gets the worlds that are asked for.
        """
        sampler = watched(lambda watch: _native.Sampler.extending(self._native, {"threads": threads}, watch))
        return sampled(sampler, count, store or self.path, progress, self.shot, self._native)

    def save(self, path: StrPath) -> None:
        """Writes a store that holds the worlds, the shot and its files. No sampled worlds are ever overwritten."""
        watched(lambda watch: self._native.save(store_path(path), watch))

    def export_clips(
        self, path: StrPath, worlds: ArrayLike, *, name: str | None = None, **options: Unpack[ExportOptions]
    ) -> list[reports.Clip]:
        """Writes some worlds as the clips `NAME_01`, `NAME_02` and so on of one glTF file. The name is by default the
        file's."""
        numbers = _numbers(worlds).ravel().tolist()
        return watched(lambda watch: self._native.export_clips(path, numbers, name, dict(options), watch))

    def contact_sheet(self, path: StrPath, *, count: int = 16, **look: Unpack[Look]) -> reports.ContactSheet:
        """Draws, as one PNG, the matches that differ most, or else the nearest misses. It needs a GPU."""
        check_studio()
        return watched(
            lambda watch: _native.contact_sheet(self._native, path, {"count": count, **look}, watch)
        )

    def _number(self, world: object) -> int:
        return self._native.only() if world is None else world_number(world)

    def __repr__(self) -> str:
        place = f", in {self.path}" if self.path else ""
        return f"<{len(self):,} {'world' if len(self) == 1 else 'worlds'} of {self.shot!r}{place}>"

    def _repr_html_(self) -> str:
        def paths() -> list[NDArray[np.float64]]:
            bodies = _notebook.moving(self.shot.inspect())
            some = self.numbers[: _notebook.MOST_PATHS // max(len(bodies), 1)]
            times = self.shot.times[:: 1 + len(self.shot.times) // _notebook.MOST_FRAMES]
            return [path for body in bodies for path in self.states(body, times, some).position]

        if len(self) == 1 and len(self.find(want=[])) == 1:
            return self.take()._picture(repr(self))
        return _notebook.picture(repr(self), "png", lambda path: self.contact_sheet(path, count=9), paths)


def sampled(
    sampler: _native.Sampler,
    count: int | range,
    store: StrPath | None,
    progress: Listener,
    shot: Shot,
    known: _native.Worlds | None = None,
) -> Worlds:
    span = span_of(count)
    if store is None:
        return watched(lambda watch: Worlds(sampler.run(span, known, watch), shot), progress)
    return watched(lambda watch: Worlds(sampler.fill(store_path(store), span, watch), shot), progress)


def _numbers(worlds: ArrayLike) -> NDArray[np.int64]:
    import numpy as np

    numbers = np.asarray(worlds)
    if numbers.size and (numbers.dtype.kind not in "iu" or numbers.min() < 0):
        help = "for a mask, give `worlds.numbers[mask]`"
        raise Error(f"worlds are known by whole numbers from 0 up\nhelp: {help}")
    return numbers.astype(np.int64)
