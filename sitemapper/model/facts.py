"""What a crawl learns of one URL. Crawl files store these fields by name, so one may be added but never renamed."""

from http import HTTPStatus

from msgspec import Struct, field

from sitemapper.model.content import Content, Outline
from sitemapper.model.kept_page import KeptPage
from sitemapper.model.queued_url import Kind

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
BAD_CERTIFICATE = "invalid certificate"  # how the detail of such a failure begins
INCOMPLETE_CHAIN = f"{BAD_CERTIFICATE}: its chain is incomplete, or its authority is unknown"
RATE_LIMITS = (429, 430)  # 430 is Shopify's

ASSET_ROLES = frozenset({"stylesheet", "script", "media", "other"})
PUBLIC_ROLES = ASSET_ROLES | {"link"}
_NETWORK_REASONS = frozenset({"dns", "connect", "tls", "timeout", "truncated", "protocol"})


class Reference(Struct, array_like=True, gc=False):
    """One place where a document names a URL.

    Besides the public roles there are `fragment` (a link within the page, or an SVG symbol), `invalid` (its target is
    the href) and `canonical`. A version 1 crawl kept no `href` or `region`, so there they are empty.
    """

    target: str
    href: str
    text: str = ""
    rel: str = ""
    region: str = "body"
    role: str = "link"
    ignored: bool = False  # the markup asks that it give no finding

    @property
    def fragment(self) -> str:
        return self.href.partition("#")[2].strip()

    @property
    def is_nofollow(self) -> bool:
        return "nofollow" in self.rel.split()


class Facts(Struct, omit_defaults=True):
    """What one response, or the lack of one, showed. docs/record.md defines the fields that the record has too."""

    outcome: str
    status: int | None = None
    reason: str | None = None
    detail: str | None = None  # a failure's cause, in words
    content_type: str | None = None
    size: int | None = None
    digest: str | None = None  # of the body
    headers: dict[str, list[str]] = {}  # those that a 304 may update
    last_modified: str | None = None
    redirect_to: str | None = None
    redirect_fragment: str | None = None
    sets_cookie: bool = False
    is_challenge: bool = False  # a CDN asks for proof of a browser, in place of the page
    is_mislabelled: bool = False  # an asset that is served as HTML, though its body is no markup
    holds_html: bool = False  # an asset whose body is an HTML page, whatever its type
    nosniff: bool = False  # an asset that a browser may use only as the type that it is served as
    robots_failed: bool = False  # it was not requested, since its host's robots.txt could not be read

    title: str | None = None
    outline: Outline | None = None
    canonical: str | None = None
    noindex: bool = False
    nofollow: bool = False
    markup_directives: list[str] = []  # of its robots meta tags, which no header can take back
    in_quirks_mode: bool = False  # known only where assets are checked
    rendered: bool = False
    render_problem: str | None = None  # why links that its scripts add may be missing
    script_changes: list[str] = []  # which of robots, canonical, title, text and links its markup has otherwise
    says_not_found: bool = False  # it is short, and says so
    empty_shell: bool = False
    anchors: list[str] | None = None  # None where they were not read
    relative_links_hash: str | None = field(default=None, name="shape")  # of those that deepen the path
    phrases: list[int] | None = None  # digests of the visible text, to recognise soft 404s
    content: Content | None = None
    extracted: dict[str, list[str]] | None = None
    scripted_links: list[str] = []  # with credentials: links that a script would send by another method than GET

    may_list_pages: bool = False  # a start URL that is no web page
    robots_txt: str | None = None  # its text, to ask what it allows other crawlers
    listed: list[str] = []  # by a sitemap
    hreflang: dict[str, list[tuple[str, str]]] = {}  # by a sitemap: a page -> the code and URL of each version
    sitemaps: list[str] = []  # named by robots.txt or a sitemap index

    @property
    def is_html(self) -> bool:
        return self.content_type in HTML_TYPES

    @property
    def is_refusal(self) -> bool:
        """Whether the answer was a challenge or a rate limit, which says nothing of the URL."""
        return self.is_challenge or self.status in RATE_LIMITS

    @property
    def is_transient(self) -> bool:
        """Whether it failed in a way that says more about the moment than about the URL."""
        if self.outcome == "http_error":
            return self.is_challenge or is_transient_status(self.status or 0)
        return self.robots_failed or self.reason == "rate_limited" or self.reason in _NETWORK_REASONS

    def describe(self) -> str:
        """What went wrong, in a few words."""
        if self.outcome != "http_error":
            return f"{self.reason}: {self.detail}" if self.detail else self.reason or self.outcome
        if self.is_challenge:
            return f"{self.status}, with a challenge for bots"
        phrase = next((status.phrase for status in HTTPStatus if status == self.status), "")
        return f"{self.status} {phrase}".strip()


def is_transient_status(status: int) -> bool:
    return status in (403, 408, *RATE_LIMITS) or 500 <= status < 600


class Reading(Struct):
    """The result of `read_page`: the facts, and a reference for each occurrence."""

    facts: Facts
    references: list[Reference] = []
    kept: KeptPage | None = None


class Targets(Struct, omit_defaults=True):
    """A document's references, folded: each list holds distinct URLs, in document order."""

    links: list[str] = []
    external_links: list[str] = []
    repeats: dict[str, int] = {}  # link -> occurrences, where more than one
    nofollow: list[str] = []  # links whose every occurrence says so
    unsafe: list[str] = []  # links that would log out or change something
    unnamed: list[str] = []  # with credentials: links that have no name anywhere on the page
    fragments: dict[str, list[str]] = {}
    invalid_links: list[str] = []
    stylesheets: list[str] = []
    scripts: list[str] = []
    media: list[str] = []
    other_assets: list[str] = []

    def assets(self) -> list[str]:
        return list(dict.fromkeys([*self.stylesheets, *self.scripts, *self.media, *self.other_assets]))


class Visit(Struct, omit_defaults=True):
    """One request of a crawl, as the frontier and the analysis see it. Its references are stored beside it."""

    url: str
    kind: Kind
    facts: Facts
    targets: Targets
    follow: dict[str, int] = {}  # URL -> index of the spider's rule that took it
    elapsed_ms: int | None = None
    repeated: bool = False  # requested once more, after a cookie bounce
    edited: bool = False  # by a user's pipeline
    dropped: bool = False  # by a user's pipeline: followed and counted, but not exported
    has_callback: bool = False  # of a user's, whose items only an output holds; not stored with the facts
    rule_failed: bool = False  # a user's rule raised, so `follow` lacks its links
    kept: KeptPage | None = None  # stored beside the facts, not in them
