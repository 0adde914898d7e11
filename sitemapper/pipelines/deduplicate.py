from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from sitemapper.extract.targets import fold
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.recorder import Recorder
from sitemapper.model.scope import Scope
from sitemapper.pipelines.arrival import ArrivingPage
from sitemapper.pipelines.base import PagePipeline


class SecondRecord(DropItem):
    pass


class DeduplicatePipeline(PagePipeline):
    """Drops a second record of one URL, and folds repeated links into counts."""

    def __init__(self, recorder: Recorder, scope: Scope, *, mark_unsafe: bool) -> None:
        self._recorder, self._scope, self._mark_unsafe = recorder, scope, mark_unsafe

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        return cls(context.recorder, context.scope, mark_unsafe=context.file.run.options.skips_unsafe)

    def process_page(self, page: ArrivingPage) -> None:
        visit = page.evidence.visit
        if not self._recorder.awaits(visit.url, visit.kind):
            raise SecondRecord(f"{visit.url} has a record already", log_level="DEBUG")
        visit.targets = fold(page.evidence.reading, self._scope, mark_unsafe=self._mark_unsafe)
