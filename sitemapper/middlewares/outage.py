"""Outages. A transient failure becomes a record only once its host is known to be up."""

import asyncio
import logging
import sys
from collections import Counter
from contextlib import suppress
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.health import Health, HostUnderCheck
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.failures import NotRequested, facts_of_failure, is_transient, shows_host_is_up
from sitemapper.middlewares.download.meta import IS_PROBE, QUEUED_URL, SENT_AT
from sitemapper.middlewares.download.redirects import location
from sitemapper.model import urls
from sitemapper.model.facts import HTML_TYPES
from sitemapper.model.queued_url import Kind, QueuedUrl

logger = logging.getLogger(__name__)

MAX_REPEATS = 5  # of one URL, which may be what brings the server down
_FIRST_WAIT, MAX_WAIT = 0.5, 10.0
_POLL = 0.05
MAX_SILENCE = 5.0
_TEMPORARY = (302, 303, 307)
MAX_HOPS = 5


class OutageMiddleware:
    """The outermost, so it sees a failure after its retries. While it holds one, the URL stays in the frontier."""

    def __init__(self, crawler: Crawler, context: CrawlContext) -> None:
        self._crawler, self._hosts, self._scope = crawler, context.hosts, context.scope
        self._file, self._recorder, self._outcome = context.file, context.recorder, context.outcome
        self._patience, self._delay = context.options.patience, context.options.delay
        self._waiting: Counter[str] = Counter()  # by origin
        self._last_target = ""  # of a temporary redirect
        self._watchers: dict[str, asyncio.Task[None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, CrawlContext.of(crawler))

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (entry := request.meta.get(QUEUED_URL)):
            return response
        if is_transient(response):
            return await self._judge(request, entry, has_answered=response.status == 200) or response
        health = self._hosts.health[urls.origin(entry.url)]
        if response.status in _TEMPORARY and self._may_lead_to_maintenance(entry, response):
            health.failed(entry.url)
            return await self._judge(request, entry) or response
        if entry.kind == Kind.PAGE and shows_host_is_up(entry, response):
            health.works(entry.url)
        return response

    def _may_lead_to_maintenance(self, entry: QueuedUrl, response: Response) -> bool:
        """Whether a page that had content is sent elsewhere for now, or one more is sent where the last one was."""
        if entry.kind != Kind.PAGE or entry.is_start or not (target := location(response)):
            return False
        last_target, self._last_target = self._last_target, urls.without_query(target)
        earlier = self._file.earlier.visits.get(entry.url) if self._file.earlier else None
        return self._last_target == last_target or (earlier is not None and earlier.facts.outcome == "ok")

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not (entry := request.meta.get(QUEUED_URL)) or isinstance(exception, Cancelled):
            return None
        if isinstance(exception, HostUnderCheck):
            since = monotonic()
            health = await self._wait_for_verdict(entry.url)
            return _again(request, afresh=health.recovered_at > since)
        if not facts_of_failure(exception).is_transient:
            return None
        # Where robots.txt failed it was not sent at all, and a probe that works has read that file anew.
        return await self._judge(request, entry, unsent=isinstance(exception, NotRequested))

    async def _judge(
        self, request: Request, entry: QueuedUrl, *, unsent: bool = False, has_answered: bool = False
    ) -> Request | None:
        """The request to repeat, or None where the failure is real. A dead start fails the crawl anyway."""
        origin, repeats = urls.origin(entry.url), request.meta.get("outage_repeats", 0)
        health, sent_at = self._hosts.health[origin], request.meta.get(SENT_AT, monotonic())
        if (entry.is_start and not has_answered) or repeats >= MAX_REPEATS or not self._pages_to_probe(origin):
            return None
        if sent_at >= health.recovered_at:
            if unsent:
                health.failed(entry.url)
            await self._wait_for_verdict(entry.url)
        if sent_at >= health.recovered_at and not (unsent and not repeats):
            return None
        request.meta["outage_repeats"] = repeats + 1
        return _again(request, afresh=True)

    async def _wait_for_verdict(self, url: str) -> Health:
        origin = urls.origin(url)
        health = self._hosts.health[origin]
        self._waiting[origin] += 1
        if origin not in self._watchers:
            self._watchers[origin] = asyncio.create_task(self._watch(origin, health))
        try:
            with self._hosts.in_flight.cancellable():
                await health.decided(url)
        finally:
            self._waiting[origin] -= 1
        return health

    async def _watch(self, origin: str, health: Health) -> None:
        """Probes after failures in a row, and where no other request is left that could show the host to be up."""
        try:
            with suppress(Cancelled), self._hosts.in_flight.cancellable():
                while self._waiting[origin]:
                    if health.is_in_doubt or self._is_stalled(origin, health):
                        await self._settle(origin, health)
                    await asyncio.sleep(_POLL)
        except Exception as error:
            self._outcome.fail(f"{origin} could not be probed: {error!r}")
        finally:
            del self._watchers[origin]

    def _is_stalled(self, origin: str, health: Health) -> bool:
        """Silence counts too, since a component may have lost a request that is still taken."""
        if health.silent_for > MAX_SILENCE + self._delay:
            return True
        out = sum(entry.url.startswith(f"{origin}/") for entry in self._recorder.taken())
        return out <= self._waiting[origin] or self._crawler.engine.needs_backout()

    async def _settle(self, origin: str, health: Health) -> None:
        health.doubt()
        began, pages = monotonic(), self._pages_to_probe(origin)
        if not pages and health.asks_for_a_long_pause:
            health.ban()
        for page in pages:
            if not (problem := await self._probe(page)):
                break
            if health.asks_for_a_long_pause or page == pages[-1]:
                await self._sit_out(origin, health, pages, problem)
                return
        health.clear(began, was_out=False)

    async def _sit_out(self, origin: str, health: Health, pages: list[str], problem: str | None) -> None:
        deadline, wait = monotonic() + self._patience, _FIRST_WAIT
        logger.warning("%s is out (%s); waiting for up to %g s", origin, problem, self._patience)
        try:
            while problem and max(monotonic(), health.quiet_until) < deadline:
                await asyncio.sleep(max(min(wait, deadline - monotonic()), health.quiet_until - monotonic()))
                wait, pages = min(2 * wait, MAX_WAIT), pages[::-1]
                problem = await self._probe(pages[0])
        finally:
            if problem:  # also where a signal or max_time came first: a map cut by an outage replaces nothing
                self._outcome.fail(_giving_up(origin, problem, health.quiet_until - monotonic()))
        if problem:
            raise Cancelled
        logger.warning("%s is back; repeating what failed", origin)
        health.clear(monotonic(), was_out=True)

    async def _probe(self, url: str) -> str | None:
        """What went wrong where its redirects end, if anything did."""
        flags = dict.fromkeys((IS_PROBE, "verbatim_url", "dont_retry", "dont_redirect", "dont_cache"), True)
        for _ in range(MAX_HOPS):
            limit = BodyLimit(self._crawler.settings.getint("DOWNLOAD_MAXSIZE") or sys.maxsize, HTML_TYPES)
            try:
                response = await self._crawler.engine.download_async(
                    Request(url, NO_CALLBACK, meta={**flags, BODY: limit})
                )
            except Cancelled:
                raise
            except Exception as error:
                facts = facts_of_failure(error)
                return facts.detail if facts.is_transient else None
            if not (target := location(response)) or target not in self._scope:
                break
            url = urls.normalize(target)
        if not is_transient(response):
            return None
        return "its answers are cut off" if "dataloss" in response.flags else f"it answers {response.status}"

    def _pages_to_probe(self, origin: str) -> list[str]:
        """Up to two that had worked, since one may have broken for good."""
        health = self._hosts.health[origin]
        if health.is_banned or not self._scope.names(f"{origin}/"):
            return []
        runs = filter(None, (self._file.run, self._file.earlier))
        stored = next(filter(None, (run.visits.working_page(origin) for run in runs)), None)
        return list(dict.fromkeys(filter(None, (stored, health.working_page))))


def _again(request: Request, *, afresh: bool) -> Request:
    spent = (SENT_AT, "retry_times") if afresh else (SENT_AT,)
    return request.replace(
        meta={key: value for key, value in request.meta.items() if key not in spent}, dont_filter=True
    )


def _giving_up(origin: str, problem: str, quiet_for: float) -> str:
    pause = f", and asks for a pause of {quiet_for:,.0f} s" if quiet_for >= 1 else ""
    return (
        f"{origin} is out: {problem}, even for a page that had worked{pause}. No output or earlier crawl was replaced. "
        "A longer patience waits longer; if the host is gone for good, use a new db."
    )
