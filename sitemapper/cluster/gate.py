"""A host's gate that all workers pass through."""

import asyncio
from collections.abc import Callable
from time import monotonic

from sitemapper.cluster.job import Job
from sitemapper.errors import CrawlError
from sitemapper.hosts.gate import Gate
from sitemapper.hosts.in_flight import Cancelled


class SharedGate(Gate):
    def __init__(self, concurrency: int, delay: float, *, job: Job, host: str, fail: Callable[[str], None]) -> None:
        super().__init__(concurrency, delay)
        self._job, self._host, self._fail = job, host, fail
        self._open = self._reported = 0
        self._unreported_pause = 0.0  # its end
        self._calls = asyncio.Lock()  # in order, since each states the number of open requests
        self._waiters = 0
        self._freed = asyncio.Event()
        self._reporter: asyncio.Task[None] | None = None

    async def enter(self) -> None:
        self._waiters += 1
        try:
            async with self._queue:
                while wait := await self._ask():
                    await self._sleep(min(wait, 0.25))
        except CrawlError as error:
            self._fail(str(error))
            raise Cancelled from None
        finally:
            self._waiters -= 1

    def leave(self) -> None:
        self._open -= 1
        self._freed.set()
        self._report_soon()

    def report_again(self) -> None:
        """In case Redis has gone back to an earlier count."""
        self._reported = -1
        self._report_soon()

    def _report_soon(self) -> None:
        if not self._reporter or self._reporter.done():
            self._reporter = asyncio.create_task(self._report())

    def pause(self, seconds: float) -> None:
        self._unreported_pause = max(self._unreported_pause, monotonic() + seconds)

    async def _ask(self) -> float:
        async with self._calls:
            self._freed.clear()
            if self._open >= self.concurrency:
                return 0.25
            wait = await self._call(limit=self.concurrency, spacing=self.spacing)
            if not wait:
                self._open += 1
                self._reported += 1
            return wait

    async def _report(self) -> None:
        """Give seats back, where no next request has taken them over."""
        await asyncio.sleep(0.001 if self._waiters and not self._unreported_pause else 0)
        try:
            async with self._calls:
                while self._reported != self._open or self._unreported_pause:
                    await self._call()
        except CrawlError as error:
            self._fail(str(error))

    async def _call(self, *, limit: int = 0, spacing: float = 0) -> float:
        pause, self._unreported_pause = max(self._unreported_pause - monotonic(), 0), 0
        self._reported = self._open
        return await self._job.gate(self._host, self._open, pause=pause, limit=limit, spacing=spacing)

    async def _sleep(self, seconds: float) -> None:
        timer = asyncio.get_running_loop().call_later(seconds, self._freed.set)
        try:
            await self._freed.wait()
        finally:
            timer.cancel()
