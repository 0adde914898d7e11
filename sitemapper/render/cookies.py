"""One set of cookies for the crawl and the browser."""

from typing import Any

from playwright.async_api import BrowserContext, Error
from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response


class CookieBridge:
    def __init__(self, middleware: CookiesMiddleware | None, context: BrowserContext) -> None:
        self._middleware, self._context = middleware, context
        self._known: dict[tuple[str, str, str], str] = {}

    async def to_browser(self) -> None:
        for cookie in list(self._middleware.jars[None]) if self._middleware else ():
            # http.cookiejar files a dotless host as host.local.
            domain = cookie.domain.replace("localhost.local", "localhost")
            shared: Any = {"name": cookie.name, "value": cookie.value or "", "domain": domain, "path": cookie.path}
            shared |= {"secure": cookie.secure, "httpOnly": cookie.has_nonstandard_attr("HttpOnly")}
            self._known[domain, cookie.path, cookie.name] = shared["value"]
            try:
                await self._context.add_cookies([shared])
            except Error:
                continue  # one that a browser would have refused from the server too

    async def from_browser(self) -> None:
        """Only what the page changed, since other pages may have moved the rest on."""
        if not self._middleware:
            return
        for cookie in await self._context.cookies():
            domain, path, name, value = cookie["domain"], cookie["path"], cookie["name"], cookie["value"]
            if self._known.get((domain, path, name)) != value:
                self._known[domain, path, name] = value
                line = f"{name}={value}; Path={path}" + f"; Domain={domain}" * domain.startswith(".")
                url = f"{'https' if cookie['secure'] else 'http'}://{domain.lstrip('.')}/"
                response = Response(url, headers={"Set-Cookie": line + "; Secure" * cookie["secure"]})
                self._middleware.process_response(Request(url), response)
