"""Fetching what a page asks for through Scrapy, so that the crawl's limits, proxy and credentials apply."""

import asyncio
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.frontier.hosts.in_flight import InFlight
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.failures import facts_of_failure
from sitemapper.middlewares.download.meta import SUBREQUEST
from sitemapper.middlewares.download.pages import fault_of
from sitemapper.middlewares.download.redirects import follow, location
from sitemapper.middlewares.render.interception import BrowserRequest, BrowserResponse
from sitemapper.model.facts import is_transient_status
from sitemapper.model.scope import Scope

_CACHED_TYPES = ("script", "stylesheet")
MAX_CACHED_BYTES = 32 * 2**20
_NOT_SENT = frozenset(
    {"accept-encoding", "content-length", "cookie", "host", "user-agent", "if-none-match", "if-modified-since"}
)


class Fetched(NamedTuple):
    response: BrowserResponse | None = None  # None where it failed or is forbidden
    error: str | None = None  # why the page did not get what a visitor would


class Subresources:
    def __init__(self, crawler: Crawler, scope: Scope) -> None:
        self._crawler, self._scope = crawler, scope
        # Every page of an app loads the same bundle, and each tab has a cache of its own.
        self._cache: dict[str, asyncio.Task[Fetched]] = {}
        self._cached_bytes = 0

    def has(self, request: BrowserRequest) -> bool:
        """Whether fetching it would cost no further request."""
        return _is_cacheable(request) and request.url in self._cache

    async def fetch(self, request: BrowserRequest, meta: dict[str, Any]) -> Fetched:
        if not _is_cacheable(request):
            return await self._download(request, meta)
        if request.url not in self._cache:
            shared = meta[SUBREQUEST]._replace(unsent=InFlight())  # other pages may wait for it when this has gone
            download = self._download_and_cache(request, meta | {SUBREQUEST: shared})
            self._cache[request.url] = asyncio.create_task(download)
        return await asyncio.shield(self._cache[request.url])

    async def _download_and_cache(self, request: BrowserRequest, meta: dict[str, Any]) -> Fetched:
        response, error = fetched = await self._download(request, meta)
        if response is None or error:
            self._cache.pop(request.url, None)
            return fetched
        response.headers.pop("set-cookie", None)  # the crawl has it; repeating it would undo later ones
        response.headers["cache-control"] = "max-age=31536000"  # so that a tab asks once, and compiles once
        self._cached_bytes += len(response.body) + 2000
        if self._cached_bytes > MAX_CACHED_BYTES:
            self._cache, self._cached_bytes = {}, 0
        return fetched

    async def _download(self, request: BrowserRequest, meta: dict[str, Any]) -> Fetched:
        headers = {name: value for name, value in request.headers.items() if name not in _NOT_SENT}
        limit = BodyLimit(self._crawler.settings.getint("DOWNLOAD_MAXSIZE") or MAX_CACHED_BYTES)
        meta = meta | {"verbatim_url": True, BODY: limit}
        first = Request(request.url, method=request.method, headers=headers, body=request.body, meta=meta)
        try:
            # Followed here, since the browser would follow a redirect without asking.
            response = (await follow(self._crawler, self._set_robots_rule(first), self._set_robots_rule))[-1]
        except Exception as error:
            facts = facts_of_failure(error)
            if facts.is_transient:
                return Fetched(error=facts.detail)
            return Fetched(error="robots.txt forbids it" if facts.reason == "robots" else None)
        if location(response):
            return Fetched()
        redirected_to = None if response.url == first.url else response.url
        return Fetched(BrowserResponse.of(response)._replace(redirected_to=redirected_to), _error_in(response))

    def _set_robots_rule(self, request: Request) -> Request:
        request.meta["dont_obey_robotstxt"] = request.url not in self._scope
        return request


def _is_cacheable(request: BrowserRequest) -> bool:
    return request.method == "GET" and request.type in _CACHED_TYPES


def _error_in(response: Response) -> str | None:
    if fault_of(response):
        return "it was cut short"
    # A 403 is also how an API tells a page that its visitor has not logged in.
    return f"it answered {response.status}" if is_transient_status(response.status) and response.status != 403 else None
