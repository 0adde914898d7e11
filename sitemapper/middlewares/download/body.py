"""How much of a body is read. Stopping through signals, unlike DOWNLOAD_MAXSIZE, keeps the status."""

from dataclasses import dataclass

from scrapy import Request
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from sitemapper.extract import headers as header_values
from sitemapper.model.facts import HTML_TYPES

BODY = "body_limit"  # the key in Request.meta
_WORTH_READING = 256 * 1024  # an unwanted body this small costs less than a new connection


def header(headers: Headers, name: bytes) -> str:
    return (headers.get(name) or b"").decode("latin-1")


@dataclass(slots=True)
class BodyLimit:
    """`wanted` holds the media types that will be parsed; None stands for all."""

    max_bytes: int
    wanted: frozenset[str] | None = None
    received: int = 0
    untyped: bool = False


def on_headers(headers: Headers, body_length: object, request: Request) -> None:
    if not (limit := request.meta.get(BODY)):
        return
    limit.received, limit.untyped = 0, False
    length = body_length if isinstance(body_length, int) else None
    if limit.wanted is not None:
        media_type = header_values.media_type(header(headers, b"Content-Type"))
        small = length is not None and length <= _WORTH_READING
        if media_type is None and limit.wanted >= HTML_TYPES:
            limit.untyped = not small
        elif media_type not in limit.wanted:
            if not small:
                raise StopDownload(fail=False)
        elif length is not None and length > limit.max_bytes:
            raise StopDownload(fail=False)
        if b"Content-Encoding" in headers:
            limit.untyped = False  # its first bytes tell nothing


def on_bytes(data: bytes, request: Request) -> None:
    if not (limit := request.meta.get(BODY)):
        return
    if limit.untyped and len(data) > 64 and not limit.received and not header_values.looks_like_html(data):
        raise StopDownload(fail=False)
    limit.received += len(data)
    if limit.received > limit.max_bytes:
        raise StopDownload(fail=False)
