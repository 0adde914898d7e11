"""Sitemaps as people publish them: sloppy XML, feeds or plain text, gzipped or not, under any type."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from lxml import etree

from sitemapper import urls
from sitemapper.extract.encoding import decode

MOST_BYTES = 50 * 2**20  # the protocol's limit

_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.DOTALL
)
_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)\b", re.IGNORECASE)
_WEB_LINE = re.compile(rb"(?:^|(?<=[\r\n]))[ \t]*(https?://[^\r\n]+)", re.IGNORECASE)
_ENTRIES = {("url", "loc"): False, ("item", "link"): False, ("entry", "link"): False, ("sitemap", "loc"): True}


class TooLargeError(ValueError):
    pass


def read(body: bytes, url: str) -> tuple[list[str], list[str]]:
    """The pages that it lists, and the sitemaps."""
    body = _as_utf8(_gunzip(body))
    pages: list[str] = []
    sitemaps: list[str] = []
    resolver = urls.Resolver(url)
    if root := _ROOT.search(body):
        entries = _xml_entries(body[root.start() :])
    elif body.lstrip().startswith(b"<"):
        entries = iter(())  # an error page that answered 200
    else:
        entries = ((False, line[1].decode()) for line in _WEB_LINE.finditer(body))
    for is_sitemap, href in entries:
        if href.strip() and (target := resolver.web_url(href.strip())):
            (sitemaps if is_sitemap else pages).append(target)
    return pages, sitemaps


def _gunzip(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    unpacked = bytearray()
    with suppress(zlib.error):  # a damaged file still gives its first entries
        while body.startswith(b"\x1f\x8b"):
            member = zlib.decompressobj(wbits=31)
            unpacked += member.decompress(body, MOST_BYTES + 1 - len(unpacked))
            if len(unpacked) > MOST_BYTES:
                raise TooLargeError
            body = member.unused_data
    return bytes(unpacked)


def _as_utf8(body: bytes) -> bytes:
    if body.isascii() and b"\0" not in body[:4]:
        return body
    return decode(body)[1].encode()


def _xml_entries(xml: bytes) -> Iterator[tuple[bool, str]]:
    xml = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", xml)
    events = etree.iterparse(BytesIO(xml), recover=True, resolve_entities=False, remove_comments=True)
    with suppress(etree.XMLSyntaxError):
        for _, element in events:
            if (parent := element.getparent()) is None:
                continue
            is_sitemap = _ENTRIES.get((_name(parent), _name(element)))
            if is_sitemap is not None and element.get("rel", "alternate") == "alternate":
                yield is_sitemap, element.get("href") or element.text or ""
            while element.getprevious() is not None:
                del parent[0]


def _name(element: "etree._Element") -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2].lower()
