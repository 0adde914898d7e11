"""Cookies, kept for the run."""

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from sitemapper.compat import scrapy as compat


class OfflineCookiesMiddleware(CookiesMiddleware):
    """The stock middleware, with no download of its own, and no cost on a site that sets no cookies."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        compat.use_bundled_suffix_list()

    def process_request(self, request: Request, spider: Spider | None = None) -> Request | Response | None:
        return super().process_request(request) if self.jars or request.cookies else None

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        return super().process_response(request, response) if b"Set-Cookie" in response.headers else response
