"""Finding Chromium, and starting it with no network of its own."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error
from playwright.sync_api import sync_playwright
from scrapy.settings import BaseSettings

from sitemapper.compat.playwright import LazyProvider, own_shell_folder
from sitemapper.model.errors import CrawlError

# The headless shell is Chromium without the user interface, and several times as fast.
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Scrapy answers each of a page's requests. All else (updates, prefetches, sockets) finds no host.
_NO_NETWORK = (
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # WebRTC needs no host name. The shell knows the first of these, and the full browser the second.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_SANDBOX_FAILURE = re.compile(r"sandboxing failed|(?:FATAL|ERROR):.*(?:sandbox|namespace|zygote)", re.IGNORECASE)
MAX_TMPDIR_LENGTH = 50  # Chromium makes a socket there, and dies if its path is over 104 bytes
_INSTALL_HINT = (
    "Run `playwright install chromium --only-shell`, install chromium-headless-shell, Chromium or Chrome, "
    "or set SITEMAPPER_BROWSER to one."
)
_SANDBOX_HINT = (
    "Allow user namespaces, or for a site that you trust turn the sandbox off with "
    """-s 'PLAYWRIGHT_LAUNCH_OPTIONS={"chromium_sandbox": false}'"""
)


def launch_options(settings: BaseSettings) -> dict[str, Any]:
    """Raises where there is no browser to launch."""
    options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    if named := settings["SITEMAPPER_BROWSER"] or options.get("executable_path"):
        options["executable_path"] = shutil.which(named)
        if not options["executable_path"]:
            raise CrawlError(f"render: there is no browser at {named}. {_INSTALL_HINT}")
    elif not _on_path(*_SHELLS, *_FULL_BROWSERS) and not _playwright_has_one():
        raise CrawlError(f"render: no browser was found. {_INSTALL_HINT}")
    options.setdefault("chromium_sandbox", sys.platform == "win32" or os.geteuid() != 0)  # it refuses to run as root
    if len(os.getenv("TMPDIR", "")) > MAX_TMPDIR_LENGTH:
        options.setdefault("env", os.environ | {"TMPDIR": "/tmp"})
    return options | {"args": [*options.get("args", ()), *_NO_NETWORK], "handle_sigint": False, "handle_sigterm": False}


def best_browser(own_chromium: str, *, headless: bool = True) -> str | None:
    """None leaves it to Playwright, which takes its own shell."""
    if headless and _has_own_shell(own_chromium):
        return None
    shells = _SHELLS if headless else ()
    return _on_path(*shells, own_chromium, *_FULL_BROWSERS)


def _on_path(*names: str) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def _has_own_shell(own_chromium: str) -> bool:
    folder = own_shell_folder(own_chromium)
    return folder is not None and any(folder.glob("*/*headless?shell*"))


def _playwright_has_one() -> bool:
    def ask() -> str:
        with sync_playwright() as playwright:
            return playwright.chromium.executable_path

    with ThreadPoolExecutor(1) as thread:  # the synchronous API refuses to run inside an event loop
        own_chromium = thread.submit(ask).result()
    return _has_own_shell(own_chromium) or Path(own_chromium).exists()


class ChromiumProvider(LazyProvider):
    async def launch_browser(self) -> Browser:
        options, own_chromium = self.launch_options, (await self.driver()).executable_path
        if not (options.get("executable_path") or options.get("channel")):
            options["executable_path"] = best_browser(own_chromium, headless=options.get("headless", True))
        try:
            return await super().launch_browser()
        except Error as error:
            if options["chromium_sandbox"] and _SANDBOX_FAILURE.search(error.message):
                raise CrawlError(f"render: the browser's sandbox did not start. {_SANDBOX_HINT}") from None
            fatal = re.search(r"(?:FATAL:\S+ |error while loading )(.+)", error.message)
            cause = fatal[1] if fatal else error.message.splitlines()[0]
            raise CrawlError(f"render: the browser did not start: {cause}") from None
