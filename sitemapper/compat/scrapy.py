"""Private names of Scrapy and Twisted."""

import re
from collections.abc import Callable
from typing import cast

from scrapy import Request, Spider, signals
from scrapy.core.downloader.handlers import http11
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import DropItem
from scrapy.extensions.closespider import CloseSpider
from scrapy.extensions.corestats import CoreStats
from scrapy.settings import BaseSettings
from tldextract import TLDExtract
from twisted.web._newclient import HTTPClientParser, ParseError

TunnelError = http11.TunnelError  # a proxy that cannot connect raises nothing documented

MAX_HEADER_BYTES = 256 * 1024  # as in Chromium

_TOKEN = re.compile(rb"[!#$%&'*+.^_`|~0-9a-z-]+")
_LENGTH = re.compile(rb"[0-9]{1,18}(?:\s*,\s*[0-9]{1,18})*")


def read_headers_as_browsers_do() -> None:
    """Twisted fails a response for a long header or a malformed one, and has no setting for either."""
    parser = http11._LenientHTTPClientParser
    parser.MAX_LENGTH = MAX_HEADER_BYTES
    parser.headerReceived = _header_received  # type: ignore[method-assign, assignment]


def _header_received(parser: HTTPClientParser, name: bytes, value: bytes) -> None:
    seen = parser.__dict__["header_bytes"] = parser.__dict__.get("header_bytes", 0) + len(name) + len(value) + 4
    if seen > MAX_HEADER_BYTES:
        raise ParseError("the headers are too large", b"")  # type: ignore[no-untyped-call]
    name = name.rstrip().lower()
    if name == b"transfer-encoding":
        if b"chunked" not in value.lower():
            return
        value = b"chunked"
    if _TOKEN.fullmatch(name) and (name != b"content-length" or _LENGTH.fullmatch(value)):
        HTTPClientParser.headerReceived(parser, name, value)  # type: ignore[no-untyped-call]


def use_bundled_suffix_list() -> None:
    """The cookie middleware would download the public suffix list, from a host that is out of scope."""
    cookies._split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def keep_queue_in_memory(scheduler: Scheduler) -> None:
    """With JOBDIR the stock scheduler would pickle requests, and no setting turns only that off."""
    scheduler.dqdir = None


def leave_out_remote_control(settings: BaseSettings) -> None:
    """Disabling it by name would still import it, which takes a tenth of a second."""
    settings["EXTENSIONS_BASE"].pop("scrapy.extensions.remote_control.RemoteControl", None)


def is_running(crawler: Crawler) -> bool:
    """No signal announces a shutdown."""
    return crawler.engine.running


def wake_engine(crawler: Crawler) -> None:
    """An idle engine asks its scheduler only every five seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def fail_queued_downloads(crawler: Crawler, error: Callable[[], Exception]) -> None:
    """At a stop they would be let out one download delay at a time."""
    for slot in crawler.engine.downloader.slots.values():
        while slot.queue:
            slot.queue.popleft()[1].errback(error())


def reset_slot_delay(crawler: Crawler, request: Request) -> None:
    """AutoThrottle only ever halves the delay that it has set. One from DOWNLOAD_SLOTS stays."""
    downloader, key = crawler.engine.downloader, request.meta.get("download_slot", "")
    if (slot := downloader.slots.get(key)) and slot.delay and key not in downloader.per_slot_settings:
        slot.delay = crawler.settings.getfloat("DOWNLOAD_DELAY")


def slot_load(crawler: Crawler, host: str) -> tuple[float, int]:
    """The delay of the host's download slot and the requests in it, which Scrapy tells no one."""
    slot = crawler.engine.downloader.slots.get(host)
    return (slot.delay, len(slot.active)) if slot else (0, 0)


async def process_late_item(crawler: Crawler, item: object) -> None:
    """Through the pipelines and to the feeds, at a time when no callback can yield it."""
    await crawler.engine.scraper.start_itemproc_async(item, response=None)


def count_only_drops(crawler: Crawler) -> Callable[[object, DropItem], None]:
    """CoreStats would count each item that is held back as dropped. It now hears only what the result is told."""
    if not (stats := crawler.get_extension(CoreStats)):
        return lambda item, drop: None
    crawler.signals.disconnect(stats.item_dropped, signals.item_dropped)
    return lambda item, drop: stats.item_dropped(item, cast(Spider, crawler.spider), drop)


def count_as_an_item(extension: CloseSpider) -> None:
    """Only for the two settings that end in NO_ITEM: its own handler would count for CLOSESPIDER_ITEMCOUNT too."""
    extension.counter["pagecount_since_last_item"] = 0
    extension.items_in_period = 1
