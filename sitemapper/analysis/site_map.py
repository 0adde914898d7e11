"""The finished records of a crawl, and its totals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sitemapper.analysis.graph import Graph, Node, record_order
from sitemapper.items import HTML_TYPES, PageItem, Visit, record_values
from sitemapper.store.queue import LEVEL, Entry, Kind, State
from sitemapper.store.run import Run


@dataclass(frozen=True)
class Totals:
    outcomes: dict[str, int]
    skipped: dict[str, int]  # by reason
    complete: bool  # nothing was left out by max_pages, max_time or an interruption

    @property
    def requested(self) -> int:
        return sum(self.outcomes.values())

    @property
    def saw_everything(self) -> bool:
        """Whether a URL's absence means anything."""
        return self.complete and "max_depth" not in self.skipped

    def describe_outcomes(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self.outcomes.items())

    def describe_skipped(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.items())


class SiteMap:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.graph = Graph(run)

    def records(self, *, skipped: bool = False) -> Iterator[PageItem]:
        """By depth, then URL."""
        for visit in self.visits(skipped=skipped):
            if not visit.dropped:
                yield PageItem(*record_values(visit))

    def visits(self, *, skipped: bool = False) -> Iterator[Visit]:
        """The records, with their evidence still attached."""
        for entry, node in self._entries(skipped):
            if node.outcome in (None, "skipped") and not (skipped and entry.url in self.run.scope):
                continue
            yield self._finish(entry, node)

    def visit(self, url: str) -> Visit | None:
        """One record, by any of its spellings."""
        node = self.graph.get(url) or Node(url)
        entry = self.run.queue.get(node.url)
        return self._finish(entry, node) if entry else None

    def never_ends(self, node: Node) -> bool:
        """Whether its redirects loop, or were given up as a trap."""
        *redirects, last = node.hops()
        entry = self.run.queue.get(last.url) if redirects and last.outcome is None else None
        return last.redirect is not None or (entry is not None and entry.state == State.TRAP)

    @cached_property
    def totals(self) -> Totals:
        outcomes: Counter[str] = Counter()
        skipped: Counter[str] = Counter()
        for node in self.graph.nodes():
            if node.outcome == "skipped":
                skipped[node.reason or ""] += 1
            elif node.outcome:
                outcomes[node.outcome] += 1
        complete = True
        for entry, count in self.run.queue.tally_unrequested():
            reason = self._why_unrequested(entry)
            complete &= reason not in ("max_pages", "unfinished")
            if entry.kind <= Kind.EXTERNAL:
                skipped[reason] += count
        ordered = {name: outcomes[name] for name in ("ok", "redirect", "http_error", "failed") if outcomes[name]}
        return Totals(ordered, dict(sorted(skipped.items())), complete)

    def _entries(self, unrequested: bool) -> Iterator[tuple[Entry, Node]]:
        reached = (node for node in self.graph.nodes() if node.depth is not None and (node.outcome or unrequested))
        for node in sorted(reached, key=record_order):
            if entry := self.run.queue.get(node.url):
                yield entry, node
        # Streamed, since a sitemap can list far more URLs than were visited.
        for entry in self.run.queue.records():
            node = self.graph.get(entry.url) or Node(entry.url)
            if node.depth is None and node.url == entry.url:
                yield entry, node

    def _finish(self, entry: Entry, node: Node) -> Visit:
        graph = self.graph
        visit = self.run.visits.get(entry.url, entry.kind) if node.outcome else None
        if visit is None:
            visit = Visit(entry.url, Kind(entry.kind).label, reason=self._why_unrequested(entry))
        visit.reason = node.reason or visit.reason
        visit.depth, visit.parent = node.depth, node.parent.url if node.parent else None
        visit.inlinks, visit.references = node.inlinks, node.references
        visit.aliases = graph.aliases.get(entry.url, [])
        visit.in_sitemap = bool(entry.listed) or any(map(self._is_listed, visit.aliases))
        if visit.content_type in HTML_TYPES:
            visit.duplicate_of = graph.first_copy.get(entry.url)
        if merged := graph.merged_into:
            visit.links = list(dict.fromkeys([merged.get(url, url) for url in visit.links]))
            visit.redirect_to = merged.get(visit.redirect_to or "", visit.redirect_to)
            visit.canonical = merged.get(visit.canonical or "", visit.canonical)
        return visit

    def _is_listed(self, url: str) -> bool:
        entry = self.run.queue.get(url)
        return bool(entry and entry.listed)

    def _why_unrequested(self, entry: Entry) -> str:
        plan = self.run.plan
        if entry.state > State.HELD:
            return State(entry.state).name.lower()
        if entry.state == State.HELD and entry.kind == Kind.PAGE:
            if plan.max_depth is not None and entry.rank // LEVEL > plan.max_depth:
                return "max_depth"
            if self._pages_are_spent:
                return "max_pages"
        return "unfinished"

    @cached_property
    def _pages_are_spent(self) -> bool:
        limit = self.run.plan.max_pages
        return limit is not None and self.run.visits.count_requested_pages() >= limit
