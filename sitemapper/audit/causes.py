"""Folding findings into causes, each of which one edit would fix, and ranking those by harm."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding
from sitemapper.audit.grouping import COMMON, Grouping, Lookups
from sitemapper.audit.harm import HarmEstimator
from sitemapper.audit.registry import SEVERITIES, AuditRule
from sitemapper.model import urls
from sitemapper.model.text import counted, shorten

_PLACES = {"head": "in head", "main": "in the main content", "nav": "in the navigation", "aside": "in an aside"}
_PLACES |= {"header": "in the header", "footer": "in the footer"}


@dataclass(slots=True)
class Cause:
    rule: str
    summary: str
    findings: list[Finding]
    pages: int  # how many it touches: those that refer to its URLs, or else the URLs themselves
    harm: float = 0  # the visits that it spoils: in the unit of the traffic or, without any, as a share of all
    clicks: float = 0  # the known traffic that meets it
    why: str = ""  # such as "4 pages, 5,200 clicks"
    fix: str = ""

    @property
    def severity(self) -> str:
        return self.findings[0].severity

    @property
    def urls(self) -> list[str]:
        return [finding.url for finding in self.findings]


def find_causes(result: CrawlResult, rules: Mapping[str, AuditRule], findings: Iterable[Finding]) -> list[Cause]:
    """Each finding is in exactly one. The most harmful come first. URLs must be whole."""
    by_rule: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        by_rule[finding.rule, finding.fix or rules[finding.rule].fix].append(finding)
    lookups, estimator, origin = Lookups(result), HarmEstimator(result), urls.origin(result.run.start)
    causes = []
    for (name, fix), found in by_rule.items():
        found.sort(key=lambda finding: -(finding.traffic or 0))  # a cause is shown by its first findings
        for what, group in _groups(dict.fromkeys(rules[name].group_by + COMMON), lookups, found):
            sources = list(dict.fromkeys(source.url for finding in group for source in finding.sources))
            touched = {*sources, *(finding.url for finding in group if not finding.sources)}
            summary = (what + _describe_sources(result, group, sources)).replace(f"{origin}/", "/")
            harm = estimator.of(rules[name], group)
            causes.append(Cause(name, summary, group, len(touched), harm.visits, harm.clicks, harm.why, fix))
    return sorted(causes, key=lambda cause: (-cause.harm, SEVERITIES.index(cause.severity), -cause.pages))


def _groups(
    groupings: Iterable[Grouping], lookups: Lookups, findings: list[Finding]
) -> Iterator[tuple[str, list[Finding]]]:
    """Each grouping takes the findings that it fits two or more of, and leaves the rest to the next."""
    for grouping in groupings:
        by_key: dict[object, list[Finding]] = defaultdict(list)
        for finding, key in zip(findings, grouping.keys(lookups, findings), strict=True):
            if key is not None:
                by_key[key].append(finding)
        groups = {key: group for key, group in by_key.items() if len(group) > 1}
        yield from ((grouping.describe(key, group), group) for key, group in groups.items())
        taken = {id(finding) for group in groups.values() for finding in group}
        findings = [finding for finding in findings if id(finding) not in taken]
    yield from ((f"{shorten(finding.url, 200)}: {finding.detail}", [finding]) for finding in findings)


def _describe_sources(result: CrawlResult, group: list[Finding], sources: list[str]) -> str:
    if all(source.url == finding.url for finding in group for source in finding.sources):
        pages = ""
    else:
        pages = f"; from {_name_pages(result, sources)}"
    regions = Counter(place.region for finding in group for source in finding.sources for place in source.occurrences)
    for region, count in regions.most_common(1):
        if region in _PLACES and 2 * count > regions.total():
            return f"{pages}, {'' if count == regions.total() else 'mostly '}{_PLACES[region]}"
    return pages


def _name_pages(result: CrawlResult, pages: list[str]) -> str:
    """WordPress repeats a post under `?replytocom=` for each comment, but there is one page to edit."""
    if len(pages) == 1:
        return pages[0]
    first = min(pages, key=len)
    others = (result.graph.get(url) if url.startswith(f"{first}?") else None for url in pages if url != first)
    if all(node and node.original and node.original.url == first for node in others):
        return f"{first} and {counted(len(pages) - 1, 'variant')} of it"
    return counted(len(pages), "page")
