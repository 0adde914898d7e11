"""The record that users get."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any


@dataclass(slots=True)
class PageItem:
    """One URL of the map. docs/record.md defines each field."""

    url: str
    kind: str = "page"
    status: int | None = None
    outcome: str = "skipped"
    reason: str | None = None
    content_type: str | None = None
    title: str | None = None
    depth: int | None = None
    parent: str | None = None
    inlinks: int = 0
    references: int = 0
    links: list[str] = field(default_factory=list)
    external_links: list[str] = field(default_factory=list)
    invalid_links: list[str] = field(default_factory=list)
    stylesheets: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    media: list[str] = field(default_factory=list)
    redirect_to: str | None = None
    aliases: list[str] = field(default_factory=list)
    duplicate_of: str | None = None
    canonical: str | None = None
    noindex: bool = False
    in_sitemap: bool = False
    last_modified: str | None = None
    size: int | None = None
    elapsed_ms: int | None = None
    rendered: bool = False
    description: str | None = None
    h1: str | None = None
    lang: str | None = None
    indexability: str | None = None
    up: str | None = None
    link_score: int | None = None
    word_count: int | None = None
    near_duplicate_of: str | None = None
    extracted: dict[str, list[str]] | None = None
    segment: str | None = None
    traffic: dict[str, float] | None = None


RECORD_FIELDS = tuple(declared.name for declared in fields(PageItem))
record_values = attrgetter(*RECORD_FIELDS)


def as_dict(record: PageItem) -> dict[str, Any]:
    """Many times quicker than `dataclasses.asdict` or an ItemAdapter."""
    return dict(zip(RECORD_FIELDS, record_values(record), strict=True))
