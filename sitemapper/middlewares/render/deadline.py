"""The time that a page has in the browser."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Any

MAX_EXTENSIONS = 1000  # or a page that never stops asking would never run out of time


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.restart()

    def restart(self) -> None:
        self._at = monotonic() + self._seconds
        self._extensions = 0

    def extend(self, seconds: float) -> None:
        """Waits that overlap do not add up: after one, the page has at most its whole time again."""
        self._extensions += 1
        if self._extensions <= MAX_EXTENSIONS:
            self._at = max(self._at, min(self._at, monotonic() + self._seconds) + seconds)

    def left(self) -> float:
        return self._at - monotonic()

    def countdown(self, share: float) -> Callable[[], float]:
        """Tells what is left of a share of the page's time that begins now. Extensions lengthen it too."""
        ends_with_left = self.left() - share * self._seconds
        return lambda: self.left() - ends_with_left

    def left_to_settle(self) -> float:
        """The rest is for reading a page that is still busy."""
        return self.left() - min(1, self._seconds / 5)


async def wait_for(task: asyncio.Task[Any], time_left: Callable[[], float]) -> None:
    """Until the task is done or the time is up. The time may be extended meanwhile."""
    while not task.done() and (left := time_left()) > 0:
        await asyncio.wait([task], timeout=left)
