"""The `header` option and Basic auth, for the site alone."""

from base64 import b64encode
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from sitemapper.frontier.context import CrawlContext
from sitemapper.options import Options
from sitemapper.store.run import Run

_WITHOUT_SECRETS = "headers_without_secrets"


class CredentialsMiddleware:
    """Adds them last and takes them off first, so no redirect, cache or queue ever holds them."""

    def __init__(self, options: Options, run: Run) -> None:
        self._run = run
        self._secrets = Headers()
        for name, value in options.header:
            self._secrets.appendlist(name, value)
        if options.start.login:
            self._secrets.setdefault("Authorization", b"Basic " + b64encode(options.start.login))
        if not self._secrets:
            raise NotConfigured

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls((context := CrawlContext.of(crawler)).options, context.file.run)

    def process_request(self, request: Request) -> None:
        downgraded = self._run.start.startswith("https:") and not request.url.startswith("https:")
        if downgraded or not self._run.scope.trusts(request.url):
            return
        plain = request.meta[_WITHOUT_SECRETS] = request.headers
        request.headers = plain.copy()
        request.headers.update(self._secrets)
        if "Cookie" in self._secrets:
            request.headers["Cookie"] = b"; ".join(self._secrets.getlist("Cookie") + plain.getlist("Cookie"))

    def process_response(self, request: Request, response: Response) -> Response:
        self._take_off(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._take_off(request)

    @staticmethod
    def _take_off(request: Request) -> None:
        if _WITHOUT_SECRETS in request.meta:
            request.headers = request.meta.pop(_WITHOUT_SECRETS)
