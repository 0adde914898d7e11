"""One page's requests, on their way from the browser to Scrapy."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from time import monotonic
from urllib.parse import urlsplit

from playwright.async_api import Request as BrowserRequest
from scrapy.crawler import Crawler

from sitemapper.compat.scrapy import slot_load
from sitemapper.parts import Parts
from sitemapper.render.deadline import Deadline
from sitemapper.render.loops import run_on
from sitemapper.render.subresources import Answer, Fetched, Subresources

_TYPES_THAT_BRING_LINKS = ("document", "script", "xhr", "fetch")

_Troubles = dict[str, str | None]  # by URL; a later answer replaces an earlier


@dataclass
class _Document:
    """A page has a new one after each reload."""

    is_gone: bool = False
    troubles: _Troubles = field(default_factory=dict)
    last_awaited: tuple[str, float] | None = None  # the URL, and when it was asked for


class PageRequests:
    """Made on Scrapy's loop, and then used on the browser's.

    A page may ask faster than its server answers, and Scrapy sends all that it was given, however late. So it is given
    only as many as it could send at once. The rest wait here, where they hold up no other page and can be dropped.
    """

    def __init__(self, crawler: Crawler, subresources: Subresources) -> None:
        parts = Parts.of(crawler)
        self.deadline = Deadline(parts.options.timeout)
        self._crawler, self._subresources, self._scope, self._hosts = crawler, subresources, parts.scope, parts.hosts
        self._scrapy_loop = asyncio.get_running_loop()
        self._turns: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(parts.options.concurrency)
        )
        self._document = _Document()
        self._document_of: dict[BrowserRequest, _Document] = {}
        self._reload_troubles: _Troubles = {}
        # The page's time runs out before a request's does. A poll that has only just begun is no trouble.
        self._overdue_after = parts.options.timeout / 5

    def began(self, asked: BrowserRequest) -> None:
        """By the time that a request is routed, the document that made it may have been replaced."""
        self._document_of[asked] = self._document

    def is_wanted(self, asked: BrowserRequest) -> bool:
        return not self._document_of.setdefault(asked, self._document).is_gone

    async def fetch(self, asked: BrowserRequest, *, is_awaited: bool) -> Answer | None:
        if not self.is_wanted(asked):
            return None
        # Other hosts' failures are mostly those of adverts and counters.
        if asked.url not in self._scope or asked.resource_type not in _TYPES_THAT_BRING_LINKS:
            return (await run_on(self._scrapy_loop, self._fetch_in_turn(asked))).answer
        document = self._document_of[asked]
        if is_awaited:
            document.last_awaited = asked.url, monotonic()
        troubles = self._reload_troubles if asked.is_navigation_request() else document.troubles
        overdue = asyncio.get_running_loop().call_later(
            self._overdue_after, troubles.update, {asked.url: "it did not answer in time"}
        )
        try:
            answer, troubles[asked.url] = await run_on(self._scrapy_loop, self._fetch_in_turn(asked))
        finally:
            overdue.cancel()
        return answer

    def replace_document(self) -> None:
        self.end()
        self._document = _Document()

    def end(self) -> None:
        self._document.is_gone = True

    def problem(self, *, has_settled: bool) -> str | None:
        """Why the page may lack links."""
        for url, why in sorted((self._document.troubles | self._reload_troubles).items()):
            if why:
                return f"its scripts did not get {url}: {why}"
        if not has_settled and self._document.last_awaited:
            url, asked_at = self._document.last_awaited
            if monotonic() - asked_at < self._overdue_after:
                return f"its time ran out while it was still loading {url}"
        return None

    async def _fetch_in_turn(self, asked: BrowserRequest) -> Fetched:
        host = urlsplit(asked.url).hostname or ""
        # A reload goes ahead of the requests that it will make needless.
        if asked.is_navigation_request() or self._subresources.has(asked):
            return await self._download(asked, host)
        async with self._turns[host]:
            return await self._download(asked, host) if self.is_wanted(asked) else Fetched()

    async def _download(self, asked: BrowserRequest, host: str) -> Fetched:
        # Time that a request spends queueing behind our own delay is not the page's fault.
        delay, queued = slot_load(self._crawler, host)
        if spacing := max(self._hosts.gate(host).spacing, delay):
            self.deadline.extend(spacing * (queued + 1))
        return await self._subresources.fetch(asked)
