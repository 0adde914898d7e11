"""One page's requests, on their way from the browser to Scrapy."""

import asyncio
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.async_api import Request as BrowserRequest
from scrapy.crawler import Crawler

from sitemapper.compat.scrapy import slot_load
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import InFlight
from sitemapper.middlewares.download.subrequest import Subrequest
from sitemapper.middlewares.render.deadline import Deadline
from sitemapper.middlewares.render.loops import run_on
from sitemapper.middlewares.render.navigations import Reload, reload_of
from sitemapper.middlewares.render.request_keys import RequestKey, RequestKeys
from sitemapper.middlewares.render.subresources import Fetched, Subresources

_TYPES_THAT_BRING_LINKS = ("document", "script", "xhr", "fetch")


class _FailedRequest(NamedTuple):
    url: str
    why: str


class _OpenRequest(NamedTuple):
    url: str
    question: RequestKey
    since: float
    is_awaited: bool


@dataclass
class _Document:
    """A page has a new one after each reload."""

    is_gone: bool = False
    unsent: InFlight = field(default_factory=InFlight)
    open: dict[BrowserRequest, _OpenRequest] = field(default_factory=dict)
    outcomes: dict[RequestKey, _FailedRequest | None] = field(default_factory=dict)  # a later one replaces an earlier
    last_awaited: _OpenRequest | None = None


class PageRequests:
    """Made on Scrapy's loop, and then used on the browser's.

    A page may ask faster than its server answers, and Scrapy sends all that it was given, however late. So it is given
    only as many as it could send at once. The rest wait here, where they hold up no other page and can be dropped.
    """

    def __init__(self, crawler: Crawler, subresources: Subresources) -> None:
        context = CrawlContext.of(crawler)
        self.deadline = Deadline(context.options.timeout)
        self.questions = RequestKeys()
        self._crawler, self._subresources, self._scope, self._hosts = (
            crawler,
            subresources,
            context.scope,
            context.hosts,
        )
        self._scrapy_loop = asyncio.get_running_loop()
        self._turns: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(context.options.concurrency)
        )
        self._document = _Document()
        self._document_of: dict[BrowserRequest, _Document] = {}
        self._reload_trouble: _FailedRequest | None = None
        # The page's time runs out before a request's does. A poll that has only just begun is no trouble.
        self._overdue_after = context.options.timeout / 5

    def began(self, asked: BrowserRequest) -> None:
        """By the time that a request is routed, the document that made it may have been replaced."""
        self._document_of[asked] = self._document

    def is_wanted(self, asked: BrowserRequest) -> bool:
        return not self._document_of.setdefault(asked, self._document).is_gone

    async def fetch(self, asked: BrowserRequest, *, is_awaited: bool) -> Fetched:
        if not self.is_wanted(asked):
            return Fetched()
        # Other hosts' failures are mostly those of adverts and counters.
        if asked.url not in self._scope or asked.resource_type not in _TYPES_THAT_BRING_LINKS:
            return await run_on(self._scrapy_loop, self._fetch_in_turn(asked, is_poll=not is_awaited))
        document, question = self._document_of[asked], self.questions.timeless(asked)
        document.open[asked] = _OpenRequest(asked.url, question, monotonic(), is_awaited)
        if is_awaited:
            document.last_awaited = document.open[asked]
        try:
            fetched = await run_on(self._scrapy_loop, self._fetch_in_turn(asked, is_poll=not is_awaited))
        finally:
            del document.open[asked]
        if not asked.is_navigation_request():
            document.outcomes[question] = _FailedRequest(asked.url, fetched.trouble) if fetched.trouble else None
        return fetched

    def reloaded(self, asked: BrowserRequest, fetched: Fetched) -> Reload:
        reload = reload_of(self._scope, asked.url, fetched)
        if self.is_wanted(asked):
            self._reload_trouble = _FailedRequest(asked.url, reload.trouble) if reload.trouble else None
        return reload

    def replace_document(self) -> None:
        self.end()
        self._document = _Document()

    def end(self) -> None:
        self._document.is_gone = True
        self._scrapy_loop.call_soon_threadsafe(self._document.unsent.cancel)

    def problem(self, *, has_settled: bool) -> str | None:
        """Why the page may lack links."""
        document = self._document
        overdue = [
            _FailedRequest(each.url, "it did not answer in time")
            for each in document.open.values()
            if self._is_overdue(each) and (each.is_awaited or each.question not in document.outcomes)
        ]
        if troubles := sorted(filter(None, [self._reload_trouble, *document.outcomes.values(), *overdue])):
            return f"its scripts did not get {troubles[0].url}: {troubles[0].why}"
        if not has_settled and document.last_awaited and not self._is_overdue(document.last_awaited):
            return f"its time ran out while it was still loading {document.last_awaited.url}"
        return None

    def _is_overdue(self, request: _OpenRequest) -> bool:
        return monotonic() - request.since >= self._overdue_after

    async def _fetch_in_turn(self, asked: BrowserRequest, *, is_poll: bool) -> Fetched:
        host, unsent = urlsplit(asked.url).hostname or "", self._document_of[asked].unsent
        with ExitStack() as turn:
            # A reload goes ahead of the requests that it will make needless.
            if not (asked.is_navigation_request() or self._subresources.has(asked)):
                await self._turns[host].acquire()
                turn.callback(self._turns[host].release)
            if not self.is_wanted(asked):
                return Fetched()
            self._allow_for_delay(host)
            return await self._subresources.fetch(asked, Subrequest(unsent, is_poll, on_backoff=turn.close))

    def _allow_for_delay(self, host: str) -> None:
        """Time that a request spends queueing behind our own delay is not the page's fault."""
        delay, queued = slot_load(self._crawler, host)
        if spacing := max(self._hosts.limiter(host).spacing, delay):
            self.deadline.extend(spacing * (queued + 1))
