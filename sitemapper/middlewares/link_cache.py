"""Remembering which external links worked, so that a scheduled check need not ask again each day."""

import logging
import time
from pathlib import Path
from typing import Self

import msgspec
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.extract.headers import announce_a_challenge
from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.download.body import header
from sitemapper.middlewares.download.meta import IS_PROBE, QUEUED_URL
from sitemapper.middlewares.download.pages import fault_of, headers_of
from sitemapper.model.errors import CrawlError, UsageError
from sitemapper.model.queued_url import Kind
from sitemapper.model.scope import Scope
from sitemapper.model.text import counted
from sitemapper.store.publisher import check_writable, replacing

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_FROM_CACHE = "link_cache"  # a flag of such a response
_KEPT_HEADERS = ("Content-Type", "Content-Length", "Location", "X-Content-Type-Options")


class CachedResponse(msgspec.Struct, omit_defaults=True):
    time: int
    status: int
    headers: dict[str, str] = {}


class _CacheFile(msgspec.Struct):
    version: int
    answers: dict[str, CachedResponse]


class LinkCacheMiddleware:
    """It comes before robots.txt is consulted, so a host whose links are all cached is not contacted at all."""

    def __init__(self, path: Path, max_seconds: float, scope: Scope) -> None:
        check_writable(path)
        self._path, self._scope, now = path, scope, time.time()
        self._cache = {url: kept for url, kept in _load(path).items() if 0 <= now - kept.time < max_seconds}
        self._hits = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        assert context.options.external_cache
        path = Path(context.options.external_cache).expanduser()
        middleware = cls(path, context.options.external_cache_age, context.scope)
        crawler.signals.connect(middleware.save, signals.spider_closed)
        return middleware

    def process_request(self, request: Request) -> Response | None:
        if not (self._is_external_check(request) and (known := self._cache.get(request.url))):
            return None
        self._hits += 1
        # As for a large file, the body is left unread, and the record's size comes from the header.
        headers = {name: value.encode("latin-1", "replace") for name, value in known.headers.items()}
        return Response(request.url, known.status, headers, flags=[_FROM_CACHE, "too_large"], request=request)

    def process_response(self, request: Request, response: Response) -> Response:
        is_sound = fault_of(response) in (None, "too_large") and not announce_a_challenge(headers_of(response))
        if self._is_external_check(request) and _FROM_CACHE not in response.flags and is_sound:
            kept = {name: value for name in _KEPT_HEADERS if (value := header(response.headers, name.encode()))}
            needs_body = request.meta[QUEUED_URL].kind == Kind.ASSET and "html" in kept.get("Content-Type", "")
            # A failure is asked for every time.
            if 200 <= response.status < 400 and ("Location" in kept or (response.status < 300 and not needs_body)):
                self._cache[request.url] = CachedResponse(int(time.time()), response.status, kept)
        return response

    def save(self) -> None:
        if self._hits:
            logger.info("%s answered for %s", self._path, counted(self._hits, "external URL"))
        try:
            with replacing(self._path) as file:
                file.write(msgspec.json.encode(_CacheFile(FORMAT_VERSION, self._cache), order="sorted"))
        except CrawlError as error:  # the findings stand without it
            logger.warning("%s", error)

    def _is_external_check(self, request: Request) -> bool:
        return QUEUED_URL in request.meta and IS_PROBE not in request.meta and request.url not in self._scope


def _load(path: Path) -> dict[str, CachedResponse]:
    try:
        content = path.read_bytes()
        stored = msgspec.json.decode(content, type=_CacheFile) if content else _CacheFile(FORMAT_VERSION, {})
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UsageError(f"{path}: cannot read the cache: {error.strerror}") from None
    except msgspec.DecodeError:
        raise UsageError(f"{path}: not a cache of external links; remove it, or name another file") from None
    if stored.version > FORMAT_VERSION:
        raise UsageError(f"{path}: has the newer cache format {stored.version}; upgrade sitemapper")
    return stored.answers
