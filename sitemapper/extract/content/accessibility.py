"""Whether a screen reader meets an element, and has a name for it, as far as markup without stylesheets shows."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from selectolax.lexbor import LexborNode

from sitemapper.extract.document import Document
from sitemapper.extract.names import NAMED_BY_ALT
from sitemapper.extract.regions import IGNORE_MARKS
from sitemapper.extract.relatives import Closest, FirstWithin, is_text

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.IGNORECASE)
_UNRENDERED = frozenset({"script", "style", "template", "noscript"})
_NAMING_ATTRIBUTES = frozenset({"aria-label", "title", "value"})


class Accessibility:
    def __init__(self, document: Document) -> None:
        self._has_label = has_label = partial(_has_label, document, FirstWithin(_fills_a_label))
        self.is_hidden = Closest(_hides)
        # The site asks for no findings there.
        self.is_ignored = Closest(lambda node: any(mark in node.attributes for mark in IGNORE_MARKS))
        self._picture_around = Closest(lambda node: node.attributes.get("role") == "img" and has_label(node))
        caption_in = FirstWithin(lambda node: node.tag == "figcaption")
        self._caption_around = Closest(partial(_captions_one_image, caption_in, FirstWithin(is_text)))
        # A script shows what noscript stands in for.
        self._name_in = FirstWithin(partial(_gives_a_name, has_label), lambda n: n.tag != "noscript" and _hides(n))

    def image_lacks_name(self, image: LexborNode) -> bool:
        """`alt=""` and a presentational role both say that there is nothing to name."""
        attributes = image.attributes
        if "alt" in attributes or (attributes.get("role") or "").strip().lower() in ("presentation", "none"):
            return False
        is_named = self._has_label(image) or self._picture_around(image) or self._caption_around(image)
        return not (is_named or self.is_hidden(image))

    def link_lacks_name(self, link: LexborNode) -> bool:
        return not (self._name_in(link) or self.is_hidden(link))


def _gives_a_name(has_label: Callable[[LexborNode], bool], node: LexborNode) -> bool:
    if not node.is_element_node:
        return is_text(node)
    tag = node.tag or ""
    has_alt = tag in NAMED_BY_ALT and (node.attributes.get("alt") or "").strip()
    return bool(has_alt) or has_label(node) or "-" in tag  # a script may give a custom element its text


def _has_label(document: Document, content_of: FirstWithin, node: LexborNode) -> bool:
    """From an attribute, or from the element whose id one gives."""
    get = node.attributes.get
    if any((get(name) or "").strip() for name in ("aria-label", "title", "xlink:title")):
        return True
    labels = (document.by_id.get(name) for name in (get("aria-labelledby") or "").split())
    return any(label is not None and content_of(label) for label in labels)


def _fills_a_label(node: LexborNode) -> bool:
    names = node.attributes.keys()
    return is_text(node) or not _NAMING_ATTRIBUTES.isdisjoint(names) or (node.tag in NAMED_BY_ALT and "alt" in names)


def _captions_one_image(caption_in: FirstWithin, text_in: FirstWithin, node: LexborNode) -> bool:
    if node.tag != "figure" or not ((caption := caption_in(node)) and text_in(caption)):
        return False
    return len(list(islice((each for each in node.traverse() if each.tag == "img"), 2))) == 1


def _hides(node: LexborNode) -> bool:
    attributes = node.attributes
    return (
        node.tag in _UNRENDERED
        or "hidden" in attributes
        or "inert" in attributes
        or (attributes.get("aria-hidden") or "").lower() == "true"
        or _HIDING_STYLE.search(attributes.get("style") or "") is not None
    )
