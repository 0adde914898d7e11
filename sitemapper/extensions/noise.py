"""Naming noise while the crawl runs, when there is still time to stop it."""

import logging
from collections import deque
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitemapper.analysis.noise.sample import SampledPage
from sitemapper.analysis.noise.search import SAMPLE, can_have_noise, find_noise, unexplained_explosions
from sitemapper.frontier.context import CrawlContext
from sitemapper.model.facts import Visit
from sitemapper.model.queued_url import Kind
from sitemapper.store.queue import Queue

logger = logging.getLogger(__name__)

_FIRST_LOOK = 25
MAX_WAITING = 2_000  # no request is sent during a look, so it must be short
MAX_GAP = 20_000


class NoiseWatch:
    """Looks at the latest pages, and at those that wait, whenever the crawl has grown fourfold. Names a cause once."""

    def __init__(self, queue: Queue, drop_params: tuple[str, ...]) -> None:
        self._queue, self._drop_params = queue, drop_params
        self._latest: deque[SampledPage] = deque(maxlen=SAMPLE)
        self._seen, self._next_look = 0, _FIRST_LOOK
        self._named: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not can_have_noise(context.file.run.options):
            raise NotConfigured
        watch = cls(context.file.run.queue, context.options.drop_params)
        context.local.listen(watch.notice)
        return watch

    def notice(self, visit: Visit) -> None:
        if visit.kind != Kind.PAGE or visit.facts.outcome != "ok":
            return
        self._latest.append(SampledPage.of(visit))
        self._seen += 1
        if self._seen >= self._next_look:
            self._next_look += min(3 * self._seen, MAX_GAP)
            self._look()

    def _look(self) -> None:
        pages, waiting = list(map(self._with_depth, self._latest)), self._queue.waiting_pages(MAX_WAITING)
        found = find_noise([pages], [page.url for page in pages], self._drop_params, waiting)
        hints = {noise.value: noise.hint(f"the last {len(pages) + len(waiting):,}") for noise in found}
        hints |= {warning: warning for warning in unexplained_explosions([pages], waiting, found)}
        for cause, hint in hints.items():
            if cause not in self._named:
                self._named.add(cause)
                logger.warning("%s", hint)

    def _with_depth(self, page: SampledPage) -> SampledPage:
        entry = self._queue.get(page.url)
        return page._replace(depth=entry.level) if entry else page
