"""Scrapy's feed extension, whose every failure fails the crawl."""

from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot

from sitemapper.extensions.feeds.storages import DraftStorage
from sitemapper.frontier.context import CrawlContext
from sitemapper.model.errors import UsageError
from sitemapper.store.publisher import COMPANION


class StrictFeedExporter(FeedExporter):
    """The stock one logs an exception, and then stores the feed with items missing or not at all."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawl = CrawlContext.of(crawler).crawl
        self._outcome = self._crawl.outcome
        self._stored: list[DraftStorage] = []
        crawler.signals.connect(self.note_stored, signals.feed_slot_closed)
        try:
            super().__init__(crawler)
        except NotConfigured:
            if crawler.settings["FEEDS"]:
                raise UsageError("FEEDS: Scrapy cannot write one of them, for the reason above") from None
            raise

    def open_spider(self, spider: Spider) -> None:
        try:
            super().open_spider(spider)
        except Exception as error:
            self._outcome.fail(f"FEEDS: a feed cannot be opened: {error!r}")

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            self._outcome.fail(f"an item could not be exported: {error!r}")

    def note_stored(self, slot: FeedSlot) -> None:
        if isinstance(slot.storage, DraftStorage):
            self._stored.append(slot.storage)

    def check_all_stored(self) -> None:
        """Scrapy only logs an exception at an exporter's end."""
        stored = {storage.file for storage in self._stored}
        for file in self._crawl.publisher.files:
            if file not in stored and file.output.format != COMPANION:
                self._outcome.fail(f"{file.name}: it was not written")

    async def upload(self) -> None:
        with self._crawl.failing():
            for storage in () if self._outcome.failure else self._stored:
                await storage.upload(self._outcome.exit_status)
