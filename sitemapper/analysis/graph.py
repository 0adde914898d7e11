"""Depths, parents and inbound counts. A URL is one small node in memory, and a link four bytes."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from sitemapper.analysis.aliases import find_aliases
from sitemapper.analysis.robots import RobotsRules
from sitemapper.extract.directives import GOOGLEBOT
from sitemapper.model.facts import Facts, Visit
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run
from sitemapper.store.visits import VisitSummary

_NO_LINKS = array("I")

MAX_CHAIN = 100  # URLs; browsers stop at 20, and following each of a longer chain to its end takes quadratic time


class Node:
    __slots__ = (
        "counted_from", "depth", "elapsed_ms", "followed", "inlinks", "is_blocked", "is_followed", "is_html",
        "is_indexable", "kind", "leads_on", "link_count", "links", "listed", "named_up", "number", "original",
        "outcome", "parent", "reading", "reason", "redirect", "references", "status", "url",
    )  # fmt: skip

    def __init__(self, url: str, number: int = -1) -> None:
        self.url, self.number, self.kind = url, number, Kind.PAGE
        self.outcome: str | None = None  # None where it was not requested
        self.reading = 0  # where the crawl file has its facts
        self.elapsed_ms: int | None = None
        self.status: int | None = None
        self.reason: str | None = None
        self.listed = False  # by a sitemap; known only where it was requested
        self.links = _NO_LINKS  # the numbers of the nodes that it links to
        self.followed = _NO_LINKS  # those of them that are not nofollow
        self.link_count = 0  # the distinct places that it links to, on any site and in itself
        self.is_followed = False  # a link to it is not nofollow
        self.leads_on = False  # it links to another URL in scope
        self.is_html = False  # a page that answered with HTML
        self.is_indexable = False  # and that is not blocked, and has neither noindex nor another canonical
        self.is_blocked = False  # robots.txt forbids it to Googlebot
        self.original: Node | None = None  # the working page, other than itself, that it names as canonical
        self.named_up: Node | None = None  # the page that its markup names as the one above it
        self.redirect: Node | None = None
        self.depth: int | None = None
        self.parent: Node | None = None
        self.inlinks = self.references = 0
        self.counted_from: Node | None = None

    @property
    def is_broken(self) -> bool:
        """A page past our own size limit may be fine."""
        return self.outcome in ("http_error", "failed") and self.reason != "too_large"

    def take_links(self) -> tuple["array[int]", "array[int]"]:
        """All, and the followed ones. The ranking is the last to need them, and a second copy is most of the memory."""
        taken, self.links, self.followed = (self.links, self.followed), _NO_LINKS, _NO_LINKS
        return taken

    def hops(self) -> list["Node"]:
        """Itself, and each URL that it redirects through, once."""
        hops: dict[Node, None] = {}
        node: Node | None = self
        while node is not None and node not in hops and len(hops) < MAX_CHAIN:
            hops[node], node = None, node.redirect
        return list(hops)


def in_record_order(nodes: Iterable[Node]) -> list[Node]:
    """By depth, then URL. In two passes, since a tuple for each node would add a tenth to the graph's memory."""
    ordered = sorted(nodes, key=attrgetter("url"))
    ordered.sort(key=lambda node: sys.maxsize if node.depth is None else node.depth)
    return ordered


