"""What to read from a response, beyond its links."""

from msgspec import Struct

from sitemapper.model.queued_url import Kind


class ParseOptions(Struct, frozen=True):
    kind: Kind = Kind.PAGE
    is_start: bool = False
    agent: str = "sitemapper"  # the name to which robots directives may be addressed
    routes: bool = False  # `#/route` is a page of its own
    css: bool = False  # what a style sheet names
    inline_css: bool = False
    anchors: bool = False
    phrases: bool = False
    content: bool = False
    selectors: tuple[tuple[str, str], ...] = ()
    scripted_links: bool = False
    keep: bool = False  # the page itself
