"""The download handler for http and https."""

import logging
from time import monotonic

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.httpobj import urlparse_cached

from sitemapper.compat import scrapy as compat
from sitemapper.compat.tls import verify_as_browsers_do
from sitemapper.extract import headers
from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.discovery import MAX_PAUSE
from sitemapper.frontier.hosts.health import Health, HostUnderCheck
from sitemapper.frontier.hosts.limiter import HostLimiter
from sitemapper.middlewares.download import body
from sitemapper.middlewares.download.failures import NotRequested, is_transient, shows_host_is_up
from sitemapper.middlewares.download.meta import ELAPSED, QUEUED_URL, SENT_AT, withdrawable
from sitemapper.model import urls
from sitemapper.model.facts import RATE_LIMITS, Facts

logger = logging.getLogger(__name__)


def retry_after(response: Response) -> float | None:
    if response.status < 400 or not (value := body.header(response.headers, b"Retry-After")):
        return None
    return headers.retry_after(value, body.header(response.headers, b"Date"))


class PoliteHandler(HTTP11DownloadHandler):
    """Sends each request through its host's limiter, and can cancel it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        compat.read_headers_as_browsers_do()
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            verify_as_browsers_do(self)
        self._hosts = CrawlContext.of(crawler).hosts
        self._always_throttles = any(
            (crawler.settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]
            for name in ("AUTOTHROTTLE_TARGET_CONCURRENCY", "AUTOTHROTTLE_START_DELAY")
        )
        crawler.signals.connect(body.on_headers, signals.headers_received)
        crawler.signals.connect(body.on_bytes, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).hostname or ""
        limiter, health = self._hosts.limiter(host), self._hosts.health[urls.origin(f"{request.url}/")]
        with self._hosts.in_flight.cancellable():
            _refuse_if_down(request, health)
            with withdrawable(request):
                await limiter.enter()
            try:
                _refuse_if_down(request, health)  # it may have gone down during the wait
                response = await self._download(request, health)
                self._adapt_pace(response, limiter, health, host, request.meta[SENT_AT])
            finally:
                limiter.leave()
        if not self._always_throttles:
            self._throttle_if_slow(request, host)
        return response

    async def _download(self, request: Request, health: Health) -> Response:
        meta = request.meta
        if body.BODY in meta:
            meta["download_maxsize"] = 0  # the BodyLimit applies instead
        meta[SENT_AT], queued, failed = monotonic(), meta.get(QUEUED_URL), True
        try:
            response = await super().download_request(request)
            failed = is_transient(response)
        finally:
            meta[ELAPSED] = monotonic() - meta[SENT_AT]
            if queued and failed:
                health.failed(queued.url)
        if queued and not (failed or health.is_under_check) and shows_host_is_up(queued, response):
            health.answered(meta[SENT_AT])
        return response

    @staticmethod
    def _adapt_pace(response: Response, limiter: HostLimiter, health: Health, host: str, started: float) -> None:
        if seconds := retry_after(response):
            health.pause(seconds)
            if seconds <= MAX_PAUSE:
                limiter.pause(seconds)
            if seconds >= 5:
                logger.info("%s asks for a pause of %.0f s", host, seconds)
        if response.status in (*RATE_LIMITS, 503):
            limiter.refused(started)
        else:
            limiter.accepted()
        if response.status in (200, 304) and not response.url.endswith("/robots.txt"):  # which is often static
            limiter.stagger.note_answer(monotonic() - started)

    def _throttle_if_slow(self, request: Request, host: str) -> None:
        """Leave the delay to AutoThrottle while the server is slower than it was.

        AutoThrottle spaces requests by latency over its target. Left always on, a low target wastes
        a healthy server's capacity, and a high one never takes load off a struggling one.
        """
        if not self._hosts.slowdowns[host].is_slow_after(request.meta.get("download_latency", 0)):
            request.meta["autothrottle_dont_adjust_delay"] = True
            compat.reset_slot_delay(self.crawler, request)


def _refuse_if_down(request: Request, health: Health) -> None:
    if QUEUED_URL not in request.meta:
        return
    if health.is_banned:
        raise NotRequested(Facts("skipped", reason="rate_limited", detail="its host asked for a long pause"))
    if health.is_under_check:
        raise HostUnderCheck
