"""Folding findings into causes, each of which one edit would fix, and ranking those by their effect."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding
from sitemapper.audit.grouping import COMMON, Grouping, Lookups
from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.rules import all_rules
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
    link_score: int = 0  # of those pages together
    clicks: float = 0  # of those pages and its URLs, where the option `urls` gave any

    @property
    def severity(self) -> str:
        return self.findings[0].severity

    @property
    def urls(self) -> list[str]:
        return [finding.url for finding in self.findings]


def find_causes(result: CrawlResult, findings: Iterable[Finding]) -> list[Cause]:
    """Each finding is in exactly one. By severity, then by clicks, then by link score. URLs must be whole."""
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_rule[finding.rule].append(finding)
    lookups, weights, origin = Lookups(result), result.run.weights(), urls.origin(result.run.start)
    rules, causes = all_rules(), []
    for rule, found in by_rule.items():
        groupings = dict.fromkeys(rules[rule].group_by + COMMON if rule in rules else COMMON)
        for what, group in _groups(groupings, lookups, found):
            sources = list(dict.fromkeys(source.url for finding in group for source in finding.sources))
            touched = {*sources, *(finding.url for finding in group if not finding.sources)}
            summary = (what + _describe_sources(group, sources)).replace(f"{origin}/", "/")
            clicks = sum(weights.get(url, 0) for url in touched | {f.url for f in group}) if weights else 0
            causes.append(Cause(rule, summary, group, len(touched), _link_score(result, touched), clicks))
    return sorted(causes, key=lambda c: (SEVERITIES.index(c.severity), -c.clicks, -c.link_score, -c.pages))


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


def _describe_sources(group: list[Finding], sources: list[str]) -> str:
    if all(source.url == finding.url for finding in group for source in finding.sources):
        pages = ""
    else:
        pages = f"; from {sources[0] if len(sources) == 1 else counted(len(sources), 'page')}"
    regions = Counter(place.region for finding in group for source in finding.sources for place in source.occurrences)
    for region, count in regions.most_common(1):
        if region in _PLACES and 2 * count > regions.total():
            return f"{pages}, {'' if count == regions.total() else 'mostly '}{_PLACES[region]}"
    return pages


def _link_score(result: CrawlResult, pages: Iterable[str]) -> int:
    nodes = filter(None, map(result.graph.get, pages))
    return sum(result.ranking.link_score(node) or 0 for node in nodes)
