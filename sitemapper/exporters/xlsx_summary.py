"""The workbook's first sheet, for a reader who has never seen the tool."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import PurePath

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.wording import describe_risk
from sitemapper.exporters.workbook import CoverRow, Heading, Line
from sitemapper.model import urls
from sitemapper.model.text import counted, shorten

SUMMARY_WIDTHS = (11, 36, 44, 42)
MAX_ROWS = 10  # in each table
_STATES = {
    "indexable": "open to search engines", "noindex": "marked noindex", "canonicalised": "with another canonical",
    "redirect": "redirected", "error": "broken", "robots": "blocked by robots.txt",
}  # fmt: skip
_SKIPPED = {"robots": "that robots.txt forbids", "excluded": "that were excluded", "nofollow": "behind nofollow links"}
_CHECKS = {
    "assets": "images, styles and scripts", "external": "links to other sites", "fragments": "links within pages",
    "soft-404": "error pages that answer OK", "content": "the pages' content",
}  # fmt: skip


def summary_rows(result: CrawlResult, audit: AuditResult, indexability: Iterable[str | None]) -> Iterator[CoverRow]:
    run, day = result.run, datetime.fromisoformat(result.run.began)
    name = PurePath(run.options.folder).name if run.options.folder else urls.authority(run.start)
    states = Counter(filter(None, indexability))
    pages = ", ".join(f"{count:,} {_STATES.get(state, state)}" for state, count in states.most_common())
    found = ", ".join(counted(audit.count(severity), severity) for severity in SEVERITIES)
    yield Line(f"Site audit of {name}", "title")
    yield Line(f"Crawled on {day.day} {day:%B %Y}. {counted(states.total(), 'page')}: {pages}.")
    yield Line(f"Found: {found}, from {counted(len(audit.causes), 'cause')}.")
    if not audit.complete:
        yield Line("The site was not read whole, so there may be more to fix than this shows.")
    yield from _pages_at_risk(audit, f"{urls.origin(run.start)}/", sum(result.pages_with_clicks.values()))
    yield from _priorities(audit)
    yield Line("About this audit", "section")
    yield from map(Line, _limits(result, audit))


def _pages_at_risk(audit: AuditResult, root: str, total: float) -> Iterator[CoverRow]:
    if not (pages := audit.at_risk):
        return
    yield Line(f"Pages at risk: {describe_risk(audit)}", "section")
    share = f"{part:.0%}" if (part := sum(page.clicks for page in pages) / total) >= 0.01 else "under 1%"
    yield Line(f"They had {share} of the site's {total:,.0f} {audit.unit}, and are now broken or hidden from search.")
    yield list(map(Heading, ((audit.unit or "").capitalize(), "Page", "What is wrong", "What to do")))
    for page in pages[:MAX_ROWS]:
        url, reason = (shorten(text.replace(root, "/"), 300) for text in (page.url, page.reason))
        yield [round(page.clicks), url, reason[0].upper() + reason[1:], page.edit]
    if len(pages) > MAX_ROWS:
        yield Line(f'The sheet "At risk" has all {len(pages):,}.')


def _priorities(audit: AuditResult) -> Iterator[CoverRow]:
    if not (causes := audit.other_causes(MAX_ROWS)):
        return
    yield Line("What to fix next" if audit.at_risk else "What to fix first", "section")
    yield list(map(Heading, ("Cause", "Problem", "Where", "What to do")))
    for number, cause in causes[:MAX_ROWS]:
        problem = f"{audit.rules[cause.rule].title}\n{cause.severity.capitalize()}: {cause.why}"
        yield [number, problem, shorten(cause.summary, 300), cause.fix]
    if len(audit.causes) > len(causes[:MAX_ROWS]):
        whole = f'The numbers are those of the sheet "Causes", which has all {len(audit.causes):,}.'
        yield Line(f'{whole} "Findings" has each of their URLs.')


def _limits(result: CrawlResult, audit: AuditResult) -> Iterator[str]:
    measure = f"the {audit.unit} of their pages" if audit.unit else "how well the site links to their pages"
    yield f"Causes are ranked by {measure}, and by how much each spoils a visit."
    yield f'The sheet "Rules" explains the {counted(len(audit.rules), "rule")} applied.'
    if not_made := result.run.options.checks_not_made():
        yield f"Not checked: {'; '.join(_CHECKS[name] for name in not_made)}."
    if audit.unmatched:
        yield f"Not checked: {audit.unmatched}"
    for reason, count in result.totals.skipped.items():
        yield f"Not checked: {counted(count, 'URL')} {_SKIPPED.get(reason, f'that the crawl left out ({reason})')}."
    if audit.suppressed:
        yield f"Left out: {counted(audit.suppressed, 'finding')} that were known before."
