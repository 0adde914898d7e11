"""A page's main content, without the site's template."""

from collections.abc import Iterator

from sitemapper.analysis.page import Page
from sitemapper.analysis.texts import near_duplicates_among
from sitemapper.audit.grouping import HOST, KIND_OF_WORK, SAME_PAGES, SECTION
from sitemapper.audit.registry import (
    DEGRADED,
    NOTICE,
    SEARCH_CENTRAL,
    WARNING,
    Fault,
    Spoils,
    document_rule,
    page_rule,
    site_rule,
)
from sitemapper.audit.site import AuditedSite
from sitemapper.model.text import counted

_CHANGES = {"robots": "change the robots directives", "canonical": "change the canonical", "title": "change the title"}
_CHANGES |= {"text": "supply most of the text", "links": "supply most of the links"}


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
    known = site.result.fingerprints()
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


@document_rule(
    "placeholder-text",
    WARNING,
    title="Unfilled template or filler text",
    cost=DEGRADED,
    needs="content",
    fix="Fill it in or remove it. For a shortcode, restore the plugin that provided it.",
    source=f"{SEARCH_CENTRAL}/fundamentals/creating-helpful-content",
)
def placeholder_text(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """The title, description or text has an unfilled template such as `%%title%%`, a shortcode, or lorem ipsum.
    Code is left out, and so is a page that shows the same syntax as code."""
    if page.content.placeholder and not page.node.original:
        yield Fault(page.url, page.content.placeholder)


@document_rule(
    "hidden-link",
    WARNING,
    title="Hidden link to another site",
    cost=DEGRADED,
    spoils=Spoils.SOURCE,
    group_by=SAME_PAGES + HOST,
    needs="content",
    fix="Remove it. If no one on your side added it, the site has been broken into.",
    source=f"{SEARCH_CENTRAL}/essentials/spam-policies#hidden-text-and-links",
)
def hidden_link(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A `style` attribute puts an external link out of sight, as injected spam does. Menus, tabs and dialogs that a
    script can show are left out."""
    for found in page.references_written(page.content.hidden_links):
        if found.role == "link" and found.target not in site.scope and not site.scope.trusts(found.target):
            yield Fault(found.target, "linked out of sight", [found])


@document_rule(
    "render-mismatch",
    WARNING,
    title="Page that scripts change for search engines",
    cost=DEGRADED,
    needs="content",
    fix="Send it in the HTML, since not every crawler runs scripts.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/javascript/javascript-seo-basics",
)
def render_mismatch(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """Scripts change the robots directives, canonical or title, or supply most of the text or links. Only pages that
    `--render` ran are judged."""
    changes = page.facts.script_changes
    if changes and ("robots" in changes or not page.facts.noindex):
        yield Fault(page.url, f"scripts {', '.join(_CHANGES[name] for name in changes)}")
