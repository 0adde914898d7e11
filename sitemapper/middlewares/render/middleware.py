"""Deciding which responses go to the browser.

A page is always fetched plainly first. So its status, its redirects and the crawl's rules are as
without rendering, and there is HTML to fall back on.
"""

import asyncio
import logging
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self

from playwright.async_api import Error
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.extract.document import Document, TooDeepError
from sitemapper.extract.html import HtmlReader
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.meta import QUEUED_URL, RENDERING
from sitemapper.middlewares.download.pages import Rendering, document_of, fault_of, media_type_of
from sitemapper.middlewares.render.renderer import Renderer
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError
from sitemapper.model.facts import HTML_TYPES
from sitemapper.model.queued_url import Kind

logger = logging.getLogger(__name__)

SAMPLES = 3

_MOUNT_POINTS = "[id]:is(div, main, nav, aside, section, ul, ol, tbody):not(:has(> *))"
_DATA = re.compile(r""""[^"\n]*+"|'[^'\n]*+'|\d+|\s+""")


@dataclass
class PageKind:
    """For `auto`: whether pages of one kind gain links from their scripts."""

    needs_browser: bool = False
    started: int = 0  # samples
    finished: int = 0
    decided: asyncio.Event = field(default_factory=asyncio.Event)

    def sampled(self, *, gained: bool) -> None:
        self.finished += 1
        self.needs_browser |= gained
        if self.needs_browser or self.finished == SAMPLES:
            self.decided.set()


def kind_of(document: Document) -> int:
    """Pages are of a kind if they share their top folder, their code, whatever its data, and the places it may fill."""
    parts = ["/".join(urls.folder(document.url).split("/")[2:4])]
    for script in document.scripts:
        source = script.attributes.get("src")
        code = (document.resolver.resolve(source) or "").partition("?")[0] if source else _DATA.sub("", script.text())
        parts.append(code)
    parts += sorted({_DATA.sub("", node.id or "") for node in document.select(_MOUNT_POINTS)})
    return zlib.crc32("\n".join(parts).encode())


class RenderMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._context = CrawlContext.of(crawler)
        self._renderer = Renderer(crawler)
        self._kinds: defaultdict[int, PageKind] = defaultdict(PageKind)
        crawler.signals.connect(self._renderer.close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        queued = request.meta.get(QUEUED_URL)
        if not queued or queued.kind not in (Kind.PAGE, Kind.PROBE) or response.status != 200:
            return response
        if media_type_of(response) not in HTML_TYPES or fault_of(response):
            return response
        response.request = request
        try:
            document = document_of(response)
        except TooDeepError:
            return response
        with self._context.hosts.in_flight.cancellable():
            if self._context.options.render == "always" or "#" in queued.url or document.is_empty_shell():
                request.meta[RENDERING] = await self._render(response, document)
            elif document.scripts:
                request.meta[RENDERING] = await self._render_if_it_helps(response, document)
        return response

    async def _render_if_it_helps(self, response: Response, document: Document) -> Rendering | None:
        """A rendering that adds nothing is not used, so the record does not depend on which pages were samples."""
        kind = self._kinds[kind_of(document)]
        is_sample = kind.started < SAMPLES
        kind.started += is_sample
        if not is_sample:
            await kind.decided.wait()
            if not kind.needs_browser:
                return None
        gained = False
        try:
            if rendering := await self._render(response, document):
                gained = self._gains(rendering, document)
        finally:
            if is_sample:
                kind.sampled(gained=gained)
        return rendering if gained or rendering is None else Rendering(problem=rendering.problem)

    def _gains(self, rendering: Rendering, plain: Document) -> bool:
        if rendering.document:
            return not self._links(rendering.document) <= self._links(plain)
        return bool(rendering.navigated_to)

    async def _render(self, response: Response, document: Document) -> Rendering | None:
        reader = self._read(document)
        if reader.redirects_to:
            return None  # a meta refresh
        try:
            rendering = await self._renderer.render(response, document, reader.refreshes_to)
        except CrawlError as error:
            self._context.outcome.fail(str(error))
            raise Cancelled from None
        except (TimeoutError, TooDeepError, Error) as error:
            why = "timed out" if isinstance(error, TimeoutError) else "failed"
            logger.warning("Rendering %s %s; its plain HTML is used", document.url, why)
            logger.debug("The cause: %r", error)
            return Rendering(problem=f"rendering {why}, so only its plain HTML was read")
        if rendering.problem:
            logger.warning("%s may lack links, since %s", document.url, rendering.problem)
        return rendering

    def _links(self, document: Document) -> set[str]:
        links = (found.target for found in self._read(document).references if found.role == "link")
        return set(map(self._context.scope.normalize, links)) - {document.url}

    @staticmethod
    def _read(document: Document) -> HtmlReader:
        reader = HtmlReader(document, routes=True)
        reader.read()
        return reader
