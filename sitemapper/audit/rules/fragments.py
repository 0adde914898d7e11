"""Links to a place on a page that has no such place."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from sitemapper.analysis.graph import Node
from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import TARGET_PAGE
from sitemapper.audit.registry import DEGRADED, ERROR, Fault, document_rule
from sitemapper.audit.site import AuditedSite
from sitemapper.model import urls
from sitemapper.model.facts import Reference

_SCRIPT_STATE = re.compile(
    r"[^=]*+=|svgView\("  # parameters, or a part of a video or an SVG
    r"""|[{\[]\s*["{\[]|\(\w+:"""  # JSON or Rison
    r"|.*?\d\.\d++[/,]-?\d++\.\d|\d+(?:/-?[\d.]++){2}"  # a place on a map
)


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
    """The page has no such `id` or anchor, so the link leads to its top, or an SVG `use` names a symbol that is not
    there. If a script adds it, use `--render always`. A script's state, such as `#lang=py` or a map's coordinates,
    needs no element."""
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
        broken = {written: missing for written in named.get(url, ()) if (missing := _missing(written, anchors))}
        places: dict[str, list[Reference]] = defaultdict(list)
        for found in page.references_to(url, "link", "fragment") if broken else ():
            places[found.fragment].append(found)
        for written, missing in broken.items():
            yield Fault(f"{last.url}#{missing}", "no element has that id", places[written])


def _supplied_fragment(site: AuditedSite, redirects: list[Node]) -> str | None:
    """A redirect that names a fragment replaces the link's."""
    return next(filter(None, (site.facts(hop).redirect_fragment for hop in reversed(redirects))), None)


def _missing(written: str, anchors: frozenset[str]) -> str | None:
    fragment = written.partition(":~:")[0]  # what follows is text to highlight
    if fragment in anchors or unquote(fragment) in anchors:
        return None
    needs_no_element = unquote(fragment).lower() in ("", "top") or fragment.startswith(("!", *urls.ROUTE_MARKS))
    return None if needs_no_element or _SCRIPT_STATE.match(unquote(fragment)) else fragment
