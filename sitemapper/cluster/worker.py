"""The extension that takes this process's share of a job."""

import asyncio
import logging
from contextlib import suppress
from time import monotonic
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from sitemapper.cluster.cookies import SharedCookies
from sitemapper.cluster.job import LEASE, offer
from sitemapper.cluster.recorder import SharedRecorder, read_message, read_task
from sitemapper.compat.scrapy import wake_engine
from sitemapper.entries import Entry
from sitemapper.errors import CrawlError
from sitemapper.parts import Parts

logger = logging.getLogger(__name__)

_IDLE_POLL = 0.02
_HEARTBEAT = 2.0
_LOG_BATCH = 200
_TIME_TO_LEAVE = 3


class Worker:
    def __init__(self, crawler: Crawler, parts: Parts) -> None:
        assert isinstance(parts.recorder, SharedRecorder)
        self._crawler, self._shared, self._local, self._job = crawler, parts.recorder, parts.local, parts.recorder.job
        self._options, self._outcome, self._in_flight = parts.options, parts.outcome, parts.hosts.in_flight
        self._cookies = SharedCookies(crawler, self._job.id)
        self._claimed: list[Any] = []  # tasks that wait until this worker has caught up with the log
        self._cursor = "0-0"
        self._last_heartbeat, self._last_progress = 0.0, monotonic()
        self._loop: asyncio.Task[None] | None = None
        self._closer: asyncio.Task[None] | None = None
        crawler.signals.connect(self.engine_started, signals.engine_started)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, Parts.of(crawler))

    def engine_started(self) -> None:
        logger.info("Working on job %s, through Redis at %s", self._options.job, self._job.address)
        self._loop = asyncio.create_task(self._work())

    async def spider_closed(self) -> None:
        """Hand unfinished tasks back, so that the others need not wait for the lease to end."""
        if self._loop:
            self._loop.cancel()
        with suppress(Exception):  # where Redis is away, the lease sees to it
            async with asyncio.timeout(_TIME_TO_LEAVE):
                await self._exchange([], leaving=True)
                await self._job.leave(finished=False)
        await self._job.close()

    async def _work(self) -> None:
        try:
            while not (self._outcome.failure or self._local.is_closed):
                due = list(iter(self._local.take, None))
                if self._local.is_drained():
                    await self._job.leave(finished=True)
                    self._closer = asyncio.create_task(self._crawler.engine.close_spider_async(reason="finished"))
                    return
                await self._take_turn(due)
        except Exception as error:
            self._outcome.fail(str(error) if isinstance(error, CrawlError) else f"the worker failed: {error!r}")

    async def _take_turn(self, due: list[Entry]) -> None:
        if monotonic() - self._last_progress > _HEARTBEAT:
            # Redis may have lost its last writes in a restart. Saying it all again is harmless where it has not.
            self._last_progress, due = monotonic(), self._local.taken()
            for gate in self._shared.gates:
                gate.report_again()
        self._shared.has_news.clear()
        claimed, log = await self._exchange(due)
        self._claimed += claimed
        self._apply(log)
        if len(log) < _LOG_BATCH:  # caught up, so this worker's scope and cookies are current
            self._start_claimed()
            if not log:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._shared.has_news.wait(), _IDLE_POLL)

    async def _exchange(self, due: list[Entry], *, leaving: bool = False) -> Any:
        done = self._shared.unsent()
        beats = leaving or monotonic() - self._last_heartbeat > _HEARTBEAT
        if beats:
            self._last_heartbeat = monotonic()
        held = [*self._shared.task_ids(), *(task.decode() for task, _ in self._claimed)]
        ask = {
            "done": [task for task, _ in done],
            "cookies": self._cookies.take_unsent(),
            "offers": list(map(offer, due)),
            "holding": held if beats else [],
            "idle": int(LEASE * 1000) if leaving else 0,
            "rescue": beats,
            "room": 0 if leaving or self._in_flight.stopping else self._capacity() - len(held),
            "cursor": self._cursor,
            "batch": _LOG_BATCH,
        }
        reply = await self._job.exchange(ask, [visit for _, visit in done])
        self._shared.sent(len(done))
        return reply

    def _capacity(self) -> int:
        """Little more than can be worked on, so that the other workers get their share."""
        options = self._options
        several_hosts = options.hosts or "external" in options.check
        return options.concurrency * (8 if several_hosts else 2 if options.render == "never" else 1)

    def _apply(self, log: list[Any]) -> None:
        for position, (field, value) in log:
            if field == b"cookies":
                self._cookies.apply(value)
            else:
                message = read_message(value)
                self._local.submit(message.visit, message.references)
            self._cursor, self._last_progress = position.decode(), monotonic()

    def _start_claimed(self) -> None:
        claimed, self._claimed = self._claimed, []
        for task, (_, text) in claimed:
            self._shared.assign(task.decode(), read_task(text))
        if claimed:
            wake_engine(self._crawler)
