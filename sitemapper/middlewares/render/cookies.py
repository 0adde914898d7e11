"""One set of cookies for the crawl and the browser."""

import asyncio
import re
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, Cookie, Error
from scrapy import Request
from scrapy.http import Response

from sitemapper.compat.playwright import run_on
from sitemapper.middlewares.cookies import OfflineCookiesMiddleware
from sitemapper.middlewares.download.meta import OWN_COOKIES

_DOTLESS_HOST = re.compile(r"(localhost|\])\.local$")  # as http.cookiejar files localhost and IPv6 addresses


class CookieBridge:
    """For one page. It is made on Scrapy's loop, where the jar lives, and used on the browser's."""

    def __init__(self, middleware: OfflineCookiesMiddleware | None, response: Response) -> None:
        self._middleware = middleware
        self._scrapy_loop = asyncio.get_running_loop()
        self.own = self._middleware.cookies_of_page(response) if self._middleware else []
        self._known: dict[tuple[str, str, str], str] = {}

    async def to_browser(self, context: BrowserContext) -> None:
        if not (cookies := await run_on(self._scrapy_loop, self._read_jar())):
            return
        try:
            await context.add_cookies(cookies)
        except Error:
            for cookie in cookies:
                with suppress(Error):  # one that a browser would have refused from the server too
                    await context.add_cookies([cookie])

    async def from_browser(self, context: BrowserContext) -> None:
        if self._middleware:
            await run_on(self._scrapy_loop, self._keep_changed(self._middleware, await context.cookies()))

    async def _read_jar(self) -> list[Any]:
        cookies = []
        for cookie in self._middleware.cookies_with(self.own) if self._middleware else ():
            domain, value = _DOTLESS_HOST.sub(r"\1", cookie.domain), cookie.value or ""
            self._known[domain, cookie.path, cookie.name] = value
            flags = {"secure": cookie.secure, "httpOnly": cookie.has_nonstandard_attr("HttpOnly")}
            cookies.append({"name": cookie.name, "value": value, "domain": domain, "path": cookie.path, **flags})
        return cookies

    async def _keep_changed(self, middleware: OfflineCookiesMiddleware, cookies: list[Cookie]) -> None:
        """Only what the page changed, since other pages may have moved the rest on."""
        for cookie in cookies:
            domain, path, name, value = cookie["domain"], cookie["path"], cookie["name"], cookie["value"]
            if self._known.get((domain, path, name)) != value:
                self._known[domain, path, name] = value
                line = f"{name}={value}; Path={path}" + f"; Domain={domain}" * domain.startswith(".")
                url = f"{'https' if cookie['secure'] else 'http'}://{domain.lstrip('.')}/"
                response = Response(url, headers={"Set-Cookie": line + "; Secure" * cookie["secure"]})
                middleware.process_response(Request(url, meta={OWN_COOKIES: self.own}), response)
