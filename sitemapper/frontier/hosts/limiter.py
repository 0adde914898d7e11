"""The hard limits on one host: concurrency, delay, Crawl-delay, Retry-After and refusals.

Scrapy's download slots exceed their concurrency when there is no delay, and AutoThrottle owns their
delay. So these limits sit below them, where a request is sent.
"""

import asyncio
import math
from collections import deque
from statistics import median_low
from time import monotonic

_FIRST_PENALTY, MAX_PENALTY, MIN_PENALTY = 0.05, 2.0, 0.005
_DECAY = 0.93

_STEP = 0.0022  # about what a page costs the reactor
MIN_ROOM = 1.25 * _STEP
_TIMER_ERROR = 0.0007

_WINDOW = 15  # a few slow pages do not move the median
_FACTOR, _MARGIN = 3, 0.2
_DRIFT = 1.01  # what lasts although we back off becomes the new normal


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


class Stagger:
    """Requests that start together are answered together, and then each connection idles until all have been read.

    So they start a step apart, but only where the host's answers come further apart than that anyway. With a quicker
    host the CPU is the limit, and it does more in bursts.
    """

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._quickest: float | None = None  # slower answers may only show that the reactor was busy
        self._last_turn = -math.inf

    def note_answer(self, seconds: float) -> None:
        self._quickest = seconds if self._quickest is None else min(self._quickest, seconds)

    def take_turn(self, now: float) -> float:
        """The seconds to wait. A late timer puts off no later turn."""
        if self._quickest is None or self._quickest / self._concurrency < MIN_ROOM:
            return 0
        self._last_turn = max(self._last_turn + _STEP, now)
        return max(self._last_turn - now - _TIMER_ERROR, 0)


class Slowdown:
    """Tells a server that has slowed down from one that is merely far away."""

    def __init__(self) -> None:
        self._latencies: deque[float] = deque(maxlen=_WINDOW)
        self._usual: float | None = None

    def is_slow_after(self, latency: float) -> bool:
        self._latencies.append(latency)
        if len(self._latencies) < 5:
            return False
        lately = median_low(self._latencies)
        self._usual = lately if self._usual is None else min(lately, self._usual * _DRIFT)
        return lately > max(_FACTOR * self._usual, self._usual + _MARGIN)
