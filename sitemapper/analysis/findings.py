"""What `check` can find."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Rule(NamedTuple):
    severity: str
    advice: str
    needs: str | None = None  # the check without which it cannot be found


# Worst first.
RULES = {
    "broken-link": Rule("error", "Correct or remove the links, or redirect the URL."),
    "broken-asset": Rule("error", "Restore the file, or correct the references.", "assets"),
    "redirect-loop": Rule("error", "Make the redirects end at a page."),
    "invalid-link": Rule("error", "Correct the href: it is no URL."),
    "broken-external": Rule("error", "Link to where the page went, or remove the links.", "external"),
    "broken-fragment": Rule("error", "Correct the fragment, or give an element that id.", "fragments"),
    "soft-404": Rule("warning", "Answer 404 or 410, and correct the links.", "soft-404"),
    "mixed-content": Rule("warning", "Load it over https."),
    "bad-canonical": Rule("warning", "Name a working, indexable page as canonical."),
    "bad-sitemap-entry": Rule("warning", "List only working, indexable, canonical URLs."),
    "redirect-chain": Rule("warning", "Redirect straight to the final URL."),
    "link-to-redirect": Rule("warning", "Link to the final URL."),
    "duplicate-content": Rule("warning", "Redirect the copy, or name the original as canonical."),
    "orphan": Rule("warning", "Link to it, or take it out of the sitemap."),
    "unverified": Rule("warning", "The other site turns crawlers away: try it in a browser.", "external"),
}
_ORDER = {name: place for place, name in enumerate(RULES)}


@dataclass(slots=True)
class Finding:
    rule: str
    url: str
    detail: str
    sources: dict[str, str] = field(default_factory=dict)  # the page that refers to it -> the link's text
    count: int = 0  # of sources, where only the first are kept

    @property
    def severity(self) -> str:
        return RULES[self.rule].severity


class Findings:
    """One finding for each rule and target. A page's faults must be added together."""

    def __init__(self, most_sources: int | None = None) -> None:
        self._most_sources = most_sources
        self._found: dict[tuple[str, str], Finding] = {}
        self._last_source: dict[tuple[str, str], str] = {}

    def add(self, rule: str, url: str, detail: str, source: str | None = None, text: str = "") -> None:
        key = rule, url
        finding = self._found.get(key) or self._found.setdefault(key, Finding(rule, url, detail))
        if source is not None and self._last_source.get(key) != source:
            self._last_source[key] = source
            finding.count += 1
            if self._most_sources is None or finding.count <= self._most_sources:
                finding.sources[source] = text

    def worst_first(self) -> list[Finding]:
        return sorted(self._found.values(), key=lambda finding: (_ORDER[finding.rule], -finding.count, finding.url))
