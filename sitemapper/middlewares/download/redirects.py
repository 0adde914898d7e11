"""Where a response redirects to."""

from scrapy.http import Response

from sitemapper.extract import headers
from sitemapper.model import urls


def location(response: Response) -> str | None:
    """The resolved target, or None where there is none that a browser would go to."""
    values = response.headers.getlist(b"Location") if 300 <= response.status < 400 else None
    href = headers.location(response.status, values[0].decode("latin-1")) if values else None
    return urls.Resolver(response.url).resolve(href) if href else None
