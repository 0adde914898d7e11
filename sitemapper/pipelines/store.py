from collections.abc import Iterator

from scrapy.exceptions import DropItem

from sitemapper.analysis.start import start_problem
from sitemapper.items import PageItem, Visit
from sitemapper.pipelines.base import VisitPipeline


class Held(DropItem):
    """The item is stored, and comes back once its counts are known. It is not lost."""


class StorePipeline(VisitPipeline):
    """Stores each item in the crawl file. At close it merges, counts, and releases the finished ones."""

    def process_visit(self, visit: Visit) -> None:
        self.crawl.submit(visit)
        raise Held("held until the crawl ends")

    def finished_items(self) -> Iterator[PageItem]:
        crawl = self.crawl
        crawl.is_closing = True
        crawl.commit()
        if crawl.failure:
            return
        with crawl.using_file():
            if problem := start_problem(crawl.run):
                crawl.start_failed = True
                crawl.fail(problem)
                return
            yield from crawl.site_map.records(skipped=crawl.options.skipped)
