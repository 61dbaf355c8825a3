"""What a search has found."""

from dataclasses import dataclass
from typing import Any, Unpack

from . import reports
from ._errors import Error
from ._options import ExportOptions, StrPath, store_path
from ._take import Take
from ._worlds import Worlds


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """What `Shot.solve` found. In a notebook it draws its take."""

    met: bool
    """Whether every goal is met."""
    takes: list[Take]
    """At least one. Either all meet the goals, or the only one is the closest that was found."""
    score: float | None
    """That of the first, which is the least, if a score was given and the goals are met."""
    misses: list[str]
    """Each goal that is missed and by how much, in words."""
    advice: str | None
    """If there is less than was asked for: why, and what to try."""
    report: dict[str, Any]
    """All that `manyworlds solve --json` prints."""

    @property
    def take(self) -> Take:
        """The first of `takes`."""
        return self.takes[0]

    @property
    def goals(self) -> list[reports.Goal]:
        """How that take stands to each goal."""
        goals: list[reports.Goal] = self.report["worlds"][0]["goals"]
        return goals

    @property
    def ending(self) -> str:
        """`solved`, `no_others`, `nothing_varies`, `out_of_reach`, `stalled`, `out_of_time`, `out_of_simulations` or
        `interrupted`. With a score, `solved` means that it is down to `enough`."""
        return str(self.report["ending"])

    def export(self, path: StrPath, **options: Unpack[ExportOptions]) -> None:
        """Writes one take as `Take.export` does, or several as a `.worlds` store."""
        if len(self.takes) == 1:
            self.take.export(path, **options)
        elif options:
            raise Error("several solutions need a store, which has no options\nhelp: export one of `takes`")
        else:
            Worlds.of(self.takes).save(store_path(path))

    def __repr__(self) -> str:
        parts = ["met" if self.met else "not met", *self.misses]
        if self.score is not None:
            parts.append(f"a score of {self.score:g}")
        parts.append(f"{self.report['simulations']:,} simulations in {self.report['seconds']:.2f} s")
        return f"<Solution: {'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        return self.take._picture(repr(self))
