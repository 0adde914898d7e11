"""The redirects that a new site needs, in no server's syntax. An address is a path with its query."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from sitemapper.migration.spelling import any_spelling_regex
from sitemapper.model import urls

PERMANENT, TEMPORARY = 301, 302
MAX_ADDRESS_LENGTH, MAX_REGEX_LENGTH = 2000, 4000  # nginx allows a word 4,096 bytes, escapes included


class Redirect(NamedTuple):
    source: str
    target: str  # an address, or a whole URL on another site
    status: int = PERMANENT


class UnmatchedUrl(NamedTuple):
    """An old URL that gets no rule until a person has looked at it."""

    source: str
    reason: str
    suggestion: str | None = None


class RedirectPlan:
    """No redirect starts at a working address, and each ends at one, so none can loop or form a chain.

    `others` are the remaining addresses that either crawl knows. No rule may catch them.
    """

    def __init__(
        self,
        redirects: Iterable[Redirect],
        working: Iterable[str],
        others: Iterable[str] = (),
        unmatched: Iterable[UnmatchedUrl] = (),
    ) -> None:
        wanted = list(redirects)
        self.working = {*working, *(redirect.target for redirect in wanted if redirect.target.startswith("/"))}
        self.redirects: dict[str, Redirect] = {}
        self.unmatched = list(unmatched)
        for redirect in wanted:
            if reason := self._obstacle(redirect):
                self.unmatched.append(UnmatchedUrl(redirect.source, reason, redirect.target))
            else:
                self.redirects[redirect.source] = redirect
        known = {*self.working, *others, *self.redirects, *(url.source for url in self.unmatched)}
        self.known = sorted(address for address in known if address.startswith("/") and "#" not in address)

    def _obstacle(self, redirect: Redirect) -> str | None:
        path = urls.without_query(redirect.source)
        if not path.startswith("/"):
            return "it is on another host"
        if "#" in redirect.source:
            return "a server never sees what follows the #"
        if redirect.source in self.working:
            return "a working page has this address"
        if urls.STRAY_PERCENT.search(path) or "%00" in path:
            return "servers refuse this path before they read any rule"
        if redirect.target.endswith("?"):
            return "servers drop the ? that ends its target"
        length = max(len(redirect.source), len(redirect.target))
        if length > MAX_ADDRESS_LENGTH or len(any_spelling_regex(redirect.source)) > MAX_REGEX_LENGTH:
            return "it is too long for a rule"
        return None

    def owns_its_path(self, address: str) -> bool:
        """Whether a rule for it may take any query and any spelling, after the rules that name a query."""
        return "?" not in address and all(
            other == address or (other.startswith(f"{address}?") and other in self.redirects)
            for other in self._by_served_path[served_path(address)]
        )

    @cached_property
    def _by_served_path(self) -> dict[bytes, list[str]]:
        grouped = defaultdict(list)
        for address in self.known:
            grouped[served_path(address)].append(address)
        return grouped


def served_path(address: str) -> bytes:
    """The path as nginx and Apache compare it: decoded, and with each run of slashes as one."""
    return re.sub(b"//+", b"/", unquote_to_bytes(urls.without_query(address)))
