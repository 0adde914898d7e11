"""Private and undocumented names of scrapy-playwright and Playwright."""

import asyncio
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

from playwright.async_api import Browser, BrowserType, Error, Page
from scrapy import Request, Spider
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy_playwright._loop import _ThreadedLoopAdapter
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

_Result = TypeVar("_Result")


class LazyProvider(PlaywrightBrowserProvider):  # type: ignore[misc]
    """The stock provider starts Playwright's driver with the crawl. This one waits until a page needs it."""

    _starting: asyncio.Task[None] | None = None

    async def start(self) -> None:
        pass

    async def driver(self) -> BrowserType:
        self._starting = self._starting or asyncio.create_task(super().start())
        await asyncio.shield(self._starting)
        browser_type: BrowserType = self.browser_type
        return browser_type

    @property
    def launch_options(self) -> dict[str, Any]:
        """What `launch_browser` will use. Which browser to launch is known only once the driver runs."""
        options: dict[str, Any] = self.config.launch_options
        return options

    async def launch_browser(self) -> Browser:
        await self.driver()
        browser: Browser = await super().launch_browser()
        return browser

    async def close(self) -> None:
        if self._starting:
            await self._starting
        await super().close()


class BrowserHandler(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Called directly, since as a DOWNLOAD_HANDLERS entry it would start a driver for each scheme."""

    def __init__(self, crawler: Crawler, launch_options: dict[str, Any], provider: type[LazyProvider]) -> None:
        super().__init__(crawler)
        # Both have settings, but those are frozen by now, and belong to any handler that the user has enabled.
        self.config.launch_options, self.browser_provider_cls = launch_options, provider
        self.config.target_closed_max_retries = 0  # its retry would go on in a page that we know nothing of

    def loop(self) -> asyncio.AbstractEventLoop:
        """Where Playwright's objects live. On Windows that is a second loop, in a thread of its own."""
        return _ThreadedLoopAdapter._loop if self.config.use_threaded_loop else asyncio.get_running_loop()

    async def load(self, request: Request) -> None:
        """`download_request` for a caller on `loop()`. Through that one, a second loop could not be cancelled."""
        await self._download_request(request)

    async def _create_page(self, request: Request, spider: Spider) -> Page:
        """For the sake of its statistics, the stock page has the driver send two objects for each of its requests."""
        page: Page = await super()._create_page(request, spider)
        page.remove_listener("request", self._increment_request_stats)
        page.remove_listener("response", self._increment_response_stats)
        return page

    async def close_context(self, name: str) -> None:
        """By name, since a load that fails or is cancelled early leaves no page to reach the context through."""
        if opened := self.context_wrappers.get(name):
            await opened.context.close()

    async def close(self) -> None:
        """The stock method also stops the second loop, which no later crawl in this process could start again."""
        await HTTP11DownloadHandler.close(self)
        await self._maybe_future_from_coro(self._close())


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, _Result]) -> _Result:
    """Crosses between Scrapy's loop and `BrowserHandler.loop()`. Cancelling the caller cancels the work."""
    if loop is asyncio.get_running_loop():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


def lost_its_document(error: Error) -> bool:
    """Whether a call failed because the page's document was replaced. Only the message tells."""
    return "Execution context was destroyed" in error.message


def own_shell_folder(chromium: str) -> Path | None:
    """Where Playwright installs its headless shell. It tells only the path of its full Chromium, which lies beside."""
    for folder in Path(chromium).parents:
        if folder.name.startswith("chromium-"):
            return folder.with_name(folder.name.replace("chromium", "chromium_headless_shell"))
    return None
