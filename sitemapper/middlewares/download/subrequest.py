"""What the downloader must know of a request that a rendered page made."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from scrapy import Request

from sitemapper.frontier.hosts.in_flight import InFlight
from sitemapper.middlewares.download.meta import SUBREQUEST


class Subrequest(NamedTuple):
    unsent: InFlight  # cancelled once the page has gone
    is_poll: bool
    on_backoff: Callable[[], None]


def withdrawable(request: Request) -> AbstractContextManager[None]:
    """For the waits before a poll or a retry is sent. A first try may open a session that the next page needs."""
    subrequest: Subrequest | None = request.meta.get(SUBREQUEST)
    if subrequest and (subrequest.is_poll or request.meta.get("retry_times")):
        return subrequest.unsent.cancellable()
    return nullcontext()
