"""A page's main content, without the site's template."""

from collections.abc import Iterator

from sitemapper.analysis.page import Page
from sitemapper.analysis.texts import near_duplicates_among, read_fingerprints
from sitemapper.audit.grouping import KIND_OF_WORK, SECTION
from sitemapper.audit.registry import NOTICE, SEARCH_CENTRAL, WARNING, Fault, page_rule, site_rule
from sitemapper.audit.site import AuditedSite
from sitemapper.model.text import counted


@site_rule(
    "near-duplicate",
    WARNING,
    group_by=SECTION,
    needs="content",
    limit=0.9,
    fix="Merge the pages, name one as canonical, or make them differ.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/canonicalization",
)
def near_duplicate(site: AuditedSite, limit: float) -> Iterator[Fault]:
    """The main content has the share `limit`, or more, of its phrases in common with an earlier page's. Search
    engines show only one of them. Versions that hreflang connects are left alone."""
    share = min(limit / 100, 1) if limit > 1 else limit  # 90 can only mean per cent
    known = read_fingerprints(site.run, site.graph)
    judged = {node.url: known[node.url] for node in site.indexable() if node.url in known}
    for url, first_url in near_duplicates_among(judged, share).items():
        copy, first = site.graph.get(url), site.graph.get(first_url)
        if copy and first and not site.are_versions(copy, first):
            yield Fault(url, f"nearly the same text as {first_url}")


@page_rule(
    "thin-content",
    NOTICE,
    group_by=KIND_OF_WORK,
    needs="content",
    limit=50,
    fix="Fill the page, fold it into another, or mark it noindex.",
    source=f"{SEARCH_CENTRAL}/fundamentals/creating-helpful-content",
)
def thin_content(page: Page, limit: float) -> str | None:
    """The main content has fewer words than `limit`. No length is preferred for its own sake, so the limit is low:
    it finds stubs and empty listings."""
    words = page.record.word_count
    if words is None or words >= limit or page.facts.empty_shell:
        return None
    return f"{counted(words, 'word')} of main content"
