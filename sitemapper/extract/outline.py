"""A page's description, heading and language, and the page that it names as the one above it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from sitemapper.extract.document import Document
from sitemapper.model import urls
from sitemapper.model.content import Outline

_UP_TEXT = re.compile(r"\W*up\W*", re.IGNORECASE)
_OTHER_U = re.compile(r"upload(?: files?)?", re.IGNORECASE)  # to which wikis give the key U
_MAY_HAVE_UP_TEXT = re.compile(r"U[pP]\b(?=\W{0,40}[<\"'&])(?<!\w..)")
_MAY_HAVE_LOWER_UP_TEXT = ">up<"
_TRAIL = "[aria-label*=breadcrumb i],[class*=breadcrumb i],[id*=breadcrumb i],[itemtype*=BreadcrumbList]"
MAX_TRAIL = 12
MAX_TRAIL_CANDIDATES = 50  # each is searched, and they may nest
MAX_TEXT_LENGTH = 1000


def read_outline(document: Document) -> Outline:
    description, heading = document.first("[name=description i]:is(meta)"), document.first("h1")
    root = document.first("html")
    attributes = root.attributes if root else {}
    lang = attributes.get("lang") or (attributes.get("xml:lang") if document.is_xhtml else None)
    return Outline(
        description=_tidy(description.attributes.get("content")) if description else None,
        h1=_tidy(heading_text(heading)) if heading else None,
        lang=_tidy(lang),
        up=_up(document),
    )


def heading_text(heading: LexborNode) -> str:
    """Without the sign that manuals append as a permalink. A logo's alt text stands in for none."""
    text = heading.text()
    if (last := heading.last_child) and last.tag == "a" and last.text().strip() in ("¶", "#", "§", "\uf0c1"):
        text = text.removesuffix(last.text())
    if not text.strip():
        names = (node.attrs.get("alt") or node.attrs.get("aria-label") for node in heading.css("img[alt],[aria-label]"))
        text = next(filter(None, names), "")
    return " ".join(text.split())


def _tidy(text: str | None) -> str | None:
    return " ".join((text or "").split())[:MAX_TEXT_LENGTH] or None


def _up(document: Document) -> str | None:
    for href in _hrefs_upward(document):
        url = document.resolver.web_url(href) if urls.trim(href)[:1] not in ("", "#") else None
        if url and urls.lookalike_key(url := url.partition("#")[0]) != urls.lookalike_key(document.url):
            return url
    return None


def _hrefs_upward(document: Document) -> Iterator[str]:
    """Best first. A search of the markup spares most pages a walk of the tree."""
    markup = document.markup
    if link := document.first("[rel~=up i][href]"):
        yield link.attributes["href"] or ""
    if (link := document.first("[accesskey=u i]:is(a)[href]")) and not _OTHER_U.fullmatch(link.text().strip()):
        yield link.attributes["href"] or ""
    if _MAY_HAVE_LOWER_UP_TEXT in markup or _MAY_HAVE_UP_TEXT.search(markup):
        yield from (link.attributes["href"] or "" for link in document.select("a[href]") if _says_up(link, document))
    if "readcrumb" in markup or "readCrumb" in markup:
        yield from reversed(_visible_trail(document))
        yield from reversed(_json_ld_trail(document))


def _says_up(link: LexborNode, document: Document) -> bool:
    text = document.link_text(link)
    if not text.strip() and (image := link.css_first("img[alt]")):
        text = image.attributes["alt"] or ""
    return _UP_TEXT.fullmatch(text) is not None


def _visible_trail(document: Document) -> list[str]:
    for trail in document.select(_TRAIL)[:MAX_TRAIL_CANDIDATES]:
        if trail.parent and (trail.tag == "li" or _has_sibling_of_its_class(trail)):
            trail = trail.parent  # of one crumb
        if trail.tag in ("html", "body", "main", "article", "a") or trail.css_first("main,article,footer"):
            continue  # a class such as `has-breadcrumbs`
        links = (trail.css_first("ol,ul") or trail).css("a[href]")
        if 0 < len(links) <= MAX_TRAIL:
            return [link.attributes["href"] or "" for link in links if _is_crumb(link)]
    return []


def _has_sibling_of_its_class(node: LexborNode) -> bool:
    name = node.attrs.get("class")
    if node.tag not in ("a", "span") or not name or node.parent is None:
        return False
    return sum(sibling.attributes.get("class") == name for sibling in node.parent.iter()) > 1


def _is_crumb(link: LexborNode) -> bool:
    """Themes put Edit, Previous and Next beside the trail."""
    attributes = link.attributes
    is_aside = link.parent is not None and "aside" in (link.parent.attributes.get("class") or "")
    is_current = attributes.get("aria-current", "false") != "false"
    return not (is_aside or is_current or attributes.get("rel") in ("prev", "next", "nofollow"))


def _json_ld_trail(document: Document) -> list[str]:
    trails: list[list[Any]] = []

    def collect(thing: dict[str, Any]) -> dict[str, Any]:
        if thing.get("@type") == "BreadcrumbList" and isinstance(thing.get("itemListElement"), list):
            trails.append(thing["itemListElement"])
        return thing

    for script in document.select("script[type='application/ld+json' i]"):
        try:
            json.loads(script.text(), object_hook=collect)
        except (ValueError, RecursionError):
            continue
    crumbs = [crumb for crumb in trails[0] if isinstance(crumb, dict)] if trails else []
    crumbs.sort(key=lambda crumb: str(crumb.get("position")).zfill(4))
    items = (crumb.get("item") for crumb in crumbs)
    hrefs = (item.get("@id") or item.get("url") if isinstance(item, dict) else item for item in items)
    return [href for href in hrefs if isinstance(href, str) and href.isprintable()]
