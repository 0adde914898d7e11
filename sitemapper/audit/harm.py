"""How many visits a cause spoils. A page's visits are its traffic where that is known, and else its PageRank."""

from collections import Counter
from collections.abc import Mapping, Sequence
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
            sources = (source.url for source in finding.sources)
            if rule.spoils is Spoils.URL or not finding.sources:
                pages.add(finding.url)
            if rule.spoils is Spoils.SOURCE:
                pages.update(sources)
            elif rule.spoils is Spoils.LINK or rule.cost == LOST:
                links.update(sources)
        whole = {url: 1.0 for url in pages if not self._redirects_into(url, pages)}
        shares = {url: min(count / self._link_count(url), 1) for url, count in links.items() if url not in pages}
        (clicks, rank), (linked_clicks, linked_rank) = self._visits(whole), self._visits(shares)
        if rule.cost == LOST and rule.spoils is Spoils.LINK:  # visitors from elsewhere meet a dead page too
            ends = (
                self._graph.get(found.url) for found in findings if found.url not in pages and found.url not in links
            )
            dead = [node for node in ends if node]
            linked_clicks += sum(self._clicks.get(node.url, 0) for node in dead)
            own_rank = sum(self._rank(node.url) for node in dead if node.is_broken and node.kind == Kind.PAGE)
            linked_rank = max(linked_rank, own_rank)  # its own holds what the links pass on
        elif rule.spoils is Spoils.URL:
            linked_rank = 0  # likewise
        why = [f"{counted(len(whole), 'page')}, {self._describe(clicks, rank, False)}"] if whole else []
        if not whole or linked_clicks >= 0.5 or (linked_rank and not self._clicks):
            why.append(f"links on {counted(len(shares), 'page')}, {self._describe(linked_clicks, linked_rank, True)}")
        clicks += linked_clicks
        return Harm(rule.cost * (clicks + rank + linked_rank), clicks, "; ".join(why))

    def _visits(self, shares: Mapping[str, float]) -> tuple[float, float]:
        """The clicks of the pages that have any, and the PageRank of the others."""
        clicks = sum(share * self._clicks.get(url, 0) for url, share in shares.items())
        return clicks, sum(share * self._rank(url) for url, share in shares.items() if url not in self._clicks)

    def _redirects_into(self, url: str, pages: set[str]) -> bool:
        """Then its visits are counted there. Of the URLs of a loop, the first counts."""
        node = self._graph.get(url)
        later = [hop for hop in node.hops()[1:] if hop.url in pages] if node and node.redirect else []
        return any(hop.url < url or node not in hop.hops() for hop in later)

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
