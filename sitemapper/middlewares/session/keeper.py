"""Beginning the session, finding out whether it has ended, and renewing it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from time import monotonic
from typing import TypeVar

from scrapy import Request
from scrapy.crawler import Crawler

from sitemapper import urls
from sitemapper.download.failures import is_transient
from sitemapper.middlewares.cookies import OfflineCookiesMiddleware
from sitemapper.middlewares.session.login import FormLogin, SessionError, Unanswered, fetch
from sitemapper.middlewares.session.standing import Standing, is_login_url, standing_of
from sitemapper.middlewares.session.witnesses import Witness, Witnesses, section_of
from sitemapper.parts import Parts

logger = logging.getLogger(__name__)

_GATHERING = 0.05  # seconds, so that one round of questions settles several doubts
_LONGEST_WAIT = 10.0
_Result = TypeVar("_Result")


class SessionKeeper:
    """Its methods raise SessionError where the crawl cannot go on as the user."""

    def __init__(self, crawler: Crawler, parts: Parts) -> None:
        self._crawler, self._options, self._file = crawler, parts.options, parts.file
        self.witnesses = Witnesses()
        self._has_begun = self._is_logging_in = False
        self._turn = asyncio.Lock()
        self._vouched_at: dict[tuple[str, Standing], float] = {}  # by section and kind of doubt
        self._may_log_in_on_a_hunch = True
        self._login: FormLogin | None = None
        if page := self._options.login and urls.Resolver(self._file.run.start).resolve(self._options.login):
            self._login = FormLogin(crawler, parts.scope, page, self._options.login_values())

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

    async def holds(self, request: Request, standing: Standing) -> bool:
        """Whether a doubtful response was given to a live session. If not, there is a new session by now."""
        doubted_at, doubt = monotonic(), (section_of(request.url), standing)
        async with self._turn:
            if self.was_renewed_since(request):
                return False
            witnesses = self.witnesses.for_doubt(request.url, standing)
            if witnesses == [self.witnesses.best]:
                doubt = ("", Standing.PLAIN)  # one answer serves every section
            if witnesses and self._vouched_at.get(doubt, 0) < doubted_at:
                await asyncio.sleep(_GATHERING)
                asked_at = monotonic()
                for witness in witnesses:
                    if await self._has_turned(witness) and not self.was_renewed_since(request):
                        await self._renew(witness)
                        return False
                self._vouched_at[doubt] = asked_at
            if standing == Standing.LOCKED_OUT and self._has_a_hunch(request.url):
                self._may_log_in_on_a_hunch = False
                await self._log_in(patiently=True)
            return not self.was_renewed_since(request)

    def confirm_hunch(self) -> None:
        """A page that was locked has opened after a login."""
        self._may_log_in_on_a_hunch = True

    async def _begin(self) -> None:
        run = self._file.run
        if self._login:
            if run.plan.scheme_guessed and self._login.page != self._options.login and run.start.startswith("https:"):
                await self._login.settle_scheme()
            await self._log_in(patiently=False)
            logger.info("Logged in at %s", self.login_page)
        if self._file.resumed and self._options.cookies != "all" and not run.plan.is_listing:
            for hop in run.start_hops():  # for their cookies, which no crawl file holds
                await self._patiently(partial(fetch, self._crawler, hop.url))
        if self._options.has_credentials:
            self.witnesses.recall(run, self.login_page)

    def _has_a_hunch(self, url: str) -> bool:
        """Where all pages so far may have been public, only a new login can tell. One in vain is enough."""
        is_open_question = not self.witnesses.are_sure and not is_login_url(url, self.login_page)
        return bool(self._login) and self._may_log_in_on_a_hunch and is_open_question

    async def _has_turned(self, witness: Witness) -> bool:
        async def ask() -> bool:
            response = await fetch(self._crawler, witness.url)
            standing = standing_of(response, self.login_page)
            # A 403 may be a ban that passes, so it is waited out unless a login can tell.
            if is_transient(response) and not (response.status == 403 and self._login):
                raise Unanswered(f"{witness.url} had worked, but now answers {response.status}")
            return standing is not None and standing > witness.standing

        return await self._patiently(ask)

    async def _renew(self, witness: Witness) -> None:
        if not self._login:
            raise SessionError(
                f"The session has ended: {witness.url} no longer answers as it did when logged in. "
                "Give new credentials, or login to have them renewed"
            )
        logger.warning("The session has ended; logging in again")
        await self._log_in(patiently=True)
        if await self._has_turned(witness):
            # Other workers' logins may end this one, so only a lone crawl can be sure that it was in vain.
            if witness == self.witnesses.best and not self._options.redis:
                raise SessionError(f"The session has ended, and {witness.url} stays closed after a new login")
            if witness != self.witnesses.best:
                self.witnesses.forget(witness)  # it is the page that has changed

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
            wait = min(2 * wait, _LONGEST_WAIT)

    @cached_property
    def _cookies(self) -> OfflineCookiesMiddleware | None:
        return self._crawler.get_downloader_middleware(OfflineCookiesMiddleware)
