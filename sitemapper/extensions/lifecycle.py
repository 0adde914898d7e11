"""Commits as the crawl goes, stops it promptly, and settles how it ended."""

import asyncio
import logging
import shlex
from time import monotonic
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter

from sitemapper.crawl import Crawl
from sitemapper.download.hosts import Hosts
from sitemapper.download.in_flight import Cancelled
from sitemapper.errors import Exit
from sitemapper.extensions.summary import log_summary

logger = logging.getLogger(__name__)

map_ready = object()  # a signal, sent with `site_map` before the crawl file is closed

_TICK = 0.1
_LIMITS = ("max_time", "closespider_timeout", "closespider_pagecount")


class Lifecycle:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._crawl = crawler, Crawl.of(crawler)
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
        crawl = self._crawl
        verb = "Resuming" if crawl.resumed else "Re-crawling" if crawl.earlier else "Crawling"
        logger.info("%s %s", verb, crawl.run.plan.folder or crawl.run.start)
        self._watcher = asyncio.create_task(self._watch())

    def feeds_closed(self) -> None:
        self._feeds_closed.set()

    async def spider_closed(self, reason: str) -> None:
        if self._watcher:
            self._watcher.cancel()
        try:
            if self._crawler.get_extension(FeedExporter):
                await self._feeds_closed.wait()
            self._settle(reason)
        finally:
            self._crawl.close(keep=True)
            self._settled.set()

    async def engine_stopped(self) -> None:
        """A signal that comes while the feeds are being written would end the process at once."""
        if self._watcher:
            await self._settled.wait()

    async def _watch(self) -> None:
        """Polls, since no signal announces a shutdown."""
        engine, crawl = self._crawler.engine, self._crawl
        deadline = monotonic() + (crawl.options.max_time or float("inf"))
        while True:
            await asyncio.sleep(_TICK)
            crawl.commit()
            stops = crawl.failure or monotonic() >= deadline
            if stops and engine.running and not self._closer:
                reason = "failed" if crawl.failure else "max_time"
                self._closer = asyncio.create_task(engine.close_spider_async(reason=reason))
            if stops or not engine.running:
                self._cancel_requests()

    def _cancel_requests(self) -> None:
        Hosts.of(self._crawler).in_flight.cancel()
        for slot in self._crawler.engine.downloader.slots.values():
            while slot.queue:  # they would be let out one download delay at a time
                slot.queue.popleft()[1].errback(Cancelled())

    def _settle(self, reason: str) -> None:
        crawl = self._crawl
        crawl.check_outputs()
        drained = False
        if not crawl.failure:
            with crawl.using_file():
                drained = crawl.frontier.is_drained()
                log_summary(crawl, reason if not drained else None)
                self._crawler.signals.send_catch_log(map_ready, site_map=crawl.site_map)
                if drained:
                    # Only now: a crash during the export must resume, not crawl anew.
                    crawl.end()
        if crawl.failure:
            logger.error("%s", crawl.failure)
        if crawl.start_failed:
            crawl.discard()
            return
        if not crawl.failure and (drained or reason in _LIMITS):
            crawl.exit_status = Exit.DONE
        keep = not crawl.is_temporary or crawl.exit_status != Exit.DONE
        if keep and not (drained and not crawl.failure):
            path = shlex.quote(str(crawl.path))
            how = f" with db={path} (--db {path})" if crawl.is_temporary and not crawl.options.redis else ""
            logger.warning("To resume, run the same command again%s", how)
        crawl.close(keep=keep and not (crawl.is_temporary and crawl.options.redis))
