"""Holding each request until there is a session, and renewing it when the probe finds that it has ended."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.cookies import OfflineCookiesMiddleware
from sitemapper.middlewares.download.failures import NotRequested, facts_of_failure, is_transient
from sitemapper.middlewares.download.meta import QUEUED_URL
from sitemapper.middlewares.download.redirects import follow
from sitemapper.middlewares.session.login import FormLogin, NoAnswer, SessionError
from sitemapper.middlewares.session.state import SessionState, is_login_url, session_state_of
from sitemapper.model import urls
from sitemapper.model.facts import Facts
from sitemapper.model.queued_url import QueuedUrl
from sitemapper.model.text import printable, shorten

logger = logging.getLogger(__name__)

_REPEATS = "session_repeats"  # in Request.meta
MAX_PARALLEL_REPEATS = 2  # after these a URL is requested alone, to see whether it is what ends the session
MAX_REPEATS = 4
MAX_LOGOUT_URLS = 5


class SessionMiddleware:
    """Its methods raise SessionError where the crawl cannot go on as the user."""

    def __init__(self, crawler: Crawler, context: CrawlContext) -> None:
        self._crawler, self._options, self._run = crawler, context.options, context.file.run
        self._outcome, self._in_flight = context.outcome, context.hosts.in_flight
        self._turn = asyncio.Lock()  # held by a login, and by a request that is sent alone
        self._alone: QueuedUrl | None = None
        self._logout_urls = 0
        self._has_begun = self._has_warned = self._last_login_was_needless = False
        self.login_page = self._options.login and urls.Resolver(self._run.start).resolve(self._options.login)
        self._login = FormLogin(crawler, self._options, context.scope, self.login_page) if self.login_page else None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler, context := CrawlContext.of(crawler))
        if not (context.options.has_credentials or middleware._urls_with_lost_cookies()):
            raise NotConfigured
        return middleware

    async def process_request(self, request: Request) -> None:
        if not (queued := request.meta.get(QUEUED_URL)) or queued == self._alone:  # a retry keeps its turn
            return
        with self._stopping_on_error():
            await self._turn.acquire()
            if request.meta.get(_REPEATS, 0) >= MAX_PARALLEL_REPEATS:
                self._alone = queued
                return
            try:
                await self._begin()
            finally:
                self._turn.release()

    def process_response(self, request: Request, response: Response) -> Response:
        self._end_turn(queued := request.meta.get(QUEUED_URL))
        is_landing = queued and queued.is_start and queued.hops and response.status == 200
        if queued and is_landing and self._options.has_session and is_login_url(queued.url, self.login_page):
            with self._stopping_on_error():
                if self.state_of(response) == SessionState.LOCKED_OUT:
                    raise SessionError("The start URL leads to a login form: the session has ended, or never began")
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._end_turn(request.meta.get(QUEUED_URL))

    def state_of(self, response: Response) -> SessionState | None:
        return session_state_of(response, self.login_page)

    def accept(self, request: Request, state: SessionState | None, *, is_sure: bool, was_held: bool) -> None:
        """Hear of a page that becomes a record."""
        queued = request.meta[QUEUED_URL]
        if self.is_repeat(request) and not was_held:
            self._last_login_was_needless = False
        asks = state == SessionState.LOCKED_OUT or (state == SessionState.OFFERS_LOGIN and queued.is_start)
        is_news = self._options.has_session and not (self._has_warned or is_sure)
        if asks and is_news and not is_login_url(queued.url, self.login_page):
            self._has_warned = True
            url = printable(shorten(queued.url, 200))
            logger.warning("%s asks for a login in spite of the credentials; check that they are still good", url)

    async def renew(self, closed_page: str) -> None:
        if not self._login:
            raise SessionError(
                f"The session has ended, or the site is down: {closed_page} no longer answers as it did. "
                "Give new credentials, or login to have them renewed"
            )
        async with self._turn:
            await self._log_in(self._login)
        logger.warning("The session had ended; logged in again")

    async def log_in_to_be_sure(self) -> bool:
        """Whether it did. One login that opens no page is enough."""
        if self._login and not self._last_login_was_needless:
            with suppress(NoAnswer):
                async with self._turn:
                    await self._log_in(self._login)
                self._last_login_was_needless = True
                return True
        return False

    def was_renewed_since(self, request: Request) -> bool:
        """Here, or on another worker."""
        return self._cookies is not None and self._cookies.predates_login(request)

    @staticmethod
    def is_repeat(request: Request) -> bool:
        return _REPEATS in request.meta

    def repeat(self, request: Request) -> Request:
        """Count a repeat with a new session. Raises NotRequested for a URL that ends every one."""
        request.meta[_REPEATS] = request.meta.get(_REPEATS, 0) + 1
        if request.meta[_REPEATS] <= MAX_REPEATS:
            return request
        self._logout_urls += 1
        with self._stopping_on_error():
            if self._logout_urls > MAX_LOGOUT_URLS:
                raise SessionError("The session ends again and again, straight after each login")
        url = printable(shorten(request.meta[QUEUED_URL].url, 200))
        logger.warning("%s ends the session each time, so it is skipped as unsafe", url)
        raise NotRequested(Facts("skipped", reason="unsafe", detail="it ends the session"))

    async def _begin(self) -> None:
        if self._has_begun:
            return
        if self._login:
            try:
                await self._log_in(self._login)
            except NoAnswer as error:
                raise SessionError(f"The login failed: {error}") from None
            logger.info("Logged in at %s", self.login_page)
        for url in self._urls_with_lost_cookies():
            request = Request(url, meta={"verbatim_url": True, "dont_cache": True})
            try:
                [response] = await follow(self._crawler, request, max_redirects=0)
            except Cancelled:
                raise
            except Exception as error:
                raise SessionError(f"{url} gave no answer ({facts_of_failure(error).describe()})") from None
            if is_transient(response):
                raise SessionError(f"{url} answers {response.status}, and the crawl needs its cookies")
        self._has_begun = True

    def _urls_with_lost_cookies(self) -> list[str]:
        """The start URL's redirects, on resume: no crawl file holds cookies."""
        hops = [] if self._options.cookies == "all" or self._run.options.is_listing else self._run.start_hops()
        return [hop.url for hop in hops] if any(hop.facts.sets_cookie for hop in hops) else []

    async def _log_in(self, login: FormLogin) -> None:
        if not self._cookies:
            raise SessionError("The login needs sitemapper's cookie middleware, which the settings have turned off")
        try:
            await login.perform(self._cookies)
        except NoAnswer:
            raise
        except SessionError as error:
            raise SessionError(f"The login failed: {error}") from None

    def _end_turn(self, queued: QueuedUrl | None) -> None:
        if queued and queued == self._alone:
            self._alone = None
            self._turn.release()

    @cached_property
    def _cookies(self) -> OfflineCookiesMiddleware | None:
        return self._crawler.get_downloader_middleware(OfflineCookiesMiddleware)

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
