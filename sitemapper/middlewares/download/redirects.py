"""Where a response redirects to, and following that for the requests that are no record."""

from collections.abc import Callable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from sitemapper.extract import headers
from sitemapper.frontier.discovery import MAX_REDIRECTS
from sitemapper.model import urls

_BODY_HEADERS = ("Content-Type", "Content-Encoding", "Content-Language", "Content-Location")


def location(response: Response) -> str | None:
    """The resolved target, or None where there is none that a browser would go to."""
    values = response.headers.getlist(b"Location") if 300 <= response.status < 400 else None
    href = headers.location(response.status, values[0].decode("latin-1")) if values else None
    return urls.Resolver(response.url).resolve(href) if href else None


async def follow(
    crawler: Crawler,
    request: Request,
    prepare: Callable[[Request], Request | None] = lambda hop: hop,
    max_redirects: int = MAX_REDIRECTS,
) -> list[Response]:
    """Download a request and its redirects as a browser does, and return each response. Download errors are raised.

    `prepare` sees each redirect before it is sent, and returns the request to send, or None to stop. The last response
    is still a redirect where that stopped it, or the limit, or a target that is no web URL.
    """
    responses: list[Response] = []
    hop: Request | None = request
    while hop:
        # A copy, since middlewares leave cookies and retry counts on the request that they see.
        sent = hop.replace(callback=NO_CALLBACK, meta={**hop.meta, "dont_redirect": True})
        responses.append(response := await crawler.engine.download_async(sent))
        target = location(response)
        if not target or not target.startswith(urls.WEB_SCHEMES) or len(responses) > max_redirects:
            break
        hop = prepare(_redirected(hop, response.status, urls.without_login(target)))
    return responses


def _redirected(request: Request, status: int, target: str) -> Request:
    hop = request.replace(url=target, meta={**request.meta, "verbatim_url": True})
    if urls.origin(target) != urls.origin(request.url):
        hop.headers.pop("Authorization", None)
    if (status == 303 and request.method != "HEAD") or (status in (301, 302) and request.method == "POST"):
        hop = hop.replace(method="GET", body=b"")
        for name in _BODY_HEADERS:
            hop.headers.pop(name, None)
    return hop
