"""Where a response redirects to."""

import re

from scrapy.http import Response

from sitemapper import urls

STATUSES = frozenset({300, 301, 302, 303, 307, 308})


def location(response: Response) -> str | None:
    """The resolved target, or None where there is none that a browser would go to."""
    values = response.headers.getlist(b"Location") if response.status in STATUSES else None
    if not values or not values[0].strip():
        return None
    try:
        href = values[0].decode()
    except UnicodeDecodeError:  # the server gets its own bytes back
        href = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], values[0]).decode()
    return urls.Resolver(response.url).resolve(href)
