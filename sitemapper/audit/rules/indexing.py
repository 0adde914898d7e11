"""What search engines are told: canonicals, sitemaps and duplicates."""

from collections.abc import Iterator

from sitemapper.analysis.graph import Node
from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import DETAIL, DETAIL_WITHOUT_URLS, SECTION
from sitemapper.audit.registry import DEGRADED, LOST, SEARCH_CENTRAL, WARNING, Fault, Spoils, document_rule, site_rule
from sitemapper.audit.site import AuditedSite
from sitemapper.model.queued_url import Kind

_GUIDES = f"{SEARCH_CENTRAL}/crawling-indexing"
_CANONICALS = f"{_GUIDES}/consolidate-duplicate-urls"
_SITEMAPS = f"{_GUIDES}/sitemaps/build-sitemap"


@site_rule(
    "soft-404",
    WARNING,
    title="Error page that answers OK",
    cost=LOST,
    group_by=DETAIL,
    in_check=True,
    needs="soft-404",
    explains=("redirect-to-home", "suspect-canonical", "thin-content", "duplicate-title", "near-duplicate"),
    fix="Answer 404 or 410, and correct the links.",
    source=f"{_GUIDES}/http-network-errors",
)
def soft_404(site: AuditedSite) -> Iterator[Fault]:
    """The page answers 200 with the site's "not found" page, or is short and says that it was not found."""
    return (Fault(node.url, detail, linked=True) for node, detail in site.obstacles.soft_404s.items())


@document_rule(
    "bad-canonical",
    WARNING,
    title="Unusable canonical URL",
    cost=DEGRADED,
    spoils=Spoils.SOURCE,
    in_check=True,
    fix="Name a working, indexable page as canonical.",
    source=_CANONICALS,
)
def bad_canonical(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A canonical target is broken, redirects, is not indexable or has another canonical."""
    canonical = page.facts.canonical if page.visit.kind == Kind.PAGE else None
    node = site.graph.get(canonical or "")
    if canonical and node and node is not page.node and (problem := why_unindexable(site, node)):
        yield Fault(node.url, f"named as canonical, but {problem}", page.references_to(canonical, "canonical"))


@site_rule(
    "bad-sitemap-entry",
    WARNING,
    group_by=DETAIL_WITHOUT_URLS,
    in_check=True,
    fix="List only working, indexable, canonical URLs.",
    source=_SITEMAPS,
)
def bad_sitemap_entry(site: AuditedSite) -> Iterator[Fault]:
    """A sitemap lists a URL that is broken, redirects, is not indexable or has another canonical."""
    for sitemap in site.run.visits.of_kind(Kind.SITEMAP):
        for url in sitemap.facts.listed:
            if (node := site.graph.get(url)) and (problem := why_unindexable(site, node)):
                yield Fault(node.url, f"in a sitemap, but {problem}", source=sitemap.url)


@site_rule(
    "duplicate-content",
    WARNING,
    group_by=SECTION + DETAIL,
    in_check=True,
    fix="Redirect the copy, or name the original as canonical.",
    source=_CANONICALS,
)
def duplicate_content(site: AuditedSite) -> Iterator[Fault]:
    """Two URLs have one body, and no canonical or noindex accounts for it."""
    copies = site.graph.first_copy
    soft_404s = {node.url for node in site.obstacles.soft_404s} if copies else set()
    for url in copies.keys() - soft_404s:
        copy, first = site.result.page(url), site.result.page(copies[url])
        if not (copy and first and copy.record.duplicate_of) or copy.facts.noindex or first.facts.noindex:
            continue
        if (copy.record.canonical or copy.url) != (first.record.canonical or first.url):
            yield Fault(url, f"the same page as {first.url}", linked=True)


@site_rule(
    "orphan",
    WARNING,
    title="Page that no link leads to",
    in_check=True,
    fix="Link to it, or take it out of the sitemap.",
    source=f"{_GUIDES}/links-crawlable",
)
def orphan(site: AuditedSite) -> Iterator[Fault]:
    """A sitemap lists it, but no path of links leads there."""
    # A page that the crawl did not get to might have had the link. And from a sitemap no link leads anywhere.
    if not site.result.totals.complete or any(hop.facts.may_list_pages for hop in site.run.start_hops()):
        return
    for node in site.graph.nodes:
        if node.listed and node.outcome == "ok" and node.depth is None:
            yield Fault(node.url, "in a sitemap, but no path of links leads to it")


def why_unindexable(site: AuditedSite, node: Node) -> str | None:
    if node.outcome is None or not (page := site.result.page(node.url)) or page.facts.is_refusal:
        return None
    if site.result.never_ends(node):
        return "its redirects never end"
    facts, spelled = page.facts, site.graph.merged_into
    if node.is_broken:
        return f"broken ({page.facts.describe()})"
    if facts.redirect_to:
        return f"redirects to {spelled.get(facts.redirect_to, facts.redirect_to)}"
    if node.is_blocked and not facts.robots_failed:
        return "forbidden by robots.txt"
    if facts.noindex:
        return "marked noindex"
    canonical = facts.canonical and spelled.get(facts.canonical, facts.canonical)
    return f"its own canonical is {canonical}" if canonical not in (None, node.url) else None
