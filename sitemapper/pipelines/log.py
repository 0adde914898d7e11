"""Keeping stored items out of the log, where they would appear as dropped."""

from typing import Any

from scrapy import Spider
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from sitemapper.pipelines.store import StoredForLater


class QuietLogFormatter(LogFormatter):
    def dropped(  # type: ignore[override]
        self, item: Any, exception: BaseException, response: Response | Failure | None, spider: Spider
    ) -> LogFormatterResult | None:
        return None if isinstance(exception, StoredForLater) else super().dropped(item, exception, response, spider)
