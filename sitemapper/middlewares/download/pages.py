"""A response as the readers take it."""

from dataclasses import dataclass

from scrapy.http import Response

from sitemapper.extract import headers
from sitemapper.extract.document import Document, TooDeepError
from sitemapper.extract.page import parse
from sitemapper.middlewares.download.body import header
from sitemapper.middlewares.download.meta import QUEUED_URL
from sitemapper.model.facts import HTML_TYPES


@dataclass(frozen=True)
class Rendering:
    """What a browser made of a page."""

    document: Document | None = None
    navigated_to: str | None = None
    problem: str | None = None  # why links may be missing


def fault_of(response: Response) -> str | None:
    """Why the body is not whole."""
    flags = response.flags
    if "download_stopped" in flags or "too_large" in flags:
        return "too_large"
    if "dataloss" in flags:
        return "truncated"
    return "decode" if "decode" in flags else None


def headers_of(response: Response) -> dict[str, list[str]]:
    return {
        name.decode("latin-1").lower(): [value.decode("latin-1") for value in values]
        for name, values in response.headers.items()
    }


def media_type_of(response: Response) -> str | None:
    return headers.content_type(header(response.headers, b"Content-Type"), response.body)


def document_of(response: Response) -> Document:
    """Raises TooDeepError."""
    return parse(response.meta[QUEUED_URL].url, header(response.headers, b"Content-Type"), response.body)


def html_of(response: Response) -> Document | None:
    """For any response. None where it is no HTML that can be parsed."""
    if media_type_of(response) not in HTML_TYPES:
        return None
    try:
        return parse(response.url, header(response.headers, b"Content-Type"), response.body)
    except TooDeepError:
        return None
