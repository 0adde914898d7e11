"""Headings, images, and the links and references that are worth a second look."""

import re
from collections.abc import Callable
from functools import cache, partial

from selectolax.lexbor import LexborNode

from sitemapper.extract.content.accessibility import Accessibility
from sitemapper.extract.content.head import noscripts_in_head
from sitemapper.extract.document import Document
from sitemapper.extract.outline import heading_text
from sitemapper.model import urls
from sitemapper.model.content import Content, Image

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# Without `:is`, lexbor would return a node once for each selector that it matches.
_ELEMENTS = f":is([href],[src],[aria-hidden],[hidden],[style*=none],style,img,{','.join(_HEADINGS)})"
_OTHER_SCHEME = re.compile(r"\s*(?:mailto|tel|file):", re.IGNORECASE)
_CAMPAIGN = re.compile(r"[^?#]*\?(?:[^#]*&)?(?:utm_[a-z_]+|gclid|fbclid|msclkid|mc_[ce]id)=", re.IGNORECASE)
_MARKS_THIS_PAGE = re.compile(r"active|current|selected", re.IGNORECASE)
MAX_DEPTH_IN_A_LINK = 3
_LOADS_SRC = frozenset({"img", "script", "iframe", "embed", "source", "track", "video", "audio"})
MAX_HEADINGS = 100
MAX_TEXT_LENGTH = 200


def read_elements(document: Document, access: Accessibility, content: Content) -> None:
    own_names = cache(partial(_own_names, document))
    for node in document.select(_ELEMENTS):
        tag = node.tag or ""
        if tag == "a" or tag == "area":
            if (href := node.attrs.get("href")) or "href" in node.attrs:
                _read_link(node, href or "", document.link_text(node), own_names, access, content)
        elif tag in _LOADS_SRC or tag == "link" or (tag == "input" and node.attrs.sget("type").lower() == "image"):
            _read_asset(node, access, content)
        elif tag in _HEADINGS and len(content.headings) < MAX_HEADINGS:
            content.headings.append((int(tag[1]), heading_text(node)[:MAX_TEXT_LENGTH]))
        elif link := _link_around(node):
            _check_name(link, access, content)  # all its text may be in this hidden element
    if bare := [image for image in content.images if image.lacks_name]:
        for_no_scripts = noscripts_in_head(document)  # the parser moves their images into the body
        for image in bare:
            image.lacks_name = not (image.src and image.src in for_no_scripts)
    for found in (content.unnamed_links, content.empty_references, content.tracked_links):
        found[:] = dict.fromkeys(found)
    content.other_links = list(dict.fromkeys(content.other_links))
    content.images = list({(image.src, image.alt, image.lacks_name): image for image in content.images}.values())


def _link_around(node: LexborNode) -> LexborNode | None:
    outer = node.parent
    for _ in range(MAX_DEPTH_IN_A_LINK):
        if outer is None or outer.tag == "a":
            return outer if outer and "href" in outer.attrs else None
        outer = outer.parent
    return None


def _read_link(
    link: LexborNode, href: str, text: str, own_names: Callable[[], str], access: Accessibility, content: Content
) -> None:
    if not text.strip():
        _check_name(link, access, content)
    if ":" in href and _OTHER_SCHEME.match(href):
        if not access.is_ignored(link):
            content.other_links.append((urls.trim(href), _tidy(text)))
    elif "?" in href and _CAMPAIGN.match(href):
        content.tracked_links.append(href)
    elif not href.strip() and _was_meant_to_lead_away(link, _tidy(text).lower(), own_names(), access):
        content.empty_references.append(f'<{link.tag} href=""> ({_tidy(text)})')


def _check_name(link: LexborNode, access: Accessibility, content: Content) -> None:
    if access.link_lacks_name(link) and not access.is_ignored(link):
        href = link.attrs.sget("href")
        content.unnamed_links.append(href[:MAX_TEXT_LENGTH] if href.startswith("data:") else href)


def _was_meant_to_lead_away(link: LexborNode, text: str, own_names: str, access: Accessibility) -> bool:
    """An empty href is a valid way to name the page itself, and scripts use it for buttons."""
    attributes = link.attributes
    is_scripted = any(name.startswith(("on", "data-", "aria-", "ng-", "@", "v-", "x-", "hx-")) for name in attributes)
    if not text or is_scripted or "role" in attributes or access.is_hidden(link):
        return False
    if text in own_names or text.startswith(("reload", "refresh", "try again")):
        return False
    classes = f"{attributes.get('class')} {link.parent and link.parent.attributes.get('class')}"
    return not (_MARKS_THIS_PAGE.search(classes) or access.is_ignored(link))  # a menu marks its entry for this page


def _own_names(document: Document) -> str:
    """What a link to the page itself may say, one a line."""
    is_home = urls.lookalike_key(document.url) == urls.lookalike_key(f"{urls.origin(document.url)}/")
    headings = map(heading_text, document.select("h1")[:MAX_HEADINGS])
    return "\n".join([document.title() or "", *headings, "home" if is_home else ""]).lower()


def _read_asset(node: LexborNode, access: Accessibility, content: Content) -> None:
    tag, attributes = node.tag, node.attributes
    name = "href" if tag == "link" else "src"
    address = urls.trim(attributes.get(name) or "")
    if tag in ("img", "input"):
        image = Image(address, attributes.get("alt"), attributes.get("width"), attributes.get("height"))
        image.lacks_name = access.image_lacks_name(node) and not access.is_ignored(node)
        if not address or address.startswith("data:"):
            image.src = attributes.get("data-src") or attributes.get("srcset") or address.partition(",")[0]
        content.images.append(image)
    if address[:5].lower() == "file:" and not access.is_ignored(node):
        content.other_links.append((address, ""))
    elif not address and name in attributes:
        is_filled_later = any(other.startswith("data-") or other in ("srcset", "srcdoc") for other in attributes)
        if not is_filled_later and not access.is_ignored(node) and (tag == "script" or not access.is_hidden(node)):
            content.empty_references.append(f'<{tag} {name}="">')


def _tidy(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT_LENGTH]
