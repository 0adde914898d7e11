"""One page's requests, on their way from the browser to Scrapy."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy.crawler import Crawler

from sitemapper.compat.playwright import run_on
from sitemapper.compat.scrapy import slot_load
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import InFlight
from sitemapper.middlewares.cookies import SetCookies
from sitemapper.middlewares.download.meta import OWN_COOKIES, SUBREQUEST, Subrequest
from sitemapper.middlewares.render.deadline import Deadline, wait_for
from sitemapper.middlewares.render.interception import BrowserRequest
from sitemapper.middlewares.render.navigations import Reload, reload_of
from sitemapper.middlewares.render.subresources import Fetched, Subresources

SLOW_SHARE = 1 / 4  # of the page's time; after it, the page's timers go on without the request


class RequestKey(NamedTuple):
    url: str
    method: str
    body: bytes


@dataclass
class _Document:
    """A page has a new one after each reload."""

    is_gone: bool = False
    unsent: InFlight = field(default_factory=InFlight)
    open: dict[BrowserRequest, asyncio.Future[None]] = field(default_factory=dict)
    slow: set[BrowserRequest] = field(default_factory=set)
    answered: list[BrowserRequest] = field(default_factory=list)  # since the page last asked
    errors: dict[RequestKey, str | None] = field(default_factory=dict)  # a later try replaces an earlier


class PageRequests:
    """Made on Scrapy's loop, and then used on the browser's.

    A page may ask faster than its server answers, and Scrapy sends all that it was given, however late. So it is given
    only as many as it could send at once. The rest wait here, where they hold up no other page and can be dropped.
    """

    def __init__(self, crawler: Crawler, subresources: Subresources, own: list[SetCookies], *, is_shell: bool) -> None:
        self._own_cookies = own
        self._context = context = CrawlContext.of(crawler)
        self.deadline = Deadline(context.options.timeout)
        self._crawler, self._subresources, self._is_shell = crawler, subresources, is_shell
        self._scrapy_loop = asyncio.get_running_loop()
        self._slots = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(context.options.concurrency))
        self._document = _Document()
        self._reload_error: tuple[str, str] | None = None

    async def fetch(self, request: BrowserRequest, prepare: Callable[[], Awaitable[None]]) -> Fetched:
        """`prepare` runs first, with the request already counted as open."""
        document, key = self._document, RequestKey(request.url, request.method, request.body)
        document.open[request] = asyncio.get_running_loop().create_future()
        try:
            await prepare()
            sending = self._fetch_in_turn(request, document, is_poll=key in document.errors)
            fetched = await run_on(self._scrapy_loop, sending)
        finally:
            document.open.pop(request).set_result(None)
            document.slow.discard(request)
        document.answered.append(request)
        if request.type != "document":
            document.errors[key] = fetched.error if self._may_bring_links(request) else None
        return fetched

    def refuse(self, url: str, reason: str) -> None:
        if self._is_shell or url in self._context.scope:
            self._document.errors[RequestKey(url, "", b"")] = reason

    def refuse_stream(self, url: str) -> None:
        """A WebSocket or an event stream has no end, so Scrapy cannot fetch it."""
        self.refuse(re.sub("^ws", "http", url), "live connections are not opened")

    async def wait_for_answers(self, *, slow_ones_too: bool) -> list[BrowserRequest]:
        """Returns the requests that were answered since the last call."""
        document = self._document
        time_left = self.deadline.left if slow_ones_too else self.deadline.countdown(SLOW_SHARE)
        if awaited := [done for each, done in document.open.items() if slow_ones_too or each not in document.slow]:
            until = asyncio.FIRST_COMPLETED if slow_ones_too else asyncio.ALL_COMPLETED
            await wait_for(waiting := asyncio.create_task(asyncio.wait(awaited, return_when=until)), time_left)
            waiting.cancel()
            document.slow.update(each for each, done in document.open.items() if done in awaited)
        answered, document.answered = document.answered, []
        return answered

    @property
    def open_count(self) -> int:
        return len(self._document.open)

    def reloaded(self, request: BrowserRequest, fetched: Fetched) -> Reload:
        reload = reload_of(self._context.scope, request.url, fetched)
        self._reload_error = (request.url, reload.error) if reload.error else None
        return reload

    def replace_document(self) -> None:
        self.end()
        self._document = _Document()

    def end(self) -> None:
        self._document.is_gone = True
        self._scrapy_loop.call_soon_threadsafe(self._document.unsent.cancel)

    def problem(self) -> str | None:
        """Why the page may lack links."""
        errors = [(key.url, error) for key, error in self._document.errors.items() if error]
        late = filter(self._may_bring_links, self._document.open)
        errors += [(each.url, "it did not answer in time") for each in late]
        first = self._reload_error or min(errors, default=None)
        return "its scripts did not get {}: {}".format(*first) if first else None

    def _may_bring_links(self, request: BrowserRequest) -> bool:
        """Other hosts' scripts are mostly adverts and counters, unless the page has nothing without them."""
        if request.type == "xhr":
            return request.url in self._context.scope or "origin" in request.headers  # or it could not read the answer
        return request.type in ("document", "script") and (self._is_shell or request.url in self._context.scope)

    async def _fetch_in_turn(self, request: BrowserRequest, document: _Document, *, is_poll: bool) -> Fetched:
        host = urlsplit(request.url).hostname or ""
        with ExitStack() as slot:
            # A reload goes ahead of the requests that it will make needless.
            if not (request.type == "document" or self._subresources.has(request)):
                await self._slots[host].acquire()
                slot.callback(self._slots[host].release)
            if document.is_gone:
                return Fetched()
            self._allow_for_delay(host)
            subrequest = Subrequest(document.unsent, is_poll, on_backoff=slot.close)
            return await self._subresources.fetch(request, {SUBREQUEST: subrequest, OWN_COOKIES: self._own_cookies})

    def _allow_for_delay(self, host: str) -> None:
        """Time that a request spends queueing behind our own delay is not the page's fault."""
        delay, queued = slot_load(self._crawler, host)
        if spacing := max(self._context.hosts.limiter(host).spacing, delay):
            self.deadline.extend(spacing * (queued + 1))
