"""A response as a page: its type and its document, worked out once for all who ask."""

from dataclasses import dataclass

from scrapy.http import Response

from sitemapper.download.body import header
from sitemapper.extract import headers
from sitemapper.extract.document import Document
from sitemapper.extract.encoding import decode

RENDERING = "rendering"  # the key in Request.meta
_DOCUMENT = "document"


@dataclass(frozen=True)
class Rendering:
    """What a browser made of a page."""

    document: Document | None = None
    navigated_to: str | None = None


def fault_of(response: Response) -> str | None:
    """Why the body is not whole."""
    flags = response.flags
    if "download_stopped" in flags or "too_large" in flags:
        return "too_large"
    if "dataloss" in flags:
        return "truncated"
    return "decode" if "decode" in flags else None


def media_type_of(response: Response) -> str | None:
    declared = headers.media_type(header(response.headers, b"Content-Type"))
    return declared or ("text/html" if headers.looks_like_html(response.body) else None)


def document_of(response: Response, *, keep: bool = False) -> Document:
    """With `keep`, the next caller gets the same document, and it is let go then."""
    document: Document | None = response.meta.pop(_DOCUMENT, None)
    if document is None:
        encoding, markup = decode(response.body, header(response.headers, b"Content-Type"))
        xhtml = media_type_of(response) == "application/xhtml+xml"
        document = Document(response.meta["entry"].url, markup, encoding, xhtml=xhtml)
    if keep:
        response.meta[_DOCUMENT] = document
    return document
