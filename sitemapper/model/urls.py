"""URL identity: how an href becomes a URL, and when two URLs are one."""

import re
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import quote, unquote

import ada_url

from sitemapper.model.secrets import SESSION_ID

WEB_SCHEMES = ("http://", "https://")
ROUTE_MARKS = ("/", "!/")

_TRACKING = re.compile(
    r"utm_.*|[gd]clid|gclsrc|[gw]braid|gad_source|srsltid|fbclid|msclkid|yclid|ttclid|twclid|igshid|mc_[ce]id"
    rf"|_ga|_gl|_hsenc|_hsmi|mkt_tok|{SESSION_ID}",
    re.IGNORECASE,
)
_MAY_NEED_TIDYING = re.compile(r"[#@%?;]")
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_INDEX_FILE = re.compile(r"/(?:index\.(?:html?|php)|default\.aspx?)$")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_PADDING = "".join(map(chr, range(0x21)))
MAX_CACHED_LENGTH = 512


def _join(base: str, href: str) -> str | None:
    try:
        return ada_url.join_url(base, href)
    except ValueError:
        return None


_cached_join = lru_cache(maxsize=16_384)(_join)


class Resolver:
    """Resolves one document's hrefs as the WHATWG URL standard does."""

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self.base = self._folder = self._root = base.partition("#")[0]
        self._legacy_encoding = None if encoding.startswith(("utf", "replacement", "x-user")) else encoding
        if base.startswith(WEB_SCHEMES):
            self._folder, self._root = folder(self.base), origin(self.base) + "/"

    def resolve(self, href: str) -> str | None:
        """The absolute URL, or None if `href` is no URL."""
        if self._legacy_encoding and not href.isascii():
            href = _encode_query(href, self._legacy_encoding)
        if len(href) > MAX_CACHED_LENGTH:
            return _join(self.base, href)
        # The least of the base that matters, so that pages share cache entries.
        first = href[:1]
        if first == "/":
            return _cached_join(self._root, href)
        if (first.isalnum() or first == ".") and ":" not in href:
            return _cached_join(self._folder, href)
        return _cached_join(self._root if href.startswith(WEB_SCHEMES) else self.base, href)

    def web_url(self, href: str) -> str | None:
        """The same, but None also for any scheme other than http and https."""
        url = self.resolve(href)
        return url if url and url.startswith(WEB_SCHEMES) else None


def _encode_query(href: str, encoding: str) -> str:
    """Browsers send a query, unlike a path, in the encoding of the page."""

    def escape(run: re.Match[str]) -> str:
        return quote(run[0].encode(encoding, "xmlcharrefreplace"), safe="")

    rest, hash_mark, fragment = href.partition("#")
    path, question_mark, query = rest.partition("?")
    return path + question_mark + _NON_ASCII.sub(escape, query) + hash_mark + fragment


def trim(href: str) -> str:
    return href.strip(_PADDING)


def normalize(url: str, drop_params: Collection[str] = (), *, routes: bool = False) -> str:
    """The one spelling of a resolved http(s) URL. With `routes`, a `#/route` is part of it."""
    if not _MAY_NEED_TIDYING.search(url):
        return url
    url, _, fragment = url.partition("#")
    url = without_login(url)
    url = origin(url) + _tidy(local_part(url), drop_params)
    if routes and fragment.startswith(ROUTE_MARKS):
        route = _tidy(fragment.partition("#")[0], drop_params)
        return url if route in ROUTE_MARKS else f"{url}#{route}"
    return url


def without_login(url: str) -> str:
    host = authority(url)
    return url.replace(host, host.rpartition("@")[2], 1) if "@" in host else url


def _tidy(path_and_query: str, drop_params: Collection[str]) -> str:
    # Beside a stray %, decoding one escape could spell another.
    if "%" in path_and_query and not STRAY_PERCENT.search(path_and_query):
        path_and_query = _ESCAPE.sub(_plainest_spelling, path_and_query)
    path, question_mark, query = path_and_query.partition("?")
    if ";" in path:
        path = _SESSION_IN_PATH.sub("", path)
    if not query:
        return path + question_mark
    kept = [pair for pair in query.split("&") if not _is_dropped(pair.partition("=")[0], drop_params)]
    return f"{path}?{'&'.join(kept)}" if any(kept) else path


def _plainest_spelling(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def _is_dropped(name: str, drop_params: Collection[str]) -> bool:
    return "*" in drop_params or unquote(name) in drop_params or _TRACKING.fullmatch(name) is not None


def lookalike_key(url: str) -> str:
    """Equal for spellings that are often, but not by any standard, one page."""
    rest, _, route = url.partition("://")[2].partition("#")
    path, _, query = rest.partition("?")
    path = _INDEX_FILE.sub("", path.lower()).rstrip("/")
    return f"{path}?{'&'.join(sorted(query.split('&')))}#{route}"


def authority(url: str) -> str:
    """The host, with its port where that is not the default."""
    return url.split("/", 3)[2]


def origin(url: str) -> str:
    return url[: url.index("/", url.index("//") + 2)]


def local_part(url: str) -> str:
    """All that follows the origin."""
    return url[len(origin(url)) :]


def without_query(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]


def folder(url: str) -> str:
    path = without_query(url)
    return path[: path.rindex("/") + 1]


def www_variant(host: str) -> str:
    return host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"
