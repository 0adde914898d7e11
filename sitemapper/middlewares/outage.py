"""Holding back failures and odd answers until the site is known to be up, and the session to be alive."""

import asyncio
from collections import Counter
from contextlib import suppress
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.health import HostUnderCheck
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.failures import NotRequested, facts_of_failure, is_transient, shows_host_is_up
from sitemapper.middlewares.download.meta import QUEUED_URL, SENT_AT
from sitemapper.middlewares.download.pages import html_of
from sitemapper.middlewares.probe.history import Snapshot
from sitemapper.middlewares.probe.likeness import fingerprint_of, is_unlike, links_of
from sitemapper.middlewares.probe.prober import Prober
from sitemapper.middlewares.session.login import SessionError
from sitemapper.middlewares.session.middleware import SessionMiddleware
from sitemapper.middlewares.session.state import SessionState
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind, QueuedUrl

MAX_REPEATS = 5  # of one URL, which may be what brings the server down
MAX_SILENCE = 5.0
_POLL = 0.05
_REPEATS = "outage_repeats"  # in Request.meta


class OutageMiddleware:
    """The outermost, so it sees a failure after its retries. A URL whose answer it holds stays in the frontier."""

    def __init__(self, crawler: Crawler, context: CrawlContext) -> None:
        self._crawler, self._context, self._options = crawler, context, context.options
        self._probers: dict[str, Prober] = {}  # by origin, like the next two
        self._waiting: Counter[str] = Counter()
        self._watchers: dict[str, asyncio.Task[None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, CrawlContext.of(crawler))

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (queued := request.meta.get(QUEUED_URL)):
            return response
        has_failed = is_transient(response)
        session = self._session_of(queued.url)
        state = session.state_of(response) if session and queued.kind != Kind.ROBOTS else None
        if has_failed and (state is None or queued.is_start):
            return await self._hold_failure(request, got_200=response.status == 200) or response
        # A folder or a cache sends nothing.
        if SENT_AT not in request.meta or not self._context.scope.names(queued.url):
            return response
        prober = self._prober(queued.url)
        fingerprint = fingerprint_of(response) if queued.kind in (Kind.PAGE, Kind.RECHECK) and not has_failed else None
        answer = Snapshot(queued.url, response.status, fingerprint, state, monotonic())
        is_held = self._should_hold(queued, answer, response, prober)
        if is_held and (again := await self._hold_answer(request, answer, prober)):
            return again
        if queued.kind == Kind.PAGE:
            self._accept(request, response, answer, was_held=is_held)
        elif queued.kind == Kind.RECHECK:  # "gone" may be an outage's answer too
            prober.history.add(answer._replace(url=""))  # with no page to withdraw
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not (queued := request.meta.get(QUEUED_URL)) or isinstance(exception, Cancelled):
            return None
        if isinstance(exception, HostUnderCheck):
            since = monotonic()
            await self._wait_for_probe(queued.url)
            return _again(request, afresh=self._prober(queued.url).health.recovered_at > since)
        if not facts_of_failure(exception).is_transient:
            return None
        # Where robots.txt failed it was not sent at all, and a probe that works has read that file anew.
        return await self._hold_failure(request, unsent=isinstance(exception, NotRequested))

    def _should_hold(self, queued: QueuedUrl, answer: Snapshot, response: Response, prober: Prober) -> bool:
        state, best = answer.session_state, prober.history.best
        if prober.history.repeats(answer) or (state == SessionState.LOCKED_OUT and not queued.is_start):
            return True
        # Basic auth and tokens are refused openly. It is with cookies that a site goes on as for any visitor.
        has_cookies = self._options.has_session and state is not None
        if has_cookies and state and best and best.session_state is not None and state > best.session_state:
            return True
        earlier = self._context.file.earlier
        is_page = queued.kind == Kind.PAGE and answer.fingerprint is not None and answer.status < 400
        if not (is_page and (earlier or has_cookies)):
            return False
        # No later answer will show the last page to be a holding page.
        if not (queued.is_start or self._is_last(queued, response, prober)):
            return False
        if has_cookies and state != SessionState.LOGGED_IN and not queued.is_start:
            return True
        if not earlier:
            return False
        is_landing = queued.is_start and answer.status < 300 and not earlier.options.is_listing
        stored = next(reversed(earlier.start_hops()), None) if is_landing else earlier.visits.get(queued.url)
        return stored is not None and stored.facts.outcome == "ok" and is_unlike(stored, response, self._context.scope)

    def _is_last(self, queued: QueuedUrl, response: Response, prober: Prober) -> bool:
        recorder = self._context.recorder
        others = (each.url for each in recorder.taken() if each.kind == Kind.PAGE and each.url != queued.url)
        if not all(prober.history.has_seen(url) for url in others):
            return False
        document = html_of(response)
        links = links_of(document, self._context.scope) if document else set()
        return not any(recorder.awaits(link) and not prober.history.has_seen(link) for link in links - {queued.url})

    def _accept(self, request: Request, response: Response, answer: Snapshot, *, was_held: bool) -> None:
        queued = request.meta[QUEUED_URL]
        prober = self._prober(queued.url)
        history, state = prober.history, answer.session_state
        if session := self._session_of(queued.url):
            session.accept(request, state, is_sure=history.is_surely_logged_in, was_held=was_held)
        is_repeat = history.repeats(answer)
        history.add(answer)
        if is_repeat or not shows_host_is_up(queued, response) or (state and state >= SessionState.HIDDEN):
            return
        prober.health.working_page = queued.url
        if queued.hops and not queued.is_start and state is None:
            return  # it may be the holding page to which the held ones lead
        history.add_good_page(answer)
        # With a session a page may be public, and so show nothing. Several held answers need a probe.
        if not (self._options.has_credentials or prober.health.is_under_check or len(prober.held) > 1):
            prober.health.differed(request.meta[SENT_AT])
            if not any(prober.health.is_undecided(each.url) for each in prober.held):
                history.confirm(request.meta[SENT_AT])

    async def _hold_answer(self, request: Request, answer: Snapshot, prober: Prober) -> Request | None:
        """The request to repeat, or None where the answer is real."""
        session, sent_at, health = self._session_of(answer.url), request.meta[SENT_AT], prober.health
        is_outdated = sent_at < health.recovered_at or (session and session.was_renewed_since(request))
        if not is_outdated and prober.good_pages([answer]):
            health.hold(answer.url)
            if session and session.is_repeat(request):
                # Before anything else is sent, to see whether it is this URL that ends the session.
                health.is_under_check = True
            prober.held.append(answer)
            try:
                await self._wait_for_probe(answer.url)
            finally:
                prober.held.remove(answer)
        if session and session.was_renewed_since(request):
            return _again(session.repeat(request), afresh=True)
        return _repeat(request) if sent_at < health.recovered_at else None

    async def _hold_failure(self, request: Request, *, unsent: bool = False, got_200: bool = False) -> Request | None:
        """The request to repeat, or None where the failure is real. A dead start fails the crawl anyway."""
        queued = request.meta[QUEUED_URL]
        prober, repeats = self._prober(queued.url), request.meta.get(_REPEATS, 0)
        health, sent_at = prober.health, request.meta.get(SENT_AT, monotonic())
        if (queued.is_start and not got_200) or repeats >= MAX_REPEATS or not prober.good_pages([]):
            return None
        if sent_at >= health.recovered_at:
            if unsent:
                health.failed(queued.url)
            await self._wait_for_probe(queued.url)
        return _repeat(request) if sent_at < health.recovered_at or (unsent and not repeats) else None

    async def _wait_for_probe(self, url: str) -> None:
        origin, prober = urls.origin(url), self._prober(url)
        self._waiting[origin] += 1
        if origin not in self._watchers:
            self._watchers[origin] = asyncio.create_task(self._watch(origin, prober))
        try:
            with self._context.hosts.in_flight.cancellable():
                await prober.health.decided(url)
        finally:
            self._waiting[origin] -= 1

    async def _watch(self, origin: str, prober: Prober) -> None:
        """Probes after many held answers, and where no other request is left that could show the site to be up."""
        try:
            with suppress(Cancelled), self._context.hosts.in_flight.cancellable():
                while self._waiting[origin]:
                    if prober.health.is_under_check or self._is_stalled(origin, prober):
                        await prober.probe()
                    await asyncio.sleep(_POLL)
        except SessionError as error:
            self._context.outcome.fail(f"{error}. No output or earlier crawl was replaced.")
        except Exception as error:
            self._context.outcome.fail(f"{origin} could not be probed: {error!r}")
        finally:
            del self._watchers[origin]

    def _is_stalled(self, origin: str, prober: Prober) -> bool:
        """Silence counts too, since a component may have lost a request that is still taken."""
        if prober.health.silent_for > MAX_SILENCE + self._options.delay:
            return True
        in_flight = sum(queued.url.startswith(f"{origin}/") for queued in self._context.recorder.taken())
        return in_flight <= self._waiting[origin] or self._crawler.engine.needs_backout()

    def _prober(self, url: str) -> Prober:
        if (origin := urls.origin(url)) not in self._probers:
            self._probers[origin] = Prober(self._crawler, self._context, origin, self._session_of(url))
        return self._probers[origin]

    def _session_of(self, url: str) -> SessionMiddleware | None:
        """Where the URL is asked for with credentials."""
        if not (self._options.has_credentials and self._context.scope.trusts(url)):
            return None
        return self._crawler.get_downloader_middleware(SessionMiddleware)


def _repeat(request: Request) -> Request | None:
    request.meta[_REPEATS] = request.meta.get(_REPEATS, 0) + 1
    return _again(request, afresh=True) if request.meta[_REPEATS] <= MAX_REPEATS else None


def _again(request: Request, *, afresh: bool) -> Request:
    spent = (SENT_AT, "retry_times") if afresh else (SENT_AT,)
    meta = {key: value for key, value in request.meta.items() if key not in spent}
    return request.replace(meta=meta | {"dont_cache": True} if afresh else meta, dont_filter=True)
