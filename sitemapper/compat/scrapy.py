"""Private names of Scrapy and Twisted."""

import re

from scrapy.core.downloader.handlers import http11
from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract
from twisted.web._newclient import HTTPClientParser, ParseError

MOST_HEADER_BYTES = 256 * 1024  # as in Chromium

_TOKEN = re.compile(rb"[!#$%&'*+.^_`|~0-9a-z-]+")
_LENGTH = re.compile(rb"[0-9]{1,18}(?:\s*,\s*[0-9]{1,18})*")


def read_headers_as_browsers_do() -> None:
    """Twisted fails a response for a long header or a malformed one, and has no setting for either."""
    parser = http11._LenientHTTPClientParser
    parser.MAX_LENGTH = MOST_HEADER_BYTES
    parser.headerReceived = _header_received  # type: ignore[method-assign, assignment]


def _header_received(parser: HTTPClientParser, name: bytes, value: bytes) -> None:
    seen = parser.__dict__["header_bytes"] = parser.__dict__.get("header_bytes", 0) + len(name) + len(value) + 4
    if seen > MOST_HEADER_BYTES:
        raise ParseError("the headers are too large", b"")  # type: ignore[no-untyped-call]
    name = name.rstrip().lower()
    if name == b"transfer-encoding":
        if b"chunked" not in value.lower():
            return
        value = b"chunked"
    if _TOKEN.fullmatch(name) and (name != b"content-length" or _LENGTH.fullmatch(value)):
        HTTPClientParser.headerReceived(parser, name, value)  # type: ignore[no-untyped-call]


def use_bundled_suffix_list() -> None:
    """The cookie middleware would download the public suffix list, from a host that is out of scope."""
    cookies._split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
