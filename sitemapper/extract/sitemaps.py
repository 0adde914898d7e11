"""Sitemaps as people publish them: sloppy XML, feeds or plain text, gzipped or not, under any type."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from sitemapper.extract.compression import decompress
from sitemapper.extract.encoding import decode
from sitemapper.model import urls

MAX_BYTES = 50 * 2**20  # the protocol's limit

_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.DOTALL
)
_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)\b", re.IGNORECASE)
_WEB_LINE = re.compile(rb"(?:^|(?<=[\r\n]))[ \t]*(https?://[^\r\n]+)", re.IGNORECASE)
_ENTRIES = {("url", "loc"): False, ("item", "link"): False, ("entry", "link"): False, ("sitemap", "loc"): True}


class ParsedSitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]
    fault: str | None  # why it is only the beginning


def read(body: bytes, url: str, fault: str | None = None) -> ParsedSitemap:
    """`fault` is that of the download, where it was cut short."""
    body, unpacking_fault = _gunzip(body)
    fault = fault or unpacking_fault or ("too_large" if len(body) > MAX_BYTES else None)
    body = _as_utf8(body[:MAX_BYTES])
    root = _ROOT.search(body)
    listing = ParsedSitemap([], [], fault or ("truncated" if root and not _is_closed(body, root) else None))
    resolver = urls.Resolver(url)
    # Half a URL would be a page that the site never named.
    if root:
        entries = _xml_entries(body[root.start() : _last_end_tag(body)])
    elif body.lstrip().startswith(b"<"):
        entries = iter(())  # an error page that answered 200
    else:
        lines = body[: body.rfind(b"\n") + 1] if fault else body
        entries = ((False, line[1].decode()) for line in _WEB_LINE.finditer(lines))
    for is_sitemap, href in entries:
        if href.strip() and (target := resolver.web_url(href.strip())):
            (listing.sitemaps if is_sitemap else listing.pages).append(target)
    return listing


def read_hreflang(body: bytes, url: str) -> dict[str, list[tuple[str, str]]]:
    """For each page that is listed with language versions, the code and URL of each."""
    body = _as_utf8(_gunzip(body)[0][:MAX_BYTES])
    if b"hreflang" not in body or not (root := _ROOT.search(body)):
        return {}
    resolve, found = urls.Resolver(url).web_url, {}
    page: str | None = None
    versions: list[tuple[str, str]] = []
    for parent, element in _elements(body[root.start() : _last_end_tag(body)]):
        name = _name(element)
        if (_name(parent), name) == ("url", "loc"):
            page = resolve((element.text or "").strip())
        elif name == "link" and (code := element.get("hreflang")) is not None:
            if (href := element.get("href", "").strip()) and (version := resolve(href)):
                versions.append((code.strip(), version))
        elif name == "url":
            if page and versions:
                found[page] = versions
            page, versions = None, []
    return found


def _is_closed(xml: bytes, root: re.Match[bytes]) -> bool:
    """A generator that fails half-way may still answer 200."""
    is_empty = xml[root.end() : xml.find(b">", root.end())].endswith(b"/")
    return is_empty or re.search(b"</" + re.escape(root[0][1:]), xml, re.IGNORECASE) is not None


def _last_end_tag(xml: bytes) -> int:
    closed = xml.rfind(b">")
    return max(xml.find(b">", max(xml.rfind(b"</", 0, closed), 0)), xml.rfind(b"/>") + 1) + 1


def _gunzip(body: bytes) -> tuple[bytes, str | None]:
    """A damaged file still gives its first entries."""
    if not body.startswith(b"\x1f\x8b"):
        return body, None
    return decompress(body, "gzip", MAX_BYTES)


def _as_utf8(body: bytes) -> bytes:
    return decode(body)[1].encode()


def _xml_entries(xml: bytes) -> Iterator[tuple[bool, str]]:
    for parent, element in _elements(xml):
        is_sitemap = _ENTRIES.get((_name(parent), _name(element)))
        if is_sitemap is not None and element.get("rel", "alternate") == "alternate":
            yield is_sitemap, element.get("href") or element.text or ""


def _elements(xml: bytes) -> Iterator[tuple["etree._Element", "etree._Element"]]:
    """Each element as it ends, after its parent. Those that have been seen are freed."""
    xml = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", xml)
    events = etree.iterparse(BytesIO(xml), recover=True, resolve_entities=False, remove_comments=True)
    with suppress(etree.XMLSyntaxError):
        for _, element in events:
            if (parent := element.getparent()) is None:
                continue
            yield parent, element
            while element.getprevious() is not None:
                del parent[0]


def _name(element: "etree._Element") -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2].lower()
