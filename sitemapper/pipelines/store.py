from collections.abc import Iterator
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from sitemapper.analysis.start import start_problem
from sitemapper.frontier.context import CrawlContext
from sitemapper.items import PageItem
from sitemapper.pipelines.arrival import ArrivingPage
from sitemapper.pipelines.base import PagePipeline


class StoredForLater(DropItem):
    """The item is stored, and comes back once its counts are known. It is not lost."""


class StorePipeline(PagePipeline):
    """Stores each page in the crawl file. At close it merges, counts, and releases the finished ones."""

    def __init__(self, context: CrawlContext) -> None:
        self._recorder, self._local, self._outcome = context.recorder, context.local, context.outcome
        self._run, self._options = context.file.run, context.options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(CrawlContext.of(crawler))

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
            for record in () if self._outcome.failure else self._local.result().records(skipped=self._options.skipped):
                yield record
                if self._outcome.failure:
                    return
