"""What the rules are given."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from sitemapper.analysis.graph import Node
from sitemapper.analysis.site_map import SiteMap
from sitemapper.facts import Facts


class Target(NamedTuple):
    """A URL that something refers to."""

    node: Node
    is_asset: bool
    hops: list[Node]  # itself, and each URL that it redirects through
    never_ends: bool


class Site:
    """The map, with look-ups that several rules share."""

    def __init__(self, site_map: SiteMap) -> None:
        self.map, self.graph, self.run, self.scope = site_map, site_map.graph, site_map.run, site_map.run.scope
        self.anchors: Callable[[Node], frozenset[str] | None] = lru_cache(maxsize=2048)(self._anchors)

    def facts(self, node: Node) -> Facts:
        visit = self.run.visits.get(node.url, node.kind)
        assert visit, "it was not requested"
        return visit.facts

    def target(self, node: Node, is_asset: bool) -> Target:
        if node.redirect is None:
            return Target(node, is_asset, [node], False)
        return Target(node, is_asset, node.hops(), self.map.never_ends(node))

    def _anchors(self, node: Node) -> frozenset[str] | None:
        anchors = self.facts(node).anchors if node.outcome == "ok" else None
        return None if anchors is None else frozenset(anchors)
