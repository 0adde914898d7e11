"""From a response or a failure to a Visit."""

import logging
from contextlib import suppress

from scrapy import Request
from scrapy.http import Response

from sitemapper import urls
from sitemapper.crawl import Crawl
from sitemapper.download import redirects
from sitemapper.download.body import header
from sitemapper.download.failures import NotRequested, explain
from sitemapper.download.pages import RENDERING, document_of, fault_of, media_type_of
from sitemapper.extract import headers, sitemaps
from sitemapper.extract.document import Document, TooDeepError
from sitemapper.extract.html import HtmlReader
from sitemapper.extract.robots import RobotsFile
from sitemapper.items import HTML_TYPES, Visit
from sitemapper.store.queue import LEVEL, Entry, Kind

logger = logging.getLogger(__name__)

_VALIDATORS = {b"ETag": "If-None-Match", b"Last-Modified": "If-Modified-Since"}
_FAULTS = {
    "too_large": "it is too large; DOWNLOAD_MAXSIZE raises the limit",
    "decode": "its Content-Encoding is wrong",
    "truncated": "the connection closed before the end",
}


class Reader:
    def __init__(self, crawl: Crawl, agent: str) -> None:
        self._crawl, self._agent = crawl, agent
        self._check = crawl.options.check

    def failure(self, request: Request, exception: BaseException) -> Visit:
        visit = _blank(request)
        if isinstance(exception, NotRequested):
            visit.outcome, visit.reason, visit.detail = exception.outcome, exception.reason, exception.detail
        else:
            visit.outcome, (visit.reason, visit.detail) = "failed", explain(exception)
        return visit

    def response(self, response: Response) -> Visit:
        try:
            return self._read(response)
        except Exception as error:  # a fault in a parser may cost one page its links, but not its record
            logger.warning("Could not read %s: %r", response.url, error, exc_info=logger.isEnabledFor(logging.DEBUG))
            assert response.request
            visit = _blank(response.request)
            visit.status, visit.outcome, visit.reason = response.status, "failed", "decode"
            visit.detail = "it could not be parsed"
            return visit

    def _read(self, response: Response) -> Visit:
        assert response.request
        visit, entry = _blank(response.request), response.meta["entry"]
        earlier: Visit | None = response.meta.get("earlier")
        if response.status == 304 and earlier:
            earlier.elapsed_ms, earlier.repeated = visit.elapsed_ms, visit.repeated
            return earlier
        self._read_headers(response, visit)
        if target := redirects.location(response):
            visit.outcome, visit.redirect_to = "redirect", target
        elif 200 <= response.status < 300:
            visit.outcome = "ok"
            self._read_body(response, visit, entry)
        else:
            visit.outcome = "http_error"
        if visit.outcome == "ok" or visit.reason == "meta_refresh":
            found = ((name, header(response.headers, source)) for source, name in _VALIDATORS.items())
            visit.validators = {name: value for name, value in found if value and value.isprintable()}
        if visit.redirect_to:
            visit.redirect_fragment = visit.redirect_to.partition("#")[2] or None
        return visit

    def _read_headers(self, response: Response, visit: Visit) -> None:
        visit.status, visit.content_type = response.status, media_type_of(response)
        visit.sets_cookie = b"Set-Cookie" in response.headers
        if value := header(response.headers, b"Last-Modified"):
            visit.last_modified = modified.isoformat() if (modified := headers.date(value)) else None
        for directives in response.headers.getlist(b"X-Robots-Tag"):
            visit.noindex |= headers.forbids_indexing(directives.decode("latin-1"), self._agent)
        if links := response.headers.getlist(b"Link"):
            href = headers.canonical(b",".join(links).decode(errors="replace"))
            visit.canonical = urls.Resolver(response.url).web_url(href) if href is not None else None
        if not fault_of(response):
            visit.size = len(response.body)
        elif "download_stopped" in response.flags and b"Content-Encoding" not in response.headers:
            with suppress(ValueError):
                visit.size = (
                    None if "decompressed" in response.flags else int(header(response.headers, b"Content-Length"))
                )

    def _read_body(self, response: Response, visit: Visit, entry: Entry) -> None:
        is_html = entry.kind in (Kind.PAGE, Kind.PROBE) and visit.content_type in HTML_TYPES
        is_css = visit.content_type == "text/css" and "assets" in self._check and entry.url in self._crawl.scope
        fault = fault_of(response)
        if fault == "too_large" and not (is_html or is_css or entry.kind == Kind.SITEMAP):
            return  # it was left unread on purpose
        if fault in (None, "truncated"):
            try:
                if entry.kind == Kind.SITEMAP:
                    visit.links, visit.sitemaps = sitemaps.read(response.body, response.url)
                elif entry.kind == Kind.ROBOTS:
                    resolved = map(urls.Resolver(response.url).web_url, RobotsFile(response.body).sitemaps())
                    visit.sitemaps = [url for url in resolved if url]
                elif is_html:
                    self._read_page(response, visit, entry)
                else:
                    visit.body = response.body
                    if is_css:
                        _read_style_sheet(response, visit)
            except (TooDeepError, sitemaps.TooLargeError):
                fault = "too_large"
        if fault:
            visit.outcome, visit.reason, visit.detail = "failed", fault, _FAULTS[fault]
            visit.redirect_to = None

    def _read_page(self, response: Response, visit: Visit, entry: Entry) -> None:
        document, visit.body = document_of(response), response.body
        if rendering := response.meta.get(RENDERING):
            visit.rendered = True
            if rendering.navigated_to:
                visit.outcome, visit.reason, visit.redirect_to = "redirect", "script", rendering.navigated_to
                return
            document, visit.body = rendering.document, rendering.document.markup.encode()
        routes = self._crawl.scope.routes
        reader = HtmlReader(document, visit, fragments="fragments" in self._check, routes=routes, agent=self._agent)
        if value := header(response.headers, b"Refresh"):
            reader.refresh(value)
        reader.read()
        if visit.redirect_to:  # no visitor gets to follow this page's links
            visit.links, visit.invalid_links, visit.texts, visit.fragments = [], [], {}, {}
            return
        if "assets" in self._check:
            _read_inline_css(document, visit)
        if "soft-404" in self._check:
            visit.phrases = document.phrases()
        if entry.rank < LEVEL and not routes:
            visit.empty_shell = document.is_empty_shell()


def _blank(request: Request) -> Visit:
    entry, elapsed = request.meta["entry"], request.meta.get("elapsed")
    elapsed_ms = None if elapsed is None else round(elapsed * 1000)
    return Visit(entry.url, Kind(entry.kind).label, elapsed_ms=elapsed_ms, repeated=bool(entry.again))


def _read_style_sheet(response: Response, visit: Visit) -> None:
    from sitemapper.extract import css  # a plain crawl does not load the CSS parser

    text = css.decode(response.body, header(response.headers, b"Content-Type"))
    visit.stylesheets, visit.media = css.read(text, urls.Resolver(response.url))


def _read_inline_css(document: Document, visit: Visit) -> None:
    from sitemapper.extract import css

    for text in document.inline_css():
        for found in css.read(text, document.resolver):
            visit.css_assets += found
