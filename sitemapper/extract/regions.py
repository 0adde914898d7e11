"""Where on a page an element stands."""

from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_BY_ROLE = {
    "banner": "header", "navigation": "nav", "main": "main", "complementary": "aside", "contentinfo": "footer",
}  # fmt: skip
_LANDMARKS = frozenset({"head", "nav", "main", "aside"})
_SECTIONS = frozenset({"article", "aside", "main", "nav", "section"})
_TELLING_TAGS = _LANDMARKS | _SECTIONS | {"header", "footer"}
IGNORE_MARKS = ("data-sitemapper-ignore", "data-proofer-ignore")


class Region(NamedTuple):
    region: str = "body"
    ignored: bool = False
    in_section: bool = False  # there a header or footer is the section's own, and no landmark


class Regions:
    """Remembers each ancestor, since neighbouring links share most of theirs."""

    def __init__(self, markup: str) -> None:
        self._has_marks = "r-ignore" in markup
        self._known: dict[int, Region] = {}

    def of(self, node: LexborNode) -> Region:
        parent = node.parent
        place = (self._known.get(parent.mem_id) or self._within(parent)) if parent is not None else Region()
        return place._replace(ignored=True) if self._has_marks and _is_marked(node) else place

    def _within(self, node: LexborNode) -> Region:
        known, unknown = self._known, []
        above: LexborNode | None = node
        while above is not None and above.is_element_node:
            if (place := known.get(identity := above.mem_id)) is not None:
                break
            unknown.append((identity, above))
            above = above.parent
        else:
            place = Region()
        for identity, element in reversed(unknown):
            tag, attributes = element.tag, element.attributes  # `attrs` raises for each name that it lacks
            if tag in _TELLING_TAGS or "role" in attributes:
                place = _entered(place, tag or "", attributes.get("role") or "")
            if self._has_marks and _is_marked(element):
                place = place._replace(ignored=True)
            known[identity] = place
        return place


def _is_marked(element: LexborNode) -> bool:
    return any(mark in element.attrs for mark in IGNORE_MARKS)


@lru_cache(maxsize=256)
def _entered(outer: Region, tag: str, role: str) -> Region:
    region = next(filter(None, map(_BY_ROLE.get, role.lower().split())), None)
    if region is None and (tag in _LANDMARKS or (tag in ("header", "footer") and not outer.in_section)):
        region = tag
    return Region(region or outer.region, outer.ignored, outer.in_section or tag in _SECTIONS or region in _SECTIONS)
