"""One login through a form."""

from collections.abc import Mapping
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from sitemapper.frontier.discovery import MAX_REDIRECTS
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.inputs.lists.schemes import is_unreachable, over_http
from sitemapper.middlewares.cookies import LOGIN_JAR, OfflineCookiesMiddleware, SetCookies
from sitemapper.middlewares.download.failures import facts_of_failure, is_transient
from sitemapper.middlewares.download.redirects import location
from sitemapper.middlewares.session.state import SessionState, document_in, session_state_of
from sitemapper.model import urls
from sitemapper.model.scope import Scope


class SessionError(Exception):
    """The crawl cannot go on as the user. Its message holds no secret."""


class Unanswered(SessionError):
    """The site gave no answer to go by, and may give one later."""


class Unreachable(Unanswered):
    """Not even a connection was made."""


async def fetch(crawler: Crawler, url: str, meta: Mapping[str, Any] | None = None, **details: Any) -> Response:
    """One request that is no record. It follows no redirect, and no cache answers it or keeps it."""
    meta = {"verbatim_url": True, "dont_redirect": True, "dont_cache": True, **(meta or {})}
    try:
        return await crawler.engine.download_async(Request(url, NO_CALLBACK, meta=meta, **details))
    except Cancelled:
        raise
    except Exception as error:
        facts = facts_of_failure(error)
        problem = Unreachable if is_unreachable(facts) else Unanswered
        raise problem(f"{urls.without_query(url)} gave no answer ({facts.describe()})") from None


class FormLogin:
    def __init__(self, crawler: Crawler, scope: Scope, page: str, fields: Mapping[str, str]) -> None:
        self._crawler, self._scope, self.page, self._fields = crawler, scope, page, fields

    async def settle_scheme(self) -> None:
        """For a path on a start URL that was given with no scheme, which falls back to http in the same way."""
        try:
            await fetch(self._crawler, self.page, {"dont_merge_cookies": True, "dont_obey_robotstxt": True})
        except Unreachable:
            self.page = over_http(self.page)

    async def perform(self, cookies: OfflineCookiesMiddleware) -> None:
        """Raises SessionError."""
        from sitemapper.middlewares.session.form import NoLoginForm, asks_for, fill_in  # these import lxml.html

        cookies.open_login_jar()
        *before, page = await self._follow(self.page)
        if page.status != 200 or not (document := document_in(page)):
            problem = Unanswered if is_transient(page) else SessionError
            raise problem(f"{self.page} gave no page with a form (status {page.status})")
        try:
            form = fill_in(page.url, document.markup, self._fields)
        except NoLoginForm as error:
            raise SessionError(f"{self.page}: {error}") from None
        # Django, for one, refuses a form that does not say where it came from.
        headers = {**dict(form.headers), "Referer": page.url, "Origin": urls.origin(page.url)}
        answers = await self._follow(form.url, method="POST", headers=headers, body=form.body)

        if answers[0].status >= 400:
            problem = Unanswered if answers[0].status >= 429 else SessionError
            raise problem(f"{self.page} answered the form with {answers[0].status}; check each login_field")
        landing, session_state = document_in(answers[-1]), session_state_of(answers[-1])
        if session_state != SessionState.LOGGED_IN and landing and asks_for(landing.markup, self._fields):
            raise SessionError(f"{self.page} showed its form again; check each login_field")
        received = [SetCookies.of(response) for response in (*before, page, *answers)]
        if (
            session_state != SessionState.LOGGED_IN
            and not any(response.lines for response in received)
            and len(answers) == 1
        ):
            raise SessionError(f"{self.page} set no cookie; check each login_field")
        cookies.keep_login(received)

    async def _follow(self, href: str, **submission: Any) -> list[Response]:
        """The responses up to the end of its redirects. The user named this page, so robots.txt has no say."""
        responses: list[Response] = []
        url = urls.Resolver(self.page).web_url(href)
        while url and len(responses) <= MAX_REDIRECTS:
            url = urls.without_login(url).partition("#")[0]
            if submission:
                self._refuse_stranger(url)
            meta = {"cookiejar": LOGIN_JAR, "dont_obey_robotstxt": True}
            responses.append(await fetch(self._crawler, url, meta, **submission))
            if responses[-1].status not in (307, 308):
                submission = {}
            if not (target := location(responses[-1])):
                return responses
            url = urls.Resolver(url).web_url(target)
        raise SessionError(f"{self.page} leads to no web page, or its redirects never end")

    def _refuse_stranger(self, url: str) -> None:
        if self.page.startswith("https:") and not url.startswith("https:"):
            raise SessionError(f"{self.page} would send the password unencrypted, to {urls.origin(url)}")
        if urls.authority(url) != urls.authority(self.page) and not self._scope.trusts(url):
            raise SessionError(f"{self.page} would send the password to {urls.authority(url)}; hosts can allow that")
