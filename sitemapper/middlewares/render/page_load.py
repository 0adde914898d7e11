"""One page in the browser, from its plain response to its settled DOM."""

import asyncio
import json
import re
from typing import Any, NamedTuple

from playwright.async_api import Error, Page
from scrapy.http import Response

from sitemapper.compat.playwright import lost_its_document
from sitemapper.extract.document import Document
from sitemapper.middlewares.render.cookies import CookieBridge
from sitemapper.middlewares.render.deadline import wait_for
from sitemapper.middlewares.render.interception import BrowserRequest, BrowserResponse
from sitemapper.middlewares.render.page_requests import PageRequests
from sitemapper.middlewares.render.subresources import Fetched
from sitemapper.model import urls

_LOADED_TYPES = frozenset({"script", "stylesheet", "xhr", "other"})
SYNC_URL = "https://sitemapper.invalid/"  # see scripts/waiting.js
MAX_RELOADS = 2
# Given in place of each image, since scripts wait for one to load, or remove what holds one that failed.
_BLANK_IMAGE = BrowserResponse(
    200,
    {"content-type": "image/gif", "cache-control": "max-age=31536000"},
    b"GIF89a\x10\0\x09\0\x80\0\0\0\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
)
_CLOSED_SHADOW_ROOT = re.compile(r"""(<template\s[^<>]*?shadowrootmode\s*=\s*["']?)closed""", re.IGNORECASE)
# Handlers such as onload, XHTML's prefixed scripts, and what brings in a document that may have scripts.
_OTHER_CODE = re.compile(
    r"""[\s/"']on[a-z]+\s*=|:script|<(?:i?frame|object|embed|\?xml-stylesheet)|http-equiv\W+refresh""", re.IGNORECASE
)


def may_run_script(document: Document) -> bool:
    """Errs towards yes."""
    types = (node.attributes.get("type") or "" for node in document.select("script"))
    return any("json" not in each for each in types) or bool(_OTHER_CODE.search(document.markup))


class LoadedPage(NamedTuple):
    """`markup` is None where the page left for `url`. `held` has the navigations that it was kept from."""

    url: str
    markup: str | None = None
    held: tuple[str, ...] = ()
    later_targets: tuple[str, ...] = ()  # where it would have gone after it had been on show for a while
    parsed_whole: bool = True  # Chromium stops parsing at a form's submission or a move to mailto:, yet stays
    problem: str | None = None  # why it may lack links


