"""Fetching what a page asks for through Scrapy, so that the crawl's limits, proxy and credentials apply."""

import asyncio
import logging
from typing import NamedTuple

from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from sitemapper.extract.headers import media_type
from sitemapper.frontier.discovery import MAX_REDIRECTS
from sitemapper.frontier.hosts.in_flight import InFlight
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.failures import NotRequested, facts_of_failure
from sitemapper.middlewares.download.meta import SUBREQUEST
from sitemapper.middlewares.download.redirects import location
from sitemapper.middlewares.download.subrequest import Subrequest
from sitemapper.model import urls
from sitemapper.model.facts import is_transient_status
from sitemapper.model.scope import Scope

logger = logging.getLogger(__name__)

_CACHED_TYPES = ("script", "stylesheet")
MAX_CACHED_BYTES = 32 * 2**20
_NOT_SENT = frozenset({"accept-encoding", "content-length", "cookie", "host", "user-agent"})
_NOT_PASSED_ON = frozenset({"content-encoding", "content-length", "transfer-encoding", "refresh", "link"})


class BrowserResponse(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes
    redirected_to: str | None = None

    @classmethod
    def of(cls, response: Response) -> "BrowserResponse":
        headers = {}
        for raw_name, values in response.headers.items():
            if (name := raw_name.decode().lower()) not in _NOT_PASSED_ON:
                headers[name] = (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        return cls(response.status, headers, response.body)

    @property
    def media_type(self) -> str | None:
        return media_type(self.headers.get("content-type", ""))


class Fetched(NamedTuple):
    answer: BrowserResponse | None = None  # None where it failed or is forbidden
    trouble: str | None = None  # a failure that says more about the moment than about the URL


class Subresources:
    def __init__(self, crawler: Crawler, scope: Scope) -> None:
        self._crawler, self._scope = crawler, scope
        # Every page of an app loads the same bundle, and the browser keeps no cache of routed requests.
        self._cache: dict[str, asyncio.Task[Fetched]] = {}
        self._cached_bytes = 0
        self._warned = False

    def has(self, asked: BrowserRequest) -> bool:
        """Whether fetching it would cost no further request."""
        return _may_be_cached(asked) and asked.url in self._cache

    async def fetch(self, asked: BrowserRequest, subrequest: Subrequest) -> Fetched:
        if not _may_be_cached(asked):
            return await self._download(asked, subrequest)
        if asked.url not in self._cache:
            shared = subrequest._replace(unsent=InFlight())  # other pages may wait for it after this one has gone
            self._cache[asked.url] = asyncio.create_task(self._download_to_keep(asked, shared))
        return await asyncio.shield(self._cache[asked.url])

    async def _download_to_keep(self, asked: BrowserRequest, subrequest: Subrequest) -> Fetched:
        answer, trouble = fetched = await self._download(asked, subrequest)
        if answer is None or trouble:
            self._cache.pop(asked.url, None)
            return fetched
        answer.headers.pop("set-cookie", None)  # the crawl has it; repeating it would undo later ones
        self._cached_bytes += len(answer.body) + 2000
        if self._cached_bytes > MAX_CACHED_BYTES:
            self._cache, self._cached_bytes = {}, 0
        return fetched

    async def _download(self, asked: BrowserRequest, subrequest: Subrequest) -> Fetched:
        url, method, body = asked.url, asked.method, asked.post_data_buffer
        headers = {name: value for name, value in asked.headers.items() if name not in _NOT_SENT}
        for _ in range(MAX_REDIRECTS + 1):
            meta = {"verbatim_url": True, "dont_redirect": True, "dont_obey_robotstxt": url not in self._scope}
            limit = BodyLimit(self._crawler.settings.getint("DOWNLOAD_MAXSIZE") or MAX_CACHED_BYTES)
            request = Request(
                url, NO_CALLBACK, method, headers, body, meta={**meta, BODY: limit, SUBREQUEST: subrequest}
            )
            try:
                response = await self._crawler.engine.download_async(request)
            except Exception as error:
                self._explain(url, error)
                facts = facts_of_failure(error)
                return Fetched(trouble=facts.detail if facts.is_transient else None)
            # Followed here, since the browser would follow a redirect without asking.
            if not (target := location(response)):
                answer = BrowserResponse.of(response)._replace(redirected_to=None if url == asked.url else url)
                return Fetched(answer, _trouble_with(response))
            if not target.startswith(urls.WEB_SCHEMES):
                break
            target = urls.without_login(target)
            if urls.origin(target) != urls.origin(url):
                headers.pop("authorization", None)
            if response.status not in (307, 308):
                method, body = "GET", None
            url = target
        return Fetched()

    def _explain(self, url: str, error: Exception) -> None:
        if isinstance(error, NotRequested) and error.facts.reason == "robots" and not self._warned:
            self._warned = True
            logger.warning("robots.txt forbids %s, which a page asked for; pages may render incompletely", url)


def _may_be_cached(asked: BrowserRequest) -> bool:
    return asked.method == "GET" and asked.resource_type in _CACHED_TYPES


def _trouble_with(response: Response) -> str | None:
    if "dataloss" in response.flags:
        return "it was cut short"
    # A 403 is also how an API tells a page that its visitor has not logged in.
    return f"it answered {response.status}" if is_transient_status(response.status) and response.status != 403 else None
