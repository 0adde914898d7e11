"""Naming noise while the crawl runs, when there is still time to stop it."""

import logging
from collections import deque
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitemapper.analysis.noise.evidence import Page
from sitemapper.analysis.noise.search import SAMPLE, can_have_noise, find_noise
from sitemapper.entries import Kind
from sitemapper.facts import Visit
from sitemapper.parts import Parts

logger = logging.getLogger(__name__)

_FIRST_LOOK = 100
_LONGEST_GAP = 20_000


class NoiseWatch:
    """Looks at the latest pages each time that their number has doubled, and names each cause once."""

    def __init__(self, drop_params: tuple[str, ...]) -> None:
        self._drop_params = drop_params
        self._latest: deque[Page] = deque(maxlen=SAMPLE)
        self._seen, self._next_look = 0, _FIRST_LOOK
        self._named: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        parts = Parts.of(crawler)
        if not can_have_noise(parts.file.run.plan):
            raise NotConfigured
        watch = cls(parts.options.drop_params)
        parts.local.listen(watch.notice)
        return watch

    def notice(self, visit: Visit) -> None:
        if visit.kind != Kind.PAGE or visit.facts.outcome != "ok":
            return
        self._latest.append(Page.of(visit))
        self._seen += 1
        if self._seen >= self._next_look:
            self._next_look += min(self._seen, _LONGEST_GAP)
            self._look()

    def _look(self) -> None:
        pages = self._latest
        for noise in find_noise([pages], [page.url for page in pages], self._drop_params):
            if noise.value not in self._named:
                self._named.add(noise.value)
                logger.warning("%s", noise.hint(f"the last {len(pages):,}"))
