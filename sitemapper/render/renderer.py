"""Rendering a response, on scrapy-playwright."""

import asyncio
import itertools
import os
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from sitemapper import urls
from sitemapper.crawl import Crawl
from sitemapper.download.hosts import Hosts
from sitemapper.download.pages import Rendering
from sitemapper.extract.document import Document
from sitemapper.render.browser import LazyProvider, launch_options
from sitemapper.render.subresources import Answer, Subresources
from sitemapper.render.tab import Tab

_CLOSING_TIME = 5


class Renderer:
    """Each page gets a browser context of its own: none depends on another, and closing it frees all it held."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._crawl = crawler, Crawl.of(crawler)
        options = launch_options(crawler.settings)
        # One handler, called directly. As a DOWNLOAD_HANDLERS entry it would start a driver for each scheme.
        self._handler = build_from_crawler(ScrapyPlaywrightDownloadHandler, crawler)
        self._handler.config.launch_options, self._handler.browser_provider_cls = options, LazyProvider
        self._handler.config.target_closed_max_retries = 0  # its retry would reuse a spent Tab
        self._subresources = Subresources(crawler)
        self._tabs = asyncio.Semaphore(min(self._crawl.options.concurrency, 2 * (os.cpu_count() or 1)))
        self._names = map("page-{}".format, itertools.count())

    async def render(self, response: Response, plain: Document, refreshes_to: str | None) -> Rendering:
        """Raises TimeoutError, or Playwright's Error."""
        async with self._tabs:
            try:
                return await self._attempt(response, plain, refreshes_to)
            except Error:  # another page may have brought the browser down
                return await self._attempt(response, plain, refreshes_to)

    async def close(self) -> None:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._handler.close(), _CLOSING_TIME)

    async def _attempt(self, response: Response, plain: Document, refreshes_to: str | None) -> Rendering:
        name, timeout = next(self._names), self._crawl.options.timeout
        deadline = monotonic() + timeout

        def allow_for_politeness(url: str) -> None:
            """Time that a request spends queueing behind our own delay is not the page's fault."""
            nonlocal deadline
            host = urlsplit(url).hostname or ""
            slot = self._crawler.engine.downloader.slots.get(host)
            spacing = max(Hosts.of(self._crawler).gate(host).spacing, slot.delay if slot else 0)
            if deadline - monotonic() < timeout:
                deadline += spacing * (len(slot.active) + 1 if slot else 1)

        answer = Answer.of(response)
        answer.headers["content-type"] = f"{'application/xhtml+xml' if plain.is_xhtml else 'text/html'}; charset=utf-8"
        answer.headers.pop("set-cookie", None)
        answer.headers.pop("content-disposition", None)
        cookies = self._crawler.get_downloader_middleware(CookiesMiddleware)
        tab = Tab(
            answer._replace(body=plain.markup.encode()),
            self._subresources,
            cookies,
            refreshes_to=refreshes_to,
            on_request=allow_for_politeness,
        )
        work = asyncio.create_task(self._load(plain.url, name, tab, lambda: deadline - min(1, timeout / 5)))
        either: list[asyncio.Future[Any]] = [work, tab.navigation]
        try:
            while not (work.done() or tab.navigation.done()):
                if (left := deadline - monotonic()) <= 0:
                    raise TimeoutError
                await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)
            url, markup = (tab.navigation.result(), None) if tab.navigation.done() else work.result()
            await tab.keep_cookies()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
            await self._close_context(name)
        if markup is None or self._has_moved(plain.url, url):
            return Rendering(navigated_to=url)
        return Rendering(Document(plain.url, markup, plain.encoding))

    async def _load(self, url: str, name: str, tab: Tab, deadline: Callable[[], float]) -> tuple[str, str]:
        context = {
            "user_agent": self._crawl.options.user_agent,
            "service_workers": "block",
            "accept_downloads": False,
            "bypass_csp": True,
            "viewport": {"width": 1280, "height": 1600},
        }
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context": name,
            "playwright_context_kwargs": context,
            "playwright_include_page": True,
            "playwright_page_init_callback": tab.prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
        }
        await self._handler.download_request(Request(url, meta=meta))
        return await tab.settled(deadline)

    def _has_moved(self, url: str, now_at: str) -> bool:
        """A router's move to another path or route is a redirect. State kept in the query is not."""

        def place(of: str) -> tuple[str, str]:
            normal = self._crawl.scope.normalize(of)
            return urls.without_query(normal), urls.without_query(normal.partition("#")[2])

        return now_at.startswith(urls.WEB_SCHEMES) and place(url) != place(now_at)

    async def _close_context(self, name: str) -> None:
        if opened := self._handler.context_wrappers.get(name):
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(opened.context.close(), _CLOSING_TIME)
