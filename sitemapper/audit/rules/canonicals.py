"""Canonicals and other head tags that do not say what was meant.

A page that seems not to be indexable is judged too, where the faulty tag may be why.
"""

from collections.abc import Iterator

from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import DESTINATION
from sitemapper.audit.registry import DEGRADED, ERROR, NOTICE, SEARCH_CENTRAL, Fault, document_rule
from sitemapper.audit.site import AuditedSite

_CANONICALS = f"{SEARCH_CENTRAL}/crawling-indexing/consolidate-duplicate-urls"


@document_rule(
    "conflicting-canonical",
    ERROR,
    title="Conflicting canonical URLs",
    cost=DEGRADED,
    needs="content",
    fix="Keep one canonical; often a theme and a plugin each add their own.",
    source=_CANONICALS,
)
def conflicting_canonical(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """The page's head and `Link` header name more than one URL as canonical, so none can be relied on."""
    named = list(dict.fromkeys(map(site.scope.normalize, page.content.canonicals)))
    if len(named) > 1 and not page.facts.noindex:
        yield Fault(page.url, f"canonicals that differ: {' and '.join(named[:3])}")


@document_rule(
    "ignored-head-tag",
    ERROR,
    title="Tag that fell out of the head",
    cost=DEGRADED,
    needs="content",
    fix="Move the tag into head, above any element that does not belong there, such as div, img or iframe.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/valid-page-metadata",
)
def ignored_head_tag(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A canonical, hreflang or robots tag is in `body`, mostly since an invalid element ended `head` early. Google
    ignores the first two there. It does heed a robots tag, but HTML allows none there."""
    outside = page.content.outside_head
    if outside and ("robots" in outside or not page.facts.noindex):
        yield Fault(page.url, f"outside head: {', '.join(outside)}")


@document_rule(
    "link-to-noncanonical",
    NOTICE,
    title="Link to a copy of a page",
    group_by=DESTINATION,
    fix="Link to the canonical URL.",
    source=_CANONICALS,
)
def link_to_noncanonical(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A link leads to a page that names another as its canonical. Links marked `nofollow` are taken as meant."""
    if not site.copies:
        return
    for url in page.targets.links:
        if url in site.copies and url != page.url and (copy := site.graph.get(url)) and copy.original:
            followed = [found for found in page.references_to(url, "link") if not found.is_nofollow]
            if followed:
                yield Fault(url, f"its canonical is {copy.original.url}", followed)
