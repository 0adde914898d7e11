"""What screen readers and small screens need of a page."""

from collections.abc import Iterator

from sitemapper.analysis.languages import lang_problem
from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import IMAGE
from sitemapper.audit.registry import (
    DEGRADED,
    HTML_STANDARD,
    SEARCH_CENTRAL,
    WARNING,
    WCAG,
    Fault,
    document_rule,
    page_rule,
)
from sitemapper.audit.site import AuditedSite
from sitemapper.model.facts import Reference
from sitemapper.model.text import counted, shorten


@page_rule(
    "missing-lang",
    WARNING,
    title="Language not declared",
    fix="Give the html element a lang attribute.",
    source=f"{WCAG}/language-of-page",
)
def missing_lang(page: Page) -> str | None:
    """The page does not say its language, so a screen reader may pronounce it in another."""
    return "no lang attribute on the html element" if page.facts.outline and not page.record.lang else None


@page_rule(
    "invalid-lang",
    WARNING,
    title="Invalid language code",
    fix="Use a BCP 47 tag, such as en or pt-BR.",
    source=f"{HTML_STANDARD}/dom.html#the-lang-and-xml:lang-attributes",
)
def invalid_lang(page: Page) -> str | None:
    """The `lang` of the `html` element is no valid language tag, so it counts as an unknown language."""
    lang = page.record.lang
    return f'lang="{shorten(lang, 40)}" {problem}' if lang and (problem := lang_problem(lang)) else None


@page_rule(
    "missing-viewport",
    WARNING,
    title="Not set up for phones",
    cost=DEGRADED,
    needs="content",
    fix='Add a viewport meta tag with the content "width=device-width, initial-scale=1".',
    source=f"{SEARCH_CENTRAL}/crawling-indexing/special-tags",
)
def missing_viewport(page: Page) -> str | None:
    """With no viewport meta tag, a phone lays the page out for a desktop and shrinks it."""
    return "no viewport meta tag" if page.facts.content and not page.content.has_viewport else None


@document_rule(
    "missing-alt",
    WARNING,
    title="Image without a description",
    group_by=IMAGE,
    needs="content",
    fix='Describe each image in its alt attribute, or give it alt="" if it only decorates.',
    source=f"{WCAG}/non-text-content",
)
def missing_alt(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """An image has no text for those who cannot see it. `alt=""`, an ARIA label, a title, a figure's caption, a
    presentational role and being hidden all count as an answer."""
    bare = [image.src for image in page.content.images if image.lacks_name]
    if bare and page.node.is_indexable:
        places = [found for found in page.references_written(bare) if found.role == "media" and not found.text]
        which = f"{counted(len(bare), 'image')}, such as " if len(bare) > 1 else ""
        yield Fault(page.url, f"no alt text for {which}{shorten(bare[0], 100) or 'an image with no src'}", places)


@document_rule(
    "unnamed-link",
    WARNING,
    needs="content",
    fix="Give the link text, an image with alt text, or an aria-label.",
    source=f"{WCAG}/link-purpose-in-context",
)
def unnamed_link(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A link has no accessible name, so a screen reader can only read out its URL."""
    hrefs = page.content.unnamed_links if page.node.is_indexable else []
    written: dict[str, list[Reference]] = {href.strip(): [] for href in hrefs}
    for found in page.references_written(hrefs):
        if found.role in ("link", "fragment"):
            written[found.href.strip()].append(found)
    for href, links in written.items():
        places = [found for found in links if not found.text] or links  # a style hides their text
        url = places[0].target if places and places[0].role == "link" else href
        is_within_page = url[:1] in ("", "#")
        node = site.graph.get(page.url if is_within_page else url)
        yield Fault(node.url if node else url, "a link to it has no name", places or [Reference(href, href, region="")])
