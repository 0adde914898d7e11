"""Progress: a bar on a terminal, elsewhere a line now and then."""

import logging
import sys
from contextlib import ExitStack
from time import monotonic
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from sitemapper.frontier.context import CrawlContext
from sitemapper.model.facts import Visit
from sitemapper.model.text import printable

logger = logging.getLogger(__name__)


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        settings, context = crawler.settings, CrawlContext.of(crawler)
        self._outcome, self._queue = context.outcome, context.file.run.queue
        context.local.listen(self.visited)
        self._lists_urls = settings.getbool("SITEMAPPER_VERBOSE")
        self._is_wanted = settings.getbool("LOG_ENABLED") and settings["LOG_LEVEL"] in ("INFO", logging.INFO)
        self._bar: Any = None
        self._done = self._errors = 0
        self._began, self._timer, self._stack = monotonic(), create_looping_call(self.show), ExitStack()
        crawler.signals.connect(self.start, signals.engine_started)
        crawler.signals.connect(self._stack.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def start(self) -> None:
        if self._is_wanted and sys.stderr.isatty():
            from tqdm.contrib.logging import tqdm_logging_redirect

            layout: dict[str, Any] = {"bar_format": "{desc} |{bar:20}|", "leave": False, "dynamic_ncols": True}
            self._bar = self._stack.enter_context(tqdm_logging_redirect(total=1, **layout))
        self._timer.start(10 if self._bar is None else 0.25, now=False)
        self._stack.callback(self._timer.stop)

    def visited(self, visit: Visit) -> None:
        if visit.kind.is_support:
            return
        self._done += visit.facts.outcome != "skipped"
        self._errors += visit.facts.outcome in ("http_error", "failed")
        if self._lists_urls:
            logger.info("%s %s", visit.facts.status or visit.facts.reason, printable(visit.url))

    def show(self) -> None:
        if self._outcome.failure:
            return
        queued, rate = self._queue.count_waiting(), self._done / (monotonic() - self._began)
        line = f"{self._done:,} done, {queued:,} queued, {self._errors:,} errors, {rate:,.1f} pages/s"
        if self._bar is None:
            logger.info("%s", line)
        else:
            self._bar.n, self._bar.total = self._done, self._done + queued or 1
            self._bar.set_description_str(line)
