"""References that are wrong as they are written, whatever they would answer."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from sitemapper.analysis.page import Page
from sitemapper.audit.grouping import DETAIL, HOST
from sitemapper.audit.registry import (
    ERROR,
    HTML_STANDARD,
    LOST,
    SEARCH_CENTRAL,
    WARNING,
    Fault,
    document_rule,
    page_rule,
)
from sitemapper.audit.site import AuditedSite
from sitemapper.model import urls
from sitemapper.model.facts import PUBLIC_ROLES, Reference

_LOCAL = re.compile(r"https?://(?:(?:[^/]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?::\d+)?/")
_MAIL_ADDRESS = re.compile(
    r'(?:"[^"]*"|[^\s@:/<>()\[\]\\]+)@(?:[^\s@.:/<>()\[\]\\]+\.)+[^\W\d_](?:[\w-]|[^\x00-\x7f])+'
)
_NAMED_ADDRESS = re.compile(r"[^<>]*<([^<>]*)>")
_ADDRESS_IN_A_LIST = re.compile(r'(?:"[^"]*"|[^,;])+')
_PHONE_NUMBER = re.compile(r"[\s(]*+[+*#]?[\s(]*\d[\d\s().,*#/+\u2010-\u2015-]*(?:[pwx]\d+)*", re.IGNORECASE)
_DIRECTION_MARKS = re.compile(r"[\u200e\u200f\u202a-\u202e]")  # they come along when a number is copied


@document_rule(
    "local-link",
    ERROR,
    title="Link to the author's own computer",
    cost=LOST,
    group_by=HOST,
    needs="content",
    fix="Use the published address, or a relative one.",
    source="https://www.rfc-editor.org/rfc/rfc6761#section-6.3",
)
def local_link(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A reference to `localhost` or `file:` leads to the visitor's own computer. A site that is itself on
    `localhost` is not judged, nor is a link that shows its address as its text, as tutorials do."""
    if _LOCAL.match(page.url):
        return
    canonical = [page.facts.canonical] if page.facts.canonical else []
    versions = (url for _, url in page.content.hreflang)
    for url in filter(_LOCAL.match, [*page.targets.external_links, *page.targets.assets(), *canonical, *versions]):
        places = page.references_to(url, "canonical", *PUBLIC_ROLES)
        unintended = [found for found in places if found.role != "link" or urls.authority(url) not in found.text]
        if unintended or not places:
            yield Fault(url, "it leads to the visitor's own computer", unintended)
    for href, place in _other_links(page, "file:"):
        yield Fault(href, "it leads to the visitor's own computer", [place])


@page_rule(
    "empty-reference",
    WARNING,
    needs="content",
    fix="Fill in the address, which a template may have lost, or remove the element.",
    source=f"{HTML_STANDARD}/urls-and-fetching.html#valid-non-empty-url",
)
def empty_reference(page: Page) -> str | None:
    """An image, script, frame or `link` has an empty address, or a link that is named for another page has an empty
    `href` and so reloads this one. Elements that a script fills in are left alone."""
    return ", ".join(page.content.empty_references[:3]) or None


@document_rule(
    "bad-mailto",
    WARNING,
    title="Malformed email or phone link",
    cost=LOST,
    needs="content",
    fix="Correct the address or the number.",
    source="https://www.rfc-editor.org/rfc/rfc6068#section-2",
)
def bad_mailto(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A `mailto:` link holds no valid address with a public domain, or a `tel:` link no number. A link that
    shares the page, with a subject or body and no address, is valid."""
    for href, place in _other_links(page, "mailto:"):
        if not is_mail(href.partition(":")[2]):
            yield Fault(href, "no mail address that a visitor can write to", [place])
    for href, place in _other_links(page, "tel:"):
        if not is_phone(href.partition(":")[2]):
            yield Fault(href, "not a phone number", [place])


@document_rule(
    "insecure-link",
    WARNING,
    group_by=HOST,
    fix="Link to the https address.",
    source=f"{SEARCH_CENTRAL}/crawling-indexing/consolidate-duplicate-urls",
)
def insecure_link(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """An https page links to the same site over http, which costs a redirect or loses the encryption. Other sites
    are not judged, since they may have no https."""
    for url in page.targets.links if page.url.startswith("https:") else ():
        if url.startswith("http:"):
            yield Fault(url, "linked over http from an https page", page.references_to(url, "link"))


@document_rule(
    "tracking-link",
    WARNING,
    group_by=DETAIL,
    needs="content",
    fix="Take the campaign parameters out of links within the site.",
    source=f"{SEARCH_CENTRAL}/specialty/ecommerce/designing-a-url-structure-for-ecommerce-sites",
)
def tracking_link(site: AuditedSite, page: Page) -> Iterator[Fault]:
    """A link within the site has a campaign parameter, such as `utm_source`. Each spelling is one more URL for search
    engines to crawl, and analytics credits the visit to that campaign."""
    for found in page.references_written(page.content.tracked_links):
        if found.role == "link" and found.target in site.scope:
            yield Fault(found.target, "linked with campaign parameters", [found])


def _other_links(page: Page, scheme: str) -> Iterator[tuple[str, Reference]]:
    for href, text in page.content.other_links:
        if href.lower().startswith(scheme):
            yield href, Reference(href, href, text, region="")


def is_mail(written: str) -> bool:
    recipients, _, fields = written.partition("?")
    addresses = [
        address.strip()
        for address in _ADDRESS_IN_A_LIST.findall(unquote(recipients.partition("#")[0]))
        if address.strip()
    ]
    bare = [named[1] if (named := _NAMED_ADDRESS.fullmatch(address)) else address for address in addresses]
    return all(map(_MAIL_ADDRESS.fullmatch, bare)) if bare else "=" in fields


def is_phone(written: str) -> bool:
    number = _DIRECTION_MARKS.sub("", unquote(written)).lstrip("/").partition(";")[0]
    return _PHONE_NUMBER.fullmatch(number) is not None
