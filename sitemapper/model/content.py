"""What a page says about itself: the outline that every crawl keeps, and the content that an audit needs.

Crawl files store these fields by name, so a field may be added but never renamed.
"""

from msgspec import Struct

from sitemapper.model.main_text import MainText


class Outline(Struct, omit_defaults=True):
    description: str | None = None
    h1: str | None = None
    lang: str | None = None
    up: str | None = None  # the URL that the page itself names as the one above it


class Image(Struct, omit_defaults=True):
    src: str = ""  # as written
    alt: str | None = None
    width: str | None = None
    height: str | None = None
    lacks_name: bool = False  # a screen reader meets it, and has nothing to say


class Content(Struct, omit_defaults=True):
    text: MainText | None = None
    headings: list[tuple[int, str]] = []  # level and text
    has_viewport: bool = False
    canonicals: list[str] = []  # distinct, from `head` and the Link header
    hreflang: list[tuple[str, str]] = []  # code and URL, from `head` and the Link header
    outside_head: list[str] = []  # which of canonical, robots and hreflang are in `body`
    json_ld: list[str] = []  # as written
    images: list[Image] = []
    unnamed_links: list[str] = []  # each distinct href, as written
    empty_references: list[str] = []  # such as `<img src="">`
    other_links: list[tuple[str, str]] = []  # href and text of each mailto:, tel: and file: reference
    tracked_links: list[str] = []  # each href with a campaign parameter, which its URL has lost
    repeated: list[str] = []  # which of title and description it has more than once
    relative_hreflang: list[str] = []  # each such href
    placeholder: str | None = None  # the first one, and where it is
    hidden_links: list[str] = []  # each absolute href that its markup puts out of sight
