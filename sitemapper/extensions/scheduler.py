"""Scrapy's scheduler, with the crawl's recorder behind it."""

from typing import Protocol, Self, cast

from scrapy import Request
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler

from sitemapper.compat.scrapy import keep_queue_in_memory
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.recorder import Recorder
from sitemapper.model.queued_url import QueuedUrl


class RequestMaker(Protocol):
    """What the scheduler asks of a spider."""

    def request_for(self, entry: QueuedUrl) -> Request: ...


class FrontierScheduler(Scheduler):
    """Retries and a subclass's own requests go through the stock memory queue. Pages come from the frontier."""

    recorder: Recorder

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        scheduler = super().from_crawler(crawler)
        keep_queue_in_memory(scheduler)  # JOBDIR's queue does not survive a crash; the crawl file does
        scheduler.recorder = CrawlContext.of(crawler).recorder
        return scheduler

    def has_pending_requests(self) -> bool:
        # The engine asks only when `next_request` had nothing.
        return super().has_pending_requests() or self.recorder.expects_more()

    def next_request(self) -> Request | None:
        if len(self):
            return super().next_request()
        entry = self.recorder.take()
        return cast(RequestMaker, self.spider).request_for(entry) if entry else None
