"""The record that users get, and the evidence from which it is computed."""

from dataclasses import dataclass, field, fields
from operator import attrgetter

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
BAD_CERTIFICATE = "invalid certificate"  # how the detail of such a failure begins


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


RECORD_FIELDS = tuple(declared.name for declared in fields(PageItem))
record_values = attrgetter(*RECORD_FIELDS)


@dataclass(slots=True)
class Visit(PageItem):
    """A PageItem as the spider yields it: what one request showed, before anything is counted.

    Crawl files store these fields by name, so a field may be added but never renamed.
    """

    detail: str | None = None  # a failure's cause, in words
    body: bytes = b""  # dropped once it has a digest
    digest: str | None = None
    follow: dict[str, int] = field(default_factory=dict)  # URL -> index of the rule that took it
    repeats: dict[str, int] = field(default_factory=dict)  # URL -> occurrences, where more than one
    texts: dict[str, str] = field(default_factory=dict)  # URL -> its first link text
    fragments: dict[str, dict[str, str]] = field(default_factory=dict)  # URL -> fragment -> link text
    anchors: list[str] | None = None  # None where they were not read
    redirect_fragment: str | None = None
    css_assets: list[str] = field(default_factory=list)  # named by a page's inline CSS
    sitemaps: list[str] = field(default_factory=list)  # named by robots.txt or a sitemap index
    shape: str | None = None  # digest of the relative links that deepen the path
    phrases: list[int] | None = None  # digests of the visible text, to recognise soft 404s
    empty_shell: bool = False
    sets_cookie: bool = False
    repeated: bool = False  # requested once more, after a cookie bounce
    validators: dict[str, str] = field(default_factory=dict)  # headers for a conditional request
    dropped: bool = False  # by a user's pipeline: followed and counted, but not exported

    def assets(self) -> list[str]:
        return list(dict.fromkeys([*self.stylesheets, *self.scripts, *self.media, *self.css_assets]))
