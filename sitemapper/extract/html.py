"""The links, assets and indexing hints of a document."""

import re
import zlib
from collections.abc import Collection, Iterator

from selectolax.lexbor import LexborNode

from sitemapper import urls
from sitemapper.extract import headers
from sitemapper.extract.document import Document, is_within
from sitemapper.items import Visit

_ELEMENTS = "[href],[src],[srcset],[poster],object,meta"
_MEDIA_SOURCES = frozenset({"img", "source", "video", "audio", "track", "embed"})
_ICONS = frozenset({"icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"})
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|(?:[^,(]|\([^)]*+\)?)*+)", re.ASCII)
_LONGEST_TEXT = 100

Attributes = dict[str, str | None]


class HtmlReader:
    """Fills in a Visit: one link for each occurrence, resolved but not yet normalized."""

    def __init__(self, document: Document, visit: Visit, *, fragments: bool, routes: bool, agent: str) -> None:
        self._document, self._visit = document, visit
        self._resolve = document.resolver.resolve
        self._keeps_fragments, self._keeps_routes, self._agent = fragments, routes, agent
        self._targets: dict[str, str | None] = {}
        self._refreshed = False
        self.refreshes_to: str | None = None

    def read(self) -> None:
        visit = self._visit
        visit.title = self._document.title()
        previous = None
        for node in self._document.select(_ELEMENTS):
            if (identity := node.mem_id) == previous:
                continue  # lexbor returns a node once for each selector that it matches
            previous = identity
            tag, attributes = node.tag, node.attributes
            if tag == "a" or tag == "area":
                self._link(attributes["href"] if "href" in attributes else attributes.get("xlink:href"), node)
            else:
                self._other(tag, attributes, node)
        visit.shape = self._shape()
        if self._keeps_fragments:
            visit.anchors = self._document.anchors()

    def refresh(self, content: str, *, counts_as_link: bool = False) -> None:
        """Apply a `Refresh` header or its meta element. Browsers heed only the first."""
        if self._refreshed or not (parsed := headers.refresh(content)):
            return
        self._refreshed = True
        delay, href = parsed
        target = self._resolve(href) if href else None
        if target is None or target.partition("#")[0] == self._document.url.partition("#")[0]:
            return
        self.refreshes_to = target
        if delay or counts_as_link:
            self._link(href, None)
        elif target.startswith(urls.WEB_SCHEMES):
            self._visit.outcome, self._visit.reason, self._visit.redirect_to = ("redirect", "meta_refresh", target)

    def _link(self, href: str | None, node: LexborNode | None) -> None:
        if not href:
            return
        address, _, fragment = href.partition("#")
        if self._keeps_routes and fragment.startswith(urls.ROUTE_MARKS):
            address, fragment = href, ""
        if address not in self._targets:
            self._targets[address] = self._target(address, href)
        visit, url = self._visit, self._targets[address]
        if url:
            visit.links.append(url)
            if not visit.texts.get(url):
                visit.texts[url] = _label(node)
        if fragment and self._keeps_fragments and (url or not urls.trim(address)):
            named = visit.fragments.setdefault(url or self._document.resolver.base, {})
            named.setdefault(urls.trim(fragment), _label(node))

    def _target(self, address: str, href: str) -> str | None:
        if not urls.trim(address):
            return None
        # Space before a fragment is part of the path, and only the whole href shows that.
        url = self._resolve(href if address[-1] <= " " else address)
        if url is None:
            if not _has_other_scheme(href):
                self._visit.invalid_links.append(href)
            return None
        return url if url.startswith(urls.WEB_SCHEMES) else None

    def _other(self, tag: str | None, attributes: Attributes, node: LexborNode) -> None:
        visit, get = self._visit, attributes.get
        if tag == "link":
            self._link_element(set((get("rel") or "").lower().split()), get("href"))
        elif tag == "meta":
            if (get("http-equiv") or "").strip().lower() == "refresh":
                self.refresh(get("content") or "", counts_as_link=is_within(node, "noscript"))
            elif (get("name") or "").strip().lower() in ("robots", self._agent):
                visit.noindex |= headers.forbids_indexing(get("content") or "", self._agent)
        elif tag == "script":
            self._asset(visit.scripts, get("src"))
        elif tag in ("iframe", "frame"):
            self._link(None if "srcdoc" in attributes else get("src"), None)
        elif tag in _MEDIA_SOURCES or (tag == "input" and (get("type") or "").lower() == "image"):
            for href in (get("src"), get("poster"), *_srcset(get("srcset") or "")):
                self._asset(visit.media, href)
        elif tag == "object":
            self._asset(visit.media, get("data"))
        elif tag in ("image", "use"):
            self._asset(visit.media, get("href") or get("xlink:href"))

    def _link_element(self, relations: Collection[str], href: str | None) -> None:
        if "stylesheet" in relations:
            self._asset(self._visit.stylesheets, href)
        elif not _ICONS.isdisjoint(relations):
            self._asset(self._visit.media, href)
        elif "canonical" in relations and not self._visit.canonical:
            self._visit.canonical = self._web_url(href)

    def _asset(self, found: list[str], href: str | None) -> None:
        if url := self._web_url(href):
            found.append(url)

    def _web_url(self, href: str | None) -> str | None:
        if not href or urls.trim(href)[:1] in ("", "#") or href.startswith("data:"):
            return None
        return self._document.resolver.web_url(href)

    def _shape(self) -> str | None:
        """A catch-all page repeats these links at every depth, which is how its trap shows."""
        depth = urls.folder(self._document.url).count("/")
        deepening = sorted(
            address
            for address, url in self._targets.items()
            if url and url.count("/") > depth and address[0] != "/" and "//" not in address
        )
        return f"{zlib.crc32(' '.join(map(urls.without_query, deepening)).encode()):x}" if deepening else None


def _has_other_scheme(href: str) -> bool:
    scheme = re.match(r"([a-zA-Z][a-zA-Z0-9+.-]*):", urls.trim(href))
    return scheme is not None and scheme[1].lower() not in ("http", "https")


def _srcset(value: str) -> Iterator[str]:
    """A URL may hold commas, so the list cannot be split on them."""
    position = 0
    while candidate := _SRCSET_CANDIDATE.match(value, position):
        position = candidate.end()
        yield candidate[1].rstrip(",")


def _label(node: LexborNode | None) -> str:
    if node is None:
        return ""
    text = " ".join(node.text()[: 10 * _LONGEST_TEXT].split())
    if not text:
        attributes = (node.css_first("[alt]") or node).attributes
        text = attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or ""
    return text[:_LONGEST_TEXT]
