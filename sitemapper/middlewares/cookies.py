"""Which cookies last, and where they go: the option `cookies`."""

import re
from collections.abc import Callable
from http.cookiejar import Cookie
from typing import NamedTuple, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from sitemapper.compat import cookies as jars
from sitemapper.compat.scrapy import use_bundled_suffix_list
from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.cookie_file import cookies_for_site
from sitemapper.middlewares.download.meta import OWN_COOKIES, QUEUED_URL
from sitemapper.middlewares.download.redirects import location
from sitemapper.model import urls
from sitemapper.model.errors import UsageError
from sitemapper.model.scope import Scope
from sitemapper.options import Options

LOGIN_JAR = "sitemapper-login"  # a login's own until it has worked, so that late responses cannot spoil it
_EXTERNAL_JAR = "sitemapper-external"
_CHAIN_JAR = "sitemapper-chain"
_LOGINS_BEFORE = "logins_before"  # in Request.meta
MAX_CHAINS = 10_000
MAX_COOKIE_CHAIN = 40
_HOLDS_A_WORD = re.compile(r"[^=;]*=\s*[A-Za-z_-]{0,12}\s*(?:;|$)")
_HTTP_ONLY = re.compile(r";\s*httponly", re.IGNORECASE)
_LOOPBACK = re.compile(r"http://(?:(?:[^/:]+\.)?localhost|127(?:\.\d+){3}|\[::1\])(?:[:/]|$)")


class SetCookies(NamedTuple):
    """The Set-Cookie lines of one response."""

    url: str
    lines: list[str]

    @classmethod
    def of(cls, response: Response) -> "SetCookies":
        return cls(response.url, [line.decode("latin-1") for line in response.headers.getlist(b"Set-Cookie")])


class CookieChange(NamedTuple):
    """Cookies to keep, in a form that workers can send each other."""

    responses: list[SetCookies]
    jar: str | None = None
    only_for: str | None = None  # the next URL of a redirect chain
    is_login: bool = False


