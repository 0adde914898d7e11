"""Commits as the crawl goes, stops it promptly, and finishes it."""

import asyncio
from time import monotonic
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.closespider import CloseSpider

from sitemapper.compat import scrapy as compat
from sitemapper.extensions.feeds.exporter import StrictFeedExporter
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled

_TICK = 0.1


class Lifecycle:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._context = crawler, CrawlContext.of(crawler)
        self._feeds_closed, self._settled = asyncio.Event(), asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None
        self._closer: asyncio.Task[None] | None = None
        crawler.signals.connect(self.engine_started, signals.engine_started)
        crawler.signals.connect(self.feeds_closed, signals.feed_exporter_closed)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)
        crawler.signals.connect(self.engine_stopped, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def engine_started(self) -> None:
        self._context.crawl.log_beginning()
        self._watcher = asyncio.create_task(self._watch())

    def feeds_closed(self) -> None:
        self._feeds_closed.set()

    async def spider_closed(self, reason: str) -> None:
        if self._watcher:
            self._watcher.cancel()
        crawl = self._context.crawl
        try:
            if feeds := self._crawler.get_extension(StrictFeedExporter):
                await self._feeds_closed.wait()
                feeds.check_all_stored()
            crawl.stop(reason)
            if feeds:
                await feeds.upload()
            if not crawl.mode.publisher:
                crawl.finish()
        except BaseException as error:
            crawl.outcome.fail(f"the crawl could not be finished: {error!r}")
            crawl.finish()
            raise
        finally:
            self._settled.set()

    async def engine_stopped(self) -> None:
        """A signal that comes while the feeds are being written would end the process at once."""
        if self._watcher:
            await self._settled.wait()

    async def _watch(self) -> None:
        """Polls, since no signal announces a shutdown."""
        context, engine = self._context, self._crawler.engine
        deadline = monotonic() + (context.options.max_time or float("inf"))
        while True:
            await asyncio.sleep(_TICK)
            context.local.commit()
            stops, is_running = context.outcome.failure or monotonic() >= deadline, compat.is_running(self._crawler)
            if stops and is_running and not self._closer:
                reason = "failed" if context.outcome.failure else "max_time"
                self._closer = asyncio.create_task(engine.close_spider_async(reason=reason))
            if stops or not is_running:
                context.hosts.in_flight.cancel()
                compat.fail_queued_downloads(self._crawler, Cancelled)


class CloseOnNoPages(CloseSpider):
    """To CLOSESPIDER_TIMEOUT_NO_ITEM and CLOSESPIDER_PAGECOUNT_NO_ITEM, a page that is stored counts as an item."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        CrawlContext.of(crawler).local.listen(lambda visit: compat.count_as_an_item(self))
