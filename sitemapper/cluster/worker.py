"""The extension that takes this process's share of a job."""

import asyncio
import json
import logging
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any, Self, cast

from scrapy import signals
from scrapy.crawler import Crawler

from sitemapper.cluster.cookies import SharedCookies
from sitemapper.cluster.gate import SharedGate
from sitemapper.cluster.job import LEASE, Job, offer
from sitemapper.crawl import Crawl
from sitemapper.download.hosts import Hosts
from sitemapper.errors import CrawlError
from sitemapper.items import Visit
from sitemapper.store import codec
from sitemapper.store.queue import Entry, Kind

if TYPE_CHECKING:
    from sitemapper.spiders.site import SiteSpider

logger = logging.getLogger(__name__)

_IDLE_POLL = 0.02
_HEARTBEAT = 2.0
_LOG_BATCH = 200
_TIME_TO_LEAVE = 3


class Worker:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawl = self._crawl = Crawl.of(crawler)
        job = self._job = Job(crawl.options, crawl.run.plan)
        self._cookies = SharedCookies(crawler, job.id)
        self._holding: dict[tuple[str, int], str] = {}  # the ids of the tasks being requested
        self._done: list[tuple[str, bytes]] = []
        self._taken: list[Any] = []
        self._cursor, self._last_heartbeat = "0-0", 0.0
        self._has_news = asyncio.Event()
        self._loop: asyncio.Task[None] | None = None
        self._closer: asyncio.Task[None] | None = None
        crawl.submit = self.submit
        limits = crawl.options.concurrency, crawl.options.delay
        Hosts.of(crawler).make_gate = lambda host: SharedGate(*limits, job=job, host=host, fail=crawl.fail)
        crawler.signals.connect(self.engine_started, signals.engine_started)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def submit(self, visit: Visit) -> None:
        if task := self._holding.pop((visit.url, Kind.of(visit.kind)), None):
            self._done.append((task, codec.encode(visit)))
            self._has_news.set()

    def engine_started(self) -> None:
        logger.info("Working on job %s, through Redis at %s", self._crawl.options.job, self._job.address)
        self._loop = asyncio.create_task(self._work())

    async def spider_closed(self) -> None:
        """Hand unfinished tasks back, so that the others need not wait for the lease to end."""
        if self._loop:
            self._loop.cancel()
        with suppress(Exception):  # where Redis is away, the lease sees to it
            async with asyncio.timeout(_TIME_TO_LEAVE):
                await self._exchange(leaving=True)
                await self._job.leave(finished=False)
        await self._job.close()

    async def _work(self) -> None:
        crawl = self._crawl
        try:
            while not crawl.failure:
                offers = [offer(entry) for entry in iter(crawl.take, None)]
                if crawl.frontier.is_drained():
                    break
                self._has_news.clear()
                taken, log = await self._exchange(offers)
                if crawl.is_closing:
                    return
                self._taken += taken
                self._apply(log)
                if len(log) < _LOG_BATCH:  # caught up, so this worker's scope and cookies are current
                    self._request_taken()
                    if not log:
                        with suppress(TimeoutError):
                            await asyncio.wait_for(self._has_news.wait(), _IDLE_POLL)
            if crawl.failure:
                return
            await self._job.leave(finished=True)
        except Exception as error:
            crawl.fail(str(error) if isinstance(error, CrawlError) else f"the worker failed: {error!r}")
        else:
            self._closer = asyncio.create_task(self._crawler.engine.close_spider_async(reason="finished"))

    async def _exchange(self, offers: list[tuple[str, str]] | None = None, *, leaving: bool = False) -> Any:
        done = self._done[:]
        beats = leaving or monotonic() - self._last_heartbeat > _HEARTBEAT
        if beats:
            self._last_heartbeat = monotonic()
        held = [*self._holding.values(), *(task.decode() for task, _ in self._taken)]
        stopping = leaving or Hosts.of(self._crawler).in_flight.stopping
        ask = {
            "done": [task for task, _ in done],
            "cookies": self._cookies.take_unsent(),
            "offers": offers or [],
            "holding": held if beats else [],
            "idle": int(LEASE * 1000) if leaving else 0,
            "rescue": beats,
            "room": 0 if stopping else self._capacity() - len(held),
            "cursor": self._cursor,
            "batch": _LOG_BATCH,
        }
        reply = await self._job.exchange(ask, [visit for _, visit in done])
        del self._done[: len(done)]
        return reply

    def _capacity(self) -> int:
        """Little more than can be worked on, so that the other workers get their share."""
        options = self._crawl.options
        several_hosts = options.hosts or "external" in options.check
        return options.concurrency * (8 if several_hosts else 2 if options.render == "never" else 1)

    def _apply(self, log: list[Any]) -> None:
        for position, (field, value) in log:
            if field == b"cookies":
                self._cookies.apply(value)
            else:
                self._crawl.record(codec.decode(value), value)
            self._cursor = position.decode()

    def _request_taken(self) -> None:
        spider = cast("SiteSpider", self._crawler.spider)
        while self._taken:
            task, (_, text) = self._taken.pop(0)
            entry = Entry(*json.loads(text))
            if (entry.url, entry.kind) not in self._holding:
                self._crawler.engine.crawl(spider.request_for(entry))
            self._holding[entry.url, entry.kind] = task.decode()
