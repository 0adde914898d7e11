from typing import Self

from scrapy.crawler import Crawler

from sitemapper.extract.targets import normalize
from sitemapper.frontier.context import CrawlContext
from sitemapper.model.scope import Scope
from sitemapper.pipelines.arrival import ArrivingPage
from sitemapper.pipelines.base import PagePipeline


class NormalizePipeline(PagePipeline):
    """Gives every URL of a page its one spelling."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(CrawlContext.of(crawler).scope)

    def process_page(self, page: ArrivingPage) -> None:
        page.take_over_edits()
        normalize(page.evidence.reading, self._scope)
