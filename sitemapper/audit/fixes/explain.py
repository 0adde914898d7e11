"""Adding to findings where each link stands, what it meant, and the edit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding, Occurrence, Replacement, Suggestion
from sitemapper.audit.fixes.edits import Editor
from sitemapper.audit.fixes.index import SiteIndex
from sitemapper.audit.fixes.locations import LocatedPage, Locator, Written
from sitemapper.audit.fixes.past import Past
from sitemapper.audit.fixes.suggest import Link, Suggester
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError

RULES_WITH_SUGGESTIONS = frozenset({
    "broken-link", "broken-asset", "broken-fragment", "link-to-redirect", "redirect-chain", "temporary-redirect",
})  # fmt: skip

_Group = tuple[Link, bool, list[Occurrence]]  # one finding's, with one href on one page; and whether to suggest


def explain(
    result: CrawlResult, findings: Sequence[Finding], source_dirs: Sequence[Path] = (), max_sources: int | None = None
) -> None:
    """In place, and only for that many sources of each finding. A folder's suggestions are paths."""
    locator = None
    if result.run.options.folder and findings:
        with suppress(CrawlError):  # a crawl file may outlive its folder
            locator = Locator(result.run, source_dirs)
            _name_files(locator, findings, max_sources)
    by_page: dict[str, list[_Group]] = defaultdict(list)
    for group in _groups(findings, max_sources):
        by_page[group[0].page].append(group)
    links = [link for groups in by_page.values() for link, is_wanted, _ in groups if is_wanted]
    texts = {text for link in links for text in link.texts}
    index = SiteIndex(result, locator.host if locator else None, texts, {link.fragment for link in links})
    saw_everything = result.totals.complete and "max_depth" not in result.totals.skipped
    suggester = Suggester(index, Past(index, locator), saw_everything=saw_everything)
    origin = f"{urls.origin(result.run.start)}/" if result.run.options.folder else None
    for url, groups in by_page.items():
        page = _located(locator, url)
        for link, is_wanted, occurrences in groups:
            written = page.locate(link.href, occurrences) if page else [[] for _ in occurrences]
            suggestions = suggester.suggest(link) if is_wanted else []
            for occurrence, links_to_edit in zip(occurrences, written, strict=True) if suggestions else ():
                occurrence.suggestions = tuple(
                    each._replace(
                        url=each.url.removeprefix(origin[:-1]) if origin and each.url.startswith(origin) else each.url,
                        edits=_edits(locator, page, link, links_to_edit, each) if locator and page else (),
                    )
                    for each in suggestions
                )


def _name_files(locator: Locator, findings: Sequence[Finding], max_sources: int | None) -> None:
    for finding in findings:
        finding.file = locator.shown_file(finding.url)
        if finding.rule in ("broken-link", "broken-asset") and (hint := locator.host.hint(finding.url)):
            finding.detail += f"; {hint}"
        for source in finding.sources[:max_sources]:
            source.file = locator.shown_file(source.url)


def _groups(findings: Sequence[Finding], max_sources: int | None) -> Iterator[_Group]:
    for finding in findings:
        for source in finding.sources[:max_sources]:
            by_href: dict[str, list[Occurrence]] = defaultdict(list)
            for occurrence in source.occurrences:
                by_href[occurrence.href or ""].append(occurrence)
            for href, found in by_href.items():
                link = Link(source.url, href, found[0].target or "", frozenset(each.text for each in found) - {""})
                yield link, finding.rule in RULES_WITH_SUGGESTIONS, found


def _located(locator: Locator | None, url: str) -> LocatedPage | None:
    with suppress(CrawlError):
        if locator and (name := locator.host.file_of(url)):
            return LocatedPage(locator, url, name)
    return None


def _edits(
    locator: Locator, page: LocatedPage, link: Link, written: list[Written], suggestion: Suggestion
) -> tuple[Replacement, ...]:
    if not written and suggestion.confidence == "high" and (done := page.leading_to(suggestion.url)):
        made = done[0].link  # so the source was edited after the build, and nothing is left to change
        return (Replacement(locator.shown(made.file.path), made.span.start, made.raw, made.raw),)
    editor = Editor(locator, link.page, link.href, link.target)
    edits = [editor.edit(each, suggestion.url) for each in written]
    return tuple(filter(None, edits)) if all(edits) else ()
