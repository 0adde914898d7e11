"""Decompression whose failures keep the response, so that its record has a status."""

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.httpcompression import ACCEPTED_ENCODINGS, HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from sitemapper.download.body import BODY

_KNOWN = {*ACCEPTED_ENCODINGS, b"x-gzip"}


class DecompressMiddleware(HttpCompressionMiddleware):
    """Flags the response `too_large` or `decode`, and drops its body."""

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        named = b",".join(response.headers.getlist(b"Content-Encoding"))
        if not named or not response.body:
            return response
        if BODY not in request.meta:
            return super().process_response(request, response)
        # Browsers pass over what they do not know, such as "none" or "UTF-8".
        encodings = [name for word in named.lower().split(b",") if (name := word.strip()) in _KNOWN]
        if not encodings:
            del response.headers[b"Content-Encoding"]
            return response
        response.headers.setlist(b"Content-Encoding", encodings)
        try:
            decoded = super().process_response(request, response)
        except IgnoreRequest:
            return response.replace(body=b"", flags=[*response.flags, "too_large"])
        except Exception:  # each of the four libraries has its own
            return response.replace(body=b"", flags=[*response.flags, "decode"])
        decoded.flags.append("decompressed")
        return decoded
