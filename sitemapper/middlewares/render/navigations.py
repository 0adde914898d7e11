"""What a navigation or a reload makes of a page."""

from typing import NamedTuple

from sitemapper.middlewares.render.downloads import leaves_page_in_place
from sitemapper.middlewares.render.interception import BrowserResponse
from sitemapper.middlewares.render.subresources import Fetched
from sitemapper.model import urls
from sitemapper.model.facts import HTML_TYPES
from sitemapper.model.scope import Scope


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
