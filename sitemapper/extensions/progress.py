"""Progress: a live line on a terminal, elsewhere a line now and then."""

import logging
import shutil
import sys
from time import monotonic
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from sitemapper.frontier.context import CrawlContext
from sitemapper.model.facts import Visit
from sitemapper.model.text import printable

logger = logging.getLogger(__name__)

_ERASE_LINE = "\r\x1b[K"


class Progress(logging.Filter):
    """As a filter on the log's handlers, it erases the live line before any other is written."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        settings = crawler.settings
        context = CrawlContext.of(crawler)
        self._outcome, self._queue = context.outcome, context.file.run.queue
        context.local.listen(self.visited)
        self._lists_urls = settings.getbool("SITEMAPPER_VERBOSE")
        wanted = settings.getbool("LOG_ENABLED") and settings["LOG_LEVEL"] in ("INFO", logging.INFO)
        self._live = wanted and sys.stderr.isatty()
        self._shown = False
        self._done = self._errors = 0
        self._began = monotonic()
        self._timer = create_looping_call(self.show)
        crawler.signals.connect(self.start, signals.engine_started)
        crawler.signals.connect(self.stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def start(self) -> None:
        for handler in logging.root.handlers if self._live else ():
            handler.addFilter(self)
        self._timer.start(0.25 if self._live else 10, now=False)

    def stop(self) -> None:
        if self._timer.running:
            self._timer.stop()
        self._erase()
        for handler in logging.root.handlers:
            handler.removeFilter(self)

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
        if self._live:
            sys.stderr.write(_ERASE_LINE + line[: shutil.get_terminal_size().columns - 1])
            sys.stderr.flush()
            self._shown = True
        else:
            logger.info("%s", line)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno >= logging.INFO:
            self._erase()
        return True

    def _erase(self) -> None:
        if self._shown:
            sys.stderr.write(_ERASE_LINE)
            sys.stderr.flush()
            self._shown = False
