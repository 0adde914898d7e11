"""What a page tells search engines: canonicals, language versions, its viewport and structured data."""

import html
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from sitemapper.extract.content.accessibility import is_ignored
from sitemapper.extract.document import Document, is_within
from sitemapper.model import urls
from sitemapper.model.content import Content

_ELEMENTS = "link,meta,script"
_HEADER_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*+)')
_PARAMETER = re.compile(r';\s*([\w-]++)\s*=\s*(?:"([^"]*)"|([^;\s]*))')
_END_OF_HEAD = re.compile(r"</head\s*>|<body\b", re.IGNORECASE)
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript\s*>|\Z)", re.IGNORECASE | re.DOTALL)


def read_head(document: Document, link_headers: list[str], content: Content) -> None:
    elements = document.select(_ELEMENTS)
    tags = list(_search_tags(elements))
    if any(is_within(node, "body") for _, node in tags) and _NOSCRIPT.search(document.markup):
        # With scripts off, a tracking pixel in `noscript` ends the head. Search engines run scripts.
        scripted = Document(document.url, _NOSCRIPT.sub("", document.markup), xhtml=document.is_xhtml)
        tags = list(_search_tags(scripted.select(_ELEMENTS)))
    for name, node in tags:
        if is_within(node, "body"):
            if name not in content.outside_head and not is_ignored(node):
                content.outside_head.append(name)
        elif href := node.attributes.get("href"):
            _add_link(content, name, node.attributes.get("hreflang"), document.resolver.web_url(href))
    for href, parameters in _HEADER_LINK.findall(", ".join(link_headers)):
        values = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(parameters)}
        if kind := _link_kind(values.get("rel"), "hreflang" in values, values.get("type")):
            _add_link(content, kind, values.get("hreflang"), urls.Resolver(document.url).web_url(href))
    for node in elements:
        if node.tag == "meta" and node.attrs.sget("name").lower() == "viewport":
            content.has_viewport |= bool(node.attrs.get("content"))
        elif node.tag == "script" and "application/ld+json" in node.attrs.sget("type").lower() and not is_ignored(node):
            content.json_ld.append(node.text().strip())


def noscripts_in_head(document: Document) -> str:
    """Their markup, with character references resolved."""
    end = _END_OF_HEAD.search(document.markup)
    return html.unescape("".join(_NOSCRIPT.findall(document.markup, 0, end.start()))) if end else ""


def _search_tags(elements: list[LexborNode]) -> Iterator[tuple[str, LexborNode]]:
    for node in elements:
        attributes = node.attributes
        if node.tag == "meta":
            if (attributes.get("name") or "").strip().lower() in ("robots", "googlebot"):
                yield "robots", node
        elif kind := _link_kind(attributes.get("rel"), "hreflang" in attributes, attributes.get("type")):
            yield kind, node


def _link_kind(rel: str | None, has_hreflang: bool, media_type: str | None) -> str | None:
    relations = (rel or "").lower().split()
    if "canonical" in relations:
        return "canonical"
    is_feed = "rss" in (media_type or "") or "atom" in (media_type or "")
    return "hreflang" if "alternate" in relations and has_hreflang and not is_feed else None


def _add_link(content: Content, kind: str, code: str | None, url: str | None) -> None:
    if url is None:
        return
    url = url.partition("#")[0]
    if kind == "canonical" and url not in content.canonicals:
        content.canonicals.append(url)
    elif kind == "hreflang" and (version := ((code or "").strip(), url)) not in content.hreflang:
        content.hreflang.append(version)
