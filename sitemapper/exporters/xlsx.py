"""The workbook for a client: what to do first, then the evidence."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from typing import IO

from sitemapper.analysis.site_map import LINK_FIELDS, SiteMap
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.verdict import Verdict, judge
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.exporters.workbook import Cell, Column, Heading, Workbook
from sitemapper.items import RECORD_FIELDS, PageItem
from sitemapper.text import counted

_PRIORITIES = 10
_FIRST_FIELDS = ("url", "status", "indexability", "title", "description", "h1", "word_count", "link_score", "inlinks")
_COUNTED_FIELDS = frozenset({"links", "external_links", "stylesheets", "scripts", "media"})  # Links has their URLs
_PAGE_FIELDS = (*_FIRST_FIELDS, *(name for name in RECORD_FIELDS if name not in (*_FIRST_FIELDS, "extracted")))

Rows = Iterator[list[Cell]]


class XlsxExporter(MapExporter):
    """The rows come from the map, since the sheets need more than one pass. The records given choose which."""

    def start_exporting(self) -> None:
        self._urls: set[str] = set()

    def add(self, record: Record) -> None:
        self._urls.add(record["url"])

    def finish(self) -> None:
        site_map = self.context.site_map()
        write_workbook(self.file, site_map, judge(site_map), self._urls)


def write_workbook(file: IO[bytes], site_map: SiteMap, verdict: Verdict, only: Collection[str] | None = None) -> None:
    """`only` names the records of the sheets Pages, Links and Redirects."""

    def records() -> Iterator[PageItem]:
        return (r for r in site_map.records(skipped=only is not None) if only is None or r.url in only)

    extracted = list(dict.fromkeys(name for name, _ in site_map.run.plan.extract))
    what, fix = Column("what", 80, wrap=True), Column("fix", 50, wrap=True)
    with Workbook(file) as book:
        summary = [Column("Summary", 38), Column("", 80, wrap=True), Column("", 50, wrap=True)]
        book.add_sheet("Summary", summary, _summary(site_map, verdict, records), filters=False)
        causes: list[str | Column] = ["cause", "severity", "rule", what, "urls", "pages", "link score", "clicks", fix]
        book.add_sheet("Causes", causes, _causes(verdict))
        findings = ["cause", "severity", "rule", "url", "detail", "sources", "first source"]
        book.add_sheet("Findings", findings, _findings(verdict))
        sources = ["cause", "rule", "url", "source", "href", "text", "region", "file", "line", "edit"]
        book.add_sheet("Sources", sources, _sources(verdict))
        book.add_sheet("Pages", [*_PAGE_FIELDS, *extracted], (_page(record, extracted) for record in records()))
        links = (list(link.values()) for record in records() for link in site_map.links_of(record.url))
        book.add_sheet("Links", LINK_FIELDS, links)
        redirects = ["url", "status", "reason", "redirect_to", "hops", "final_url", "final_status", "inlinks"]
        book.add_sheet("Redirects", redirects, _redirects(site_map, records()))
        rules: list[str | Column] = ["rule", "severity", "findings", Column("why", 70, wrap=True), fix, "source"]
        book.add_sheet("Rules", rules, _rules(verdict))


def _summary(site_map: SiteMap, verdict: Verdict, records: Callable[[], Iterable[PageItem]]) -> Rows:
    run, totals = site_map.run, site_map.totals
    yield ["Site", run.plan.folder or run.start]
    yield ["Crawled (UTC)", _date(run.began)]
    yield ["URLs", f"{totals.requested:,}: {totals.describe_outcomes()}"]
    states = Counter(record.indexability for record in records() if record.indexability)
    yield ["Pages", ", ".join(f"{count:,} {state}" for state, count in states.most_common())]
    yield ["Findings", ", ".join(counted(verdict.count(severity), severity) for severity in SEVERITIES)]
    yield ["Rules applied", f"{len(verdict.rules)}, which the sheet Rules explains"]
    if not totals.complete:
        yield ["Partial", "The crawl stopped early, so there may be more to fix than this shows."]
    if totals.skipped:
        yield ["Not read", totals.describe_skipped()]
    if not_made := run.plan.checks_not_made():
        yield ["Not checked", ", ".join(not_made)]
    if verdict.suppressed:
        yield ["Left out", f"{counted(verdict.suppressed, 'finding')} that the baseline knows"]
    yield []
    if verdict.causes:
        which = f"The first {min(len(verdict.causes), _PRIORITIES)} of {counted(len(verdict.causes), 'cause')}"
        yield [Heading("Priorities"), Heading(which), Heading("Fix")]
    for number, cause in enumerate(verdict.causes[:_PRIORITIES], 1):
        yield [f"{number}. {cause.rule} ({cause.severity})", cause.summary, verdict.rules[cause.rule].fix]


def _causes(verdict: Verdict) -> Rows:
    for number, cause in enumerate(verdict.causes, 1):
        effect = len(cause.findings), cause.pages, cause.link_score, cause.clicks or None
        yield [number, cause.severity, cause.rule, cause.summary, *effect, verdict.rules[cause.rule].fix]


def _by_cause(verdict: Verdict) -> Iterator[tuple[int, Finding]]:
    return ((number, finding) for number, cause in enumerate(verdict.causes, 1) for finding in cause.findings)


def _findings(verdict: Verdict) -> Rows:
    for number, finding in _by_cause(verdict):
        first = finding.sources[0].url if finding.sources else None
        yield [number, finding.severity, finding.rule, finding.url, finding.detail, len(finding.sources), first]


def _sources(verdict: Verdict) -> Rows:
    for number, finding in _by_cause(verdict):
        for source in finding.sources:
            row: list[Cell] = [number, finding.rule, finding.url, source.url]
            for at in source.occurrences:
                yield [*row, at.href, at.text, at.region, source.file, at.line, str(at.edit) if at.edit else None]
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


def _redirects(site_map: SiteMap, records: Iterable[PageItem]) -> Rows:
    for record in records:
        if record.outcome == "redirect" and (node := site_map.graph.get(record.url)):
            hops = node.hops()
            end: tuple[Cell, Cell] = (hops[-1].url, hops[-1].status)
            if site_map.never_ends(node):
                end = (None, None)
            elif hops[-1].outcome == "redirect" and (last := site_map.page(hops[-1].url)):
                end = (last.record.redirect_to, None)  # it leaves the site
            count = sum(hop.outcome == "redirect" for hop in hops)
            yield [record.url, record.status, record.reason, record.redirect_to, count, *end, record.inlinks]


def _rules(verdict: Verdict) -> Rows:
    counts = Counter(finding.rule for finding in verdict.findings)
    for name, rule in verdict.rules.items():
        yield [name, rule.severity, counts[name], rule.reason.replace("`", ""), rule.fix, rule.source]
