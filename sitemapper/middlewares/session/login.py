"""One login through a form."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.inputs.lists.schemes import is_unreachable
from sitemapper.middlewares.cookies import LOGIN_JAR, OfflineCookiesMiddleware, SetCookies
from sitemapper.middlewares.download.failures import facts_of_failure
from sitemapper.middlewares.download.pages import html_of
from sitemapper.middlewares.download.redirects import follow, location
from sitemapper.middlewares.session.form import NoLoginForm, asks_for, fill_in
from sitemapper.middlewares.session.state import SessionState, session_state_of
from sitemapper.model import urls
from sitemapper.model.facts import RATE_LIMITS
from sitemapper.model.scope import Scope
from sitemapper.options import Options

# The user named this page, so robots.txt has no say.
_META = {"cookiejar": LOGIN_JAR, "dont_obey_robotstxt": True, "verbatim_url": True, "dont_cache": True}


class SessionError(Exception):
    """The crawl cannot go on as the user. Its message holds no secret."""


class NoAnswer(SessionError):
    """The site has not checked the password, and may do so later."""


class FormLogin:
    def __init__(self, crawler: Crawler, options: Options, scope: Scope, page: str) -> None:
        self._crawler, self._options, self._scope, self.page = crawler, options, scope, page
        self._fields = options.login_values()

    async def perform(self, cookies: OfflineCookiesMiddleware) -> None:
        """Raises SessionError."""
        cookies.open_login_jar()
        *before, page = await self._follow(Request(self.page, meta=_META))
        if page.status != 200 or not (document := html_of(page)):
            raise NoAnswer(f"{self.page} gave no page with a form (status {page.status})")
        try:
            form = fill_in(document, self._fields)
        except NoLoginForm as error:
            raise NoAnswer(f"{self.page}: {error}") from None
        # Django, for one, refuses a form that does not say where it came from.
        headers = {"Content-Type": form.content_type, "Referer": page.url, "Origin": urls.origin(page.url)}
        url = urls.without_login(form.url).partition("#")[0]
        answers = await self._follow(Request(url, method="POST", headers=headers, body=form.body, meta=_META))

        if answers[0].status >= 400:
            if answers[0].status in RATE_LIMITS or answers[0].status >= 500:
                raise NoAnswer(f"{self.page} answered the form with {answers[0].status}; try again later")
            raise SessionError(f"{self.page} answered the form with {answers[0].status}; check each login_field")
        received = [SetCookies.of(response) for response in (*before, page, *answers)]
        if session_state_of(answers[-1]) != SessionState.LOGGED_IN:
            if (landing := html_of(answers[-1])) and asks_for(landing, self._fields):
                raise SessionError(f"{self.page} showed its form again; check each login_field")
            if len(answers) == 1 and not any(response.lines for response in received):
                raise SessionError(f"{self.page} set no cookie; check each login_field")
        cookies.keep_login(received)

    async def _follow(self, request: Request) -> list[Response]:
        try:
            responses = await follow(self._crawler, self._checked(request), self._checked)
        except (Cancelled, SessionError):
            raise
        except Exception as error:
            facts = facts_of_failure(error)
            is_https_a_guess = self._options.start.scheme_guessed and self.page.startswith("https:")
            may_be_http = is_https_a_guess and is_unreachable(facts)
            advice = ". If the site has no https, write http:// before its name" if may_be_http else ""
            raise NoAnswer(f"{urls.without_query(request.url)} gave no answer ({facts.describe()}){advice}") from None
        if location(responses[-1]):
            raise SessionError(f"{self.page} leads to no web page, or its redirects never end")
        return responses

    def _checked(self, request: Request) -> Request:
        """The password goes only to hosts that the user named, and over http only where the user wrote http://."""
        url = request.url
        if request.method == "POST":
            if self.page.startswith("https:") and not url.startswith("https:"):
                raise SessionError(
                    f"{self.page} would send the password unencrypted, to {urls.origin(url)}; "
                    "to allow that, write http:// in the login URL"
                )
            is_login_host = urls.authority(url) == urls.authority(self.page)
            if not (is_login_host or self._options.may_get_credentials(url, self._scope)):
                raise SessionError(f"{self.page} would send the password to {urls.origin(url)}; hosts can allow that")
        return request
