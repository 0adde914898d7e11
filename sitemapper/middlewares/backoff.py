"""Retries that wait. The stock middleware retries at once."""

import asyncio
from time import monotonic

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.exceptions import ResponseDataLossError
from scrapy.http import Response

from sitemapper.download.errand import withdrawable
from sitemapper.download.failures import explain
from sitemapper.download.handler import retry_after
from sitemapper.download.meta import ERRAND
from sitemapper.hosts.health import LONGEST_PAUSE
from sitemapper.parts import Parts


class BackoffMiddleware(RetryMiddleware):
    async def process_request(self, request: Request) -> None:
        if (wait := request.meta.pop("retry_at", 0) - monotonic()) > 0:
            if errand := request.meta.get(ERRAND):
                errand.on_backoff()
            with Parts.of(self.crawler).hosts.in_flight.cancellable(), withdrawable(request):
                await asyncio.sleep(wait)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if "dataloss" in response.flags and response.status < 300:
            return self._later(super().process_exception(request, ResponseDataLossError())) or response
        if response.status not in self.retry_http_codes or (retry_after(response) or 0) > LONGEST_PAUSE:
            return response
        return self._later(super().process_response(request, response)) or response

    def process_exception(self, request: Request, exception: Exception, spider: Spider | None = None) -> Request | None:
        if explain(exception)[0] == "tls":
            return None  # it would fail in the same way
        return self._later(super().process_exception(request, exception))

    def _later(self, retry: Request | Response | None) -> Request | None:
        if not isinstance(retry, Request):
            return None
        options = Parts.of(self.crawler).options
        retry.meta["dont_cache"] = True  # or HTTPCACHE_ENABLED could serve the same failure again
        growth = options.backoff_multiplier ** min(retry.meta["retry_times"] - 1, 32)
        retry.meta["retry_at"] = monotonic() + min(options.backoff * growth, max(LONGEST_PAUSE, options.backoff))
        return retry
