"""How well search engines and visitors can reach a page, and all that it needs."""

from collections.abc import Iterator

from sitemapper.analysis.pagination import is_later_page
from sitemapper.audit.grouping import DETAIL, KIND_OF_WORK
from sitemapper.audit.registry import (
    DEGRADED,
    NOTICE,
    SEARCH_CENTRAL,
    WARNING,
    Fault,
    Spoils,
    site_rule,
    target_rule,
    where_loaded,
)
from sitemapper.audit.site import AuditedSite, Target
from sitemapper.model.queued_url import Kind


@target_rule(
    "blocked-asset",
    WARNING,
    title="File closed to search engines",
    cost=DEGRADED,
    spoils=Spoils.SOURCE,
    group_by=DETAIL,
    needs="assets",
    fix="Allow it in robots.txt, unless the page makes sense without it.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/robots/intro",
)
def blocked_asset(site: AuditedSite, target: Target) -> Iterator[Fault]:
    """The site's robots.txt forbids Googlebot a file that a page loads, so Google sees the page without it."""
    last = target.hops[-1]
    if target.is_asset and last.is_blocked and last.url in site.scope and not site.facts(last).robots_failed:
        yield Fault(last.url, "robots.txt forbids it, but pages load it", only_at=where_loaded)


@site_rule(
    "not-in-sitemap",
    NOTICE,
    title="Not in the sitemap",
    fix="List it in the sitemap, or mark it noindex if it should not be found.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/sitemaps/overview",
)
def not_in_sitemap(site: AuditedSite) -> Iterator[Fault]:
    """The site has a sitemap, and it leaves this indexable page out. The later pages of a listing need no entry.
    Nothing is judged unless every sitemap was read."""
    lists_pages = any(sitemap.facts.listed for sitemap in site.run.visits.of_kind(Kind.SITEMAP))
    if not lists_pages or not site.has_all_sitemaps or not site.result.totals.complete:
        return
    # An entry that redirects to the page is a bad-sitemap-entry already.
    listed = {node.hops()[-1] for node in site.graph.nodes if node.listed}
    listed_by_a_copy = {site.graph.first_copy.get(node.url) for node in listed}
    for node in site.indexable():
        if node not in listed and node.url not in listed_by_a_copy and not is_later_page(node.url):
            yield Fault(node.url, "indexable, but in no sitemap")


@site_rule(
    "deep-page",
    NOTICE,
    group_by=KIND_OF_WORK,
    limit=4,
    fix="Link to it from a page nearer the start, if it matters.",
    source=f"{SEARCH_CENTRAL}/specialty/ecommerce/help-google-understand-your-ecommerce-site-structure",
)
def deep_page(site: AuditedSite, limit: float) -> Iterator[Fault]:
    """The page is more than `limit` clicks from the start, from which search engines infer that it matters little.
    A partial crawl is not judged, since it may have missed a shorter way."""
    for node in site.indexable() if site.result.totals.complete else ():
        if node.depth is not None and node.depth > limit and not is_later_page(node.url):
            yield Fault(node.url, f"{node.depth} clicks from the start")


@site_rule(
    "dead-end",
    NOTICE,
    fix="Link to related pages, or at least to the start.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/links-crawlable",
)
def dead_end(site: AuditedSite) -> Iterator[Fault]:
    """The page links to no other page of the site, so a visitor who lands there has nowhere to go."""
    pages = list(site.indexable())
    for page in pages if len(pages) > 1 else ():
        if not page.leads_on:
            yield Fault(page.url, "no link to another page of the site")
