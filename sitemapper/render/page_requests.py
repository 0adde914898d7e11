"""One page's requests, on their way from the browser to Scrapy."""

import asyncio
from collections import defaultdict
from urllib.parse import urlsplit

from playwright.async_api import Request as BrowserRequest
from scrapy.crawler import Crawler

from sitemapper.compat.scrapy import slot_load
from sitemapper.parts import Parts
from sitemapper.render.deadline import Deadline
from sitemapper.render.loops import run_on
from sitemapper.render.subresources import Answer, Fetched, Subresources

_TYPES_THAT_BRING_LINKS = ("document", "script", "xhr", "fetch")


class PageRequests:
    """Made on Scrapy's loop, and callable from the browser's.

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
        self._documents_gone = 0
        self._troubles: dict[str, str | None] = {}  # by URL; a later answer replaces an earlier
        # The page's time runs out before a request's does. A poll that has only just begun is no trouble.
        self._overdue_after = parts.options.timeout / 5

    async def fetch(self, asked: BrowserRequest) -> Answer | None:
        return await run_on(self._scrapy_loop, self._fetch_noting_trouble(asked))

    def drop_waiting(self) -> None:
        """The document that asked has gone."""
        self._documents_gone += 1

    def problem(self) -> str | None:
        """Why the page may lack links."""
        problems = (f"its scripts did not get {url}: {why}" for url, why in sorted(self._troubles.items()) if why)
        return next(problems, None)

    async def _fetch_noting_trouble(self, asked: BrowserRequest) -> Answer | None:
        # Other hosts' failures are mostly those of adverts and counters.
        if asked.url not in self._scope or asked.resource_type not in _TYPES_THAT_BRING_LINKS:
            return (await self._fetch_in_turn(asked)).answer
        overdue = self._scrapy_loop.call_later(
            self._overdue_after, self._troubles.update, {asked.url: "it did not answer in time"}
        )
        try:
            answer, self._troubles[asked.url] = await self._fetch_in_turn(asked)
        finally:
            overdue.cancel()
        return answer

    async def _fetch_in_turn(self, asked: BrowserRequest) -> Fetched:
        host, gone_before = urlsplit(asked.url).hostname or "", self._documents_gone
        if asked.is_navigation_request():  # a reload does not wait for the document that it replaces
            return await self._download(asked, host)
        async with self._turns[host]:
            return await self._download(asked, host) if self._documents_gone == gone_before else Fetched()

    async def _download(self, asked: BrowserRequest, host: str) -> Fetched:
        # Time that a request spends queueing behind our own delay is not the page's fault.
        delay, queued = slot_load(self._crawler, host)
        self.deadline.extend(max(self._hosts.gate(host).spacing, delay) * (queued + 1))
        return await self._subresources.fetch(asked)
