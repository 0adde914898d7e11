"""Links to a place on a page that has no such place."""

from collections.abc import Iterator
from urllib.parse import unquote

from sitemapper.analysis.graph import Node
from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import TARGET_PAGE
from sitemapper.audit.registry import DEGRADED, ERROR, Fault, document_rule
from sitemapper.audit.site import AuditedSite
from sitemapper.model import urls


@document_rule(
    "broken-fragment",
    ERROR,
    title="Link to a missing place in a page",
    cost=DEGRADED,
    group_by=TARGET_PAGE,
    in_check=True,
    needs="fragments",
    fix="Correct the fragment, or give an element that id.",
    source="https://html.spec.whatwg.org/multipage/browsing-the-web.html#scrolling-to-a-fragment",
)
def broken_fragment(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """The page has no such `id` or anchor, so the link leads to its top. If a script adds it, use `--render always`."""
    named = page.targets.fragments
    for url in dict.fromkeys([*named, *page.targets.links]):
        if (node := site.graph.get(url)) is None or not (node.redirect or url in named):
            continue
        *redirects, last = node.hops()
        if any(hop.reason == "script" for hop in redirects) or (anchors := site.anchors(last)) is None:
            continue
        if supplied := _supplied_fragment(site, redirects):
            if missing := _missing(supplied, anchors):
                detail = f"no element has that id, to which {node.url} redirects"
                yield Fault(f"{last.url}#{missing}", detail, page.references_to(url, "link"))
            continue
        for written in named.get(url, ()):
            if missing := _missing(written, anchors):
                places = [found for found in page.references_to(url, "link", "fragment") if found.fragment == written]
                yield Fault(f"{last.url}#{missing}", "no element has that id", places)


def _supplied_fragment(site: AuditedSite, redirects: list[Node]) -> str | None:
    """A redirect that names a fragment replaces the link's."""
    return next(filter(None, (site.facts(hop).redirect_fragment for hop in reversed(redirects))), None)


def _missing(written: str, anchors: frozenset[str]) -> str | None:
    fragment = written.partition(":~:")[0]  # what follows is text to highlight
    if fragment in anchors or unquote(fragment) in anchors:
        return None
    needs_no_element = unquote(fragment).lower() in ("", "top") or fragment.startswith(("!", *urls.ROUTE_MARKS))
    return None if needs_no_element else fragment
