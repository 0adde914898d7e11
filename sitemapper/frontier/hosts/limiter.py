"""The hard limits on one host: concurrency, delay, Crawl-delay, Retry-After and refusals.

Scrapy's download slots exceed their concurrency when there is no delay, and AutoThrottle owns their
delay. So these limits sit below them, where a request is sent.
"""

import asyncio
import math
from time import monotonic

from sitemapper.frontier.hosts.stagger import Stagger

_FIRST_PENALTY, MAX_PENALTY, MIN_PENALTY = 0.05, 2.0, 0.005
_DECAY = 0.93


class HostLimiter:
    def __init__(self, concurrency: int, delay: float) -> None:
        self.concurrency, self.delay = concurrency, delay
        self.stagger = Stagger(concurrency)
        self._connections = asyncio.Semaphore(concurrency)
        self._queue = asyncio.Lock()
        self._last_start = self._paused_until = self._penalized_at = -math.inf
        self._penalty = 0.0
        self._accepted_in_a_row = 0

    @property
    def spacing(self) -> float:
        return max(self.delay, self._penalty)

    async def enter(self) -> None:
        await self._connections.acquire()
        try:
            if wait := self.stagger.take_turn(monotonic()):
                await asyncio.sleep(wait)
            async with self._queue:
                # A pause may begin, or a Crawl-delay be read, during the wait.
                while (wait := max(self._last_start + self.spacing, self._paused_until) - monotonic()) > 0:
                    await asyncio.sleep(min(wait, 0.25))
                self._last_start = monotonic()
        except asyncio.CancelledError:
            self._connections.release()
            raise

    def leave(self) -> None:
        self._connections.release()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def refused(self, started: float) -> None:
        """Double the time between requests, unless this one was sent before the last doubling."""
        self._accepted_in_a_row = 0
        if started > self._penalized_at:
            self._penalty = min(max(2 * self._penalty, _FIRST_PENALTY), MAX_PENALTY)
            self._penalized_at = monotonic()

    def accepted(self) -> None:
        """Ease off slowly at first, since the server's limit is probably near."""
        if self._penalty:
            self._accepted_in_a_row += 1
            eased = self._penalty * _DECAY**self._accepted_in_a_row
            self._penalty = eased if eased > MIN_PENALTY else 0.0
