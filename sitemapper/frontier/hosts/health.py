"""Whether an origin's failures are its URLs' own, or it is down."""

import asyncio
import math
from time import monotonic

from scrapy.exceptions import IgnoreRequest

from sitemapper.frontier.discovery import MAX_PAUSE

MAX_HELD_IN_A_ROW = 10


class HostUnderCheck(IgnoreRequest):
    """Nothing is sent to an origin while it is being probed."""


class Health:
    """A failure is its URL's own once a request that was sent after it has worked."""

    def __init__(self) -> None:
        self.is_in_doubt = False
        self.is_banned = False  # it asked us to stay away, and there is no page to probe
        self.quiet_until = -math.inf  # by its last Retry-After
        self.recovered_at = -math.inf
        self.working_page: str | None = None
        self._failed_at: dict[str, float] = {}  # by URL, since the last answer
        self._suspected_at: dict[str, float] = {}  # by URL: answers that may be a holding page, or a logged-out one
        self._changed = asyncio.Event()

    @property
    def asks_for_a_long_pause(self) -> bool:
        return self.quiet_until - monotonic() > MAX_PAUSE

    @property
    def silent_for(self) -> float:
        """Since its last failure or suspect answer."""
        return monotonic() - max((*self._failed_at.values(), *self._suspected_at.values()), default=math.inf)

    def answered(self, sent_at: float) -> None:
        if self._failed_at:
            self._failed_at = {url: then for url, then in self._failed_at.items() if then > sent_at}
            self._announce()

    def failed(self, url: str) -> None:
        self._failed_at[url] = monotonic()
        self.is_in_doubt |= len(self._failed_at) >= MAX_HELD_IN_A_ROW

    def suspect(self, url: str) -> None:
        self._suspected_at[url] = monotonic()
        self.is_in_doubt |= len(self._suspected_at) >= MAX_HELD_IN_A_ROW

    def differed(self, sent_at: float) -> None:
        """A request that was sent then has brought a page unlike the suspects."""
        if self._suspected_at:
            self._suspected_at = {url: then for url, then in self._suspected_at.items() if then > sent_at}
            self._announce()

    def pause(self, seconds: float) -> None:
        self.quiet_until = max(self.quiet_until, monotonic() + seconds)
        self.is_in_doubt |= seconds > MAX_PAUSE

    def doubt(self) -> None:
        self.is_in_doubt = True

    def ban(self) -> None:
        self.is_banned = True

    def works(self, url: str) -> None:
        self.working_page = url

    def clear(self, probed_at: float, *, was_down: bool) -> None:
        """A page that had worked has answered, or there is none to ask."""
        self.is_in_doubt, self.quiet_until = False, -math.inf
        if was_down:
            self.recovered_at = probed_at = monotonic()
        self.answered(probed_at)
        self.differed(probed_at)
        self._announce()

    def is_undecided(self, url: str) -> bool:
        return self.is_in_doubt or url in self._failed_at or url in self._suspected_at

    async def decided(self, url: str) -> None:
        while self.is_undecided(url):
            await self._changed.wait()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
