"""One URL of the map: its record, with the evidence behind it."""

from collections.abc import Callable, Collection
from functools import cached_property

from sitemapper.analysis.graph import Node
from sitemapper.items import PageItem
from sitemapper.model.content import Content
from sitemapper.model.facts import Reference, Visit
from sitemapper.store.visits import Visits

_NO_CONTENT = Content()
MAX_SINGLE_LOOKUPS = 4


class Page:
    """`visit` is as it was stored, so its URLs may be aliases. Those of `record` are merged."""

    def __init__(self, make_record: Callable[[], PageItem], visit: Visit, node: Node, visits: Visits) -> None:
        self._make_record, self.visit, self.node, self._visits = make_record, visit, node, visits
        self.url, self.facts, self.targets = node.url, visit.facts, visit.targets
        self._lookups = 0

    @cached_property
    def record(self) -> PageItem:
        """Only when asked for, since it needs the link scores and the hierarchy, which `check` mostly does not."""
        return self._make_record()

    @property
    def content(self) -> Content:
        """Empty where it was not read."""
        return self.facts.content or _NO_CONTENT

    @cached_property
    def references(self) -> list[Reference]:
        """Read only when asked for, since most pages have nothing to report."""
        return self._visits.references(self.url, self.visit.kind)

    def references_to(self, url: str, *roles: str) -> list[Reference]:
        """A fault in a template is one link of many on every page, so the first few are read singly."""
        self._lookups += 1
        if self._lookups <= MAX_SINGLE_LOOKUPS:
            found = self._visits.references(self.url, self.visit.kind, to=url)
        else:
            found = self._by_target.get(url, [])
        return [reference for reference in found if reference.role in roles]

    def references_written(self, hrefs: Collection[str]) -> list[Reference]:
        wanted = {href.strip() for href in hrefs}
        return [reference for reference in self.references if reference.href.strip() in wanted] if wanted else []

    @cached_property
    def _by_target(self) -> dict[str, list[Reference]]:
        grouped: dict[str, list[Reference]] = {}
        for reference in self.references:
            grouped.setdefault(reference.target, []).append(reference)
        return grouped
