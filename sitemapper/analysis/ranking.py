"""Where each page stands in its site: under which page, and with what link score."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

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
        self._graph, self._start_url, self._start = graph, start, graph.get(start)
        self._ranks = array("d")
        self._scores: list[int] = []
        self._ups: list[int | None] = [None] * len(self._pages)
        if self._pages:
            self._compute()

    def link_score(self, node: Node) -> int | None:
        """A redirect passes on all that it gets. None for a URL that was not requested as a page."""
        if (place := self._own_place(node)) is not None:
            return self._scores[place]
        return 0 if node.outcome == "redirect" and node.kind == Kind.PAGE else None

    def rank(self, node: Node | None) -> float:
        """Its PageRank. Those of all pages add up to 1. Any other URL counts as an average page."""
        place = self._own_place(node) if node else None
        return 1 / (len(self._pages) or 1) if place is None else self._ranks[place]

    def section(self, node: Node) -> str:
        """The page at the top of its branch of the outline. A page with no branch below it is with the start page."""
        place = self._own_place(node)
        if place is None and (up := self.up(node)) and (above := self._graph.get(up)):
            place = self._own_place(above)
        top = None if place is None else self._tops[place]
        return self._start_url if top is None else self._pages[top].url

    @cached_property
    def _tops(self) -> list[int | None]:
        ups, below = self._ups, defaultdict(list)
        for place, up in enumerate(ups):
            below[up].append(place)
        tops: list[int | None] = [None] * len(ups)
        for top in (top for root in below[None] for top in below.get(root, ()) if top in below):
            branch = [top]
            for place in branch:  # grows as it goes
                tops[place] = top
                branch += below.get(place, ())
        return tops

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
        from sitemapper.analysis.link_score import link_scores, page_rank  # not every command needs numpy

        links, followed = [], []
        for page in self._pages:
            all_links, followed_links = page.take_links()
            links.append(self._targets(page, all_links))
            followed.append(links[-1] if followed_links is all_links else self._targets(page, followed_links))
        ranks = page_rank(followed)
        self._ranks, self._scores = array("d", ranks.tobytes()), link_scores(ranks)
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
