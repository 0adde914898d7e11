"""One page in the browser, from its plain response to its settled DOM."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import resources
from time import monotonic

from playwright.async_api import Error, Page, Route
from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

from sitemapper import urls
from sitemapper.render.cookies import CookieBridge
from sitemapper.render.subresources import Answer, Subresources

_WATCH = resources.files(__package__).joinpath("watch.js").read_text("utf-8")
_LOADED_TYPES = frozenset({"script", "stylesheet", "xhr", "fetch", "other"})
_POLL = 0.05
_QUIET = 0.2  # with no request, timer or change
_RESTLESS = 3.0  # with no new link, on a page that polls or animates for ever
_MOST_SCROLLS = 10
_MOST_RELOADS = 2


class Tab:
    def __init__(
        self,
        plain: Answer,
        subresources: Subresources,
        cookies: CookiesMiddleware | None,
        *,
        refreshes_to: str | None,
        on_request: Callable[[str], None],
    ) -> None:
        self._plain: Answer | None = plain
        self._subresources, self._cookie_middleware = subresources, cookies
        self._refreshes_to, self._on_request = refreshes_to, on_request
        self._asked_for: set[tuple[str, bytes | None]] = set()
        self._awaited = self._reloads = 0
        self._last_answer = monotonic()
        self.navigation: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def prepare(self, page: Page, request: Request) -> None:
        self._page, self._url = page, request.url.partition("#")[0]
        self._cookies = CookieBridge(self._cookie_middleware, page.context)
        await asyncio.gather(page.add_init_script(_WATCH), page.route("**", self._route), self._cookies.to_browser())

    async def settled(self, deadline: Callable[[], float]) -> tuple[str, str]:
        """The page's URL and markup. One that is still busy near the deadline is taken as it is."""
        seen: dict[str, int] = {}
        last_change = last_new_link = monotonic()
        scrolls = scrolled_height = 0
        while monotonic() < deadline():
            state, now = await self._page.evaluate("__sitemapper.state()"), monotonic()
            if state["changes"] != seen.get("changes"):
                last_change = now
            if state["links"] != seen.get("links") or self._awaited or not state["loaded"]:
                last_change = last_new_link = now
            seen = state
            quiet = not state["pending"] and now - max(last_change, self._last_answer) >= _QUIET
            if quiet or now - last_new_link >= _RESTLESS:
                if state["height"] <= scrolled_height or scrolls == _MOST_SCROLLS:
                    break
                await self._page.evaluate("__sitemapper.scroll()")  # for what loads when it comes into view
                scrolls, scrolled_height = scrolls + 1, state["height"]
                last_change = last_new_link = monotonic()
            await asyncio.sleep(_POLL)
        if not seen.get("loaded"):
            raise TimeoutError
        read = await self._page.evaluate("__sitemapper.read()")
        return read["url"], read["markup"].encode(errors="replace").decode()

    async def keep_cookies(self) -> None:
        await self._cookies.from_browser()

    async def _route(self, route: Route) -> None:
        with suppress(Error):  # the page has been closed
            if answer := await self._answer(route):
                await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)
            else:
                await route.abort("aborted")  # the one error that leaves the page in place

    async def _answer(self, route: Route) -> Answer | None:
        asked = route.request
        if not asked.url.startswith(urls.WEB_SCHEMES):
            return None
        if not asked.is_navigation_request():
            return await self._fetch(route) if asked.resource_type in _LOADED_TYPES else None
        if asked.frame.parent_frame or asked.method != "GET":
            return None  # a frame is a link, with a visit of its own
        if plain := self._plain:
            self._plain = None
            return plain
        if asked.url.partition("#")[0] == self._url:
            self._reloads += 1
            return await self._fetch(route) if self._reloads <= _MOST_RELOADS else None
        if asked.url != self._refreshes_to and not self.navigation.done():
            self.navigation.set_result(asked.url)
        return None

    async def _fetch(self, route: Route) -> Answer | None:
        asked = route.request
        key = urls.without_query(asked.url) if len(self._asked_for) > 100 else asked.url, asked.post_data_buffer
        is_new = key not in self._asked_for  # a page that polls never has all its answers
        self._asked_for.add(key)
        self._awaited += is_new
        try:
            if asked.resource_type in ("xhr", "fetch", "document"):
                await self._cookies.from_browser()
            self._on_request(asked.url)
            return await self._subresources.fetch(asked)
        finally:
            self._awaited -= is_new
            self._last_answer = monotonic()
