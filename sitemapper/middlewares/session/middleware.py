"""Holding each request until there is a session, and each doubtful response until the session is known to be alive."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.failures import NotRequested
from sitemapper.middlewares.download.meta import QUEUED_URL
from sitemapper.middlewares.session.good_pages import KnownGoodPage
from sitemapper.middlewares.session.keeper import SessionKeeper
from sitemapper.middlewares.session.login import SessionError
from sitemapper.middlewares.session.state import SessionState, is_login_url, session_state_of
from sitemapper.model.facts import Facts
from sitemapper.model.queued_url import Kind, QueuedUrl
from sitemapper.model.text import printable, shorten

logger = logging.getLogger(__name__)

_REPEATS = "session_repeats"  # in Request.meta
_REPEATS_IN_COMPANY = 2  # after these a URL is requested alone, to see whether it is what ends the session
MAX_REPEATS = 4
MAX_LOGOUT_URLS = 5


class SessionMiddleware:
    """Just inside the outage middleware, so that a 403 is first put to the session."""

    def __init__(self, keeper: SessionKeeper, context: CrawlContext) -> None:
        self._keeper, self._options, self._scope = keeper, context.options, context.scope
        self._outcome, self._in_flight = context.outcome, context.hosts.in_flight
        self._alone = asyncio.Lock()
        self._is_alone: QueuedUrl | None = None
        self._that_log_out = 0
        self._has_warned = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not context.options.has_credentials and context.options.cookies == "all":
            raise NotConfigured
        return cls(SessionKeeper(crawler, context), context)

    async def process_request(self, request: Request) -> None:
        if not (entry := request.meta.get(QUEUED_URL)) or entry == self._is_alone:  # a retry keeps its turn
            return
        with self._stopping_on_error():
            await self._alone.acquire()
            if request.meta.get(_REPEATS, 0) >= _REPEATS_IN_COMPANY:
                self._is_alone = entry
            try:
                await self._keeper.until_ready()
            finally:
                if entry != self._is_alone:
                    self._alone.release()

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        entry = request.meta.get(QUEUED_URL)
        try:
            if not (entry and self._options.has_credentials and self._scope.trusts(entry.url)):
                return response
            with self._stopping_on_error():
                if await self._is_genuine(entry, request, response):
                    return response
                return self._repeat(entry, request)
        finally:
            self._end_turn(entry)

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._end_turn(request.meta.get(QUEUED_URL))

    async def _is_genuine(self, entry: QueuedUrl, request: Request, response: Response) -> bool:
        """Whether it is what the site shows the user."""
        keeper = self._keeper
        if entry.kind == Kind.ROBOTS or (session_state := session_state_of(response, keeper.login_page)) is None:
            return True
        is_login_page = is_login_url(entry.url, keeper.login_page)
        shows_form = session_state == SessionState.LOCKED_OUT and response.status == 200
        if entry.is_start and entry.hops and is_login_page and shows_form and self._options.has_session:
            raise SessionError("The start URL leads to a login form: the session has ended, or never began")
        if self._is_doubtful(entry, session_state) and not await keeper.holds(request, session_state):
            return False
        if entry.kind == Kind.PAGE:
            if response.status == 200 and session_state < SessionState.TURNED_AWAY:
                keeper.good_pages.add(KnownGoodPage(entry.url, session_state))
            if request.meta.get(_REPEATS) and session_state < SessionState.LOCKED_OUT:
                keeper.confirm_hunch()
            if not is_login_page:
                self._warn_if_never_in(entry, session_state)
        return True

    def _is_doubtful(self, entry: QueuedUrl, session_state: SessionState) -> bool:
        if session_state == SessionState.LOCKED_OUT:
            return not entry.is_start
        best = self._keeper.good_pages.best
        # Basic auth and tokens are refused openly. It is with cookies that a site goes on as for a stranger.
        return self._options.has_session and best is not None and session_state > best.session_state

    def _warn_if_never_in(self, entry: QueuedUrl, session_state: SessionState) -> None:
        asks = session_state == SessionState.LOCKED_OUT or (session_state == SessionState.INVITED and entry.is_start)
        if asks and self._options.has_session and not (self._has_warned or self._keeper.good_pages.are_sure):
            self._has_warned = True
            url = printable(shorten(entry.url, 200))
            logger.warning("%s asks for a login in spite of the credentials; check that they are still good", url)

    def _repeat(self, entry: QueuedUrl, request: Request) -> Request:
        repeats = request.meta.get(_REPEATS, 0) + 1
        if repeats <= MAX_REPEATS:
            return request.replace(meta={**request.meta, _REPEATS: repeats}, dont_filter=True)
        self._that_log_out += 1
        if self._that_log_out > MAX_LOGOUT_URLS:
            raise SessionError("The session ends again and again, straight after each login")
        logger.warning("%s ends the session each time, so it is skipped as unsafe", printable(shorten(entry.url, 200)))
        raise NotRequested(Facts("skipped", reason="unsafe", detail="it ends the session"))

    def _end_turn(self, entry: QueuedUrl | None) -> None:
        if entry and entry == self._is_alone:
            self._is_alone = None
            self._alone.release()

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        """The URL stays in the frontier, so the crawl resumes with it."""
        try:
            with self._in_flight.cancellable():
                yield
        except SessionError as error:
            self._outcome.fail(f"{error}. No output or earlier crawl was replaced.")
            self._in_flight.cancel()  # at once: whoever waits next must not try the password again
            raise Cancelled from None
