"""Writing a map that is already there, through the same exporters as a crawl's feeds."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from sitemapper.analysis.result import CrawlResult
from sitemapper.items import PageItem
from sitemapper.model.errors import CrawlError, UsageError
from sitemapper.model.scope import Scope
from sitemapper.options import formats
from sitemapper.store.publisher import OutputFile, check_writable

Destination = tuple[Path | None, str]  # None for stdout, and the format


def destinations(outputs: Sequence[tuple[str, str]], crawl_file: Path | None = None) -> list[Destination]:
    """Raises for an output that could not be written."""
    for name, chosen in outputs:
        if "://" in name:
            shown = formats.without_password(name)
            raise UsageError(f"{shown}: only the crawl of a URL writes to remote storage; name a file")
        formats.check_tools(name, chosen)
        if name != "-":
            if crawl_file and Path(name).resolve() == crawl_file.resolve():
                raise UsageError(f"{name}: the output would replace the crawl file")
            check_writable(Path(name))
    return [(None if name == "-" else Path(name), chosen) for name, chosen in outputs]


def url_filter(scope: Scope, include: Sequence[str], exclude: Sequence[str]) -> Callable[[str], bool]:
    included, excluded = list(map(re.compile, include)), list(map(re.compile, exclude))
    return lambda url: (
        (not included or any(scope.matches(p, url) for p in included))
        and not any(scope.matches(p, url) for p in excluded)
    )


def export_map(
    result: CrawlResult,
    outputs: Sequence[Destination],
    *,
    skipped: bool = False,
    all_edges: bool = False,
    indent: int = 0,
    wanted: Callable[[str], bool] | None = None,
) -> None:
    """No file is replaced before all are whole."""
    from scrapy.utils.misc import load_object

    from sitemapper.exporters.base import ExportContext, MapExporter
    from sitemapper.exporters.csv import SafeCsvExporter

    context = ExportContext(lambda: result, fail, all_edges=all_edges)
    files, exporters = [OutputFile(path, fail) for path, _ in outputs], []
    for file, (_, chosen) in zip(files, outputs, strict=True):
        exporter = load_object(formats.EXPORTERS[chosen])
        more: dict[str, Any] = {"context": context} if issubclass(exporter, MapExporter) else {}
        if issubclass(exporter, SafeCsvExporter):
            more["extracted_names"] = [name for name, _ in result.run.options.extract]
        exporters.append(exporter(file, encoding="utf-8", indent=indent, **more))
        exporters[-1].start_exporting()
    needs_only_urls = all(chosen == "links" for _, chosen in outputs)  # reading the pages would add a quarter
    records = map(PageItem, result.record_urls(skipped=skipped)) if needs_only_urls else result.records(skipped=skipped)
    for record in records:
        for exporter in exporters if not wanted or wanted(record.url) else ():
            exporter.export_item(record)
    for exporter in exporters:
        exporter.finish_exporting()
    for file in files:
        file.publish()


def fail(why: str) -> NoReturn:
    raise CrawlError(why)
