"""Warning of a path that has query variants without end: facets, calendars, sessions."""

import logging
from collections import Counter

from sitemapper.store.queue import Queue

logger = logging.getLogger(__name__)

MOST_VARIANTS = 1000
_MOST_PATHS = 20_000


class VariantWatch:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._sightings: Counter[str] = Counter()
        self._suspects: set[str] = set()
        self._warned: set[str] = set()

    def notice(self, url: str) -> None:
        path = url.partition("?")[0]
        self._sightings[path] += 1
        if self._sightings[path] % 100 == 1 and self._sightings[path] > MOST_VARIANTS:
            self._suspects.add(path)
        if len(self._sightings) > _MOST_PATHS:
            self._sightings = Counter(dict(self._sightings.most_common(_MOST_PATHS // 10)))

    def warn(self) -> None:
        """Sightings may repeat a URL, so the queue has the last word."""
        while self._suspects:
            path = self._suspects.pop()
            if path not in self._warned and self._queue.count_variants(path) > MOST_VARIANTS:
                self._warned.add(path)
                logger.warning(
                    "%s has over 1,000 query variants; use exclude or drop_params if they are not pages", path
                )
