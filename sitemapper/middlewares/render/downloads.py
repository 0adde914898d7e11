"""Whether a navigation would leave the page in place, as a download or a 204 does."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from sitemapper.frontier.discovery import MAX_REDIRECTS
from sitemapper.frontier.hosts.in_flight import Cancelled
from sitemapper.middlewares.download.body import BODY, BodyLimit
from sitemapper.middlewares.download.redirects import location
from sitemapper.middlewares.render.subresources import BrowserResponse
from sitemapper.model import urls
from sitemapper.model.facts import is_transient_status

_SHOWN_TYPE = re.compile(r"text/(?:html|plain|css)|(?:image|audio|video)/.+|.+[/+](?:xml|json|javascript)")
_DOWNLOAD_NAME = re.compile(
    r"\.(?:7z|apk|appimage|bz2|csv|deb|dmg|docx?|epub|exe|gz|ics|iso|jar|msi|pdf|pkg|pptx?|rar|rpm|tar|tgz|whl|xlsx?"
    r"|xz|zip|zst)$",
    re.IGNORECASE,
)
MAX_REMEMBERED = 1000


class Downloads:
    """Asks the server where the crawl may. Without an answer it goes by the file's name."""

    def __init__(self, crawler: Crawler, may_request: Callable[[str], bool]) -> None:
        self._crawler, self._may_request = crawler, may_request
        self._known: dict[str, bool] = {}  # many pages may send their visitors to one login

    async def keeps_page(self, url: str) -> bool:
        url = url.partition("#")[0]
        if url not in self._known:
            if len(self._known) > MAX_REMEMBERED:
                self._known.clear()
            self._known[url] = await self._find_out(url)
        return self._known[url]

    async def _find_out(self, url: str) -> bool:
        for _ in range(MAX_REDIRECTS + 1):
            if (response := await self._ask(url)) is None or is_transient_status(response.status):
                break
            if not (target := location(response)):
                return leaves_page_in_place(BrowserResponse.of(response), url)
            url = target
        return bool(_DOWNLOAD_NAME.search(urlsplit(url).path))

    async def _ask(self, url: str) -> Response | None:
        if not url.startswith(urls.WEB_SCHEMES) or not self._may_request(url := urls.without_login(url)):
            return None
        headers_only = BodyLimit(2**20, wanted=frozenset())
        request = Request(url, NO_CALLBACK, meta={"verbatim_url": True, "dont_redirect": True, BODY: headers_only})
        try:
            return await self._crawler.engine.download_async(request)
        except Cancelled:
            raise
        except Exception:  # the URL's own visit will say why
            return None


def leaves_page_in_place(answer: BrowserResponse, url: str) -> bool:
    if answer.status in (204, 205):
        return True
    if not 200 <= answer.status < 300:
        return False
    if answer.headers.get("content-disposition", "").lstrip().lower().startswith("attachment"):
        return True
    if answer.media_type:
        return not _SHOWN_TYPE.fullmatch(answer.media_type)
    return bool(_DOWNLOAD_NAME.search(urlsplit(url).path))