class PageLoad:
    """Made on Scrapy's loop, and then used on the browser's."""

    def __init__(
        self,
        response: Response,
        plain: Document,
        requests: PageRequests,
        cookies: CookieBridge,
        refreshes_to: str | None,
        *,
        holds_navigations: bool,
    ) -> None:
        self.url, self.deadline, self.holds_navigations = plain.url, requests.deadline, holds_navigations
        # Such a page is whole once it is parsed, needs nothing fetched, and leaves nothing behind in its tab.
        self.is_inert = not (may_run_script(plain) or refreshes_to or "#" in plain.url)
        self.navigated_to: str | None = None
        self.left = asyncio.Event()
        self._plain: BrowserResponse | None = _as_utf8(response, plain)
        self.requests, self._cookies, self._refreshes_to = requests, cookies, refreshes_to
        self.reloads = 0
        self._is_being_replaced = False

    async def prepare(self, page: Page) -> None:
        self._page = page
        if not self.is_inert:
            await self._cookies.to_browser(page.context)
        if self.holds_navigations:
            await page.add_init_script("__sitemapper.holdNavigations()")

    async def read(self) -> LoadedPage:
        """A page that is still busy near the deadline is taken as it is."""
        read = await self._read_last_document()
        if not (read["loaded"] or self.is_inert):
            raise TimeoutError
        if not read["url"].startswith(urls.WEB_SCHEMES):
            raise Error(f"the page left for {read['url']}")
        markup = read["markup"].encode(errors="replace").decode()
        problem = None if self.is_inert else self.requests.problem() or read["problem"]
        held, later_targets = tuple(read["held"]), tuple(read["laterTargets"])
        return LoadedPage(read["url"], markup, held, later_targets, read["parsedWhole"], problem)

    async def keep_cookies(self) -> None:
        if not self.is_inert:
            await self._cookies.from_browser(self._page.context)

    async def respond(self, request: BrowserRequest) -> BrowserResponse | None:
        """None for what the page may not have."""
        if not request.url.startswith(urls.WEB_SCHEMES):
            return None
        if request.url.startswith(SYNC_URL):
            return await self._sync(slow_ones_too=request.url != SYNC_URL)
        if request.headers.get("accept") == "text/event-stream":
            self.requests.refuse_stream(request.url)
            return None
        if request.type == "image" and not self.is_inert:
            return _BLANK_IMAGE
        if request.type != "document":  # a frame is a link, with a visit of its own
            is_loaded = request.type in _LOADED_TYPES and not self.is_inert
            return (await self._fetch(request)).response if is_loaded else None
        if request.method != "GET":
            self.requests.refuse(request.url, "forms are not posted")
            return None
        if plain := self._plain:
            self._plain = None
            return plain
        if request.url.partition("#")[0] == self.url.partition("#")[0]:
            self.reloads += 1
            if self.reloads <= MAX_RELOADS:
                return await self._reload(request)
            self.requests.refuse(request.url, "it reloads itself too often")
        elif request.url != self._refreshes_to:
            self._leave_for(request.url)
        return None

    def has_new_document(self) -> None:
        """The old document of a reload goes on asking until now."""
        if self._is_being_replaced:
            self._is_being_replaced = False
            self.requests.replace_document()

    async def _reload(self, request: BrowserRequest) -> BrowserResponse | None:
        reload = self.requests.reloaded(request, await self._fetch(request))
        if reload.redirects_to:
            self._leave_for(reload.redirects_to)
        self._is_being_replaced = reload.response is not None
        return reload.response

    def _leave_for(self, url: str) -> None:
        if not self.navigated_to:
            self.navigated_to = url
            self.left.set()

    async def _read_last_document(self) -> dict[str, Any]:
        """One reload can fail several calls, since Playwright goes on asking the old document until it hears."""
        while True:
            try:
                return dict(await self._visit())
            except Error as error:
                if not lost_its_document(error):
                    raise

    async def _visit(self) -> Any:
        if not self.is_inert:
            visit = asyncio.create_task(self._page.evaluate("__sitemapper.visit()"))
            try:
                await wait_for(visit, self.deadline.left_to_settle)
            finally:
                visit.cancel()
            if visit.done():
                return visit.result()
        return await self._page.evaluate("__sitemapper.read()")

    async def _sync(self, *, slow_ones_too: bool) -> BrowserResponse | None:
        """Tells the page when its requests are done, and which of the answers it must still take in."""
        answered = await self.requests.wait_for_answers(slow_ones_too=slow_ones_too)
        if self._is_being_replaced:
            return None
        scripts = [each.url for each in answered if each.type == "script"]
        state = {"answered": len(answered), "scripts": scripts, "open": self.requests.open_count}
        return BrowserResponse(200, {"content-type": "application/json"}, json.dumps(state).encode())

    async def _fetch(self, request: BrowserRequest) -> Fetched:
        async def share_cookies() -> None:
            if request.type in ("xhr", "document"):
                await self.keep_cookies()

        return await self.requests.fetch(request, share_cookies)


def _as_utf8(response: Response, plain: Document) -> BrowserResponse:
    status, headers, *_ = BrowserResponse.of(response)
    headers = {name: value for name, value in headers.items() if name not in ("set-cookie", "content-disposition")}
    headers["content-type"] = f"{'application/xhtml+xml' if plain.is_xhtml else 'text/html'}; charset=utf-8"
    markup = _CLOSED_SHADOW_ROOT.sub(r"\1open", plain.markup)  # or no script of ours could read it
    return BrowserResponse(status, headers, markup.encode())
