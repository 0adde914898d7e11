"""Decompression whose failures keep the response, so that its record has a status."""

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from sitemapper.extract.compression import READERS, decompress
from sitemapper.middlewares.download.body import BODY

_FLAGS = {"too_large": "too_large", "truncated": "dataloss", "decode": "decode"}


class DecompressMiddleware(HttpCompressionMiddleware):
    """Keeps what could be read, and flags the response `too_large`, `dataloss` or `decode`."""

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        named = b",".join(response.headers.getlist(b"Content-Encoding")).decode("latin-1")
        if not named or not response.body:
            return response
        if BODY not in request.meta:
            return super().process_response(request, response)
        # Browsers pass over what they do not know, such as "none" or "UTF-8".
        encodings = [name for word in named.lower().split(",") if (name := word.strip()) in READERS]
        body, fault = response.body, None
        for encoding in reversed(encodings):
            body, its_fault = decompress(body, encoding, request.meta[BODY].max_bytes)
            fault = fault or its_fault
        headers = response.headers.copy()
        del headers[b"Content-Encoding"]
        if encodings:
            headers.pop(b"Content-Length", None)
        flags = [*response.flags, _FLAGS[fault]] if fault else response.flags
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        return kind(response.url, response.status, headers, body, flags, protocol=response.protocol)
