"""What a search result shows of a page: its title, its description and its heading."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sitemapper.analysis.graph import Node
from sitemapper.analysis.page import Page
from sitemapper.analysis.pagination import first_page
from sitemapper.audit.grouping import KIND_OF_WORK
from sitemapper.audit.registry import (
    DEGRADED,
    HTML_STANDARD,
    NOTICE,
    SEARCH_CENTRAL,
    WARNING,
    Fault,
    page_rule,
    site_rule,
)
from sitemapper.audit.site import AuditedSite
from sitemapper.model.text import shorten

_TITLES = f"{SEARCH_CENTRAL}/appearance/title-link"
_SNIPPETS = f"{SEARCH_CENTRAL}/appearance/snippet"
_GENERIC = re.compile(
    r"home(?: ?page)?|welcome|(?:untitled(?: document| page)?|new page)(?:[ -]\d+)?|no title"
    r"|(?:page )?title|document|page|default|(?:my |react |vite |create next )app|vite \+ \w+(?: \+ ts)?"
    r"|startseite|accueil|inicio",
    re.IGNORECASE,
)


@page_rule(
    "missing-title",
    WARNING,
    cost=DEGRADED,
    fix="Give the page a title element that says what it is about.",
    source=_TITLES,
)
def missing_title(page: Page) -> str | None:
    """With no title, search engines make one up, and tabs and bookmarks show the URL."""
    return None if page.record.title else "no title"


@page_rule(
    "long-title",
    NOTICE,
    group_by=KIND_OF_WORK,
    limit=60,
    fix="Shorten it, or put the distinctive words first.",
    source=_TITLES,
)
def long_title(page: Page, limit: float) -> str | None:
    """The title has more characters than `limit`. Search results cut it to the width of the screen."""
    title = page.record.title or ""
    return f'a title of {len(title):,} characters, "{shorten(title, 120)}"' if len(title) > limit else None


@site_rule("duplicate-title", WARNING, fix="Give each page a title of its own.", source=_TITLES)
def duplicate_title(site: AuditedSite) -> Iterator[Fault]:
    """Pages with one title cannot be told apart in search results. The pages of one listing may share it, and so
    may versions that hreflang connects."""
    return _shared(site, "title")


@page_rule("missing-description", NOTICE, fix="Add a meta description that sums the page up.", source=_SNIPPETS)
def missing_description(page: Page) -> str | None:
    """With no meta description, the snippet in search results can come only from the page's text."""
    return "no meta description" if page.facts.outline and not page.record.description else None


@site_rule("duplicate-description", WARNING, fix="Describe each page on its own.", source=_SNIPPETS)
def duplicate_description(site: AuditedSite) -> Iterator[Fault]:
    """A description that several pages share does not help to choose among them. The exceptions are those of
    `duplicate-title`."""
    return _shared(site, "description")


@page_rule(
    "missing-h1",
    NOTICE,
    title="Missing main heading",
    fix="Put the page's main heading in an h1 element.",
    source=_TITLES,
)
def missing_h1(page: Page) -> str | None:
    """No `h1` with text marks the main heading, which search engines use for titles and screen readers jump to."""
    has_one = page.record.h1 or any(level == 1 and text for level, text in page.content.headings)
    return "no h1 heading" if page.facts.outline and not has_one and not page.facts.empty_shell else None


@page_rule(
    "generic-title", NOTICE, group_by=KIND_OF_WORK, fix="Say in the title what the page is about.", source=_TITLES
)
def generic_title(page: Page) -> str | None:
    """A title such as "Home" or "Untitled" tells a searcher nothing, so search engines replace it."""
    title = page.facts.title or ""
    return f'the title "{title}"' if _GENERIC.fullmatch(title) else None


@page_rule(
    "repeated-head-tag",
    WARNING,
    title="Two titles or descriptions",
    needs="content",
    fix="Keep one; often a theme and a plugin each add their own.",
    source=f"{HTML_STANDARD}/semantics.html#the-title-element",
)
def repeated_head_tag(page: Page) -> str | None:
    """The page has two titles or two meta descriptions, so search engines may show the wrong one."""
    return " and ".join(f"more than one {name}" for name in page.content.repeated) or None


def _shared(site: AuditedSite, name: str) -> Iterator[Fault]:
    by_text: dict[str, list[Node]] = defaultdict(list)
    for snippet in site.snippets:
        if text := getattr(snippet, name):
            by_text[text].append(snippet.node)
    for text, nodes in by_text.items():
        if len(nodes) < 2:
            continue
        listings: dict[str, Node] = {}
        for node in nodes:
            listings.setdefault(first_page(node.url), node)
        first, *others = rivals = list(listings.values())
        if not all(site.are_versions(other, first) for other in others):
            detail = f'a shared {name}, "{shorten(text, 160)}"'
            yield from (Fault(node.url, detail) for node in rivals)
