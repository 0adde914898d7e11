"""Scrapy's feed extension, whose every failure fails the crawl."""

from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter

from sitemapper.frontier.context import CrawlContext
from sitemapper.model.errors import UsageError


class StrictFeedExporter(FeedExporter):
    """The stock one logs an exception, and then stores the feed with items missing or not at all."""

    def __init__(self, crawler: Crawler) -> None:
        self._outcome = CrawlContext.of(crawler).outcome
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
