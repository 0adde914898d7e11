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
        self.is_under_check = False
        self.is_banned = False  # it asked us to stay away, and there is no page to probe
        self.quiet_until = -math.inf  # by its last Retry-After
        self.recovered_at = -math.inf
        self.working_page: str | None = None
        self._failed_at: dict[str, float] = {}  # by URL, since the last answer
        self._held_at: dict[str, float] = {}  # by URL: answers that may be a holding page, or a logged-out one
        self._changed = asyncio.Event()

    @property
    def asks_for_a_long_pause(self) -> bool:
        return self.quiet_until - monotonic() > MAX_PAUSE

    @property
    def silent_for(self) -> float:
        """Since its last failure or held answer."""
        return monotonic() - max((*self._failed_at.values(), *self._held_at.values()), default=math.inf)

    def answered(self, sent_at: float) -> None:
        if self._failed_at:
            self._failed_at = {url: then for url, then in self._failed_at.items() if then > sent_at}
            self._announce()

    def failed(self, url: str) -> None:
        self._failed_at[url] = monotonic()
        self.is_under_check |= len(self._failed_at) >= MAX_HELD_IN_A_ROW

    def hold(self, url: str) -> None:
        self._held_at[url] = monotonic()
        self.is_under_check |= len(self._held_at) >= MAX_HELD_IN_A_ROW

    def differed(self, sent_at: float) -> None:
        """A request that was sent then has brought a page unlike the held ones."""
        if self._held_at:
            self._held_at = {url: then for url, then in self._held_at.items() if then > sent_at}
            self._announce()

    def pause(self, seconds: float) -> None:
        self.quiet_until = max(self.quiet_until, monotonic() + seconds)
        self.is_under_check |= seconds > MAX_PAUSE

    def clear(self, probed_at: float, *, was_down: bool) -> None:
        """A page that had worked has answered, or there is none to ask."""
        self.is_under_check, self.quiet_until = False, -math.inf
        if was_down:
            self.recovered_at = probed_at = monotonic()
        self.answered(probed_at)
        self.differed(probed_at)
        self._announce()

    def is_undecided(self, url: str) -> bool:
        return self.is_under_check or url in self._failed_at or url in self._held_at

    async def decided(self, url: str) -> None:
        while self.is_undecided(url):
            await self._changed.wait()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
