"""How many visits a cause spoils. A page's visits are its traffic where that is known, and else its PageRank."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding
from sitemapper.audit.registry import LOST, AuditRule, Spoils
from sitemapper.model.queued_url import Kind
from sitemapper.model.text import counted


class Harm(NamedTuple):
    visits: float  # those that it touches, times the rule's cost
    clicks: float  # the known traffic that it touches
    why: str


class HarmEstimator:
    def __init__(self, result: CrawlResult) -> None:
        self._result, self._graph, self._traffic = result, result.graph, result.run.traffic

    def of(self, rule: AuditRule, findings: Sequence[Finding]) -> Harm:
        pages: set[str] = set()  # each visit to these meets the fault
        links: Counter[str] = Counter()  # how many of each page's links have it
        for finding in findings:
            if rule.spoils is Spoils.URL or not finding.sources:
                pages.add(finding.url)
            elif rule.spoils is Spoils.SOURCE:
                pages.update(source.url for source in finding.sources)
            else:
                links.update(source.url for source in finding.sources)
        shares = {url: min(count / self._link_count(url), 1) for url, count in links.items()} | dict.fromkeys(pages, 1)
        clicks = sum(share * self._clicks.get(url, 0) for url, share in shares.items())
        rank = sum(share * self._rank(url) for url, share in shares.items() if url not in self._clicks)
        if links and rule.cost == LOST:  # visitors from elsewhere meet a dead page too
            dead = [node for finding in findings if (node := self._graph.get(finding.url)) and node.url not in shares]
            clicks += sum(self._clicks.get(node.url, 0) for node in dead)
            own_rank = sum(self._rank(node.url) for node in dead if node.is_broken and node.kind == Kind.PAGE)
            rank = max(rank, own_rank)  # its own holds what the links pass on
        where = f"{'links on ' if links else ''}{counted(len(shares), 'page')}"
        return Harm(rule.cost * (clicks + rank), clicks, f"{where}, {self._describe(clicks, rank, bool(links))}")

    def _describe(self, clicks: float, rank: float, is_estimate: bool) -> str:
        if not self._clicks:
            share = f"{min(rank, 1):.{0 if rank >= 0.1 else 1}%}" if rank >= 0.001 else "under 0.1%"
            return f"{share} of link weight"
        if clicks < 0.5:
            return f"{'hardly any' if clicks else 'no'} {self._traffic.unit}"
        return ("about " if is_estimate else "") + self._traffic.describe(clicks)

    def _link_count(self, url: str) -> int:
        node = self._graph.get(url)
        return max(node.link_count, 1) if node else 1

    def _rank(self, url: str) -> float:
        return self._result.ranking.rank(self._graph.get(url))

    @cached_property
    def _clicks(self) -> dict[str, float]:
        """A page also gets those of the URLs that redirect to it."""
        total: dict[str, float] = {}
        for url, clicks in self._result.pages_with_clicks.items():
            node = self._graph.get(url)
            for hop in [hop.url for hop in node.hops()] if node else [url]:
                total[hop] = total.get(hop, 0) + clicks
        return total
