"""What a page tells search engines: canonicals, language versions, its viewport and structured data."""

import html
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborNode

from sitemapper.extract.content.accessibility import Accessibility
from sitemapper.extract.document import NOSCRIPT, Document
from sitemapper.extract.headers import Headers, is_canonical, links
from sitemapper.model import urls
from sitemapper.model.content import Content

_ELEMENTS = "link,meta,script"


def read_head(document: Document, headers: Headers, access: Accessibility, content: Content) -> None:
    elements = document.select(_ELEMENTS)
    for name, node in _search_tags(elements):
        if not document.is_in_head(node):
            if name not in content.outside_head and not access.is_ignored(node):
                content.outside_head.append(name)
        elif href := node.attributes.get("href"):
            _add_link(content, name, node.attributes.get("hreflang"), href, document.resolver)
    for link in links(headers, "canonical") or links(headers, "hreflang"):
        if kind := _link_kind(link):
            _add_link(content, kind, link.get("hreflang"), link["url"], urls.Resolver(document.url))
    content.canonicals = list(dict.fromkeys(content.canonicals))
    content.hreflang = list(dict.fromkeys(content.hreflang))
    descriptions = (node for node in elements if node.attrs.sget("name").strip().lower() == "description")
    tags = {"title": document.select("title:not(svg *)"), "description": descriptions}
    content.repeated = [name for name, nodes in tags.items() if sum(not access.is_ignored(node) for node in nodes) > 1]
    for node in elements:
        if node.tag == "meta" and node.attrs.sget("name").lower() == "viewport":
            content.has_viewport |= bool(node.attrs.get("content"))
        elif (
            node.tag == "script"
            and "application/ld+json" in node.attrs.sget("type").lower()
            and not access.is_ignored(node)
        ):
            content.json_ld.append(node.text().strip())


def noscripts_in_head(document: Document) -> str:
    """Their markup, with character references resolved."""
    return html.unescape("".join(NOSCRIPT.findall(document.head_markup)))


def _search_tags(elements: list[LexborNode]) -> Iterator[tuple[str, LexborNode]]:
    for node in elements:
        attributes = node.attributes
        if node.tag == "meta":
            if (attributes.get("name") or "").strip().lower() in ("robots", "googlebot"):
                yield "robots", node
        elif kind := _link_kind(attributes):
            yield kind, node


def _link_kind(link: Mapping[str, str | None]) -> str | None:
    if is_canonical(link):
        return "canonical"
    relations, media_type = (link.get("rel") or "").lower().split(), link.get("type") or ""
    is_feed = "rss" in media_type or "atom" in media_type
    return "hreflang" if "alternate" in relations and "hreflang" in link and not is_feed else None


def _add_link(content: Content, kind: str, code: str | None, href: str, resolver: urls.Resolver) -> None:
    if (url := resolver.web_url(href)) is None:
        return
    if kind == "hreflang" and not urls.trim(href).lower().startswith(urls.WEB_SCHEMES):
        content.relative_hreflang.append(href)
    url = url.partition("#")[0]
    if kind == "canonical":
        content.canonicals.append(url)
    elif kind == "hreflang":
        content.hreflang.append(((code or "").strip(), url))
