"""From a response to facts. Pure, so the spider, a worker process and the folder reader all call it."""

import re
from contextlib import suppress
from hashlib import sha256
from html import unescape

from msgspec import structs

from sitemapper.extract import directives
from sitemapper.extract import headers as values
from sitemapper.extract.document import Document, TooDeepError
from sitemapper.extract.encoding import decode
from sitemapper.extract.headers import Headers
from sitemapper.extract.html import HtmlReader
from sitemapper.extract.outline import read_outline
from sitemapper.extract.script_changes import script_changes
from sitemapper.extract.unsafe import scripted_links
from sitemapper.model import urls
from sitemapper.model.facts import Facts, Reading, Reference
from sitemapper.model.kept_page import KeptPage
from sitemapper.model.parse_options import ParseOptions
from sitemapper.model.queued_url import Kind

VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}

_KEPT_HEADERS = (*VALIDATORS, "x-robots-tag", "link", "refresh", "retry-after")
_SITEMAP_ROOTS = (b"<urlset", b"<sitemapindex")
_PROLOG = rb"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<\?xml[^>]*+>)*+"  # an old script may begin with <!-- too
_MARKUP = re.compile(_PROLOG + rb"<(?!!--)", re.DOTALL)
_HTML_PAGE = re.compile(_PROLOG + rb"<(?:!doctype\s+html|html|head|body)\b", re.DOTALL | re.IGNORECASE)
_ID = re.compile(rb"""\sid\s*=\s*(["'])([^"'<>]*+)\1""")
_LISTING_FAULTS = {"too_large": "only its first 50 MB were read", "truncated": "it breaks off before its end"}
_FAULTS = {
    "too_large": "it is too large; DOWNLOAD_MAXSIZE raises the limit",
    "decode": "its Content-Encoding is wrong",
    "truncated": "the connection closed before the end",
}


def read_page(
    url: str,
    status: int,
    headers: Headers,
    body: bytes,
    parse_options: ParseOptions,
    *,
    fault: str | None = None,
    rendered: Document | None = None,
) -> Reading:
    """`fault` says why the body is not whole. `rendered` is a browser's DOM, to be read in place of the markup."""
    reading = Reading(facts := Facts("ok", status))
    facts.content_type = values.content_type(values.last(headers, "content-type"), body)
    facts.size = _size(headers, body, fault)
    facts.sets_cookie = "set-cookie" in headers
    facts.is_challenge = values.announce_a_challenge(headers)
    facts.headers = {name: headers[name] for name in _KEPT_HEADERS if name in headers}
    href = values.location(status, headers["location"][0]) if headers.get("location") else None
    if facts.is_challenge:
        facts.outcome = "http_error"
    elif href and (target := urls.Resolver(url).resolve(href)):
        redirect(facts, target)
    elif 200 <= status < 300:
        try:
            fault = _read_body(reading, url, headers, body, parse_options, fault, rendered)
        except TooDeepError:
            fault, facts.detail = "too_large", "its markup would stall the parser"
        except UnicodeError as error:
            fault, facts.detail = "decode", str(error)
        if fault:
            facts.outcome, facts.reason, facts.detail = "failed", fault, facts.detail or _FAULTS[fault]
            facts.redirect_to = None
    else:
        facts.outcome = "http_error"
    _apply_headers(reading, url, parse_options)
    is_read = facts.outcome == "ok" or facts.reason == "meta_refresh"
    if parse_options.keep and parse_options.kind == Kind.PAGE and facts.is_html and is_read:
        reading.kept = KeptPage.of(dict(headers), body, rendered.markup if rendered else None)
    return reading


def read_again(url: str, earlier: Reading, headers: Headers, parse_options: ParseOptions) -> Reading:
    """After a 304, whose headers replace the stored ones (RFC 9111, 4.3.4)."""
    updated = earlier.facts.headers | {name: headers[name] for name in _KEPT_HEADERS if name in headers}
    facts = structs.replace(earlier.facts, headers=updated, sets_cookie="set-cookie" in headers)
    reading = Reading(facts, earlier.references)
    _apply_headers(reading, url, parse_options)
    return reading


def needs_the_body(earlier: Facts, headers: Headers) -> bool:
    """Whether a 304 changed a header whose effect is mixed with the markup's."""
    mixed = ("refresh", "link") if earlier.content else ("refresh",)
    return any(name in headers and headers[name] != earlier.headers.get(name) for name in mixed)


def redirect(facts: Facts, target: str, reason: str | None = None) -> None:
    facts.outcome, facts.reason, facts.redirect_to = "redirect", reason, target
    facts.redirect_fragment = target.partition("#")[2] or None


def parse(url: str, content_type: str, body: bytes) -> Document:
    """Raises TooDeepError or UnicodeError."""
    xhtml = values.media_type(content_type) == "application/xhtml+xml"
    encoding, markup = decode(body, content_type, url=url)
    return Document(url, markup, encoding, xhtml=xhtml)


def _size(headers: Headers, body: bytes, fault: str | None) -> int | None:
    if not fault:
        return len(body)
    if fault == "too_large" and "content-encoding" not in headers:
        with suppress(ValueError):
            return int(values.last(headers, "content-length"))
    return None


