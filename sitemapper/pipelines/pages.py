"""The three pipelines: normalize, deduplicate, and store and count."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from sitemapper.analysis.start import start_problem
from sitemapper.extract.targets import fold, normalize
from sitemapper.frontier.context import CrawlContext
from sitemapper.items import PageItem
from sitemapper.pipelines.arrival import ArrivingPage


class SecondRecord(DropItem):
    pass


class StoredForLater(DropItem):
    """The item is stored, and comes back once its counts are known. It is not lost."""


class PagePipeline(ABC):
    """Items that are not the spider's own pass through untouched."""

    def __init__(self, context: CrawlContext) -> None:
        self._context = context

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(CrawlContext.of(crawler))

    def process_item(self, item: Any) -> Any:
        if isinstance(item, ArrivingPage):
            self.process_page(item)
        return item

    @abstractmethod
    def process_page(self, page: ArrivingPage) -> None: ...


class NormalizePipeline(PagePipeline):
    """Gives every URL of a page its one spelling."""

    def process_page(self, page: ArrivingPage) -> None:
        normalize(page.reading(), self._context.scope)


class DeduplicatePipeline(PagePipeline):
    """Drops a second record of one URL, and folds repeated links into counts."""

    def process_page(self, page: ArrivingPage) -> None:
        visit, scope = page.visit, self._context.scope
        if not self._context.recorder.awaits(visit.url, visit.kind):
            raise SecondRecord(f"{visit.url} has a record already", log_level="DEBUG")
        visit.targets = fold(page.reading(), scope, mark_unsafe=scope.is_private)


class StorePipeline(PagePipeline):
    """Stores each page in the crawl file. At close it merges, counts, and releases the finished ones."""

    def process_page(self, page: ArrivingPage) -> None:
        references = page.reading().references
        self._context.recorder.submit(page.visit, references)
        raise StoredForLater("held until the crawl ends")

    def finished_items(self) -> Iterator[PageItem]:
        local, outcome, options = self._context.local, self._context.outcome, self._context.options
        local.close()
        if options.fetch_only:
            return
        with local.using_file():
            if not outcome.failure and (problem := start_problem(self._context.file.run)):
                outcome.fail(problem)
            for record in () if outcome.failure else local.result().records(skipped=options.skipped):
                yield record
                if outcome.failure:
                    return
