"""What a navigation or a reload makes of a page. A download or a 204 leaves it in place."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler

from sitemapper.frontier.hosts.in_flight import Cancelled, InFlight
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.meta import SUBREQUEST, Subrequest
from sitemapper.middlewares.download.redirects import follow, location
from sitemapper.middlewares.render.interception import BrowserResponse
from sitemapper.middlewares.render.subresources import Fetched
from sitemapper.model import urls
from sitemapper.model.facts import HTML_TYPES, is_transient_status
from sitemapper.model.scope import Scope

_SHOWN_TYPE = re.compile(r"text/(?:html|plain|css)|(?:image|audio|video)/.+|.+[/+](?:xml|json|javascript)")
_DOWNLOAD_NAME = re.compile(
    r"\.(?:7z|apk|appimage|bz2|csv|deb|dmg|docx?|epub|exe|gz|ics|iso|jar|msi|pdf|pkg|pptx?|rar|rpm|tar|tgz|whl|xlsx?"
    r"|xz|zip|zst)$",
    re.IGNORECASE,
)
MAX_CACHED = 1000


class Reload(NamedTuple):
    """With neither `response` nor `redirects_to`, the page stays as it is."""

    response: BrowserResponse | None = None
    redirects_to: str | None = None
    error: str | None = None


def has_moved(scope: Scope, url: str, now_at: str) -> bool:
    """A move to another path or route is a redirect. State kept in the query is not."""

    def place(of: str) -> tuple[str, str]:
        normal = scope.normalize(of)
        return urls.without_query(normal), urls.without_query(normal.partition("#")[2])

    return now_at.startswith(urls.WEB_SCHEMES) and place(url) != place(now_at)


def reload_of(scope: Scope, url: str, fetched: Fetched) -> Reload:
    """Neither an error page nor another URL's page is shown, since its links would count as this one's.

    A page can do without some of its data, but a failed reload hides all that it would have shown. So a 404 is
    an error here too.
    """
    response, error = fetched
    if error or response is None:
        return Reload(error=error or "it gave no page")
    if response.status >= 300:
        return Reload(error=f"it answered {response.status}")
    if leaves_page_in_place(response, response.redirected_to or url):
        return Reload()
    if response.redirected_to and not _is_same_page(scope, url, response.redirected_to):
        return Reload(redirects_to=response.redirected_to)
    if response.media_type and response.media_type not in HTML_TYPES:
        return Reload(error="it gave no page")
    return Reload(response=response)


def _is_same_page(scope: Scope, url: str, other: str) -> bool:
    """Unlike a router, a server may well give another page for another query."""
    return scope.normalize(url.partition("#")[0]) == scope.normalize(other.partition("#")[0])


class Downloads:
    """Asks the server where the crawl may. Without an answer it goes by the file's name."""

    def __init__(self, crawler: Crawler, may_request: Callable[[str], bool]) -> None:
        self._crawler, self._may_request = crawler, may_request
        self._cache: dict[str, bool] = {}  # many pages may send their visitors to one login

    async def keeps_page(self, url: str) -> bool:
        url = url.partition("#")[0]
        if url not in self._cache:
            if len(self._cache) > MAX_CACHED:
                self._cache.clear()
            self._cache[url] = await self._check(url)
        return self._cache[url]

    async def _check(self, url: str) -> bool:
        headers_only = BodyLimit(2**20, wanted=frozenset())
        subrequest = Subrequest(InFlight(), is_poll=False, on_backoff=lambda: None)
        if url.startswith(urls.WEB_SCHEMES) and self._may_request(url := urls.without_login(url)):
            request = Request(url, meta={"verbatim_url": True, BODY: headers_only, SUBREQUEST: subrequest})
            try:
                *_, last = await follow(self._crawler, request, lambda hop: hop if self._may_request(hop.url) else None)
            except Cancelled:
                raise
            except Exception:  # the URL's own visit will say why
                return _has_download_name(url)
            if not (location(last) or is_transient_status(last.status)):
                return leaves_page_in_place(BrowserResponse.of(last), last.url)
            url = location(last) or last.url
        return _has_download_name(url)


def leaves_page_in_place(response: BrowserResponse, url: str) -> bool:
    if response.status in (204, 205):
        return True
    if not 200 <= response.status < 300:
        return False
    if response.headers.get("content-disposition", "").lstrip().lower().startswith("attachment"):
        return True
    if response.media_type:
        return not _SHOWN_TYPE.fullmatch(response.media_type)
    return _has_download_name(url)


def _has_download_name(url: str) -> bool:
    return bool(_DOWNLOAD_NAME.search(urlsplit(url).path))
