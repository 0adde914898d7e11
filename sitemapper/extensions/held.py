"""Keeping held items out of the log and the statistics, where they would count as dropped."""

from typing import Any

from scrapy import Spider
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from sitemapper.pipelines.store import Held


class HeldAwareStats(CoreStats):
    def item_dropped(self, item: Any, spider: Spider, exception: BaseException) -> None:
        if not isinstance(exception, Held):
            super().item_dropped(item, spider, exception)


class HeldAwareLogFormatter(LogFormatter):
    def dropped(  # type: ignore[override]
        self, item: Any, exception: BaseException, response: Response | Failure | None, spider: Spider
    ) -> LogFormatterResult | None:
        return None if isinstance(exception, Held) else super().dropped(item, exception, response, spider)
