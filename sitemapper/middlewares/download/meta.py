"""What several components put in Request.meta."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from scrapy import Request

from sitemapper.frontier.hosts.in_flight import InFlight

QUEUED_URL = "queued_url"  # on a request that the frontier asked for
EARLIER = "earlier"  # the last crawl's visit, on a conditional request
RENDERING = "rendering"
SUBREQUEST = "subrequest"
OWN_COOKIES = "own_cookies"  # a list that several requests share, of the cookies that last only for them
SENT_AT = "sent_at"  # by the monotonic clock
ELAPSED = "elapsed"
IS_PROBE = "is_probe"  # it asks whether a host is down
WANTS_ROBOTS_FILE = "wants_robots_file"  # answer with the file, which is fetched once


class Subrequest(NamedTuple):
    """What the downloader must know of a request that a rendered page made."""

    unsent: InFlight  # cancelled once the page has gone
    is_poll: bool
    on_backoff: Callable[[], None]


def withdrawable(request: Request) -> AbstractContextManager[None]:
    """For the waits before a poll or a retry is sent. A first try may open a session that the next page needs."""
    subrequest: Subrequest | None = request.meta.get(SUBREQUEST)
    if subrequest and (subrequest.is_poll or request.meta.get("retry_times")):
        return subrequest.unsent.cancellable()
    return nullcontext()
