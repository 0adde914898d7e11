"""The item processor: the pipelines after the store get each page once, finished."""

from contextlib import suppress
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.extensions.corestats import CoreStats
from scrapy.pipelines import ItemPipelineManager

from sitemapper.errors import UsageError
from sitemapper.items import Visit
from sitemapper.pipelines.base import VisitPipeline
from sitemapper.pipelines.deduplicate import SecondRecord
from sitemapper.pipelines.store import Held, StorePipeline


class ReleasingProcessor(ItemPipelineManager):
    """Scrapy closes all pipelines at once. This releases the finished items first, while later ones are open."""

    crawler: Crawler

    def __init__(self, *pipelines: Any, crawler: Crawler) -> None:
        super().__init__(*pipelines, crawler=crawler)
        stores = [pipeline for pipeline in pipelines if isinstance(pipeline, StorePipeline)]
        if not stores:
            raise UsageError("ITEM_PIPELINES: the site spider cannot work without its StorePipeline")
        self._store = stores[0]
        self._later = ItemPipelineManager(*pipelines[pipelines.index(self._store) + 1 :], crawler=crawler)
        self._releasing = False
        # The statistics hear of real drops from here, and of held items not at all.
        self._core_stats = crawler.get_extension(CoreStats)
        if self._core_stats:
            crawler.signals.disconnect(self._core_stats.item_dropped, signals.item_dropped)

    async def process_item_async(self, item: Any) -> Any:
        try:
            return await self._process(item)
        except DropItem as drop:
            if self._core_stats and self.crawler.spider and not isinstance(drop, Held):
                self._core_stats.item_dropped(item, self.crawler.spider, drop)
            raise

    async def _process(self, item: Any) -> Any:
        if self._releasing:
            return await self._later.process_item_async(item)
        try:
            return await super().process_item_async(item)
        except (Held, SecondRecord):
            raise
        except Exception:
            if isinstance(item, Visit):
                self._store_unexported(item)
            raise

    async def close_spider_async(self) -> None:
        self._releasing = True
        try:
            for item in self._store.finished_items():
                await self.crawler.engine.scraper.start_itemproc_async(item, response=None)
        except Exception as error:
            self._store.crawl.fail(f"the map could not be finished: {error!r}")
            raise
        finally:
            await super().close_spider_async()

    def _store_unexported(self, visit: Visit) -> None:
        """An earlier pipeline dropped the page. As in any Scrapy project, its links are still followed."""
        visit.dropped = True
        with suppress(DropItem):
            for pipeline in self.middlewares:
                if isinstance(pipeline, VisitPipeline):
                    pipeline.process_visit(visit)
