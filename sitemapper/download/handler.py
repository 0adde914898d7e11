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
from sitemapper.download import body
from sitemapper.download.gate import Gate
from sitemapper.download.hosts import Hosts
from sitemapper.extract import headers

logger = logging.getLogger(__name__)

LONGEST_PAUSE = 120


def retry_after(response: Response) -> float | None:
    if response.status < 400 or not (value := body.header(response.headers, b"Retry-After")):
        return None
    return headers.retry_after(value, body.header(response.headers, b"Date"))


class PoliteHandler(HTTP11DownloadHandler):
    """Sends each request through its host's gate, and can cancel it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        compat.read_headers_as_browsers_do()
        self._hosts = Hosts.of(crawler)
        self._always_throttles = any(
            (crawler.settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]
            for name in ("AUTOTHROTTLE_TARGET_CONCURRENCY", "AUTOTHROTTLE_START_DELAY")
        )
        crawler.signals.connect(body.on_headers, signals.headers_received)
        crawler.signals.connect(body.on_bytes, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).hostname or ""
        gate = self._hosts.gate(host)
        with self._hosts.in_flight.cancellable():
            await gate.enter()
            started = monotonic()
            try:
                response = await self._download(request)
                self._heed(response, gate, host, started)
            finally:
                gate.leave()
                request.meta["elapsed"] = monotonic() - started
        if not self._always_throttles:
            self._throttle_if_slow(request, host)
        return response

    async def _download(self, request: Request) -> Response:
        if not (limit := request.meta.get(body.BODY)):
            return await super().download_request(request)
        request.meta["download_maxsize"] = 0  # the BodyLimit sees to it
        try:
            return await super().download_request(request)
        finally:
            request.meta["download_maxsize"] = limit.most_bytes  # for decompression

    @staticmethod
    def _heed(response: Response, gate: Gate, host: str, started: float) -> None:
        if (seconds := retry_after(response)) and seconds <= LONGEST_PAUSE:
            gate.pause(seconds)
            if seconds >= 5:
                logger.info("%s asks for a pause of %.0f s", host, seconds)
        if response.status in (429, 503):
            gate.refused(started)
        else:
            gate.accepted()

    def _throttle_if_slow(self, request: Request, host: str) -> None:
        """Leave the delay to AutoThrottle while the server is slower than it was.

        AutoThrottle spaces requests by latency over its target. Left always on, a low target wastes
        a healthy server's capacity, and a high one never takes load off a struggling one.
        """
        if not self._hosts.slowdowns[host].is_slow_after(request.meta.get("download_latency", 0)):
            request.meta["autothrottle_dont_adjust_delay"] = True
            downloader = self.crawler.engine.downloader
            key = request.meta.get("download_slot", "")
            if (slot := downloader.slots.get(key)) and key not in downloader.per_slot_settings:
                slot.delay = self.crawler.settings.getfloat("DOWNLOAD_DELAY")
