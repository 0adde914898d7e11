"""Finding Chromium, and starting it with no network of its own."""

import asyncio
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error
from playwright.sync_api import sync_playwright
from scrapy.settings import BaseSettings
from scrapy_playwright.provider import PlaywrightBrowserProvider

from sitemapper.errors import CrawlError

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Scrapy answers each of a page's requests. All else (updates, prefetches, sockets) finds no host.
_NO_NETWORK = ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND")
_LONGEST_TMPDIR = 50  # Chromium makes a socket there, and dies if its path is over 104 bytes
_HOW_TO_GET_ONE = "Run `playwright install chromium`, install Chromium or Chrome, or set SITEMAPPER_BROWSER to one."


def launch_options(settings: BaseSettings) -> dict[str, Any]:
    """Raises where there is no browser to launch."""
    options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    if named := settings["SITEMAPPER_BROWSER"] or options.get("executable_path"):
        options["executable_path"] = shutil.which(named)
        if not options["executable_path"]:
            raise CrawlError(f"render: there is no browser at {named}. {_HOW_TO_GET_ONE}")
    elif not _on_path() and not _playwright_has_one():
        raise CrawlError(f"render: no browser was found. {_HOW_TO_GET_ONE}")
    if len(os.getenv("TMPDIR", "")) > _LONGEST_TMPDIR:
        options.setdefault("env", os.environ | {"TMPDIR": "/tmp"})
    return options | {"args": [*options.get("args", ()), *_NO_NETWORK], "handle_sigint": False, "handle_sigterm": False}


def _on_path() -> str | None:
    return next(filter(None, map(shutil.which, _ON_PATH)), None)


def _playwright_has_one() -> bool:
    def ask() -> bool:
        with sync_playwright() as playwright:
            return Path(playwright.chromium.executable_path).exists()

    with ThreadPoolExecutor(1) as thread:  # the synchronous API refuses to run inside an event loop
        return thread.submit(ask).result()


class LazyProvider(PlaywrightBrowserProvider):  # type: ignore[misc]
    """Starts Playwright's driver with the first page that needs it, which `auto` may never meet."""

    async def start(self) -> None:
        self._starting: asyncio.Task[None] | None = None

    async def launch_browser(self) -> Browser:
        self._starting = self._starting or asyncio.create_task(super().start())
        await asyncio.shield(self._starting)
        options = self.config.launch_options
        if "executable_path" not in options and not Path(self.browser_type.executable_path).exists():
            options["executable_path"] = _on_path()
        try:
            browser: Browser = await super().launch_browser()
        except Error as error:
            last_words = re.search(r"(?:FATAL:\S+ |error while loading )(.+)", error.message)
            cause = last_words[1] if last_words else error.message.splitlines()[0]
            raise CrawlError(f"render: the browser did not start: {cause}") from None
        return browser

    async def close(self) -> None:
        if self._starting:
            await self._starting
        await super().close()
