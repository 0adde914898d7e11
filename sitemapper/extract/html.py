"""The references and indexing hints of a document."""

import re
import zlib
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from sitemapper.extract import directives, headers
from sitemapper.extract.assets import assets_of
from sitemapper.extract.document import Document
from sitemapper.extract.names import link_name
from sitemapper.extract.regions import Region, Regions
from sitemapper.model import urls
from sitemapper.model.facts import Reference

# One query, since each walk of the tree costs about as much as all that is done with its results.
# Without `:is`, lexbor would return a node once for each selector that it matches.
_ELEMENTS = ":is([href],[src],img,link,source,video,object,meta,svg,[aria-hidden],[aria-label],[hidden])"
_NAMING_ATTRIBUTES = frozenset({"aria-label", "aria-labelledby"})
_ABOUT_ICONS = re.compile("svg|symbol|sprite|icon|import", re.IGNORECASE)
MAX_TEXT_LENGTH = 100
MAX_LEVELS_IN_A_LINK = 8
_HIDDEN_MAIL_ADDRESS = "/cdn-cgi/l/email-protection"  # Cloudflare's script turns it back into mailto:

Attributes = Mapping[str, str | None]


class HtmlReader:
    """After `read`: a reference for each occurrence, resolved but not yet normalized, and the page's hints."""

    def __init__(
        self,
        document: Document,
        *,
        fragments: bool = False,
        routes: bool = False,
        agent: str = "",
        rendered: bool = False,
    ) -> None:
        self._document, self._resolve = document, document.resolver.resolve
        self._keeps_fragments, self._keeps_routes, self._agent = fragments, routes, agent
        self._place_of = Regions(document.markup).of
        self._targets: dict[str, tuple[str, str] | None] = {}  # an href less its fragment -> the URL and the role
        self._refreshed, self._is_rendered = False, rendered
        self.references: list[Reference] = []
        self.directives: set[str] = set()
        self.refreshes_to: str | None = None
        self.redirects_to: str | None = None

    def read(self) -> None:
        self._read_elements()
        for frame, document in self._document.frames():
            self._read_frame(frame, document)

    def _read_frame(self, frame: LexborNode, document: Document) -> None:
        """Its links and assets are the page's, but not its ids or its hints."""
        reader = HtmlReader(document, routes=self._keeps_routes)
        reader._read_elements()
        region, ignored, _ = self._place_of(frame)
        for found in reader.references:
            if found.role != "canonical":
                found.region, found.ignored = region, found.ignored or ignored
                self.references.append(found)

    def _read_elements(self) -> None:
        open_link: tuple[LexborNode, Reference] | None = None
        for node in self._document.select(_ELEMENTS):
            tag, attributes = node.tag, node.attributes
            if tag == "a" or tag == "area":
                link = self._anchor(node, attributes)
                open_link = (node, link) if link else None
                continue
            if open_link and _contains(open_link[0], node):  # its bare text is not all of its name
                open_link[1].text, open_link = self._name(open_link[0]), None
            self._other(tag or "", attributes, node)

    def refresh(self, content: str, node: LexborNode | None = None) -> None:
        """Apply a `Refresh` header or its meta element. Browsers heed only the first."""
        if self._refreshed or not (parsed := headers.refresh(content)):
            return
        self._refreshed = True
        delay, href = parsed
        target = self._resolve(href) if href else None
        if target is None or target.partition("#")[0] == self._document.url.partition("#")[0]:
            return
        self.refreshes_to = target
        if delay or self._document.noscript_around(node):
            self._link(href, node)
        elif target.startswith(urls.WEB_SCHEMES):
            self.redirects_to = target

    def relative_links_hash(self) -> str | None:
        """A catch-all page repeats these links at every depth, which is how its trap shows."""
        depth = urls.folder(self._document.url).count("/")
        deepening = sorted(
            address
            for address, found in self._targets.items()
            if found and found[1] == "link" and found[0].count("/") > depth
            if address[0] != "/" and "//" not in address
        )
        return f"{zlib.crc32(' '.join(map(urls.without_query, deepening)).encode()):x}" if deepening else None

    def _anchor(self, node: LexborNode, attributes: Attributes) -> Reference | None:
        link = self._link(attributes["href"] if "href" in attributes else attributes.get("xlink:href"), node)
        if link:
            if _NAMING_ATTRIBUTES.isdisjoint(attributes):
                link.text = " ".join(self._document.link_text(node)[: 10 * MAX_TEXT_LENGTH].split())[:MAX_TEXT_LENGTH]
            link.text = link.text or self._name(node)
            if rel := attributes.get("rel"):
                link.rel = " ".join(rel.lower().split())
        return link

    def _name(self, link: LexborNode) -> str:
        return link_name(link, self._document, MAX_TEXT_LENGTH)

    def _link(self, href: str | None, node: LexborNode | None) -> Reference | None:
        if not href:
            return None
        address, _, fragment = href.partition("#")
        if self._keeps_routes and fragment.startswith(urls.ROUTE_MARKS):
            address = href
        if address not in self._targets:
            self._targets[address] = self._target(address, href)
        if not (found := self._targets[address]):
            return None
        url, role = found
        if role == "fragment" and not (fragment and self._keeps_fragments):
            return None
        region, ignored, _ = Region("head") if node is None else self._place_of(node)
        link = Reference(href if role == "invalid" else url, href, "", "", region, role, ignored)
        self.references.append(link)
        return link

    def _target(self, address: str, href: str) -> tuple[str, str] | None:
        if not urls.trim(address):
            base = self._document.resolver.base
            return (base, "fragment") if base.startswith(urls.WEB_SCHEMES) else None
        # Space before a fragment is part of the path, and only the whole href shows that.
        url = self._resolve(href if address[-1] <= " " else address)
        if url is None:
            return None if _has_other_scheme(href) else ("", "invalid")
        return (url, "link") if url.startswith(urls.WEB_SCHEMES) and not url.endswith(_HIDDEN_MAIL_ADDRESS) else None

    def _other(self, tag: str, attributes: Attributes, node: LexborNode) -> None:
        get = attributes.get
        if tag in ("iframe", "frame"):
            if "srcdoc" not in attributes and (link := self._link(get("src"), node)):
                link.text = " ".join((get("aria-label") or get("title") or "").split())[:MAX_TEXT_LENGTH]
            return
        if tag == "meta":
            if (get("http-equiv") or "").strip().lower() == "refresh":
                self.refresh(get("content") or "", node)
            elif name := get("name"):
                self.directives |= directives.in_meta(name.strip().lower(), get("content") or "", self._agent)
        elif tag == "link":
            if headers.is_canonical(attributes) and self._document.is_in_head(node):
                self._add("canonical", get("href"), "canonical", node)
        elif tag == "use" and self._keeps_fragments:
            self._symbol(urls.trim(get("href") or get("xlink:href") or ""), node)
        for role, href, rel in assets_of(tag, attributes):
            self._add(role, href, rel, node, get("alt"))

    def _symbol(self, href: str, node: LexborNode) -> None:
        """An SVG `use` names an id, on the page or in a file, as a link's fragment does."""
        address, _, name = href.partition("#")
        if not name or (not address and (unquote(name) in self._document.by_id or self._may_gain_symbols)):
            return
        if url := self._document.resolver.web_url(address) if address else self._document.url:
            region, ignored, _ = self._place_of(node)
            self.references.append(Reference(url, href, region=region, role="fragment", ignored=ignored))

    @cached_property
    def _may_gain_symbols(self) -> bool:
        """Icon sets often come as a script that adds the sprite."""
        scripts = () if self._is_rendered else self._document.scripts
        return any("src" in script.attributes or _ABOUT_ICONS.search(script.text()) for script in scripts)

    def _add(self, role: str, href: str | None, rel: str, node: LexborNode, alt: str | None = None) -> None:
        if not href or urls.trim(href)[:1] in ("", "#") or href.startswith("data:"):
            return
        if url := self._document.resolver.web_url(href):
            region, ignored, _ = self._place_of(node)
            text = " ".join(alt.split())[:MAX_TEXT_LENGTH] if alt else ""
            self.references.append(Reference(url, href, text, rel, region, role, ignored))


def _contains(link: LexborNode, node: LexborNode) -> bool:
    above = node.parent
    for _ in range(MAX_LEVELS_IN_A_LINK):
        if above is None or above.mem_id == link.mem_id:
            return above is not None
        above = above.parent
    return False


def _has_other_scheme(href: str) -> bool:
    scheme = re.match(r"([a-zA-Z][a-zA-Z0-9+.-]*):", urls.trim(href))
    return scheme is not None and scheme[1].lower() not in ("http", "https")
