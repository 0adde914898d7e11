"""The item that the spider yields: a page as it arrives, before anything is normalized or counted."""

from typing import Any

import msgspec

from sitemapper.items import RECORD_FIELDS, PageItem
from sitemapper.model.content import Outline
from sitemapper.model.facts import Facts, Reading, Reference, Visit

FACT_FIELDS = frozenset(RECORD_FIELDS) & frozenset(Facts.__struct_fields__)
_OUTLINE_FIELDS = ("description", "h1", "lang")
_ROLES = {
    "links": "link", "invalid_links": "invalid", "stylesheets": "stylesheet", "scripts": "script", "media": "media",
}  # fmt: skip


class ArrivingPage(PageItem):
    """A view of the visit: a pipeline under 10 reads and sets its fields, and the facts are what changes.

    `links` holds each occurrence, on any host.
    """

    def __init__(self, visit: Visit, references: list[Reference]) -> None:
        self.visit, self._references = visit, references
        self._lists: dict[str, list[str]] = {}  # those that a pipeline has had, and may have changed in place
        self.url, self.kind, self.elapsed_ms = visit.url, visit.kind.label, visit.elapsed_ms

    def __getattr__(self, name: str) -> Any:
        if name in FACT_FIELDS:
            self.visit.edited |= name == "extracted" and bool(self.visit.facts.extracted)  # it may change in place
            return getattr(self.visit.facts, name)
        if name in _OUTLINE_FIELDS:
            return getattr(self.visit.facts.outline, name, None)
        if name in _ROLES or name == "external_links":
            return self._lists.setdefault(name, self._targets(_ROLES.get(name)))
        return getattr(PageItem(""), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _ROLES or name == "external_links":
            self._lists[name] = value
        elif name in FACT_FIELDS or name in _OUTLINE_FIELDS:
            facts = self.visit.facts
            self.visit.edited |= value != getattr(self, name)
            if name in _OUTLINE_FIELDS and (facts.outline or value is not None):
                facts.outline = msgspec.structs.replace(facts.outline or Outline(), **{name: value})
            elif name in FACT_FIELDS:
                setattr(facts, name, value)
        else:
            super().__setattr__(name, value)

    def reading(self) -> Reading:
        """With what pipelines have done to the lists. Raises for a value that a record cannot hold."""
        visit = self.visit
        if added := self._lists.pop("external_links", None):
            self.links = self.links + added
        for name, targets in self._lists.items():
            if targets != self._targets(_ROLES[name]):
                self._references, visit.edited = _with_targets(self._references, _ROLES[name], targets), True
        self._lists.clear()
        if visit.edited:
            visit.facts = msgspec.convert(msgspec.to_builtins(visit.facts), Facts, strict=False)
        return Reading(visit.facts, self._references)

    def _targets(self, role: str | None) -> list[str]:
        return [reference.target for reference in self._references if reference.role == role]


def _with_targets(references: list[Reference], role: str, targets: list[str]) -> list[Reference]:
    """A URL that was there keeps its href, text and region."""
    unused: dict[str, list[Reference]] = {}
    for reference in reversed(references):
        if reference.role == role:
            unused.setdefault(reference.target, []).append(reference)
    chosen = [unused[url].pop() if unused.get(url) else Reference(url, "", region="", role=role) for url in targets]
    return [reference for reference in references if reference.role != role] + chosen
