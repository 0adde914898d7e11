"""The download handler for http and https."""

import logging
from time import monotonic

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.httpobj import urlparse_cached

from sitemapper import urls
from sitemapper.compat import scrapy as compat
from sitemapper.compat.tls import verify_as_browsers_do
from sitemapper.download import body
from sitemapper.download.errand import withdrawable
from sitemapper.download.failures import NotRequested, is_transient, shows_host_is_up
from sitemapper.download.meta import ELAPSED, ENTRY, SENT_AT
from sitemapper.extract import headers
from sitemapper.facts import Facts
from sitemapper.hosts.gate import Gate
from sitemapper.hosts.health import LONGEST_PAUSE, Health, InDoubt
from sitemapper.parts import Parts

logger = logging.getLogger(__name__)


def retry_after(response: Response) -> float | None:
    if response.status < 400 or not (value := body.header(response.headers, b"Retry-After")):
        return None
    return headers.retry_after(value, body.header(response.headers, b"Date"))


class PoliteHandler(HTTP11DownloadHandler):
    """Sends each request through its host's gate, and can cancel it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        compat.read_headers_as_browsers_do()
        verify_as_browsers_do()
        self._hosts = Parts.of(crawler).hosts
        self._always_throttles = any(
            (crawler.settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]
            for name in ("AUTOTHROTTLE_TARGET_CONCURRENCY", "AUTOTHROTTLE_START_DELAY")
        )
        crawler.signals.connect(body.on_headers, signals.headers_received)
        crawler.signals.connect(body.on_bytes, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).hostname or ""
        gate, health = self._hosts.gate(host), self._hosts.health[urls.origin(f"{request.url}/")]
        with self._hosts.in_flight.cancellable():
            _refuse_if_out(request, health)
            with withdrawable(request):
                await gate.enter()
            try:
                _refuse_if_out(request, health)  # it may have gone out during the wait
                response = await self._download(request, health)
                self._heed(response, gate, health, host, request.meta[SENT_AT])
            finally:
                gate.leave()
        if not self._always_throttles:
            self._throttle_if_slow(request, host)
        return response

    async def _download(self, request: Request, health: Health) -> Response:
        meta = request.meta
        if body.BODY in meta:
            meta["download_maxsize"] = 0  # the BodyLimit sees to it
        meta[SENT_AT], entry, failed = monotonic(), meta.get(ENTRY), True
        try:
            response = await super().download_request(request)
            failed = is_transient(response)
        finally:
            meta[ELAPSED] = monotonic() - meta[SENT_AT]
            if entry and failed:
                health.failed(entry.url)
        if entry and not (failed or health.is_in_doubt) and shows_host_is_up(entry, response):
            health.answered(meta[SENT_AT])
        return response

    @staticmethod
    def _heed(response: Response, gate: Gate, health: Health, host: str, started: float) -> None:
        if seconds := retry_after(response):
            health.pause(seconds)
            if seconds <= LONGEST_PAUSE:
                gate.pause(seconds)
            if seconds >= 5:
                logger.info("%s asks for a pause of %.0f s", host, seconds)
        if response.status in (429, 503):
            gate.refused(started)
        else:
            gate.accepted()
        if response.status in (200, 304) and not response.url.endswith("/robots.txt"):  # which is often static
            gate.stagger.note_answer(monotonic() - started)

    def _throttle_if_slow(self, request: Request, host: str) -> None:
        """Leave the delay to AutoThrottle while the server is slower than it was.

        AutoThrottle spaces requests by latency over its target. Left always on, a low target wastes
        a healthy server's capacity, and a high one never takes load off a struggling one.
        """
        if not self._hosts.slowdowns[host].is_slow_after(request.meta.get("download_latency", 0)):
            request.meta["autothrottle_dont_adjust_delay"] = True
            compat.reset_slot_delay(self.crawler, request)


def _refuse_if_out(request: Request, health: Health) -> None:
    if ENTRY not in request.meta:
        return
    if health.is_banned:
        raise NotRequested(Facts("skipped", reason="rate_limited", detail="its host asked for a long pause"))
    if health.is_in_doubt:
        raise InDoubt
