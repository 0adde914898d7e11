"""Depths, parents and inbound counts. One small node a URL is held in memory; links are streamed."""

from collections import defaultdict
from collections.abc import Iterator

from sitemapper.analysis.aliases import find_aliases
from sitemapper.store.queue import Kind
from sitemapper.store.run import Run


class Node:
    __slots__ = (
        "counted_from", "depth", "inlinks", "kind", "outcome", "parent", "reason", "redirect", "references", "url",
    )  # fmt: skip

    def __init__(self, url: str, kind: int = Kind.PAGE, outcome: str | None = None, reason: str | None = None) -> None:
        self.url, self.kind = url, kind
        self.outcome, self.reason = outcome, reason  # None where it was not requested
        self.redirect: Node | None = None
        self.depth: int | None = None
        self.parent: Node | None = None
        self.inlinks = self.references = 0
        self.counted_from: Node | None = None

    @property
    def is_broken(self) -> bool:
        """A page past our own size limit may be fine."""
        return self.outcome in ("http_error", "failed") and self.reason != "too_large"

    def hops(self) -> list["Node"]:
        """Itself, and each URL that it redirects through, once."""
        hops: dict[Node, None] = {}
        node: Node | None = self
        while node is not None and node not in hops:
            hops[node], node = None, node.redirect
        return list(hops)


def record_order(node: Node) -> tuple[bool, int, str]:
    return node.depth is None, node.depth or 0, node.url


class Graph:
    def __init__(self, run: Run) -> None:
        self._run = run
        same_bodies = list(run.visits.shared_digests())
        self.merged_into = find_aliases(run, same_bodies)
        self.aliases: dict[str, list[str]] = defaultdict(list)
        for alias, kept in sorted(self.merged_into.items()):
            self.aliases[kept].append(alias)
        self._nodes: dict[str, Node] = {}
        self._load_nodes()
        self._walk()
        self.first_copy: dict[str, str] = {}
        for group in same_bodies:
            first, *copies = sorted({self._nodes[url] for url in group}, key=record_order)
            self.first_copy |= {copy.url: first.url for copy in copies}

    def get(self, url: str) -> Node | None:
        """The node of a URL or of its alias. URLs that were neither requested nor linked have none."""
        return self._nodes.get(url)

    def nodes(self) -> Iterator[Node]:
        return (node for url, node in self._nodes.items() if url == node.url)

    def _load_nodes(self) -> None:
        redirects = []
        for outline in self._run.visits.outlines():
            outcome = "ok" if outline.outcome == "ok" else outline.outcome  # one string for most nodes
            node = self._nodes[outline.url] = Node(outline.url, outline.kind, outcome, outline.reason)
            if outline.redirect_to:
                redirects.append((node, outline.redirect_to))
        for alias, kept in self.merged_into.items():
            self._nodes[alias] = self._nodes[kept]
        for node, target in redirects:
            if target in self._nodes or target in self._run.scope:
                node.redirect = self._node(target)
        for node, _ in redirects:
            if node.hops()[-1].redirect is node:
                node.reason = "redirect_loop"

    def _node(self, url: str) -> Node:
        return self._nodes.get(url) or self._nodes.setdefault(url, Node(url))

    def _walk(self) -> None:
        """Breadth first, each level in URL order, so that the first page to reach a URL is its parent."""
        start = self._node(self._run.start)
        start.depth = 0
        level = [start]
        while level:
            level = self._with_redirect_targets(level)
            reached = []
            for page in level:
                for target in self._count_links(page):
                    if target.depth is None:
                        target.depth, target.parent = (page.depth or 0) + 1, page
                        reached.append(target)
            level = reached
        for page in [node for node in self.nodes() if node.depth is None]:
            self._count_links(page)

    @staticmethod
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

    def _count_links(self, page: Node) -> list[Node]:
        """Count the page's links at their targets, and return those."""
        visit = self._run.visits.get(page.url) if page.outcome and page.kind == Kind.PAGE else None
        if visit is None:
            return []
        nodes, repeats = self._nodes, visit.repeats
        links = visit.links + [url for url in visit.external_links if url in nodes]
        targets = [nodes.get(url) or self._node(url) for url in links]
        for url, target in zip(links, targets, strict=True):
            for hop in target.hops() if target.redirect else (target,):
                if hop is not page:
                    hop.references += repeats.get(url, 1)
                    if hop.counted_from is not page:
                        hop.counted_from = page
                        hop.inlinks += 1
        return targets


def _descends(node: Node | None, ancestor: Node) -> bool:
    while node is not None and node is not ancestor and node.depth == ancestor.depth:
        node = node.parent
    return node is ancestor
