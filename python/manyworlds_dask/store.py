"""The store that a run fills, on the client's disk."""

import time
from pathlib import Path

from manyworlds import StrPath, merge

# Parts wait in a file for this many seconds, and then join the store together.
PACE = 1.0
# They wait longer if joining would take more than this share of the time, as with a large mesh.
BUSY = 0.5


class Store:
    """Only the library writes to it, so it is locked, checked and sound just as in a run on one machine."""

    def __init__(self, path: StrPath, job: bytes, scratch: Path) -> None:
        """Makes the store, or refuses one whose worlds are not those of the job."""
        self._path, self._job, self._inbox = path, job, scratch / "parts.worlds"
        self._inbox.write_bytes(job)
        self._has_parts = False
        self._merge()

    def missing(self, count: int) -> list[range]:
        """The numbers below `count` that it has not tried."""
        starts = [0, *(held.stop for held in self._held)]
        stops = [*(held.start for held in self._held), count]
        gaps = (range(start, min(stop, count)) for start, stop in zip(starts, stops, strict=True))
        return [gap for gap in gaps if gap]

    def add(self, chunks: bytes) -> None:
        with self._inbox.open("ab") as inbox:
            inbox.write(chunks)
        self._has_parts = True

    def flush(self, *, when_due: bool = False) -> None:
        if self._has_parts and not (when_due and time.monotonic() < self._due):
            self._merge()
            self._has_parts = False
            with self._inbox.open("r+b") as inbox:
                inbox.truncate(len(self._job))

    def _merge(self) -> None:
        began = time.monotonic()
        merged = merge(self._inbox, self._path, append=True)
        self._due = began + max(PACE, (time.monotonic() - began) / BUSY)
        self.worlds: int = merged["worlds"]
        self._held = [range(*map(int, text.split(".."))) for text in merged["ranges"]]
