"""The one policy for credentials, for the crawl's requests and a rendered page's alike."""

from base64 import b64encode
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from sitemapper.extract.unsafe import is_unsafe_request
from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.download.failures import NotRequested
from sitemapper.middlewares.download.meta import QUEUED_URL, SUBREQUEST
from sitemapper.model.facts import Facts
from sitemapper.model.scope import Scope
from sitemapper.options import Options
from sitemapper.options.declaration import is_credential

_WITHOUT_SECRETS = "headers_without_secrets"
_OVERRIDE = "X-HTTP-Method-Override"


class CredentialsMiddleware:
    """Adds the user's headers last and takes them off first, so no redirect, cache or queue ever holds them."""

    def __init__(self, options: Options, scope: Scope) -> None:
        self._options, self._scope = options, scope
        self._all, self._harmless = Headers(), Headers()
        for name, value in options.header:
            self._all.appendlist(name, value)
            if not is_credential(name):
                self._harmless.appendlist(name, value)
        if options.start.login:
            self._all.setdefault("Authorization", b"Basic " + b64encode(options.start.login))
        if not (self._all or options.has_credentials):
            raise NotConfigured

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls((context := CrawlContext.of(crawler)).options, context.scope)

    def process_request(self, request: Request) -> None:
        if self._is_unsafe(request):
            raise NotRequested(Facts("skipped", reason="unsafe", detail="it would log out, delete or change something"))
        if self._options.may_get_credentials(request.url, self._scope):
            added = self._all
        elif request.url in self._scope:
            added = self._harmless
        else:
            return
        plain = request.meta[_WITHOUT_SECRETS] = request.headers
        request.headers = plain.copy()
        request.headers.update(added)
        if "Cookie" in added:
            request.headers["Cookie"] = b"; ".join(added.getlist("Cookie") + plain.getlist("Cookie"))

    def _is_unsafe(self, request: Request) -> bool:
        """The frontier has judged each record's URL already, by its links too."""
        entry = request.meta.get(QUEUED_URL)
        if not self._scope.is_private or not (SUBREQUEST in request.meta or (entry and entry.kind.is_support)):
            return False
        method = (request.headers.get(_OVERRIDE) or b"").decode("latin-1").upper() or request.method
        return is_unsafe_request(method, request.url, request.body)

    def process_response(self, request: Request, response: Response) -> Response:
        self._take_off(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._take_off(request)

    @staticmethod
    def _take_off(request: Request) -> None:
        if _WITHOUT_SECRETS in request.meta:
            request.headers = request.meta.pop(_WITHOUT_SECRETS)
