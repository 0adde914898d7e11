from abc import abstractmethod
from array import array
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from sitemapper.analysis.result import CrawlResult
from sitemapper.frontier.context import CrawlContext
from sitemapper.items import PageItem, as_dict
from sitemapper.model.errors import CrawlError

Record = Mapping[str, Any]


@dataclass(frozen=True)
class ExportContext:
    """What an exporter knows beyond the records."""

    result: Callable[[], CrawlResult]  # not before the crawl has ended
    fail: Callable[[str], None]
    has_failed: Callable[[], bool] = bool
    all_edges: bool = False


class MapExporter(BaseItemExporter):
    """An exporter of the map as a whole. It passes over items that are not records."""

    def __init__(self, file: IO[bytes], context: ExportContext, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file, self.context = file, context

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        crawl = CrawlContext.of(crawler)
        outcome = crawl.outcome
        context = ExportContext(
            crawl.local.result, outcome.fail, lambda: bool(outcome.failure), crawl.options.all_edges
        )
        return cls(file, context, **options)

    def export_item(self, item: Any) -> None:
        record = as_dict(item) if type(item) is PageItem else ItemAdapter(item)
        if "outcome" in record and "links" in record:
            self._guarded(self.add, record)

    def finish_exporting(self) -> None:
        self._guarded(self.finish)

    @abstractmethod
    def add(self, record: Record) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    def write(self, text: str) -> None:
        self.file.write(text.encode())

    def _guarded(self, step: Callable[..., None], *arguments: Any) -> None:
        try:
            if not self.context.has_failed():
                step(*arguments)
        except (OSError, CrawlError) as error:
            self.context.fail(f"{getattr(self.file, 'name', 'an output')}: cannot write it: {error}")


class Numbering(dict[str, int]):
    """Numbers URLs at first sight, so that a link costs four bytes."""

    def __missing__(self, url: str) -> int:
        self[url] = number = len(self)
        return number

    def of_all(self, found: Iterable[str]) -> "array[int]":
        return array("I", map(self.__getitem__, found))


def status_of(record: Record) -> str:
    """The status, or the reason where that says more."""
    if record["outcome"] in ("failed", "skipped") or record["status"] is None:
        return str(record["reason"])
    return str(record["status"])
