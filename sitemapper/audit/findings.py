"""What the rules found: one finding for each rule and URL, with every place that it comes from."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Location(NamedTuple):
    file: str  # from the current folder, with slashes
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Replacement(NamedTuple):
    """An edit of one link, within one line."""

    file: str
    offset: int  # in bytes
    old: bytes
    new: bytes


class Suggestion(NamedTuple):
    """What a link may have meant."""

    url: str
    confidence: str  # high: the evidence is strong, and nothing else comes close. Else low.
    evidence: str
    edits: tuple[Replacement, ...] = ()  # in a folder, where the link's place and its new spelling are certain


@dataclass(slots=True)
class Occurrence:
    href: str | None  # as written; None in a version 1 crawl
    text: str
    region: str | None
    line: int | None = None  # in the source's file
    edit: Location | None = None  # under source_dir
    suggestions: tuple[Suggestion, ...] = ()  # best first
    target: str | None = None  # the URL that the href resolves to, before any redirect

    @property
    def suggestion(self) -> str | None:
        return self.suggestions[0].url if self.suggestions else None

    @property
    def confidence(self) -> str | None:
        return self.suggestions[0].confidence if self.suggestions else None

    @property
    def fixes(self) -> tuple[Replacement, ...]:
        """The edits that need no one's approval."""
        return self.suggestions[0].edits if self.confidence == "high" else ()


@dataclass(slots=True)
class Source:
    url: str
    occurrences: list[Occurrence] = field(default_factory=list)
    file: str | None = None  # where the site is a folder

    @property
    def text(self) -> str:
        return next((occurrence.text for occurrence in self.occurrences if occurrence.text), "")

    def place_of(self, occurrence: Occurrence) -> Location | None:
        """Where to look: the line to edit, or failing that the one in the built file."""
        return occurrence.edit or (Location(self.file, occurrence.line) if self.file else None)


@dataclass(slots=True)
class Finding:
    rule: str
    severity: str
    url: str
    detail: str
    sources: list[Source] = field(default_factory=list)
    file: str | None = None  # of the URL itself, where a folder has one
    fix: str | None = None  # where it is not the rule's
    traffic: float | None = None  # of its URL
