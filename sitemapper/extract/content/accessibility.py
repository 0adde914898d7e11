"""Whether a screen reader meets an element, and has a name for it, as far as markup without stylesheets shows."""

import re
from functools import partial

from selectolax.lexbor import LexborNode

from sitemapper.extract.ancestors import Closest
from sitemapper.extract.document import Document
from sitemapper.extract.names import NAMED_BY_ALT
from sitemapper.extract.regions import IGNORE_MARKS

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.IGNORECASE)
_UNRENDERED = frozenset({"script", "style", "template", "noscript"})
_NAMING = ":is(img,area,input)[alt],[aria-label],[title],[value]"


class Accessibility:
    def __init__(self, document: Document) -> None:
        self._has_label = has_label = partial(_has_label, document)
        self.is_hidden = Closest(_hides)
        # The site asks for no findings there.
        self.is_ignored = Closest(lambda node: any(mark in node.attributes for mark in IGNORE_MARKS))
        self._picture_around = Closest(lambda node: node.attributes.get("role") == "img" and has_label(node))
        self._caption_around = Closest(_captions_one_image)

    def image_lacks_name(self, image: LexborNode) -> bool:
        """`alt=""` and a presentational role both say that there is nothing to name."""
        attributes = image.attributes
        if "alt" in attributes or (attributes.get("role") or "").strip().lower() in ("presentation", "none"):
            return False
        is_named = self._has_label(image) or self._picture_around(image) or self._caption_around(image)
        return not (is_named or self.is_hidden(image))

    def link_lacks_name(self, link: LexborNode) -> bool:
        waiting = [link]
        while waiting:
            node = waiting.pop()
            if node.is_text_node:
                if (node.text_content or "").strip():
                    return False
            elif node.is_element_node:
                tag = node.tag or ""
                if tag != "noscript" and _hides(node):  # a script shows what noscript stands in for
                    continue
                has_alt = tag in NAMED_BY_ALT and (node.attributes.get("alt") or "").strip()
                if has_alt or self._has_label(node) or "-" in tag:  # a script may give a custom element its text
                    return False
                waiting += node.iter(include_text=True)
        return not self.is_hidden(link)


def _has_label(document: Document, node: LexborNode) -> bool:
    """From an attribute, or from the element whose id one gives."""
    get = node.attributes.get
    if any((get(name) or "").strip() for name in ("aria-label", "title", "xlink:title")):
        return True
    labels = (document.by_id.get(name) for name in (get("aria-labelledby") or "").split())
    return any(label is not None and (label.text().strip() or label.css_first(_NAMING)) for label in labels)


def _captions_one_image(node: LexborNode) -> bool:
    caption = node.css_first("figcaption") if node.tag == "figure" else None
    return bool(caption and caption.text().strip()) and len(node.css("img")) == 1


def _hides(node: LexborNode) -> bool:
    attributes = node.attributes
    return (
        node.tag in _UNRENDERED
        or "hidden" in attributes
        or "inert" in attributes
        or (attributes.get("aria-hidden") or "").lower() == "true"
        or _HIDING_STYLE.search(attributes.get("style") or "") is not None
    )
