"""The Scrapy extension by which the app watches a crawl."""

from collections import Counter, deque
from time import monotonic
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from sitemapper.app import events
from sitemapper.frontier.context import CrawlContext
from sitemapper.model.facts import Visit
from sitemapper.model.text import shorten

_INTERVAL = 0.5
_TICKS_FOR_RATE = 10
MAX_LATEST = 8


class ProgressEvents:
    def __init__(self, crawler: Crawler) -> None:
        context = CrawlContext.of(crawler)
        self._run, self._outcome = context.file.run, context.outcome
        self._outcomes = self._count_stored()
        self._latest: deque[dict[str, object]] = deque(maxlen=MAX_LATEST)
        self._ticks: deque[tuple[float, int]] = deque(maxlen=_TICKS_FOR_RATE)
        self._timer = create_looping_call(self.send)
        context.local.listen(self.visited)
        crawler.signals.connect(self.start, signals.engine_started)
        crawler.signals.connect(self.stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def start(self) -> None:
        self._timer.start(_INTERVAL)

    def stop(self) -> None:
        """A URL that was asked for twice has been counted twice until now."""
        if self._timer.running:
            self._timer.stop()
        self._outcomes = self._outcomes if self._outcome.failure else self._count_stored()
        self.send()

    def visited(self, visit: Visit) -> None:
        facts = visit.facts
        if not visit.kind.is_support and facts.outcome != "skipped":
            self._outcomes[facts.outcome] += 1
            row = {"url": shorten(visit.url, 300), "status": facts.status or facts.reason, "outcome": facts.outcome}
            self._latest.appendleft(dict(row))

    def send(self) -> None:
        done = self._outcomes.total()
        self._ticks.append((now := monotonic(), done))
        then, done_then = self._ticks[0]
        counts = {"done": done, "errors": self._outcomes["http_error"] + self._outcomes["failed"]}
        counts["queued"] = 0 if self._outcome.failure else self._run.queue.count_waiting()
        events.send(counts=counts, rate=max(done - done_then, 0) / max(now - then, _INTERVAL), latest=[*self._latest])

    def _count_stored(self) -> Counter[str]:
        outcomes = {visit.url: visit.outcome for visit in self._run.visits.summaries()}
        return Counter(outcome for outcome in outcomes.values() if outcome != "skipped")
