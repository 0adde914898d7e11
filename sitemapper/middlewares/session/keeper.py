"""Beginning the session, finding out whether it has ended, and renewing it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from time import monotonic
from typing import TypeVar

from scrapy import Request
from scrapy.crawler import Crawler

from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.cookies import OfflineCookiesMiddleware
from sitemapper.middlewares.download.failures import is_transient
from sitemapper.middlewares.session.good_pages import KnownGoodPage, KnownGoodPages, section_of
from sitemapper.middlewares.session.login import FormLogin, SessionError, Unanswered, fetch
from sitemapper.middlewares.session.state import SessionState, is_login_url, session_state_of
from sitemapper.model import urls

logger = logging.getLogger(__name__)

_GATHERING = 0.05  # seconds, so that one round of questions settles several doubts
MAX_WAIT = 10.0
_Result = TypeVar("_Result")


class SessionKeeper:
    """Its methods raise SessionError where the crawl cannot go on as the user."""

    def __init__(self, crawler: Crawler, context: CrawlContext) -> None:
        self._crawler, self._options, self._file = crawler, context.options, context.file
        self.good_pages = KnownGoodPages()
        self._has_begun = self._is_logging_in = False
        self._turn = asyncio.Lock()
        self._vouched_at: dict[tuple[str, SessionState], float] = {}  # by section and kind of doubt
        self._may_log_in_on_a_hunch = True
        self._login: FormLogin | None = None
        if page := self._options.login and urls.Resolver(self._file.run.start).resolve(self._options.login):
            self._login = FormLogin(crawler, context.scope, page, self._options.login_values())

    @property
    def login_page(self) -> str | None:
        return self._login.page if self._login else None

    async def until_ready(self) -> None:
        """The first call begins the session, and later ones wait for a login that is under way."""
        if self._has_begun and not self._is_logging_in:
            return
        async with self._turn:
            if not self._has_begun:
                await self._begin()
                self._has_begun = True

    def was_renewed_since(self, request: Request) -> bool:
        return self._cookies is not None and self._cookies.predates_login(request)

    async def holds(self, request: Request, session_state: SessionState) -> bool:
        """Whether a doubtful response was given to a live session. If not, there is a new session by now."""
        doubted_at, doubt = monotonic(), (section_of(request.url), session_state)
        async with self._turn:
            if self.was_renewed_since(request):
                return False
            good_pages = self.good_pages.for_doubt(request.url, session_state)
            if good_pages == [self.good_pages.best]:
                doubt = ("", SessionState.PLAIN)  # one answer serves every section
            if good_pages and self._vouched_at.get(doubt, 0) < doubted_at:
                await asyncio.sleep(_GATHERING)
                asked_at = monotonic()
                for good_page in good_pages:
                    if await self._has_turned(good_page) and not self.was_renewed_since(request):
                        await self._renew(good_page)
                        return False
                self._vouched_at[doubt] = asked_at
            if session_state == SessionState.LOCKED_OUT and self._has_a_hunch(request.url):
                self._may_log_in_on_a_hunch = False
                await self._log_in(patiently=True)
            return not self.was_renewed_since(request)

    def confirm_hunch(self) -> None:
        """A page that was locked has opened after a login."""
        self._may_log_in_on_a_hunch = True

    async def _begin(self) -> None:
        run = self._file.run
        if self._login:
            if (
                run.options.scheme_guessed
                and self._login.page != self._options.login
                and run.start.startswith("https:")
            ):
                await self._login.settle_scheme()
            await self._log_in(patiently=False)
            logger.info("Logged in at %s", self.login_page)
        if self._file.resumed and self._options.cookies != "all" and not run.options.is_listing:
            for hop in run.start_hops():  # for their cookies, which no crawl file holds
                await self._patiently(partial(fetch, self._crawler, hop.url))
        if self._options.has_credentials:
            self.good_pages.recall(run, self.login_page)

    def _has_a_hunch(self, url: str) -> bool:
        """Where all pages so far may have been public, only a new login can tell. One in vain is enough."""
        is_open_question = not self.good_pages.are_sure and not is_login_url(url, self.login_page)
        return bool(self._login) and self._may_log_in_on_a_hunch and is_open_question

    async def _has_turned(self, good_page: KnownGoodPage) -> bool:
        async def ask() -> bool:
            response = await fetch(self._crawler, good_page.url)
            session_state = session_state_of(response, self.login_page)
            # A 403 may be a ban that passes, so it is waited out unless a login can tell.
            if is_transient(response) and not (response.status == 403 and self._login):
                raise Unanswered(f"{good_page.url} had worked, but now answers {response.status}")
            return session_state is not None and session_state > good_page.session_state

        return await self._patiently(ask)

    async def _renew(self, good_page: KnownGoodPage) -> None:
        if not self._login:
            raise SessionError(
                f"The session has ended: {good_page.url} no longer answers as it did when logged in. "
                "Give new credentials, or login to have them renewed"
            )
        logger.warning("The session has ended; logging in again")
        await self._log_in(patiently=True)
        if await self._has_turned(good_page):
            # Other workers' logins may end this one, so only a lone crawl can be sure that it was in vain.
            if good_page == self.good_pages.best and not self._options.redis:
                raise SessionError(f"The session has ended, and {good_page.url} stays closed after a new login")
            if good_page != self.good_pages.best:
                self.good_pages.forget(good_page)  # it is the page that has changed

    async def _log_in(self, *, patiently: bool) -> None:
        login, cookies = self._login, self._cookies
        if not (login and cookies):
            raise SessionError("The login needs sitemapper's cookie middleware, which the settings have turned off")
        self._is_logging_in = True
        try:
            await (self._patiently(lambda: login.perform(cookies)) if patiently else login.perform(cookies))
        except SessionError as error:
            raise SessionError(f"The login failed: {error}") from None
        self._is_logging_in = False

    async def _patiently(self, attempt: Callable[[], Awaitable[_Result]]) -> _Result:
        """An outage is no verdict on the session."""
        deadline, wait = monotonic() + self._options.patience, 0.5
        while True:
            try:
                return await attempt()
            except Unanswered as error:
                if monotonic() >= deadline:
                    raise SessionError(f"The site is out, or the session has ended: {error}") from None
            await asyncio.sleep(min(wait, deadline - monotonic()))
            wait = min(2 * wait, MAX_WAIT)

    @cached_property
    def _cookies(self) -> OfflineCookiesMiddleware | None:
        return self._crawler.get_downloader_middleware(OfflineCookiesMiddleware)
