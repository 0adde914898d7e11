"""The finished records of a crawl."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from sitemapper.analysis.gaps import Gaps
from sitemapper.analysis.graph import Graph, Node, in_record_order
from sitemapper.analysis.page import Page
from sitemapper.analysis.portable import matches_path, portable
from sitemapper.analysis.ranking import PageRanking
from sitemapper.analysis.record import record_of, stored_records
from sitemapper.analysis.texts import near_duplicates_among, read_fingerprints
from sitemapper.items import PageItem
from sitemapper.model import urls
from sitemapper.model.errors import UsageError
from sitemapper.model.facts import PUBLIC_ROLES, Facts, Targets, Visit
from sitemapper.model.kept_page import KeptPage
from sitemapper.model.queued_url import Kind, QueuedUrl, State
from sitemapper.model.text import counted
from sitemapper.store.run import Run

if TYPE_CHECKING:
    from sitemapper.analysis.content import SiteContent
    from sitemapper.analysis.near_duplicates import Fingerprint
    from sitemapper.extract.document import Document

LINK_FIELDS = ("source", "target", "href", "text", "rel", "region", "role", "status")
MAX_KEPT_FINGERPRINTS = 20_000  # at 1 kB each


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


def require_pages(run: Run, what: str) -> None:
    if run.pages.missing(1):
        raise UsageError(f"{what} needs the pages, which this crawl did not keep; crawl again with --bodies always")


class CrawlResult:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.segments = run.segments  # a command may put its own in their place
        self._fingerprints: dict[str, Fingerprint] = {}

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.run)

    @cached_property
    def html_pages(self) -> list[str]:
        """Those that answered with HTML and are records, in their order."""
        nodes = in_record_order(node for node in self.graph.nodes if node.is_html)
        return [node.url for node in nodes if not self.run.visits.require(node.url).dropped]

    @cached_property
    def content(self) -> "SiteContent":
        """Of the kept pages."""
        from sitemapper.analysis.content import SiteContent
        from sitemapper.extract.kept import document_of

        def load(url: str) -> "Document | None":
            return document_of(url, page) if (page := self.run.pages.get(url)) else None

        nodes = in_record_order(node for node in self.graph.nodes if node.is_html and not node.original)
        pages = [node.url for node in nodes if node.url not in self.graph.first_copy]
        return SiteContent(load, pages, is_private=self.run.scope.is_private)

    def url_of(self, address: str) -> str:
        """A URL as the crawl spells it. A path is from where the start URL ended up, or from a folder's base."""
        hops, base = self.run.start_hops(), self.run.options.base_url
        resolve = urls.Resolver(base or (hops[-1].url if hops else self.run.start)).web_url
        spellings = [resolve(address), resolve(address.lstrip("/")) if base else resolve(f"//{address}")]
        found = [self.run.scope.normalize(url) for url in spellings if url] or [address]
        return next(filter(self.run.queue.get_record, found), found[0])

    def kept_page(self, address: str) -> tuple[str, KeptPage]:
        """With its URL, at the end of any redirects."""
        url, hops = self.url_of(address), set()
        while (visit := self.run.visits.get(url)) and visit.facts.redirect_to and url not in hops:
            hops.add(url)
            url = visit.facts.redirect_to
        if visit and visit.facts.outcome == "ok" and (page := self.run.pages.get(url)):
            return url, page
        if (robots := self.run.visits.get(url, Kind.ROBOTS)) and robots.facts.robots_txt:
            return url, KeptPage.of({"content-type": ["text/plain"]}, robots.facts.robots_txt.encode(), None)
        if visit and visit.facts.outcome == "ok" and visit.facts.is_html:
            require_pages(self.run, url)
        why = "is not in the crawl" if not visit else "is no HTML page" if visit.facts.outcome == "ok" else None
        raise UsageError(f"{url} {why or f'gave no page ({visit and visit.facts.describe()})'}")

    def records(self, *, skipped: bool = False) -> Iterator[PageItem]:
        """By depth, then URL."""
        if not skipped and self._has_stored_records():
            return stored_records(self.run)
        return (page.record for page in self.pages(skipped=skipped) if not page.visit.dropped)

    def record_urls(self, *, skipped: bool = False) -> Iterator[str]:
        """Of `records`, with no page read where they are stored."""
        if not skipped and self._has_stored_records():
            return self.run.records.urls()
        return (record.url for record in self.records(skipped=skipped))

    def write_records(self) -> None:
        computed = (page.record for page in self.pages() if not page.visit.dropped)
        self.run.records.write(computed, self.graph.merged_into)

    def pages(self, *, skipped: bool = False) -> Iterator[Page]:
        """The records with their evidence, those that a pipeline dropped included."""
        for node in self._nodes_in_order(skipped):
            is_wanted = node.outcome not in (None, "skipped") or (skipped and node.url in self.run.scope)
            if is_wanted and (page := self._page(node)):
                yield page

    def page(self, url: str) -> Page | None:
        """By any of its spellings. None for a URL that the crawl did not mean to request."""
        return self._page(self.graph.get(url) or Node(url))

    def links_of(self, url: str) -> Iterator[dict[str, Any]]:
        """A record's rows of the view `links`, with each target's status."""
        return (dict(zip(LINK_FIELDS, (url, *row), strict=True)) for row in self.link_rows(url))

    def link_rows(self, url: str) -> list[tuple[Any, ...]]:
        """The same, as values in the order of LINK_FIELDS, less the source."""
        get, rows = self._outcomes.get, []
        if (source := get(url)) is None:
            return []
        for target, href, text, rel, region, role in self.run.visits.links(source.reading):
            if role in PUBLIC_ROLES:
                known = get(target)
                spelled = known.url if known and role == "link" else target
                status = known.status if known else None
                rows.append((spelled, href or None, text, rel or None, region or None, role, status))
        return rows

    def segment_of(self, node: Node) -> str:
        """The first of the user's that matches, or else the path of its section of the outline."""
        named = (name for name, pattern in self.segments if matches_path(self.run, re.compile(pattern), node.url))
        return next(named, None) or portable(self.run, self.ranking.section(node))

    def clicks(self, url: str) -> float | None:
        """A page's one figure of traffic, under all its spellings. `run.traffic.unit` says what it counts."""
        traffic = self.run.traffic
        if not traffic.periods:
            return None
        url = self.graph.merged_into.get(url, url)
        return traffic.visits(traffic.figures([url, *self.graph.aliases.get(url, ())]))

    @cached_property
    def pages_with_clicks(self) -> dict[str, float]:
        spelled = dict.fromkeys(self.graph.merged_into.get(url, url) for url in self.run.traffic.rows)
        return {url: clicks for url in spelled if (clicks := self.clicks(url) or 0) > 0}

    def unmatched_traffic(self) -> str | None:
        """In words: the URLs with traffic that this crawl did not request."""
        clicks = self.pages_with_clicks
        if not (unknown := [url for url in clicks if not ((node := self.graph.get(url)) and node.outcome)]):
            return None
        total, top = sum(map(clicks.__getitem__, unknown)), max(unknown, key=clicks.__getitem__)
        return (
            f"{counted(len(unknown), 'URL')} with {self.run.traffic.describe(total)} not in this crawl, such as {top}"
        )

    def never_ends(self, node: Node) -> bool:
        """Whether its redirects loop, are far too many, or were given up as a trap."""
        *redirects, last = node.hops()
        entry = self.run.queue.get_record(last.url) if redirects and last.outcome is None else None
        return last.redirect is not None or (entry is not None and entry.state == State.TRAP)

    @cached_property
    def totals(self) -> Totals:
        nodes = self._outcomes.nodes
        outcomes = Counter(node.outcome for node in nodes)
        skipped = Counter(node.reason or "" for node in nodes if node.outcome == "skipped")
        skipped.update(self._unrequested)
        ordered = {name: outcomes[name] for name in ("ok", "redirect", "http_error", "failed") if outcomes[name]}
        return Totals(ordered, dict(sorted((+skipped).items())), not self.gaps.cut)

    @cached_property
    def gaps(self) -> Gaps:
        cuts = {
            "max_pages": "max_pages" in self._unrequested,
            "max_time" if self.run.is_paused else "an interruption": "unfinished" in self._unrequested,
            "a rule of the spider that raised": self.run.visits.pages_whose_rule_failed(),
        }
        return Gaps(self.run, lambda: self._outcomes, next((name for name, holds in cuts.items() if holds), None))

    @cached_property
    def ranking(self) -> PageRanking:
        return PageRanking(self.graph, self.run.start)

    def fingerprints(self) -> dict[str, "Fingerprint"]:
        """Of each page's main content, by URL, in record order. Empty unless the crawl read the content."""
        found = self._fingerprints or read_fingerprints(self.run, self.graph)
        self._fingerprints = found if len(found) <= MAX_KEPT_FINGERPRINTS else {}
        return found

    @cached_property
    def _text_facts(self) -> tuple[dict[str, int], dict[str, str]]:
        """Word counts and near-duplicates."""
        fingerprints = self.fingerprints()
        return {url: each.words for url, each in fingerprints.items()}, near_duplicates_among(fingerprints)

    @cached_property
    def _unrequested(self) -> Counter[str]:
        """By reason."""
        counts: Counter[str] = Counter()
        for entry, count in self.run.queue.tally_unrequested():
            counts[self._why_unrequested(entry)] += count
        return counts

    @cached_property
    def _outcomes(self) -> Graph:
        """For an ended crawl the whole graph may never be needed, and it takes five times as long."""
        return self.graph if "graph" in vars(self) or not self.run.ended else Graph(self.run, with_links=False)

    def _has_stored_records(self) -> bool:
        return self.run.ended and self.run.records.have_segments() and self.segments == self.run.segments

    def _nodes_in_order(self, unrequested: bool) -> Iterator[Node]:
        nodes = self.graph.nodes
        if not unrequested:
            yield from in_record_order(node for node in nodes if node.outcome)
            return
        yield from in_record_order(node for node in nodes if node.depth is not None)
        previous = None
        for entry in self.run.queue.entries():  # streamed, since a sitemap can list far more URLs than were visited
            if not entry.kind.is_support and entry.url != previous:
                node, previous = self.graph.get(entry.url) or Node(entry.url), entry.url
                if node.depth is None and node.url == entry.url:
                    yield node

    def _page(self, node: Node) -> Page | None:
        if node.outcome:
            visit, listed = self.run.visits.read(node.url, node.kind, node.reading, node.elapsed_ms), node.listed
        else:
            if not (entry := self.run.queue.get_record(node.url)):
                return None
            facts = Facts("skipped", reason=self._why_unrequested(entry))
            visit, listed = Visit(entry.url, entry.kind, facts, Targets()), entry.listed
        return Page(partial(self._record, node, visit, listed), visit, node, self.run.visits)

    def _record(self, node: Node, visit: Visit, listed: bool) -> PageItem:
        graph = self.graph
        record = record_of(visit, graph.merged_into, is_blocked=node.is_blocked)
        record.reason, record.in_sitemap = node.reason or record.reason, listed
        record.depth, record.parent = node.depth, node.parent.url if node.parent else None
        record.inlinks, record.references = node.inlinks, node.references
        record.aliases = graph.aliases.get(node.url, [])
        record.duplicate_of = graph.first_copy.get(node.url) if visit.facts.is_html else None
        if record.kind == "page":
            record.up, record.link_score = self.ranking.up(node), self.ranking.link_score(node)
            record.segment = self.segment_of(node)
        record.traffic = self.run.traffic.figures([node.url, *record.aliases])
        words, originals = self._text_facts
        record.word_count, record.near_duplicate_of = words.get(node.url), originals.get(node.url)
        return record

    def _why_unrequested(self, entry: QueuedUrl) -> str:
        options = self.run.options
        if entry.state.is_refusal:
            return entry.state.name.lower()
        if entry.state == State.DEFERRED and entry.kind == Kind.PAGE:
            if options.max_depth is not None and entry.level > options.max_depth:
                return "max_depth"
            if self._pages_are_spent:
                return "max_pages"
        return "unfinished"

    @cached_property
    def _pages_are_spent(self) -> bool:
        limit = self.run.options.max_pages
        return limit is not None and self.run.visits.count_requested_pages() >= limit