def _apply_headers(reading: Reading, url: str, parse_options: ParseOptions) -> None:
    facts = reading.facts
    found = set(facts.markup_directives)
    for value in facts.headers.get("x-robots-tag", ()):
        found |= directives.in_header(value, parse_options.agent)
    facts.noindex, facts.nofollow = directives.forbid_indexing(found), "nofollow" in found
    if value := values.last(facts.headers, "last-modified"):
        facts.last_modified = modified.isoformat() if (modified := values.date(value)) else None
    named = [found.target for found in reading.references if found.role == "canonical"]
    if "link" in facts.headers:
        links = filter(values.is_canonical, values.links(facts.headers, "canonical"))
        named += filter(None, (urls.Resolver(url).web_url(link["url"]) for link in links))
    # Google heeds none of several that differ.
    facts.canonical = named[0] if len(named) == 1 or len(set(map(urls.normalize, named))) == 1 else None


def _read_body(
    reading: Reading,
    url: str,
    headers: Headers,
    body: bytes,
    parse_options: ParseOptions,
    fault: str | None,
    rendered: Document | None,
) -> str | None:
    """Returns the fault, where it matters for this kind of file."""
    facts, content_type = reading.facts, values.last(headers, "content-type")
    if parse_options.kind in (Kind.SITEMAP, Kind.ROBOTS):
        return _read_listing(facts, url, body, parse_options, fault)
    is_page = parse_options.kind in (Kind.PAGE, Kind.PROBE, Kind.RECHECK) and facts.is_html
    is_css = parse_options.css and facts.content_type == "text/css"
    if parse_options.is_start:
        facts.may_list_pages = not is_page or any(root in body[:500] for root in _SITEMAP_ROOTS)
    if parse_options.kind == Kind.ASSET:
        facts.is_mislabelled = facts.is_html and not _MARKUP.match(body)
        facts.holds_html = bool((_MARKUP if facts.is_html else _HTML_PAGE).match(body))
        facts.nosniff = values.last(headers, "x-content-type-options").lower().startswith("nosniff")
    if fault == "too_large" and not (is_page or is_css):
        return None  # it was left unread on purpose
    if fault not in (None, "truncated"):
        return fault
    if body:
        facts.digest = sha256(rendered.markup.encode() if rendered else body).hexdigest()[:32]
    if is_page:
        facts.rendered = rendered is not None
        _read_document(reading, rendered or parse(url, content_type, body), headers, parse_options)
        if rendered and parse_options.content:
            with suppress(TooDeepError, UnicodeError):
                facts.script_changes = script_changes(parse(url, content_type, body), rendered, parse_options.agent)
    elif is_css:
        from sitemapper.extract import css  # a plain crawl does not load the CSS parser

        reading.references = list(css.read(css.decode(body, content_type), urls.Resolver(url)))
    elif parse_options.css and facts.content_type == "image/svg+xml" and not fault and _MARKUP.match(body):
        facts.anchors = sorted({unescape(name.decode(errors="replace")) for _, name in _ID.findall(body)})
    return fault


def _read_listing(facts: Facts, url: str, body: bytes, parse_options: ParseOptions, fault: str | None) -> str | None:
    from sitemapper.extract import robots, sitemaps

    if parse_options.kind == Kind.ROBOTS:
        file = robots.RobotsFile(body)
        facts.sitemaps = list(filter(None, map(urls.Resolver(url).web_url, file.sitemaps())))
        facts.robots_txt = file.text
        return fault
    facts.listed, facts.sitemaps, fault = sitemaps.read(body, url, fault)
    if parse_options.content or parse_options.keep:
        facts.hreflang = sitemaps.read_hreflang(body, url)
    facts.detail = _LISTING_FAULTS.get(fault or "")
    return fault


def _read_document(reading: Reading, document: Document, headers: Headers, parse_options: ParseOptions) -> None:
    facts = reading.facts
    reader = HtmlReader(
        document,
        fragments=parse_options.anchors,
        routes=parse_options.routes,
        agent=parse_options.agent,
        rendered=facts.rendered,
    )
    if value := values.last(headers, "refresh"):
        reader.refresh(value)
    reader.read()
    reading.references = reader.references
    facts.title, facts.outline, facts.relative_links_hash = (
        document.title(),
        read_outline(document),
        reader.relative_links_hash(),
    )
    facts.markup_directives = sorted(reader.directives)
    if reader.redirects_to:
        redirect(facts, reader.redirects_to, "meta_refresh")
        reading.references = [found for found in reader.references if not _is_for_visitors(found)]
        return
    if parse_options.anchors:
        facts.anchors = document.anchors()
    if parse_options.css:
        facts.in_quirks_mode = document.is_in_quirks_mode()
    if parse_options.phrases:
        facts.phrases, facts.says_not_found = document.phrases(), document.says_not_found()
    if parse_options.is_start and not parse_options.routes:
        facts.empty_shell = document.is_empty_shell()
    if parse_options.inline_css:
        from sitemapper.extract import css

        reading.references += css.read_inline(document)
    if parse_options.content:
        from sitemapper.extract.content import read_content

        facts.content = read_content(document, headers)
    if parse_options.scripted_links:
        facts.scripted_links = scripted_links(document)
    if parse_options.selectors:
        from sitemapper.extract.selectors import extract_values

        facts.extracted = extract_values(document.markup, parse_options.selectors)


def _is_for_visitors(reference: Reference) -> bool:
    """None of them gets to follow it on a page that redirects at once."""
    return reference.role in ("link", "fragment", "invalid")
