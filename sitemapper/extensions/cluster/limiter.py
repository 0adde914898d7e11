"""A host's limits, shared by all workers."""

import asyncio
from collections.abc import Callable
from time import monotonic

from sitemapper.extensions.cluster.job import RedisJob
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.frontier.hosts.limiter import HostLimiter
from sitemapper.model.errors import CrawlError

_UNKNOWN = -1
MAX_SLEEP = 0.25
_HANDOVER = 0.002  # how long a free slot waits for this worker's next request


class SharedLimiter(HostLimiter):
    """The first in the queue asks Redis on behalf of all that wait, so a burst costs one round trip."""

    def __init__(
        self, concurrency: int, delay: float, *, job: RedisJob, host: str, fail: Callable[[str], None]
    ) -> None:
        super().__init__(concurrency, delay)
        self._job, self._host, self._fail = job, host, fail
        self._open = self._granted = self._reported = 0  # granted slots are for those next in the queue
        self._unreported_pause = 0.0  # its end
        self._calls = asyncio.Lock()  # in order, since each states the number of slots held
        self._waiters = 0
        self._freed = asyncio.Event()
        self._ask_again_at = 0.0  # or as soon as a slot is freed
        self._reporter: asyncio.Task[None] | None = None

    async def enter(self) -> None:
        self._waiters += 1
        try:
            async with self._queue:
                while not self._granted:
                    await self._wait_to_ask()
                    await self._ask()
                self._granted, self._open = self._granted - 1, self._open + 1
        except CrawlError as error:
            self._fail(str(error))
            raise Cancelled from None
        finally:
            self._waiters -= 1
            self._granted = min(self._granted, self._waiters)  # a waiter may have been cancelled
            if not self._waiters and self._reported != self._open:
                self._report_soon()

    def leave(self) -> None:
        self._open -= 1
        self._freed.set()
        self._report_soon()

    def pause(self, seconds: float) -> None:
        self._unreported_pause = max(self._unreported_pause, monotonic() + seconds)
        self._granted = 0

    def refused(self, started: float) -> None:
        super().refused(started)
        self._granted = 0

    def report_again(self) -> None:
        """In case Redis has gone back to an earlier count."""
        self._reported = _UNKNOWN
        self._report_soon()

    async def _wait_to_ask(self) -> None:
        if not self._freed.is_set() and (seconds := self._ask_again_at - monotonic()) > 0:
            timer = asyncio.get_running_loop().call_later(seconds, self._freed.set)
            try:
                await self._freed.wait()
            finally:
                timer.cancel()

    async def _ask(self) -> None:
        async with self._calls:
            self._freed.clear()
            spacing = self.spacing
            granted, wait = await self._call(wanted=self._waiters)
            self._ask_again_at = monotonic() + min(wait, MAX_SLEEP)
            # The host may have asked for less load in the meantime.
            self._granted = 0 if self._unreported_pause or self.spacing > spacing else min(granted, self._waiters)

    def _report_soon(self) -> None:
        if not self._reporter or self._reporter.done():
            self._reporter = asyncio.create_task(self._report())

    async def _report(self) -> None:
        """Give slots back, where no next request will tell Redis of them."""
        await asyncio.sleep(0 if self._unreported_pause else _HANDOVER)
        try:
            async with self._calls:
                while self._unreported_pause or (not self._waiters and self._reported != self._open):
                    await self._call()
        except CrawlError as error:
            self._fail(str(error))

    async def _call(self, *, wanted: int = 0) -> tuple[int, float]:
        pause, self._unreported_pause = max(self._unreported_pause - monotonic(), 0), 0
        held, self._reported = self._open + self._granted, _UNKNOWN  # should the call be cancelled
        granted, wait = await self._job.limiter(
            self._host, held, pause=pause, wanted=wanted, limit=self.concurrency, spacing=self.spacing
        )
        self._reported = held + granted
        return granted, wait
