from collections.abc import Iterator
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from sitemapper.analysis.start import start_problem
from sitemapper.items import PageItem
from sitemapper.parts import Parts
from sitemapper.pipelines.arrival import ArrivingPage
from sitemapper.pipelines.base import PagePipeline


class StoredForLater(DropItem):
    """The item is stored, and comes back once its counts are known. It is not lost."""


class StorePipeline(PagePipeline):
    """Stores each page in the crawl file. At close it merges, counts, and releases the finished ones."""

    def __init__(self, parts: Parts) -> None:
        self._recorder, self._local, self._outcome = parts.recorder, parts.local, parts.outcome
        self._run, self._options = parts.file.run, parts.options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Parts.of(crawler))

    def process_page(self, page: ArrivingPage) -> None:
        self._recorder.submit(page.evidence.visit, page.evidence.references)
        raise StoredForLater("held until the crawl ends")

    def finished_items(self) -> Iterator[PageItem]:
        self._local.close()
        if self._options.fetch_only:
            return
        with self._local.using_file():
            if not self._outcome.failure and (problem := start_problem(self._run)):
                self._outcome.fail(problem)
            for record in (
                () if self._outcome.failure else self._local.site_map().records(skipped=self._options.skipped)
            ):
                yield record
                if self._outcome.failure:
                    return
