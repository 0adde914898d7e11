"""Redirects to another spelling of the same URL."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.download.meta import QUEUED_URL
from sitemapper.middlewares.download.redirects import location
from sitemapper.model import urls
from sitemapper.model.scope import Scope

MAX_RESPELLINGS = 3


class RespellingMiddleware:
    """A site that insists on `?PHPSESSID=` or `%7E` redirects a URL to itself, as we spell it.

    That is no loop and no other page, so it is followed within the one request.
    """

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(CrawlContext.of(crawler).scope)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if QUEUED_URL not in request.meta or not (target := location(response)):
            return response
        followed = request.meta.get("respellings", 0)
        if not target.startswith(urls.WEB_SCHEMES) or followed >= MAX_RESPELLINGS:
            return response
        if self._scope.normalize(target) != request.meta[QUEUED_URL].url:
            return response
        spelling = urls.origin(request.url) + urls.local_part(target).partition("#")[0]
        if spelling == request.url.partition("#")[0]:
            return response
        return request.replace(url=spelling, meta={**request.meta, "respellings": followed + 1}, dont_filter=True)
