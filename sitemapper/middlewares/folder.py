"""Answering from a folder, where its crawl needs Scrapy: to render it, or to check its external links."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.inputs.folder.base_url import NOWHERE
from sitemapper.inputs.folder.host import MAX_BYTES, StaticHost
from sitemapper.middlewares.download.body import BODY
from sitemapper.middlewares.download.failures import NotRequested
from sitemapper.middlewares.download.meta import QUEUED_URL
from sitemapper.model.errors import CrawlError
from sitemapper.model.facts import Facts


class FolderMiddleware:
    """It comes before robots.txt is consulted, which does not bind the folder's owner."""

    def __init__(self, host: StaticHost, outcome: CrawlOutcome) -> None:
        self._host, self._outcome = host, outcome

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not context.file.run.options.folder:
            raise NotConfigured
        return cls(StaticHost.of(context.file.run.options), context.outcome)

    def process_request(self, request: Request) -> Response | None:
        try:
            return self._answer(request)
        except CrawlError as error:
            self._outcome.fail(str(error))
            raise Cancelled from None

    def _answer(self, request: Request) -> Response | None:
        url, host = request.url, self._host
        # The origin's robots.txt, on its way to be fetched for an external link, has forgotten no base.
        is_origins_robots = url == f"{host.origin}/robots.txt" and QUEUED_URL not in request.meta
        if (is_origins_robots and host.base_path != "/") or not host.owns(url):
            if host.base_url.startswith(NOWHERE) and url.partition(":")[2].startswith("//localhost/"):
                raise NotRequested(Facts("skipped", reason="excluded", detail="the folder's host is not known"))
            return None
        limit = request.meta.get(BODY)
        whole, max_bytes = (limit.wanted is None, limit.max_bytes) if limit else (True, MAX_BYTES)
        answer = host.answer(url, whole=whole, max_bytes=max_bytes)
        headers = Headers(answer.headers)
        kind = responsetypes.from_args(headers=headers, url=url, body=answer.body)
        flags = [] if answer.is_whole else ["too_large"]
        return kind(url, status=answer.status, headers=headers, body=answer.body, flags=flags, request=request)
