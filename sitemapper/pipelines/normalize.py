from typing import Self

from scrapy.crawler import Crawler

from sitemapper.extract.targets import normalize
from sitemapper.parts import Parts
from sitemapper.pipelines.arrival import ArrivingPage
from sitemapper.pipelines.base import PagePipeline
from sitemapper.scope import Scope


class NormalizePipeline(PagePipeline):
    """Gives every URL of a page its one spelling."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Parts.of(crawler).scope)

    def process_page(self, page: ArrivingPage) -> None:
        page.take_over_edits()
        normalize(page.evidence.reading, self._scope)