class Graph:
    def __init__(self, run: Run, *, with_links: bool = True) -> None:
        """Without links it only knows each URL's outcome, and reads no page."""
        self._run = run
        same_bodies = list(run.visits.shared_digests())
        self.merged_into = find_aliases(run, same_bodies)
        self.aliases: dict[str, list[str]] = defaultdict(list)
        for alias, kept in sorted(self.merged_into.items()):
            self.aliases[kept].append(alias)
        self.nodes: list[Node] = []  # by number
        self._by_url: dict[str, Node] = {}
        self._load_nodes()
        self.robots = RobotsRules(run)
        for node in self.nodes if with_links else ():
            forbidden = self.robots.forbids(node.url, GOOGLEBOT)
            node.is_blocked = node.reason == "robots" if forbidden is None else forbidden
        for visit in run.visits.of_kind(Kind.PAGE) if with_links else ():
            if visit.url not in self.merged_into:
                self._count_links(self._by_url[visit.url], visit)
                self._note_hints(self._by_url[visit.url], visit.facts)
        self._walk()
        self.first_copy: dict[str, str] = {}
        for group in same_bodies:
            first, *copies = in_record_order({self._by_url[url] for url in group})
            self.first_copy |= {copy.url: first.url for copy in copies}

    def get(self, url: str) -> Node | None:
        """The node of a URL or of its alias. URLs that were neither requested nor linked have none."""
        return self._by_url.get(url)

    def _load_nodes(self) -> None:
        redirects, listed_aliases = {}, []
        for summary in self._run.visits.summaries():
            if summary.url in self.merged_into:
                listed_aliases += [summary.url] * summary.listed
            elif _adopt(node := self._node(summary.url), summary) and summary.redirect_to:
                redirects[node] = summary.redirect_to
        for alias, kept in self.merged_into.items():
            self._by_url[alias] = self._by_url[kept]
        for alias in listed_aliases:
            self._by_url[alias].listed = True
        for node, target in redirects.items():
            if target in self._by_url or target in self._run.scope:
                node.redirect = self._node(target)
        for node in redirects:
            if node.hops()[-1].redirect is node:
                node.reason = "redirect_loop"

    def _node(self, url: str) -> Node:
        if (node := self._by_url.get(url)) is None:
            node = self._by_url[url] = Node(url, len(self.nodes))
            self.nodes.append(node)
        return node

    def _count_links(self, page: Node, visit: Visit) -> None:
        by_url, repeats = self._by_url, visit.targets.repeats
        links = visit.targets.links + [url for url in visit.targets.external_links if url in by_url]
        page.link_count = len(visit.targets.links) + len(visit.targets.external_links)
        page.link_count += sum(len(named) - 1 for named in visit.targets.fragments.values())
        if not links:
            return
        targets = [by_url.get(url) or self._node(url) for url in links]
        page.leads_on = any(target is not page for target in targets[: len(visit.targets.links)])
        page.links = page.followed = array("I", [target.number for target in targets])
        if nofollow := set(visit.targets.nofollow):
            page.followed = array("I", [by_url[url].number for url in links if url not in nofollow])
        for url, target in zip(links, targets, strict=True):
            for hop in target.hops() if target.redirect else (target,):
                if hop is not page:
                    hop.references += repeats.get(url, 1)
                    hop.is_followed = hop.is_followed or url not in nofollow
                    if hop.counted_from is not page:
                        hop.counted_from = page
                        hop.inlinks += 1

    def _note_hints(self, page: Node, facts: Facts) -> None:
        if facts.outcome != "ok" or not facts.is_html:
            return
        canonical = self.get(facts.canonical) if facts.canonical else page
        page.is_html, page.is_indexable = True, canonical is page and not (facts.noindex or page.is_blocked)
        if canonical and (original := canonical.hops()[-1]) is not page and original.outcome == "ok":
            page.original = original
        if facts.outline and facts.outline.up:
            page.named_up = self.get(facts.outline.up)

    def _walk(self) -> None:
        """Breadth first, each level in URL order, so that the first page to reach a URL is its parent."""
        start, nodes = self._node(self._run.start), self.nodes
        start.depth = 0
        level = [start]
        while level:
            reached = []
            for page in _with_redirect_targets(level):
                for number in page.links:
                    if (target := nodes[number]).depth is None:
                        target.depth, target.parent = (page.depth or 0) + 1, page
                        reached.append(target)
            level = reached


def _adopt(node: Node, summary: VisitSummary) -> bool:
    """A URL has one record: of the first kind as which it was requested. Summaries come in the order of the kinds."""
    node.listed |= summary.listed
    if node.outcome is not None and (node.outcome != "skipped" or summary.outcome == "skipped"):
        return False
    node.kind, node.outcome, node.reason = summary.kind, sys.intern(summary.outcome), summary.reason
    node.status, node.reading, node.elapsed_ms = summary.status, summary.reading, summary.elapsed_ms
    return True


def _with_redirect_targets(level: list[Node]) -> list[Node]:
    for node in level:  # grows as it goes
        if (target := node.redirect) and target.depth is None:
            target.depth, target.parent = node.depth, node
            level.append(target)
    level.sort(key=lambda node: node.url)
    for node in level:
        target = node.redirect
        if not (target and target.parent and target.parent.depth == node.depth):
            continue
        if node.url < target.parent.url and not _descends(node, target):
            target.parent = node
    return level


def _descends(node: Node | None, ancestor: Node) -> bool:
    while node is not None and node is not ancestor and node.depth == ancestor.depth:
        node = node.parent
    return node is ancestor
