"""The item processor: the pipelines after the store get each page once, finished."""

from contextlib import suppress
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.pipelines import ItemPipelineManager
from twisted.python.failure import Failure

from sitemapper.compat import scrapy as compat
from sitemapper.frontier.context import CrawlContext
from sitemapper.model.errors import UsageError
from sitemapper.pipelines.arrival import ArrivingPage
from sitemapper.pipelines.pages import PagePipeline, SecondRecord, StoredForLater, StorePipeline


class ReleasingProcessor(ItemPipelineManager):
    """Scrapy closes all pipelines at once. This releases the finished items first, while later ones are open.

    A pipeline that raises anything but DropItem fails the crawl, since the output would lack its items.
    """

    crawler: Crawler

    def __init__(self, *pipelines: Any, crawler: Crawler) -> None:
        super().__init__(*pipelines, crawler=crawler)
        stores = [pipeline for pipeline in pipelines if isinstance(pipeline, StorePipeline)]
        if not stores:
            raise UsageError("ITEM_PIPELINES: the site spider cannot work without its StorePipeline")
        self._store, self._outcome = stores[0], CrawlContext.of(crawler).outcome
        self._own = [pipeline for pipeline in pipelines if isinstance(pipeline, PagePipeline)]
        self._later = ItemPipelineManager(*pipelines[pipelines.index(self._store) + 1 :], crawler=crawler)
        self._releasing = False
        self._count_drop = compat.count_only_drops(crawler)

    async def process_item_async(self, item: Any) -> Any:
        try:
            if self._releasing:
                return await self._later.process_item_async(item)
            result = await super().process_item_async(item)
        except StoredForLater:
            raise
        except DropItem as drop:
            self._count_drop(item, drop)
            if isinstance(item, ArrivingPage) and not isinstance(drop, SecondRecord):
                self._store_unexported(item)
            raise
        except Exception as error:
            self._outcome.fail(f"a pipeline raised {error!r}")
            raise
        if isinstance(item, ArrivingPage):  # or it would have been stored
            self._outcome.fail(f"a pipeline under 10 returned {type(result).__name__} for {item.url}; return the item")
        return result

    async def close_spider_async(self) -> None:
        self._releasing = True
        try:
            try:
                for item in self._store.finished_items():
                    await compat.process_late_item(self.crawler, item)
            finally:
                await super().close_spider_async()
        except Exception as error:
            self._outcome.fail(f"the map could not be finished: {error!r}")
            raise

    def _store_unexported(self, page: ArrivingPage) -> None:
        """An earlier pipeline dropped the page. As in any Scrapy project, its links are still followed."""
        page.visit.dropped = True
        with suppress(DropItem):
            for pipeline in self._own:
                pipeline.process_page(page)


class QuietLogFormatter(LogFormatter):
    """Keeps stored items out of the log, where they would appear as dropped."""

    def dropped(  # type: ignore[override]
        self, item: Any, exception: BaseException, response: Response | Failure | None, spider: Spider
    ) -> LogFormatterResult | None:
        return None if isinstance(exception, StoredForLater) else super().dropped(item, exception, response, spider)