class OfflineCookiesMiddleware(CookiesMiddleware):
    """The stock middleware, with no download of its own, and no cost on a site that sets no cookies.

    A request with its own `cookiejar` or `dont_merge_cookies` is treated as in any Scrapy project.
    """

    def __init__(self, options: Options, scope: Scope, debug: bool = False) -> None:
        super().__init__(debug)
        use_bundled_suffix_list()
        self._options, self._scope, self._has_session = options, scope, options.has_session
        self.on_change: Callable[[CookieChange], None] = lambda change: None  # for this process's own responses
        self._chains: dict[str, list[SetCookies]] = {}  # by the URL that they lead to
        self._last_login: CookieChange | None = None
        self._logins = 0
        self._is_past_start = False
        self._session_names: set[str] = set()  # of the cookies from a cookie file or a login
        if options.cookie_file:
            saved = cookies_for_site(options.cookie_file, scope, options.start.url)
            self._session_names.update(_name(cookie.set_cookie) for cookie in saved)
            self.apply(CookieChange([SetCookies(cookie.url, [cookie.set_cookie]) for cookie in saved]))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = CrawlContext.of(crawler)
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            if context.options.login or context.options.cookie_file:
                raise UsageError("COOKIES_ENABLED: a login or a cookie file needs it")
            raise NotConfigured
        middleware = cls(context.options, context.scope, crawler.settings.getbool("COOKIES_DEBUG"))
        middleware.crawler = crawler
        return middleware

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        queued = request.meta.get(QUEUED_URL)
        self._is_past_start |= queued is not None and not queued.is_start
        if not (jars.has_jars(self) or request.cookies or self._chains or request.meta.get(OWN_COOKIES)):
            return
        request.meta[_LOGINS_BEFORE] = self._logins
        if _manages_its_own(request):
            self._add_header(request)
            return
        request.meta["cookiejar"] = self._jar_with(self._jar_of(request), self._own_cookies(request))
        self._add_header(request)
        del request.meta["cookiejar"]

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if b"Set-Cookie" not in response.headers and not self._chains:
            return response
        if _manages_its_own(request):
            if not request.meta.get("dont_merge_cookies"):
                self._store([SetCookies.of(response)], request.meta["cookiejar"])
        elif not self.predates_login(request):
            self._keep(request, response)
        return response

    def apply(self, change: CookieChange) -> None:
        if change.only_for:
            self._chains[change.only_for] = change.responses
            if len(self._chains) > MAX_CHAINS:
                del self._chains[next(iter(self._chains))]
        elif change != self._last_login:  # a worker hears its own changes again
            self._store(change.responses, change.jar)
            if change.is_login:
                self._last_login, self._logins = change, self._logins + 1
                self._session_names.update(_name(line) for response in change.responses for line in response.lines)

    def cookies_of_page(self, response: Response) -> list[SetCookies]:
        """What a page and the redirects to it have set that does not last. Its requests carry it as OWN_COOKIES."""
        request = response.request
        if not request or self._lasts(request):
            return []
        return [*self._own_cookies(request), self._without_renewals(SetCookies.of(response))]

    def cookies_with(self, own: list[SetCookies]) -> list[Cookie]:
        return jars.cookies_in(self, self._jar_with(None, own))

    def open_login_jar(self) -> None:
        jars.copy_jar(self, None, LOGIN_JAR)

    def keep_login(self, responses: list[SetCookies]) -> None:
        self._announce(CookieChange(responses, is_login=True))

    def predates_login(self, request: Request) -> bool:
        """Whether it was sent with a session that a login, here or on another worker, has since replaced."""
        return bool(request.meta.get(_LOGINS_BEFORE, self._logins) != self._logins)

    def _lasts(self, request: Request) -> bool:
        queued = request.meta.get(QUEUED_URL)
        return self._options.cookies == "all" or (queued.is_start if queued else not self._is_past_start)

    def _keep(self, request: Request, response: Response) -> None:
        received, jar = SetCookies.of(response), self._jar_of(request)
        if self._lasts(request):
            self._announce(CookieChange([received], jar))
            return
        if self._has_session and jar is None:
            self._announce(CookieChange([received._replace(lines=self._renewals(received.lines))]))
            received = self._without_renewals(received)
        if (own := request.meta.get(OWN_COOKIES)) is not None:
            own += [received] if received.lines else []
        elif (target := location(response)) and target.startswith(urls.WEB_SCHEMES):
            chain = [*self._own_cookies(request), received][-MAX_COOKIE_CHAIN:]
            self._announce(CookieChange(chain, only_for=self._scope.normalize(target)))

    def _renewals(self, lines: list[str]) -> list[str]:
        """Some sites give a session a new id as it goes, and end the old one. A word such as `fr` is no id."""
        names = {cookie.name for cookie in jars.cookies_in(self, None)}
        known = (line for line in lines if _name(line) in (names if _HTTP_ONLY.search(line) else self._session_names))
        return [line for line in known if not _HOLDS_A_WORD.match(line)]

    def _without_renewals(self, received: SetCookies) -> SetCookies:
        """They are in the jar, where a later one may have replaced them."""
        renewals = self._renewals(received.lines) if self._has_session else []
        return received._replace(lines=[line for line in received.lines if line not in renewals])

    def _announce(self, change: CookieChange) -> None:
        if any(response.lines for response in change.responses):
            self.apply(change)
            self.on_change(change)

    def _jar_of(self, request: Request) -> str | None:
        if not self._has_session or self._options.may_get_credentials(f"{request.url}/", self._scope, wildcards=True):
            return None
        return _EXTERNAL_JAR

    def _own_cookies(self, request: Request) -> list[SetCookies]:
        """A page that is also linked to is asked for as a visitor who follows that link would."""
        if not (queued := request.meta.get(QUEUED_URL)):
            return request.meta.get(OWN_COOKIES) or []
        came_by_redirect = queued.hops or queued.is_retry or request.url != queued.url
        return self._chains.get(queued.url, []) if came_by_redirect else []

    def _jar_with(self, jar: str | None, own: list[SetCookies]) -> str | None:
        """A jar that holds both, until the next call."""
        if not any(response.lines for response in own):
            return jar
        jars.copy_jar(self, jar, _CHAIN_JAR)
        self._store(own, _CHAIN_JAR)
        return _CHAIN_JAR

    def _add_header(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        # Browsers count loopback as secure, so that a development server's Secure cookies work.
        is_loopback = _LOOPBACK.match(request.url)
        asked = request.replace(url=request.url.replace("http", "https", 1)) if is_loopback else request
        super().process_request(asked)
        if "[" in urls.authority(f"{request.url}/"):
            jars.add_cookies_of_ipv6_host(self, asked)
        values = asked.headers.getlist("Cookie")
        request.headers.pop("Cookie", None)
        if values:
            request.headers["Cookie"] = [jars.unescape(value) for value in values]

    def _store(self, responses: list[SetCookies], jar: str | None) -> None:
        for url, lines in responses:
            response = Response(url, headers={"Set-Cookie": [jars.escape(line.encode("latin-1")) for line in lines]})
            super().process_response(Request(url, meta={"verbatim_url": True, "cookiejar": jar}), response)


def _name(set_cookie: str) -> str:
    return set_cookie.partition("=")[0].strip()


def _manages_its_own(request: Request) -> bool:
    return "cookiejar" in request.meta or bool(request.meta.get("dont_merge_cookies"))
