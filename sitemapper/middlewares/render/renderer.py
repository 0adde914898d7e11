"""Rendering a response, on scrapy-playwright."""

import asyncio
import html
import os
import re
from contextlib import suppress
from functools import partial

from playwright.async_api import Error
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.compat.playwright import BrowserHandler, run_on
from sitemapper.extract.document import Document
from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.cookies import OfflineCookiesMiddleware
from sitemapper.middlewares.download.pages import Rendering
from sitemapper.middlewares.render.browser import ChromiumProvider, launch_options
from sitemapper.middlewares.render.cookies import CookieBridge
from sitemapper.middlewares.render.navigations import Downloads, has_moved
from sitemapper.middlewares.render.page_load import LoadedPage, PageLoad
from sitemapper.middlewares.render.page_requests import PageRequests
from sitemapper.middlewares.render.subresources import Subresources
from sitemapper.middlewares.render.tab import CLOSE_TIMEOUT, Tabs
from sitemapper.model import urls

_TABS_PER_CORE = 4  # a page spends most of its time waiting to be quiet
_LINKS = "a[href], area[href]"


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        context = CrawlContext.of(crawler)
        self._crawler, self._options, self._scope = crawler, context.options, context.scope
        self._handler = BrowserHandler(crawler, launch_options(crawler.settings), ChromiumProvider)
        max_tabs = min(self._options.concurrency, _TABS_PER_CORE * (os.cpu_count() or 1))
        self._tabs = Tabs(self._handler, self._options.user_agent, max_tabs)
        self._subresources = Subresources(crawler, self._scope)
        self._downloads = Downloads(crawler, self._may_request)

    async def render(self, response: Response, plain: Document, refreshes_to: str | None) -> Rendering:
        """Raises TimeoutError, or Playwright's Error."""
        show = partial(self._show, response, plain, refreshes_to)
        loaded = await show(holds_navigations=False)
        if loaded.markup is None and await self._downloads.keeps_page(loaded.url):
            loaded = await show(holds_navigations=True)
        if loaded.markup is None or has_moved(self._scope, plain.url, loaded.url):
            return Rendering(navigated_to=loaded.url)
        downloads = [url for url in loaded.held if url.startswith(urls.WEB_SCHEMES) and url != refreshes_to]
        for url in downloads:
            if has_moved(self._scope, plain.url, url) and not await self._downloads.keeps_page(url):
                return Rendering(navigated_to=url)
        # As links, these are visited and checked.
        targets = dict.fromkeys([*downloads, *(url for url in loaded.later_targets if url != refreshes_to)])
        links = "".join(f'<a href="{url}">{url}</a>' for url in map(html.escape, targets))
        if not loaded.parsed_whole:
            links = _unparsed_links(plain, Document(plain.url, loaded.markup)) + links
        return Rendering(Document(plain.url, loaded.markup + links, plain.encoding), problem=loaded.problem)

    async def close(self) -> None:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._handler.close(), CLOSE_TIMEOUT)

    async def _show(
        self, response: Response, plain: Document, refreshes_to: str | None, *, holds_navigations: bool
    ) -> LoadedPage:
        async def attempt() -> LoadedPage:
            cookies = CookieBridge(self._crawler.get_downloader_middleware(OfflineCookiesMiddleware), response)
            requests = PageRequests(self._crawler, self._subresources, cookies.own, is_shell=plain.is_empty_shell())
            load = PageLoad(response, plain, requests, cookies, refreshes_to, holds_navigations=holds_navigations)
            return await run_on(self._handler.loop(), self._tabs.show(load))

        try:
            return await attempt()
        except Error:  # another page may have brought the browser down
            return await attempt()

    def _may_request(self, url: str) -> bool:
        """Whether the crawl would go there. robots.txt and unsafe URLs are left to their middlewares."""
        url, include, exclude = self._scope.normalize(url), self._options.include, self._options.exclude
        if url not in self._scope or self._any_match(exclude, url):
            return False
        return not include or self._any_match(include, url)

    def _any_match(self, patterns: tuple[str, ...], url: str) -> bool:
        return any(self._scope.matches(re.compile(pattern), url) for pattern in patterns)


def _unparsed_links(plain: Document, rendered: Document) -> str:
    """The markup of the plain HTML's links that the browser did not get to."""
    kept = {link.attributes["href"] for link in rendered.select(_LINKS)}
    return "".join(link.html or "" for link in plain.select(_LINKS) if link.attributes["href"] not in kept)
