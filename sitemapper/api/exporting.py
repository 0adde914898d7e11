"""Writing a map that is already there, through the same exporters as a crawl's feeds."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from sitemapper.analysis.result import CrawlResult, require_pages
from sitemapper.items import PageItem
from sitemapper.model.errors import CrawlError
from sitemapper.model.scope import Scope
from sitemapper.options import formats
from sitemapper.store.publisher import Publisher


def url_filter(scope: Scope, include: Sequence[str], exclude: Sequence[str]) -> Callable[[str], bool]:
    included, excluded = list(map(re.compile, include)), list(map(re.compile, exclude))
    return lambda url: (
        (not included or any(scope.matches(p, url) for p in included))
        and not any(scope.matches(p, url) for p in excluded)
    )


def export_map(
    result: CrawlResult,
    publisher: Publisher,
    *,
    skipped: bool = False,
    all_edges: bool = False,
    indent: int = 0,
    wanted: Callable[[str], bool] | None = None,
) -> None:
    """Write a draft of each of the publisher's outputs."""
    from scrapy.utils.misc import load_object

    from sitemapper.exporters.base import ExportContext, MapExporter
    from sitemapper.exporters.csv import SafeCsvExporter

    context, exporters = ExportContext(lambda: result, _fail, all_edges=all_edges), []
    for output in publisher.outputs:
        if output.format in formats.NEED_PAGES:
            require_pages(result.run, f"the format {output.format}")
        exporter = load_object(formats.EXPORTERS[output.format])
        more: dict[str, Any] = {"context": context} if issubclass(exporter, MapExporter) else {}
        if issubclass(exporter, SafeCsvExporter):
            more["extracted_names"] = [name for name, _ in result.run.options.extract]
            more["traffic"] = result.run.traffic
        exporters.append(exporter(publisher.open(output), encoding="utf-8", indent=indent, **more))
        exporters[-1].start_exporting()
    needs_only_urls = all(output.format == "links" for output in publisher.outputs)  # reading pages adds a quarter
    records = map(PageItem, result.record_urls(skipped=skipped)) if needs_only_urls else result.records(skipped=skipped)
    for record in records:
        for exporter in exporters if not wanted or wanted(record.url) else ():
            exporter.export_item(record)
    for exporter in exporters:
        exporter.finish_exporting()
    result.gaps.guard_listings(publisher)


def _fail(why: str) -> NoReturn:
    raise CrawlError(why)
