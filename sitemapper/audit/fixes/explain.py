"""Adding to findings where each link stands, what it meant, and the edit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding, Occurrence, Suggestion
from sitemapper.audit.fixes.edits import Editor
from sitemapper.audit.fixes.index import SiteIndex
from sitemapper.audit.fixes.locations import LocatedPage, Locator
from sitemapper.audit.fixes.names import path_parts
from sitemapper.audit.fixes.past import Past
from sitemapper.audit.fixes.suggest import Link, Suggester
from sitemapper.inputs.sources.tree import is_for_a_generator, is_relative, path_of
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError

RULES_WITH_SUGGESTIONS = frozenset({
    "broken-link", "broken-asset", "broken-fragment", "link-to-redirect", "redirect-chain", "temporary-redirect",
    "lost-traffic", "redirect-to-home",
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
    suggester = _suggester(result, locator, links)
    for url, groups in by_page.items():
        page = _located(locator, url)
        for link, is_wanted, occurrences in groups:
            suggestions = tuple(suggester.suggest(link)) if is_wanted else ()
            if page and result.run.options.markdown and is_for_a_generator((page.locator.root / page.name).parent):
                leaves = page.locator.host.is_outside(link.target)
                suggestions = tuple(_whatever_the_generator(link, each, leaves_folder=leaves) for each in suggestions)
            written = page.locate(link.href, occurrences) if page else []
            editor = Editor(page, link.href, link.target) if page else None
            for occurrence, links_to_edit in zip_longest(occurrences, written):
                occurrence.suggestions = tuple(
                    each._replace(
                        url=_as_shown(result, each.url), edits=editor.edits(links_to_edit, each) if editor else ()
                    )
                    for each in suggestions
                )


def _suggester(result: CrawlResult, locator: Locator | None, links: list[Link]) -> Suggester:
    texts = {text for link in links for text in (*link.texts, *path_parts(link.href)[-1:])}
    ids = {(link.target, link.fragment) for link in links}
    index = SiteIndex(result, locator.host if locator else None, texts, ids)
    saw_everything = result.totals.complete and "max_depth" not in result.totals.skipped
    return Suggester(index, Past(index, locator), saw_everything=saw_everything)


def _whatever_the_generator(link: Link, suggestion: Suggestion, *, leaves_folder: bool) -> Suggestion:
    """Its ids and URLs are not GitHub's, so a link that fails here may work in its build. One to a file cannot."""
    is_same_place = unquote(suggestion.url.partition("#")[2]) == unquote(link.fragment)
    is_to_a_file = (is_relative(link.href) or leaves_folder) and PurePosixPath(path_of(link.href)).suffix not in (
        "",
        ".html",
    )
    is_certain = "://" in link.href or (is_to_a_file and is_same_place)
    return suggestion if is_certain else suggestion._replace(confidence="low")


def _as_shown(result: CrawlResult, url: str) -> str:
    is_path = result.run.options.folder and urls.origin(url) == urls.origin(result.run.start)
    return urls.local_part(url) if is_path else url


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
