"""Undocumented names of Scrapy's cookie middleware, which offers no way to read or copy a jar."""

from copy import copy
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import CookieJar, WrappedRequest

_TO_PRIVATE_USE = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE_USE = {private: surrogate for surrogate, private in _TO_PRIVATE_USE.items()}


def escape(line: bytes) -> bytes:
    """Scrapy's jar reads a header as UTF-8 and replaces the bytes that are not, so they get stand-ins."""
    return line.decode(errors="surrogateescape").translate(_TO_PRIVATE_USE).encode()


def unescape(line: bytes) -> bytes:
    return line.decode().translate(_FROM_PRIVATE_USE).encode(errors="surrogateescape")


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
