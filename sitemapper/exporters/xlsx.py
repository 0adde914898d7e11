"""The workbook for a client: what to do first, then the evidence."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from typing import IO

from sitemapper.analysis.result import LINK_FIELDS, CrawlResult
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.result import AuditResult, run_audit
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.exporters.workbook import Cell, Column, Heading, Workbook
from sitemapper.items import RECORD_FIELDS, PageItem
from sitemapper.model.text import counted

_PRIORITIES = 10
_FIRST_FIELDS = ("url", "status", "indexability", "title", "description", "h1", "word_count", "link_score", "inlinks")
_COUNTED_FIELDS = frozenset({"links", "external_links", "stylesheets", "scripts", "media"})  # Links has their URLs
_PAGE_FIELDS = (
    *_FIRST_FIELDS,
    *(name for name in RECORD_FIELDS if name not in (*_FIRST_FIELDS, "extracted", "traffic")),
)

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

    extracted = list(dict.fromkeys(name for name, _ in result.run.options.extract))
    what, fix = Column("what", 80, wrap=True), Column("fix", 50, wrap=True)
    with Workbook(file) as book:
        summary = [Column("Summary", 38), Column("", 80, wrap=True), Column("", 50, wrap=True)]
        book.add_sheet("Summary", summary, _summary(result, audit, records), filters=False)
        causes: list[str | Column] = ["cause", "severity", "rule", what, "urls", "pages", "why", "clicks", fix]
        book.add_sheet("Causes", causes, _causes(audit))
        findings = ["cause", "severity", "rule", "url", "detail", "sources", "first source"]
        book.add_sheet("Findings", findings, _findings(audit))
        sources = [
            "cause",
            "rule",
            "url",
            "source",
            "href",
            "text",
            "region",
            "file",
            "line",
            "edit",
            "suggestion",
            "confidence",
        ]
        book.add_sheet("Sources", sources, _sources(audit))
        book.add_sheet("Pages", [*_PAGE_FIELDS, *extracted], (_page(record, extracted) for record in records()))
        links = (list(link.values()) for record in records() for link in result.links_of(record.url))
        book.add_sheet("Links", LINK_FIELDS, links)
        redirects = ["url", "status", "reason", "redirect_to", "hops", "final_url", "final_status", "inlinks"]
        book.add_sheet("Redirects", redirects, _redirects(result, records()))
        rules: list[str | Column] = ["rule", "severity", "findings", Column("why", 70, wrap=True), fix, "source"]
        book.add_sheet("Rules", rules, _rules(audit))


def _summary(result: CrawlResult, audit: AuditResult, records: Callable[[], Iterable[PageItem]]) -> Rows:
    run, totals = result.run, result.totals
    yield ["Site", run.options.folder or run.start]
    yield ["Crawled (UTC)", _date(run.began)]
    yield ["URLs", f"{totals.requested:,}: {totals.describe_outcomes()}"]
    states = Counter(record.indexability for record in records() if record.indexability)
    yield ["Pages", ", ".join(f"{count:,} {state}" for state, count in states.most_common())]
    yield ["Findings", ", ".join(counted(audit.count(severity), severity) for severity in SEVERITIES)]
    yield ["Rules applied", f"{len(audit.rules)}, which the sheet Rules explains"]
    if not totals.complete:
        yield ["Partial", "The crawl stopped early, so there may be more to fix than this shows."]
    if totals.skipped:
        yield ["Not read", totals.describe_skipped()]
    if not_made := run.options.checks_not_made():
        yield ["Not checked", ", ".join(not_made)]
    if audit.suppressed:
        yield ["Left out", f"{counted(audit.suppressed, 'finding')} that the baseline knows"]
    yield []
    if audit.causes:
        which = f"The first {min(len(audit.causes), _PRIORITIES)} of {counted(len(audit.causes), 'cause')}"
        yield [Heading("Priorities"), Heading(which), Heading("Fix")]
    for number, cause in enumerate(audit.causes[:_PRIORITIES], 1):
        yield [f"{number}. {cause.rule} ({cause.severity})", cause.summary, audit.rules[cause.rule].fix]


def _causes(audit: AuditResult) -> Rows:
    for number, cause in enumerate(audit.causes, 1):
        effect = len(cause.findings), cause.pages, cause.why, cause.clicks or None
        yield [number, cause.severity, cause.rule, cause.summary, *effect, audit.rules[cause.rule].fix]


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


def _page(record: PageItem, extracted: list[str]) -> list[Cell]:
    row: list[Cell] = []
    for name in _PAGE_FIELDS:
        value = getattr(record, name)
        if isinstance(value, list):
            value = len(value) if name in _COUNTED_FIELDS else "\n".join(value)
        row.append(_date(value) if name == "last_modified" else value)
    return row + ["\n".join((record.extracted or {}).get(name, ())) for name in extracted]


def _date(written: str | None) -> datetime | str | None:
    try:
        return datetime.fromisoformat(written or "")
    except ValueError:  # none, or what a user's pipeline put there
        return written


def _redirects(result: CrawlResult, records: Iterable[PageItem]) -> Rows:
    for record in records:
        if record.outcome == "redirect" and (node := result.graph.get(record.url)):
            hops = node.hops()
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
