"""The item that the spider yields: a page as it arrives, before anything is normalized or counted."""

from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
from itemadapter import ItemAdapter

from sitemapper.items import PageItem
from sitemapper.model.facts import Facts, Reading, Reference, Visit

_SHOWN_FACTS = (
    "status", "outcome", "reason", "content_type", "title", "redirect_to", "canonical", "noindex", "last_modified",
    "size", "rendered", "extracted",
)  # fmt: skip
_SHOWN_OUTLINE = ("description", "h1", "lang")
_FIELDS = {
    "link": "links",
    "invalid": "invalid_links",
    "stylesheet": "stylesheets",
    "script": "scripts",
    "media": "media",
}


@dataclass(slots=True)
class ParsedPage:
    """What the pipelines complete and store. The item's own fields only show it to a user's pipeline."""

    visit: Visit
    references: list[Reference]
    shown: dict[str, Any]

    @property
    def reading(self) -> Reading:
        return Reading(self.visit.facts, self.references)


@dataclass(slots=True)
class ArrivingPage(PageItem):
    """`links` holds each occurrence, on any host."""

    evidence: ParsedPage = field(kw_only=True, repr=False)

    @classmethod
    def of(cls, visit: Visit, references: list[Reference]) -> Self:
        facts = visit.facts
        shown = {name: getattr(facts, name) for name in _SHOWN_FACTS}
        shown |= {name: getattr(facts.outline, name, None) for name in _SHOWN_OUTLINE}
        lists: dict[str, Any] = {name: [] for name in _FIELDS.values()}
        for reference in references:
            if name := _FIELDS.get(reference.role):
                lists[name].append(reference.target)
        evidence = ParsedPage(visit, references, shown | {name: found.copy() for name, found in lists.items()})
        return cls(visit.url, visit.kind.label, elapsed_ms=visit.elapsed_ms, **shown, **lists, evidence=evidence)

    def take_over_edits(self) -> None:
        """What an earlier pipeline changed in the item is what is stored."""
        evidence = self.evidence
        self.links, self.external_links = self.links + self.external_links, []
        if not (changed := [name for name, shown in evidence.shown.items() if getattr(self, name) != shown]):
            return
        page, visit = ItemAdapter(self), evidence.visit
        edited = {name: page[name] for name in changed}
        facts = msgspec.to_builtins(visit.facts) | {name: edited[name] for name in _SHOWN_FACTS if name in edited}
        if outline := {name: edited[name] for name in _SHOWN_OUTLINE if name in edited}:
            facts["outline"] = facts.get("outline", {}) | outline
        visit.facts, visit.edited = msgspec.convert(facts, Facts, strict=False), True
        for role, name in _FIELDS.items():
            if name in edited:
                evidence.references = _with_targets(evidence.references, role, edited[name])


def _with_targets(references: list[Reference], role: str, targets: list[str]) -> list[Reference]:
    """A URL that was there keeps its href, text and region."""
    unused: dict[str, list[Reference]] = {}
    for reference in reversed(references):
        if reference.role == role:
            unused.setdefault(reference.target, []).append(reference)
    chosen = [unused[url].pop() if unused.get(url) else Reference(url, "", region="", role=role) for url in targets]
    return [reference for reference in references if reference.role != role] + chosen
