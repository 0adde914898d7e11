"""Which edits to make, and which faults they leave."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from sitemapper.audit.findings import Finding, Occurrence, Replacement
from sitemapper.audit.fixes.explain import RULES_WITH_SUGGESTIONS


@dataclass(eq=False)
class FaultyLink:
    """As it is written once, on however many pages it appears."""

    finding: Finding
    occurrence: Occurrence
    place: str
    pages: int = 0


class Plan:
    def __init__(self, findings: Sequence[Finding]) -> None:
        wanted = [f for f in findings if f.severity == "error" or f.rule in RULES_WITH_SUGGESTIONS]
        wanted += [replace(f, sources=[]) for f in findings if f.rule == "unread" and f.file]  # its links are unknown
        by_place = defaultdict(set)
        for _, occurrence, _ in _occurrences(wanted):
            for edit in occurrence.fixes:
                by_place[edit.file, edit.offset].add(edit)
        # One link of a source may be on several pages. If they want different things of it, none is right.
        self._edits = {place: found.pop() for place, found in by_place.items() if len(found) == 1}
        left: dict[object, FaultyLink] = {}
        for finding, occurrence, place in _occurrences(wanted):
            if not occurrence.fixes or not all((e.file, e.offset) in self._edits for e in occurrence.fixes):
                key = place, occurrence.href or finding.url, occurrence.suggestions
                link = left.setdefault(key, FaultyLink(finding, occurrence, place))
                link.pages += link.finding is finding
        self.left = dict.fromkeys(left.values())

    @property
    def edits(self) -> Collection[Replacement]:
        return self._edits.values()

    def allows(self, edits: Collection[Replacement]) -> bool:
        return all(self._edits.get((edit.file, edit.offset), edit) == edit for edit in edits)

    def accept(self, link: FaultyLink, edits: Collection[Replacement]) -> None:
        self._edits |= {(edit.file, edit.offset): edit for edit in edits}
        del self.left[link]


def _occurrences(findings: Sequence[Finding]) -> Iterator[tuple[Finding, Occurrence, str]]:
    """Each with its place. A fault that is in no link has a blank one."""
    for finding in findings:
        for source in finding.sources:
            for occurrence in source.occurrences or [Occurrence(None, "", None)]:
                yield finding, occurrence, str(source.place_of(occurrence) or source.url)
        if not finding.sources:
            yield finding, Occurrence(None, "", None), finding.file or finding.url
