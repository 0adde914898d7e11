"""What the rules are given."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from sitemapper.analysis.graph import Node, in_record_order
from sitemapper.analysis.result import CrawlResult
from sitemapper.analysis.sitemaps import sitemaps_left_out, unread_sitemaps
from sitemapper.audit.obstacles import Obstacles
from sitemapper.extract.kept import document_of
from sitemapper.extract.selectors import extract_values
from sitemapper.model.facts import Facts
from sitemapper.model.kept_page import KeptPage
from sitemapper.model.queued_url import Kind

_FOR_THE_HOST = re.compile(r"/(?:(?:40[0-9]|410|50[0-9x])(?:\.html?|/)|(?:google|yandex_)[0-9a-f]+\.html)$")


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


class KeptDocument:
    """A kept page, read only as far as the user's rules ask."""

    def __init__(self, result: CrawlResult, url: str, page: KeptPage) -> None:
        self._result, self._document = result, document_of(url, page)
        self.select = cache(partial(extract_values, self._document.markup, as_test=True))

    @cached_property
    def main_text(self) -> str:
        from sitemapper.analysis.content import main_text  # a plain check does not load it

        return main_text(self._result.content.template, self._document)


class AuditedSite:
    """The map, with look-ups that several rules share."""

    def __init__(self, result: CrawlResult) -> None:
        self.result, self.graph, self.run, self.scope = result, result.graph, result.run, result.run.scope
        self.obstacles = Obstacles(result)
        self.kept: Callable[[str], KeptDocument | None] = lru_cache(maxsize=1)(self._kept)
        self.anchors: Callable[[Node], frozenset[str] | None] = lru_cache(maxsize=2048)(self._anchors)
        self.version_pages: Callable[[Node], frozenset[Node]] = lru_cache(maxsize=2048)(self._version_pages)

    def facts(self, node: Node) -> Facts:
        return self.run.visits.require(node.url, node.kind).facts

    def target(self, node: Node, is_asset: bool) -> Target:
        if node.redirect is None:
            return Target(node, is_asset, [node], False)
        return Target(node, is_asset, node.hops(), self.result.never_ends(node))

    def node_of(self, url: str) -> Node | None:
        """For a URL that is resolved but not normalized, as those of a page's Content are."""
        return self.graph.get(self.scope.normalize(url))

    def is_for_search(self, node: Node) -> bool:
        """Indexable, and not an error page or a proof of ownership, which a folder holds though nothing leads there."""
        return node.is_indexable and (node.depth is not None or node.listed or not _FOR_THE_HOST.search(node.url))

    def indexable(self) -> Iterator[Node]:
        """The HTML pages that search engines may show, in record order, less exact copies of others."""
        copies = self.graph.first_copy
        firsts = {url: self.graph.get(first) for url, first in copies.items()}
        for node in in_record_order(filter(self.is_for_search, self.graph.nodes)):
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
    def code_roles(self) -> dict[str, str]:
        """For each URL that is loaded as a script or a style sheet, which of the two."""
        roles: dict[str, str] = {}
        for visit in chain(self.run.visits.of_kind(Kind.PAGE), self.run.visits.of_kind(Kind.ASSET)):
            roles |= dict.fromkeys(visit.targets.scripts, "script")
            roles |= dict.fromkeys(visit.targets.stylesheets, "style sheet")
        return roles

    @cached_property
    def has_all_sitemaps(self) -> bool:
        return not any(unread_sitemaps(self.run)) and not any(sitemaps_left_out(self.run))

    @cached_property
    def knows_all_versions(self) -> bool:
        """Where sitemaps name language versions, one that was not read may name more."""
        return not self._listed_versions or (self.has_all_sitemaps and self.result.totals.complete)

    @cached_property
    def _listed_versions(self) -> dict[Node, list[tuple[str, str]]]:
        listed: dict[Node, list[tuple[str, str]]] = {}
        for sitemap in self.run.visits.of_kind(Kind.SITEMAP):
            for url, versions in sitemap.facts.hreflang.items():
                if node := self.node_of(url):
                    listed.setdefault(node, []).extend(versions)
        return listed

    def _kept(self, url: str) -> KeptDocument | None:
        return KeptDocument(self.result, url, page) if (page := self.run.pages.get(url)) else None

    def _version_pages(self, node: Node) -> frozenset[Node]:
        named = (self.node_of(url) for _, url in self.versions(node))
        return frozenset(version.hops()[-1] for version in named if version)

    def _anchors(self, node: Node) -> frozenset[str] | None:
        anchors = self.facts(node).anchors if node.outcome == "ok" else None
        return None if anchors is None else frozenset(anchors)
