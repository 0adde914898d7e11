"""What the downloader must know of a request that a rendered page made."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from scrapy import Request

from sitemapper.download.meta import ERRAND
from sitemapper.hosts.in_flight import InFlight


class Errand(NamedTuple):
    unsent: InFlight  # cancelled once the page has gone
    is_poll: bool
    on_backoff: Callable[[], None]


def withdrawable(request: Request) -> AbstractContextManager[None]:
    """For the waits before a poll or a retry is sent. A first try may open a session that the next page needs."""
    errand: Errand | None = request.meta.get(ERRAND)
    if errand and (errand.is_poll or request.meta.get("retry_times")):
        return errand.unsent.cancellable()
    return nullcontext()
