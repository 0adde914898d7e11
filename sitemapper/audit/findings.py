"""What the rules found: one finding for each rule and URL, with every place that it comes from."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Location(NamedTuple):
    file: str  # from the current folder, with slashes
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(slots=True)
class Occurrence:
    href: str | None  # as written; None in a version 1 crawl
    text: str
    region: str | None
    line: int | None = None  # in the source's file
    edit: Location | None = None  # under source_dir


@dataclass(slots=True)
class Source:
    url: str
    occurrences: list[Occurrence] = field(default_factory=list)
    file: str | None = None  # where the site is a folder

    @property
    def text(self) -> str:
        return next((occurrence.text for occurrence in self.occurrences if occurrence.text), "")

    def places(self) -> list[Location]:
        """Where to look: the lines to edit, or failing that those of the built file."""
        if self.file is None:
            return []
        found = [occurrence.edit or Location(self.file, occurrence.line) for occurrence in self.occurrences]
        return sorted(dict.fromkeys(found), key=lambda place: place.file == self.file) or [Location(self.file)]


@dataclass(slots=True)
class Finding:
    rule: str
    severity: str
    url: str
    detail: str
    sources: list[Source] = field(default_factory=list)
    file: str | None = None  # of the URL itself, where a folder has one

    def places(self) -> list[Location]:
        found = dict.fromkeys(place for source in self.sources for place in source.places())
        return list(found) or ([Location(self.file)] if self.file else [])
