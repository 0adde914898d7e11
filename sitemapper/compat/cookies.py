"""Undocumented names of Scrapy's cookie middleware, which offers no way to read or copy a jar."""

from copy import copy
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import CookieJar, WrappedRequest


def has_jars(middleware: CookiesMiddleware) -> bool:
    return bool(middleware.jars)


def cookies_in(middleware: CookiesMiddleware, jar: str | None) -> list[Cookie]:
    return list(middleware.jars.get(jar, ()))


def copy_jar(middleware: CookiesMiddleware, source: str | None, target: str) -> None:
    fresh = middleware.jars[target] = CookieJar()
    for cookie in cookies_in(middleware, source):
        fresh.set_cookie(copy(cookie))


def add_cookies_of_ipv6_host(middleware: CookiesMiddleware, request: Request) -> None:
    """Scrapy looks them up under `::1`, but the standard library's jar has filed them under `[::1].local`."""
    middleware.jars[request.meta.get("cookiejar")].jar.add_cookie_header(WrappedRequest(request))  # type: ignore[arg-type]
