"""What the rules are given."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from sitemapper.analysis.graph import Node, record_order
from sitemapper.analysis.site_map import SiteMap
from sitemapper.entries import Kind
from sitemapper.facts import Facts


class Target(NamedTuple):
    """A URL that something refers to."""

    node: Node
    is_asset: bool
    hops: list[Node]  # itself, and each URL that it redirects through
    never_ends: bool


class Snippet(NamedTuple):
    """What a search result shows of a page."""

    node: Node
    title: str | None
    description: str | None


class Site:
    """The map, with look-ups that several rules share."""

    def __init__(self, site_map: SiteMap) -> None:
        self.map, self.graph, self.run, self.scope = site_map, site_map.graph, site_map.run, site_map.run.scope
        self.anchors: Callable[[Node], frozenset[str] | None] = lru_cache(maxsize=2048)(self._anchors)
        self.version_pages: Callable[[Node], frozenset[Node]] = lru_cache(maxsize=2048)(self._version_pages)

    def facts(self, node: Node) -> Facts:
        return self.run.visits.require(node.url, node.kind).facts

    def target(self, node: Node, is_asset: bool) -> Target:
        if node.redirect is None:
            return Target(node, is_asset, [node], False)
        return Target(node, is_asset, node.hops(), self.map.never_ends(node))

    def node_of(self, url: str) -> Node | None:
        """For a URL that is resolved but not normalized, as those of a page's Content are."""
        return self.graph.get(self.scope.normalize(url))

    def indexable(self) -> Iterator[Node]:
        """The HTML pages that search engines may show, in record order, less exact copies of others."""
        copies = self.graph.first_copy
        firsts = {url: self.graph.get(first) for url, first in copies.items()}
        for node in sorted((node for node in self.graph.nodes if node.is_indexable), key=record_order):
            if not ((first := firsts.get(node.url)) and first.is_indexable):
                yield node

    def versions(self, node: Node, facts: Facts | None = None) -> list[tuple[str, str]]:
        """The code and URL of each language version that a page's markup, headers or sitemap entry name."""
        content = (facts or self.facts(node)).content
        return [*(content.hreflang if content else ()), *self._listed_versions.get(node, ())]

    def are_versions(self, one: Node, other: Node) -> bool:
        return other in self.version_pages(one)

    @cached_property
    def snippets(self) -> list[Snippet]:
        read = ((node, self.facts(node)) for node in self.indexable())
        return [
            Snippet(node, facts.title, facts.outline.description if facts.outline else None) for node, facts in read
        ]

    @cached_property
    def copies(self) -> frozenset[str]:
        """The pages that name a working page in scope as their canonical."""
        return frozenset(node.url for node in self.graph.nodes if node.original and node.original.url in self.scope)

    @cached_property
    def _listed_versions(self) -> dict[Node, list[tuple[str, str]]]:
        listed: dict[Node, list[tuple[str, str]]] = {}
        for sitemap in self.run.visits.of_kind(Kind.SITEMAP):
            for url, versions in sitemap.facts.hreflang.items():
                if node := self.node_of(url):
                    listed.setdefault(node, []).extend(versions)
        return listed

    def _version_pages(self, node: Node) -> frozenset[Node]:
        named = (self.node_of(url) for _, url in self.versions(node))
        return frozenset(version.hops()[-1] for version in named if version)

    def _anchors(self, node: Node) -> frozenset[str] | None:
        anchors = self.facts(node).anchors if node.outcome == "ok" else None
        return None if anchors is None else frozenset(anchors)
