"""Where each page stands in its site: under which page, and with what link score."""

from array import array
from collections.abc import Sequence

from sitemapper.analysis.graph import Graph, Node, in_record_order
from sitemapper.analysis.hierarchy import OutlinePage, find_ups
from sitemapper.model.queued_url import Kind


class PageRanking:
    """Computed over the pages where links end up: a link to a redirect counts for the page that it leads to."""

    def __init__(self, graph: Graph, start: str) -> None:
        requested = [node for node in graph.nodes if node.kind == Kind.PAGE and node.outcome not in (None, "skipped")]
        self._pages = in_record_order(node for node in requested if node.outcome != "redirect")
        self._nowhere = len(self._pages)
        self._own_places = array("I", [self._nowhere]) * len(graph.nodes)  # by node number
        for place, page in enumerate(self._pages):
            self._own_places[page.number] = place
        self._places = self._own_places[:]
        for node in graph.nodes:
            if node.redirect:
                self._places[node.number] = self._own_places[node.hops()[-1].number]
        self._start = graph.get(start)
        self._scores: list[int] = []
        self._ups: list[int | None] = [None] * len(self._pages)
        if self._pages:
            self._compute()

    def link_score(self, node: Node) -> int | None:
        """A redirect passes on all that it gets. None for a URL that was not requested as a page."""
        if (place := self._own_place(node)) is not None:
            return self._scores[place]
        return 0 if node.outcome == "redirect" and node.kind == Kind.PAGE else None

    def up(self, node: Node) -> str | None:
        """A redirect or a skipped URL, which holds nothing, is under the page that first links to it."""
        if node is self._start or self._start is None:
            return None
        if (place := self._own_place(node)) is not None:
            up = self._ups[place]
            return self._start.url if up is None else self._pages[up].url
        above = node.parent
        while above and above.outcome == "redirect":
            above = above.parent
        return (above or self._start).url

    def _own_place(self, node: Node) -> int | None:
        place = self._own_places[node.number] if node.number >= 0 else self._nowhere
        return None if place == self._nowhere else place

    def _compute(self) -> None:
        from sitemapper.analysis.link_score import link_scores  # a command that writes no map starts without numpy

        links, followed = [], []
        for page in self._pages:
            all_links, followed_links = page.take_links()
            links.append(self._targets(page, all_links))
            followed.append(links[-1] if followed_links is all_links else self._targets(page, followed_links))
        self._scores = link_scores(followed)
        if self._start and (root := self._places[self._start.number]) != self._nowhere:
            outline = [
                OutlinePage(page.url, targets, self._named_up(page), can_hold=page.is_html and not page.original)
                for page, targets in zip(self._pages, links, strict=True)
            ]
            self._ups = find_ups(outline, root)

    def _targets(self, page: Node, numbers: Sequence[int]) -> "array[int]":
        places = self._places
        return array("I", sorted(set(map(places.__getitem__, numbers)) - {self._nowhere, places[page.number]}))

    def _named_up(self, page: Node) -> int | None:
        above = page.named_up.hops()[-1] if page.named_up else None
        return self._own_place(above.original or above) if above else None
