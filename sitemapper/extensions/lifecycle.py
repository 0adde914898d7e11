"""Commits as the crawl goes, stops it promptly, and settles how it ended."""

import asyncio
from time import monotonic
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter
from twisted.python.failure import Failure

from sitemapper.analysis.result import CrawlResult
from sitemapper.compat import scrapy as compat
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.frontier.lifecycle import finish_crawl, log_beginning
from sitemapper.model.errors import SitemapperError

map_ready = object()  # a signal, sent with `site_map` before the crawl file is closed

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
        log_beginning(self._context.file)
        self._watcher = asyncio.create_task(self._watch())

    def feeds_closed(self) -> None:
        self._feeds_closed.set()

    async def spider_closed(self, reason: str) -> None:
        if self._watcher:
            self._watcher.cancel()
        try:
            if self._crawler.get_extension(FeedExporter):
                await self._feeds_closed.wait()
            context = self._context
            finish_crawl(context.options, context.file, context.local, context.outcome, reason, self._announce)
        finally:
            self._context.file.close(keep=True)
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

    def _announce(self, result: CrawlResult) -> None:
        for _, answer in self._crawler.signals.send_catch_log(map_ready, result=result, dont_log=SitemapperError):
            if isinstance(answer, Failure):
                answer.raiseException()
