"""What the rules found: one finding for each rule and URL, with every place that it comes from."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Occurrence:
    href: str | None  # as written; None in a version 1 crawl
    text: str
    region: str | None


@dataclass(slots=True)
class Source:
    url: str
    occurrences: list[Occurrence] = field(default_factory=list)

    @property
    def text(self) -> str:
        return next((occurrence.text for occurrence in self.occurrences if occurrence.text), "")


@dataclass(slots=True)
class Finding:
    rule: str
    severity: str
    url: str
    detail: str
    sources: list[Source] = field(default_factory=list)
