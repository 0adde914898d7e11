"""Tabs that show one page after another, and let none see what another left."""

import asyncio
import itertools
import logging
from contextlib import suppress
from importlib import resources
from typing import Any

from playwright.async_api import Error, Page, WebSocket
from scrapy import Request

from sitemapper.compat.playwright import BrowserHandler
from sitemapper.middlewares.render.interception import BrowserRequest, BrowserResponse, Interceptor
from sitemapper.middlewares.render.page_load import SYNC_URL, LoadedPage, PageLoad
from sitemapper.model import urls

logger = logging.getLogger(__name__)

CLOSE_TIMEOUT = 5
MAX_PAGES = 200  # Playwright keeps a record of each request until its context closes
MAX_HEAP_BYTES = 128 * 2**20

# It reaches no server. It tells scripts/visit.js, before anything is parsed, that the page needs no layout.
_INERT_REFERER = "http://inert.sitemapper.invalid/"
_SOURCES = "".join(
    resources.files(__package__).joinpath("scripts", f"{name}.js").read_text("utf-8")
    for name in ("clock", "dom", "waiting", "scrolling", "visit")
)
_SCRIPT = f"((SYNC_URL, INERT_REFERER) => {{ {_SOURCES} }})({SYNC_URL!r}, {_INERT_REFERER!r})"
_VISIT: dict[str, Any] = {"wait_until": "commit", "timeout": 0}
_INERT_VISIT = _VISIT | {"wait_until": "domcontentloaded", "referer": _INERT_REFERER}


class Tab:
    """In a context of its own, since the tabs of one context share their storage. Used on the browser's loop."""

    def __init__(self, handler: BrowserHandler, name: str, user_agent: str) -> None:
        self._handler, self._name, self._user_agent = handler, name, user_agent
        self._page: Page | None = None
        self._load: PageLoad | None = None
        self._pages_shown = 0

    async def show(self, load: PageLoad) -> LoadedPage:
        """Raises TimeoutError, or Playwright's Error. After either the tab must be closed."""
        reading, leaving = asyncio.create_task(self._read(load)), asyncio.create_task(load.left.wait())
        try:
            while not (reading.done() or load.navigated_to):
                if (left := load.deadline.left()) <= 0:
                    raise TimeoutError
                await asyncio.wait([reading, leaving], timeout=left, return_when=asyncio.FIRST_COMPLETED)
            loaded = LoadedPage(load.navigated_to) if load.navigated_to else reading.result()
            await load.keep_cookies()
            return loaded
        finally:
            load.requests.end()
            reading.cancel()
            leaving.cancel()
            await asyncio.gather(reading, leaving, return_exceptions=True)

    async def clear_after(self, load: PageLoad) -> bool:
        """Whether the tab can be reused for another page."""
        self._pages_shown += 1
        if self._pages_shown >= MAX_PAGES or load.holds_navigations:
            return False
        if load.is_inert:
            return True
        if self._page and len(self._page.context.pages) > 1:
            return False  # a pop-up goes with the context
        try:
            async with asyncio.timeout(CLOSE_TIMEOUT):
                await self._clear(load.url)
                heap = await self._devtools.send("Runtime.getHeapUsage")
        except (Error, TimeoutError) as error:
            logger.debug("The tab of %s is replaced: %r", load.url, error)
            return False
        return bool(heap["usedSize"] + heap.get("backingStorageSize", 0) < MAX_HEAP_BYTES)

    async def close(self) -> None:
        self._load = None
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._handler.close_context(self._name), CLOSE_TIMEOUT)

    async def _read(self, load: PageLoad) -> LoadedPage:
        if self._load and not load.is_inert:
            await self._clear(self._load.url)  # an inert page is still there, and in the history
        self._load = load
        goto_options = _INERT_VISIT if load.is_inert else _VISIT
        try:
            if self._page:  # the handler would set up its routes anew, and copy markup that has not settled
                await load.prepare(self._page)
                await self._page.goto(load.url, **goto_options)
            else:
                await self._open(load, goto_options)
        except Error:
            if not load.reloads:  # the handler reads the page too, and fails on one that is reloading
                raise
        return await load.read()

    async def _open(self, load: PageLoad, goto_options: dict[str, Any]) -> None:
        async def prepare(page: Page, request: Request) -> None:
            await self._set_up(page)
            await load.prepare(page)

        context = {
            "user_agent": self._user_agent,
            "service_workers": "block",
            "accept_downloads": False,
            "bypass_csp": True,
            "viewport": {"width": 1280, "height": 1600},
        }
        meta: dict[str, Any] = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context": self._name,
            "playwright_context_kwargs": context,
            "playwright_include_page": True,
            "playwright_page_init_callback": prepare,
            "playwright_page_goto_kwargs": dict(goto_options),
        }
        await self._handler.load(Request(load.url, meta=meta))

    async def _set_up(self, page: Page) -> None:
        self._page = page
        page.on("websocket", self._on_websocket)
        self._devtools = await page.context.new_cdp_session(page)
        self._devtools.on("Page.frameNavigated", self._on_navigated)  # Playwright's event also fires for pushState
        await asyncio.gather(
            page.unroute_all(),  # the handler's
            page.add_init_script(_SCRIPT),
            Interceptor(self._devtools, self._respond).start(),
            self._devtools.send("Page.enable"),
        )

    async def _clear(self, url: str) -> None:
        """The page must be gone first, or it could store something on its way out."""
        assert self._page
        self._load = None
        async with self._page.expect_navigation(url="about:blank", timeout=0):
            # Opened by the page itself, the blank one has the page's origin, and so reaches its sessionStorage.
            await self._devtools.send("Runtime.evaluate", {"expression": "__sitemapper.leave()"})
        await asyncio.gather(
            self._page.evaluate("window.name = ''; sessionStorage.clear(); localStorage.clear()"),
            self._devtools.send("Storage.clearDataForOrigin", {"origin": urls.origin(url), "storageTypes": "all"}),
            self._page.context.clear_cookies(),
        )
        await self._devtools.send("Page.resetNavigationHistory")  # refused just after a navigation

    async def _respond(self, request: BrowserRequest) -> BrowserResponse | None:
        return await self._load.respond(request) if self._load else None

    def _on_websocket(self, socket: WebSocket) -> None:
        if self._load:
            self._load.requests.refuse_stream(socket.url)

    def _on_navigated(self, event: dict[str, Any]) -> None:
        if self._load and "parentId" not in event["frame"]:
            self._load.has_new_document()


class Tabs:
    """The open tabs. Opening one costs several times as much as showing a page in it."""

    def __init__(self, handler: BrowserHandler, user_agent: str, max_tabs: int) -> None:
        self._handler, self._user_agent = handler, user_agent
        self._slots = asyncio.Semaphore(max_tabs)
        self._idle: list[Tab] = []
        self._names = map("tab-{}".format, itertools.count())

    async def show(self, load: PageLoad) -> LoadedPage:
        async with self._slots:
            tab = self._idle.pop() if self._idle else Tab(self._handler, next(self._names), self._user_agent)
            is_reusable = False
            try:
                load.deadline.restart()
                loaded = await tab.show(load)
                is_reusable = await tab.clear_after(load)
                return loaded
            except Error:
                # The browser may have died, and a second try must not meet another of its tabs.
                idle, self._idle = self._idle, []
                await asyncio.gather(*(each.close() for each in idle))
                raise
            finally:
                if is_reusable:
                    self._idle.append(tab)
                else:
                    await tab.close()
