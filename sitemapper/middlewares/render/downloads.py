"""Whether a navigation would leave the page in place, as a download or a 204 does."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler

from sitemapper.frontier.hosts.in_flight import Cancelled, InFlight
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.meta import SUBREQUEST
from sitemapper.middlewares.download.redirects import follow, location
from sitemapper.middlewares.download.subrequest import Subrequest
from sitemapper.middlewares.render.interception import BrowserResponse
from sitemapper.model import urls
from sitemapper.model.facts import is_transient_status

_SHOWN_TYPE = re.compile(r"text/(?:html|plain|css)|(?:image|audio|video)/.+|.+[/+](?:xml|json|javascript)")
_DOWNLOAD_NAME = re.compile(
    r"\.(?:7z|apk|appimage|bz2|csv|deb|dmg|docx?|epub|exe|gz|ics|iso|jar|msi|pdf|pkg|pptx?|rar|rpm|tar|tgz|whl|xlsx?"
    r"|xz|zip|zst)$",
    re.IGNORECASE,
)
MAX_CACHED = 1000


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
