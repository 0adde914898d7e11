"""A discovered URL: what it is wanted as, and its place in the queue."""

from enum import IntEnum
from typing import NamedTuple

# Lower priorities go first. A linked page's is its depth times PRIORITIES_PER_LEVEL, plus the redirects at that depth.
PRIORITIES_PER_LEVEL = 1024
UNLINKED_PRIORITY = 1 << 40
ASSET_PRIORITY = 1 << 50
EXTERNAL_PRIORITY = 1 << 51
NO_RULE = -1


class Kind(IntEnum):
    """A URL that is wanted as several kinds of record is requested once, as the first that may be."""

    PAGE = 0
    ASSET = 1
    EXTERNAL = 2
    ROBOTS = 3
    SITEMAP = 4
    PROBE = 5
    RECHECK = 6  # listed by an output that is to be replaced, and not reached: is it gone?

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def is_support(self) -> bool:
        """Whether it only serves the crawl, and is no record."""
        return self not in RECORD_KINDS


RECORD_KINDS = (Kind.PAGE, Kind.ASSET, Kind.EXTERNAL)


class State(IntEnum):
    """Of several discoveries of a URL the lowest wins, but UNSAFE stays. Those after DEFERRED are reasons to skip."""

    DONE = 0
    READY = 1
    DEFERRED = 2  # until its level or stage begins
    TRAP = 3
    EXCLUDED = 4
    TOO_LONG = 5
    NOFOLLOW = 6
    UNSAFE = 7

    @property
    def is_refusal(self) -> bool:
        return self > State.DEFERRED


class QueuedUrl(NamedTuple):
    url: str
    kind: Kind
    host_queue: str
    state: State
    priority: int
    hops: int = 0  # redirects in a row
    chain: int = 0  # pages, each discovered on the one before
    rule: int = NO_RULE  # the index of the spider's rule that took it
    listed: bool = False  # by a sitemap
    is_retry: bool = False  # requested once more: after a cookie bounce, or at the end for a passing failure

    @property
    def key(self) -> tuple[str, Kind]:
        return self.url, self.kind

    @property
    def level(self) -> int:
        """The clicks by which it was reached."""
        return self.priority // PRIORITIES_PER_LEVEL

    @property
    def is_start(self) -> bool:
        """The start URL, or a redirect from it."""
        return self.kind == Kind.PAGE and self.level == 0
