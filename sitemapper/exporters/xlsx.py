"""The workbook for a client: what to do first, then the evidence."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import IO

from sitemapper.analysis.result import LINK_FIELDS, CrawlResult
from sitemapper.audit.findings import Finding
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.exporters.workbook import Cell, Column, Workbook
from sitemapper.exporters.xlsx_summary import SUMMARY_WIDTHS, summary_rows
from sitemapper.items import RECORD_FIELDS, PageItem

_FIRST_FIELDS = ("url", "status", "indexability", "title", "description", "h1", "word_count", "link_score", "inlinks")
_COUNTED_FIELDS = frozenset({"links", "external_links", "stylesheets", "scripts", "media"})  # Links has their URLs
_PAGE_FIELDS = (
    *_FIRST_FIELDS,
    *(name for name in RECORD_FIELDS if name not in (*_FIRST_FIELDS, "extracted", "traffic")),
)
_SOURCE_COLUMNS = (
    "cause", "rule", "url", "source", "href", "text", "region", "file", "line", "edit", "suggestion", "confidence",
)  # fmt: skip

Rows = Iterator[list[Cell]]


class XlsxExporter(MapExporter):
    """The rows come from the map, since the sheets need more than one pass. The records given choose which."""

    def start_exporting(self) -> None:
        self._urls: set[str] = set()

    def add(self, record: Record) -> None:
        self._urls.add(record["url"])

    def finish(self) -> None:
        result = self.context.result()
        write_workbook(self.file, result, run_audit(result), self._urls)


def write_workbook(
    file: IO[bytes], result: CrawlResult, audit: AuditResult, only: Collection[str] | None = None
) -> None:
    """`only` names the records of the sheets Pages, Links and Redirects."""

    def records() -> Iterator[PageItem]:
        return (r for r in result.records(skipped=only is not None) if only is None or r.url in only)

    states = {record.url: record.indexability for record in records()}
    extracted = list(dict.fromkeys(name for name, _ in result.run.options.extract))
    traffic, unit = result.run.traffic, audit.unit or "clicks"
    what, fix = Column("what", 80, wrap=True), Column("fix", 50, wrap=True)
    with Workbook(file) as book:
        book.add_cover("Summary", SUMMARY_WIDTHS, summary_rows(result, audit, states.values()))
        if audit.at_risk:
            book.add_sheet("At risk", ["url", unit, Column("reason", 50, wrap=True), fix], audit.at_risk)
        causes: list[str | Column] = ["cause", "severity", "rule", what, "urls", "pages", "why", unit, fix]
        book.add_sheet("Causes", causes, _causes(audit))
        findings = ["cause", "severity", "rule", "url", "detail", "sources", "first source"]
        book.add_sheet("Findings", findings, _findings(audit))
        book.add_sheet("Sources", _SOURCE_COLUMNS, _sources(audit))
        pages = [*_PAGE_FIELDS, *extracted]
        rows = (_page(record, extracted, traffic.names) for record in records())
        book.add_sheet("Pages", [*pages, *traffic.columns(pages)], rows)
        book.add_sheet("Links", LINK_FIELDS, ((url, *row) for url in states for row in result.link_rows(url)))
        redirects = ["url", "status", "reason", "redirect_to", "hops", "final_url", "final_status", "inlinks"]
        book.add_sheet("Redirects", redirects, _redirects(result, states))
        rules: list[str | Column] = ["rule", "severity", "findings", Column("why", 70, wrap=True), fix, "source"]
        book.add_sheet("Rules", rules, _rules(audit))


def _causes(audit: AuditResult) -> Rows:
    for number, cause in enumerate(audit.causes, 1):
        effect = len(cause.findings), cause.pages, cause.why, round(cause.clicks) or None
        yield [number, cause.severity, cause.rule, cause.summary, *effect, cause.fix]


def _by_cause(audit: AuditResult) -> Iterator[tuple[int, Finding]]:
    return ((number, finding) for number, cause in enumerate(audit.causes, 1) for finding in cause.findings)


def _findings(audit: AuditResult) -> Rows:
    for number, finding in _by_cause(audit):
        first = finding.sources[0].url if finding.sources else None
        yield [number, finding.severity, finding.rule, finding.url, finding.detail, len(finding.sources), first]


def _sources(audit: AuditResult) -> Rows:
    for number, finding in _by_cause(audit):
        for source in finding.sources:
            row: list[Cell] = [number, finding.rule, finding.url, source.url]
            for at in source.occurrences:
                place: list[Cell] = [source.file, at.line, str(at.edit) if at.edit else None]
                yield [*row, at.href, at.text, at.region, *place, at.suggestion, at.confidence]
            if not source.occurrences:
                yield [*row, None, None, None, source.file]


def _page(record: PageItem, extracted: list[str], figures: list[str]) -> list[Cell]:
    row: list[Cell] = []
    for name in _PAGE_FIELDS:
        value = getattr(record, name)
        if isinstance(value, list):
            value = len(value) if name in _COUNTED_FIELDS else "\n".join(value)
        row.append(_date(value) if name == "last_modified" else value)
    row += ["\n".join((record.extracted or {}).get(name, ())) for name in extracted]
    return [*row, *map((record.traffic or {}).get, figures)]


def _date(written: str | None) -> datetime | str | None:
    try:
        return datetime.fromisoformat(written or "")
    except ValueError:  # none, or what a user's pipeline put there
        return written


def _redirects(result: CrawlResult, urls: Iterable[str]) -> Rows:
    for node in map(result.graph.get, urls) if "redirect" in result.totals.outcomes else ():
        if node and node.outcome == "redirect" and (page := result.page(node.url)):
            record, hops = page.record, node.hops()
            end: tuple[Cell, Cell] = (hops[-1].url, hops[-1].status)
            if result.never_ends(node):
                end = (None, None)
            elif hops[-1].outcome == "redirect" and (last := result.page(hops[-1].url)):
                end = (last.record.redirect_to, None)  # it leaves the site
            count = sum(hop.outcome == "redirect" for hop in hops)
            yield [record.url, record.status, record.reason, record.redirect_to, count, *end, record.inlinks]


def _rules(audit: AuditResult) -> Rows:
    counts = Counter(finding.rule for finding in audit.findings)
    for name, rule in audit.rules.items():
        yield [name, rule.severity, counts[name], rule.reason.replace("`", ""), rule.fix, rule.source]
