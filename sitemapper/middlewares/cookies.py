"""Which cookies last, and where they go: the option `cookies`."""

from collections.abc import Callable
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
from sitemapper.middlewares.cookie_hint import CookieHint, is_session_name
from sitemapper.middlewares.download.meta import QUEUED_URL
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
        self._scope, self._keeps_all, self._has_session = scope, options.cookies == "all", options.has_session
        self._hint = CookieHint()
        self._listeners: list[Callable[[CookieChange], None]] = []
        self._chains: dict[str, list[SetCookies]] = {}  # by the URL that they lead to
        self._last_login: CookieChange | None = None
        self._logins = 0
        self._is_past_start = False
        if options.cookie_file:
            saved = cookies_for_site(options.cookie_file, scope, options.start.url)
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
        entry = request.meta.get(QUEUED_URL)
        self._is_past_start |= entry is not None and not entry.is_start
        if not (jars.has_jars(self) or request.cookies or self._chains):
            return
        request.meta[_LOGINS_BEFORE] = self._logins
        if _manages_its_own(request):
            self._add_header(request)
            return
        jar = self._jar_of(request)
        if chain := self._chain_to(request):
            jars.copy_jar(self, jar, _CHAIN_JAR)
            self._store(chain, jar := _CHAIN_JAR)
        request.meta["cookiejar"] = jar
        self._add_header(request)
        del request.meta["cookiejar"]

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if b"Set-Cookie" not in response.headers and not self._chains:
            return response
        if _manages_its_own(request):
            return super().process_response(request, response)
        if not self.predates_login(request):
            self._keep(request, response)
        return response

    def listen(self, listener: Callable[[CookieChange], None]) -> None:
        """Hear of each change that this process's responses make."""
        self._listeners.append(listener)

    def apply(self, change: CookieChange) -> None:
        if change.only_for:
            self._chains[change.only_for] = change.responses
            if len(self._chains) > MAX_CHAINS:
                del self._chains[next(iter(self._chains))]
        elif change != self._last_login:  # a worker hears its own changes again
            self._store(change.responses, change.jar)
            if change.is_login:
                self._last_login, self._logins = change, self._logins + 1

    def open_login_jar(self) -> None:
        jars.copy_jar(self, None, LOGIN_JAR)

    def keep_login(self, responses: list[SetCookies]) -> None:
        self._announce(CookieChange(responses, is_login=True))

    def predates_login(self, request: Request) -> bool:
        """Whether it was sent with a session that a login, here or on another worker, has since replaced."""
        return bool(request.meta.get(_LOGINS_BEFORE, self._logins) != self._logins)

    def _keep(self, request: Request, response: Response) -> None:
        received, entry, jar = SetCookies.of(response), request.meta.get(QUEUED_URL), self._jar_of(request)
        is_of_start = entry.is_start if entry else not self._is_past_start
        if self._keeps_all or is_of_start:
            if entry and not is_of_start and entry.url in self._scope:
                self._hint.notice(entry.url, request, response, received.lines)
            self._announce(CookieChange([received], jar))
        elif (target := location(response)) and target.startswith(urls.WEB_SCHEMES):
            chain = [*self._chain_to(request), received][-MAX_COOKIE_CHAIN:]
            self._announce(CookieChange(chain, only_for=self._scope.normalize(target)))
        elif self._has_session and jar is None:
            self._announce(CookieChange([received._replace(lines=self._renewals(received.lines))]))

    def _renewals(self, lines: list[str]) -> list[str]:
        """Some sites give a session a new id as it goes, and end the old one."""
        names = {cookie.name for cookie in jars.cookies_in(self, None) if is_session_name(cookie.name)}
        return [line for line in lines if line.partition("=")[0].strip() in names]

    def _announce(self, change: CookieChange) -> None:
        if any(response.lines for response in change.responses):
            self.apply(change)
            for listener in self._listeners:
                listener(change)

    def _jar_of(self, request: Request) -> str | None:
        """The check of an external link must not act as the user, on a host that shares the session."""
        if not self._has_session or request.url in self._scope or self._scope.trusts(f"{request.url}/"):
            return None
        # What a rendered page asks of its own API does need the session.
        return _EXTERNAL_JAR if QUEUED_URL in request.meta or request.url.endswith("/robots.txt") else None

    def _chain_to(self, request: Request) -> list[SetCookies]:
        """A page that is also linked to is asked for as a visitor who follows that link would."""
        entry = request.meta.get(QUEUED_URL)
        came_by_redirect = entry and (entry.hops or entry.is_cookie_retry or request.url != entry.url)
        return self._chains.get(entry.url, []) if entry and came_by_redirect else []

    def _add_header(self, request: Request) -> None:
        super().process_request(request)
        if "[" in urls.authority(f"{request.url}/") and not request.meta.get("dont_merge_cookies"):
            jars.add_cookies_of_ipv6_host(self, request)

    def _store(self, responses: list[SetCookies], jar: str | None) -> None:
        for url, lines in responses:
            response = Response(url, headers={"Set-Cookie": [line.encode("latin-1", "replace") for line in lines]})
            super().process_response(Request(url, meta={"verbatim_url": True, "cookiejar": jar}), response)


def _manages_its_own(request: Request) -> bool:
    return "cookiejar" in request.meta or bool(request.meta.get("dont_merge_cookies"))
