"""What a crawl knows of each host: its limits, its pace, whether it is down, and what is in flight."""

from collections import defaultdict
from collections.abc import Callable

from sitemapper.frontier.hosts.health import Health
from sitemapper.frontier.hosts.in_flight import InFlight
from sitemapper.frontier.hosts.limiter import HostLimiter, Slowdown


class Hosts:
    """Shared by the http and https handlers and the middlewares."""

    def __init__(self, make_limiter: Callable[[str], HostLimiter]) -> None:
        self.in_flight = InFlight()
        self.slowdowns: defaultdict[str, Slowdown] = defaultdict(Slowdown)
        self.health: defaultdict[str, Health] = defaultdict(Health)  # by origin
        self._make_limiter = make_limiter
        self._limiters: dict[str, HostLimiter] = {}

    def limiter(self, host: str) -> HostLimiter:
        if host not in self._limiters:
            self._limiters[host] = self._make_limiter(host)
        return self._limiters[host]
