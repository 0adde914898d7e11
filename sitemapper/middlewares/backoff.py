"""Retries that wait. The stock middleware retries at once."""

import asyncio
from time import monotonic

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.exceptions import ResponseDataLossError
from scrapy.http import Response

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.discovery import MAX_PAUSE
from sitemapper.middlewares.download.failures import explain
from sitemapper.middlewares.download.handler import retry_after
from sitemapper.middlewares.download.meta import SUBREQUEST, withdrawable


class BackoffMiddleware(RetryMiddleware):
    async def process_request(self, request: Request) -> None:
        if (wait := request.meta.pop("retry_at", 0) - monotonic()) > 0:
            if subrequest := request.meta.get(SUBREQUEST):
                subrequest.on_backoff()
            with CrawlContext.of(self.crawler).hosts.in_flight.cancellable(), withdrawable(request):
                await asyncio.sleep(wait)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if "dataloss" in response.flags and response.status < 300:
            return self._later(super().process_exception(request, ResponseDataLossError())) or response
        if response.status not in self.retry_http_codes or (retry_after(response) or 0) > MAX_PAUSE:
            return response
        return self._later(super().process_response(request, response)) or response

    def process_exception(self, request: Request, exception: Exception, spider: Spider | None = None) -> Request | None:
        if explain(exception)[0] == "tls":
            return None  # it would fail in the same way
        return self._later(super().process_exception(request, exception))

    def _later(self, retry: Request | Response | None) -> Request | None:
        if not isinstance(retry, Request):
            return None
        options = CrawlContext.of(self.crawler).options
        retry.meta["dont_cache"] = True  # or HTTPCACHE_ENABLED could serve the same failure again
        growth = options.backoff_multiplier ** min(retry.meta["retry_times"] - 1, 32)
        retry.meta["retry_at"] = monotonic() + min(options.backoff * growth, max(MAX_PAUSE, options.backoff))
        return retry
