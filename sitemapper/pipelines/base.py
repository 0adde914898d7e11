from abc import ABC, abstractmethod
from typing import Any, Self

from scrapy.crawler import Crawler

from sitemapper.crawl import Crawl
from sitemapper.items import Visit


class VisitPipeline(ABC):
    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Crawl.of(crawler))

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Visit):
            self.process_visit(item)
        return item

    @abstractmethod
    def process_visit(self, visit: Visit) -> None: ...
