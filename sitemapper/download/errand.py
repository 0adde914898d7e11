"""What the downloader must know of a request that a rendered page made."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from scrapy import Request

from sitemapper.download.meta import ERRAND
from sitemapper.hosts.in_flight import InFlight


class Errand(NamedTuple):
    unsent: InFlight  # cancelled once the page has gone
    on_backoff: Callable[[], None] = lambda: None


def withdrawable(request: Request) -> AbstractContextManager[None]:
    """For the waits before a request is sent. Once sent, it keeps its seat, since the server is working on it."""
    errand: Errand | None = request.meta.get(ERRAND)
    return errand.unsent.cancellable() if errand else nullcontext()
