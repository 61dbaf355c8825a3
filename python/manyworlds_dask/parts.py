"""Cuts a run into parts, sized by how long the last one took. No world depends on the part that it falls in."""

from collections import deque
from collections.abc import Iterable

# A part should take this many seconds: long beside Dask's cost for a task, and little to lose with a worker.
SECONDS = 2.0
# A scheduler is one Python process, so on a large cluster parts grow until it sees only this many a second.
PARTS_A_SECOND = 100
# A part takes at least this many times as long as loading the shot, which each one does anew.
LOADS = 25
# The most bytes that a part should take, since it travels as one message.
BYTES = 32_000_000
# A few worlds say little of the rest, so a part has at most this many times the worlds of one that was timed.
GROWTH = 16
# The last parts shrink so that the threads finish together, but only to this share of the usual size.
SMALLEST = 0.1


class Parts:
    def __init__(self, missing: Iterable[range], seconds_to_load: float) -> None:
        self._missing = deque(missing)
        self._seconds = max(SECONDS, LOADS * seconds_to_load)
        self._size = 1
        self.left = sum(map(len, self._missing))

    def cut(self, threads: int) -> range:
        """The next part, while any worlds are `left`."""
        share = max(self.left // (4 * threads), int(SMALLEST * self._size), 1)
        gap = self._missing.popleft()
        part = gap[: min(self._size, share)]
        if rest := gap[len(part) :]:
            self._missing.appendleft(rest)
        self.left -= len(part)
        return part

    def learn(self, worlds: int, seconds: float, size: int, threads: int) -> None:
        """Takes note of a part that tried so many worlds, in so many seconds and bytes."""
        aim = max(self._seconds, threads / PARTS_A_SECOND)
        room = min(aim / max(seconds, 1e-3), BYTES / max(size, 1))
        fitting = max(int(worlds * min(room, GROWTH)), 1)
        # A small part that ends late, with room to spare, is no reason to go back to small parts.
        self._size = max(fitting, self._size) if room > GROWTH else fitting
