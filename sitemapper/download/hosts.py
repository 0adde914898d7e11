"""What the crawl knows of each host, shared by the http and https handlers and the middlewares."""

from collections import defaultdict
from collections.abc import Callable
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from sitemapper.crawl import Crawl
from sitemapper.download.gate import Gate
from sitemapper.download.in_flight import InFlight
from sitemapper.download.slowdown import Slowdown

_instances: WeakKeyDictionary[Crawler, "Hosts"] = WeakKeyDictionary()


class Hosts:
    def __init__(self, concurrency: int, delay: float) -> None:
        self.in_flight = InFlight()
        self.slowdowns: defaultdict[str, Slowdown] = defaultdict(Slowdown)
        self.make_gate: Callable[[str], Gate] = lambda host: Gate(concurrency, delay)
        self._gates: dict[str, Gate] = {}

    @classmethod
    def of(cls, crawler: Crawler) -> "Hosts":
        if crawler not in _instances:
            options = Crawl.of(crawler).options
            _instances[crawler] = cls(options.concurrency, options.delay)
        return _instances[crawler]

    def gate(self, host: str) -> Gate:
        if host not in self._gates:
            self._gates[host] = self.make_gate(host)
        return self._gates[host]
