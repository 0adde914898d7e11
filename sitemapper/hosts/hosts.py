from collections import defaultdict
from collections.abc import Callable

from sitemapper.hosts.gate import Gate
from sitemapper.hosts.health import Health
from sitemapper.hosts.in_flight import InFlight
from sitemapper.hosts.slowdown import Slowdown


class Hosts:
    """Shared by the http and https handlers and the middlewares."""

    def __init__(self, make_gate: Callable[[str], Gate]) -> None:
        self.in_flight = InFlight()
        self.slowdowns: defaultdict[str, Slowdown] = defaultdict(Slowdown)
        self.health: defaultdict[str, Health] = defaultdict(Health)  # by origin
        self._make_gate = make_gate
        self._gates: dict[str, Gate] = {}

    def gate(self, host: str) -> Gate:
        if host not in self._gates:
            self._gates[host] = self._make_gate(host)
        return self._gates[host]
