"""The rules about what search engines are told: canonicals, sitemaps and duplicates."""

from collections.abc import Iterator

from sitemapper.analysis.findings import Findings
from sitemapper.analysis.graph import Node
from sitemapper.analysis.site_map import SiteMap
from sitemapper.analysis.start import describe
from sitemapper.items import Visit
from sitemapper.store.queue import Kind


def check_canonical(site_map: SiteMap, page: Visit, findings: Findings) -> None:
    node = site_map.graph.get(page.canonical or "")
    if node and node.url != page.url and (problem := _why_unindexable(site_map, node)):
        findings.add("bad-canonical", node.url, f"named as canonical, but {problem}", page.url)


def check_sitemaps(site_map: SiteMap, findings: Findings) -> None:
    for sitemap in site_map.run.visits.of_kind(Kind.SITEMAP):
        for url in sitemap.links:
            if not (node := site_map.graph.get(url)):
                continue
            if problem := _why_unindexable(site_map, node):
                findings.add("bad-sitemap-entry", node.url, f"in a sitemap, but {problem}", sitemap.url)
            # A page that the crawl did not get to might have had the link.
            if node.outcome == "ok" and node.depth is None and site_map.totals.complete:
                findings.add("orphan", node.url, "in a sitemap, but no path of links leads to it")


def find_duplicates(site_map: SiteMap) -> Iterator[tuple[Node, str]]:
    """Copies that neither a canonical link nor noindex accounts for."""
    for url in site_map.graph.first_copy:
        copy = site_map.visit(url)
        first = site_map.visit(copy.duplicate_of) if copy and copy.duplicate_of else None
        if not copy or not first or copy.noindex or first.noindex:
            continue
        node = site_map.graph.get(url)
        if node and (copy.canonical or copy.url) != (first.canonical or first.url):
            yield node, f"the same page as {first.url}"


def _why_unindexable(site_map: SiteMap, node: Node) -> str | None:
    if node.outcome is None or not (visit := site_map.visit(node.url)) or site_map.never_ends(node):
        return None
    if node.is_broken:
        return f"broken ({describe(visit)})"
    if visit.redirect_to:
        return f"redirects to {visit.redirect_to}"
    if visit.reason == "robots":
        return "forbidden by robots.txt"
    if visit.noindex:
        return "marked noindex"
    return f"its own canonical is {visit.canonical}" if visit.canonical not in (None, visit.url) else None
