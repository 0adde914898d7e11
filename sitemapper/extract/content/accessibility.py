"""Whether a screen reader meets an element, and has a name for it, as far as markup without stylesheets shows."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborNode

from sitemapper.extract.document import Document
from sitemapper.extract.names import NAMED_BY_ALT

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.IGNORECASE)
_UNRENDERED = frozenset({"script", "style", "template", "noscript"})
_NAMING = ":is(img,area,input)[alt],[aria-label],[title],[value]"
_IGNORE_MARKS = frozenset({"data-sitemapper-ignore", "data-proofer-ignore"})

Attributes = Mapping[str, str | None]


def is_ignored(node: LexborNode) -> bool:
    """Whether the site asks for no findings here."""
    return any(not _IGNORE_MARKS.isdisjoint(element.attributes) for element in _lineage(node))


def is_hidden(node: LexborNode) -> bool:
    return any(_hides(element.tag, element.attributes) for element in _lineage(node))


def image_lacks_name(image: LexborNode, ids: "Labels") -> bool:
    """`alt=""` and a presentational role both say that there is nothing to name."""
    attributes = image.attributes
    if "alt" in attributes or (attributes.get("role") or "").strip().lower() in ("presentation", "none"):
        return False
    return not (ids.names(attributes) or _is_named_from_outside(image, ids) or is_hidden(image))


def _is_named_from_outside(image: LexborNode, ids: "Labels") -> bool:
    """It is a part of one labelled picture, or alone in a figure with a caption."""
    for outer in _lineage(image.parent):
        if outer.attributes.get("role") == "img" and ids.names(outer.attributes):
            return True
        if outer.tag == "figure" and (caption := outer.css_first("figcaption")):
            return len(outer.css("img")) == 1 and bool(caption.text().strip())
    return False


def link_lacks_name(link: LexborNode, ids: "Labels") -> bool:
    waiting = [link]
    while waiting:
        node = waiting.pop()
        if node.is_text_node:
            if (node.text_content or "").strip():
                return False
        elif node.is_element_node:
            tag, attributes = node.tag or "", node.attributes
            if tag != "noscript" and _hides(tag, attributes):  # a script shows what noscript stands in for
                continue
            # A custom element may get its text from a shadow tree.
            if ids.names(attributes) or (tag in NAMED_BY_ALT and (attributes.get("alt") or "").strip()) or "-" in tag:
                return False
            waiting += node.iter(include_text=True)
    return not is_hidden(link)


class Labels:
    """The names that attributes give, some of them by the id of another element."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def names(self, attributes: Attributes) -> bool:
        if any((attributes.get(name) or "").strip() for name in ("aria-label", "title", "xlink:title")):
            return True
        labels = map(self._document.by_id.get, (attributes.get("aria-labelledby") or "").split())
        return any(label is not None and (label.text().strip() or label.css_first(_NAMING)) for label in labels)


def _lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _hides(tag: str | None, attributes: Attributes) -> bool:
    return (
        tag in _UNRENDERED
        or "hidden" in attributes
        or "inert" in attributes
        or (attributes.get("aria-hidden") or "").lower() == "true"
        or _HIDING_STYLE.search(attributes.get("style") or "") is not None
    )
