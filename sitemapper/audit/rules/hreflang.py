"""Language versions, whether the markup, a header or a sitemap names them."""

from collections.abc import Iterator

from sitemapper.analysis.graph import Node
from sitemapper.analysis.languages import hreflang_problem
from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import DETAIL, KIND_OF_WORK
from sitemapper.audit.registry import DEGRADED, ERROR, SEARCH_CENTRAL, WARNING, Fault, Spoils, document_rule, page_rule
from sitemapper.audit.rules.indexing import why_unindexable
from sitemapper.audit.site import AuditedSite
from sitemapper.model.text import shorten

_VERSIONS = f"{SEARCH_CENTRAL}/specialty/international/localized-versions"


@document_rule(
    "bad-hreflang-code",
    ERROR,
    title="Invalid language code of a translation",
    cost=DEGRADED,
    group_by=DETAIL,
    needs="content",
    fix="Use a two-letter language, with a two-letter country if need be, such as en-GB.",
    source=_VERSIONS,
)
def bad_hreflang_code(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """Google knows only ISO 639-1 languages, scripts, ISO 3166-1 countries and `x-default`: not `en-UK`, `en_US` or
    `es-419`."""
    problems = {code: problem for code, _ in _versions(site, page) if (problem := hreflang_problem(code))}
    if problems:
        yield Fault(page.url, "; ".join(f'hreflang="{shorten(code, 40)}" {why}' for code, why in problems.items()))


@document_rule(
    "bad-hreflang-target",
    ERROR,
    title="Unusable link to a translation",
    cost=DEGRADED,
    spoils=Spoils.SOURCE,
    needs="content",
    fix="Name the version's final, indexable URL.",
    source=_VERSIONS,
)
def bad_hreflang_target(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A language version is broken, redirects or is not indexable, so it cannot be shown. `x-default` may redirect."""
    for code, node in _other_versions(site, page):
        may_redirect = code.lower() == "x-default" and node.outcome == "redirect"
        if not may_redirect and (problem := why_unindexable(site, node)):
            yield Fault(node.url, f"named by hreflang, but {problem}")


@document_rule(
    "hreflang-no-return",
    WARNING,
    title="Translation that does not link back",
    group_by=DETAIL,
    needs="content",
    fix="List all the versions, itself included, on each of them.",
    source=_VERSIONS,
)
def hreflang_no_return(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A language version does not name the page in return, so Google ignores the pair. On a site whose sitemaps
    name versions, nothing is judged unless all of them were read."""
    for _, node in _other_versions(site, page):
        if node.is_indexable and page.node not in site.version_pages(node) and site.knows_all_versions:
            yield Fault(node.url, "named by hreflang, but does not name that page in return")


@page_rule(
    "relative-hreflang",
    WARNING,
    title="Translation named by a relative URL",
    cost=DEGRADED,
    group_by=KIND_OF_WORK,
    needs="content",
    fix="Write the whole URL, with https:// and the host.",
    source=_VERSIONS,
)
def relative_hreflang(page: Page) -> str | None:
    """Google requires the URL of a language version to be absolute."""
    hrefs = page.content.relative_hreflang
    return f'hreflang names "{shorten(hrefs[0], 100)}"' if hrefs else None


def _versions(site: AuditedSite, page: Page) -> list[tuple[str, str]]:
    return site.versions(page.node, page.facts) if page.node.is_indexable else []


def _other_versions(site: AuditedSite, page: Page) -> Iterator[tuple[str, Node]]:
    """Those in scope, since no others were read."""
    for code, url in _versions(site, page):
        if (node := site.node_of(url)) and node is not page.node and node.url in site.scope:
            yield code, node
