"""Scrapy's scheduler, with the crawl file's frontier behind it."""

from typing import TYPE_CHECKING, Self, cast

from scrapy import Request
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler

from sitemapper.crawl import Crawl

if TYPE_CHECKING:
    from sitemapper.spiders.site import SiteSpider


class FrontierScheduler(Scheduler):
    """Retries and a subclass's own requests go through the stock memory queue. Pages come from the frontier."""

    crawl: Crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        scheduler = super().from_crawler(crawler)
        scheduler.dqdir = None  # JOBDIR's queue does not survive a crash; the crawl file does
        scheduler.crawl = Crawl.of(crawler)
        return scheduler

    def has_pending_requests(self) -> bool:
        # The engine asks only when `next_request` had nothing, but Redis may bring more later.
        return super().has_pending_requests() or self.crawl.options.redis is not None

    def next_request(self) -> Request | None:
        if len(self) or self.crawl.options.redis:
            return super().next_request()
        entry = self.crawl.take()
        return cast("SiteSpider", self.spider).request_for(entry) if entry else None
