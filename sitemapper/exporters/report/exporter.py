"""The records and the audit, as the data that the page reads."""

from collections.abc import Iterable
from operator import itemgetter
from pathlib import PurePath
from typing import IO

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.exporters.base import MapExporter, Numbering, Record
from sitemapper.exporters.report import page
from sitemapper.exporters.report.findings import FindingsPacker
from sitemapper.exporters.report.history import compare_with_earlier
from sitemapper.exporters.report.packing import PackedObject
from sitemapper.exporters.titles import SiteName, TitleSample
from sitemapper.items import as_dict
from sitemapper.model.traffic import Figures

_PLAIN_FIELDS = (
    "title", "kind", "outcome", "status", "reason", "depth", "inlinks", "references", "content_type", "size",
    "elapsed_ms", "noindex", "in_sitemap", "rendered", "last_modified", "aliases", "description", "h1", "lang",
    "indexability", "link_score", "word_count", "extracted", "segment", "traffic",
)  # fmt: skip
_URL_FIELDS = ("url", "parent", "up", "redirect_to", "canonical", "duplicate_of", "near_duplicate_of")
_plain_values, _url_values = itemgetter(*_PLAIN_FIELDS), itemgetter(*_URL_FIELDS)


def write_report(file: IO[bytes], result: CrawlResult, audit: AuditResult) -> None:
    """For a command that has judged the map already, with its user's rules and baseline."""
    report = _Report(file)
    for record in result.records():
        report.add(as_dict(record))
    report.finish(result, audit)


class ReportExporter(MapExporter):
    def start_exporting(self) -> None:
        self._report = _Report(self.file)

    def add(self, record: Record) -> None:
        self._report.add(record)

    def finish(self) -> None:
        result = self.context.result()
        self._report.finish(result, run_audit(result))


class _Report:
    """Records are written as they come. Everywhere in the data a URL is its number in the list `urls`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._numbers, self._titles = file, Numbering(), TitleSample()
        self._figures: dict[int, Figures] = {}  # of the URLs that have traffic
        before, self._after = page.around_data()
        file.write(before.encode())
        self._data = PackedObject(file)
        self._data.put("fields", [*_PLAIN_FIELDS, *_URL_FIELDS, "links", "assets"])
        self._data.begin_list("rows")

    def add(self, record: Record) -> None:
        self._titles.add(record)
        named = [url and self._numbers[url] for url in _url_values(record)]
        links = self._numbered(record["links"] + record["external_links"])
        assets = self._numbered(dict.fromkeys(record["stylesheets"] + record["scripts"] + record["media"]))
        if record["traffic"]:
            self._figures[named[0]] = record["traffic"]
        self._data.append([*_plain_values(record), *named, links, assets])

    def finish(self, result: CrawlResult, audit: AuditResult) -> None:
        data = self._data
        data.end_list()
        data.put("crawl", _describe_crawl(result, audit, self._titles.site_name()))
        data.put("visits", {url: result.run.traffic.visits(figures) for url, figures in self._figures.items()})
        FindingsPacker(data, self._numbers, audit).pack(compare_with_earlier(result, audit))
        data.put_list("urls", self._numbers)
        data.close()
        self._file.write(self._after.encode())

    def _numbered(self, urls: Iterable[str]) -> list[int]:
        return list(map(self._numbers.__getitem__, urls))


def _describe_crawl(result: CrawlResult, audit: AuditResult, site_name: SiteName) -> dict[str, object]:
    run, totals, traffic = result.run, result.totals, result.run.traffic
    return {
        "start": run.start,
        "folder": run.options.folder and PurePath(run.options.folder).name,
        "began": run.began,
        "seconds": run.seconds,
        "gaps": _describe_gaps(result),
        "skipped": totals.skipped,
        "unchecked": run.options.checks_not_made(),  # also those that nobody asked for
        "baseline": None if audit.fixed is None else {"known": audit.suppressed, "fixed": len(audit.fixed)},
        "extracted": [name for name, _ in run.options.extract],
        "unit": audit.unit,
        "figures": [name for name in traffic.names if [name] != traffic.periods],  # other than the visits themselves
        "siteName": site_name._asdict(),
    }


def _describe_gaps(result: CrawlResult) -> dict[str, object] | None:
    gaps = result.gaps
    if not gaps and result.totals.saw_everything:
        return None
    return {"cut": gaps.cut, "isShell": gaps.is_shell, "unread": [(g.url, g.detail) for g in gaps.unread.values()]}
