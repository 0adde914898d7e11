"""The values that the `extract` option asks for."""

import logging
from functools import cache
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborHTMLParser

from sitemapper.options.selectors import as_xpath

if TYPE_CHECKING:
    from parsel import Selector

logger = logging.getLogger(__name__)

_CODE = ("script", "style", "template")
_BREAKS = frozenset(
    {"br", "p", "div", "li", "dt", "dd", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "section", "blockquote"}
)


def extract_values(
    markup: str, selectors: tuple[tuple[str, str], ...], *, as_test: bool = False
) -> dict[str, list[str]]:
    """What each selector matches, in document order, with runs of white space made one space.

    `as_test`, an XPath that is false or zero matches nothing.
    """
    from parsel import Selector  # here, so that a plain crawl does not pay for it

    as_written = as_in_browser = Selector(text=markup, type="html")
    if any("tbody" in selector for _, selector in selectors):
        # A selector copied from a browser names the tbody that browsers add, and lxml does not.
        as_in_browser = Selector(text=LexborHTMLParser(markup).html or "", type="html")
    return {
        name: _values(as_in_browser if "tbody" in selector else as_written, selector, as_test)
        for name, selector in selectors
    }


def _values(page: "Selector", selector: str, as_test: bool) -> list[str]:
    try:
        matches = page.xpath(as_xpath(selector))
    except ValueError as error:
        _warn_once(str(error))
        return []
    values = []
    for match in matches:
        value = " ".join(_as_text(match.root).split())
        is_space_between_tags = not value and isinstance(match.root, str) and match.root != ""
        is_false = isinstance(match.root, bool | float) and not match.root
        if not is_space_between_tags and not (as_test and is_false):
            values.append(value)
    return values


def _as_text(result: object) -> str:
    match result:
        case str():
            return result
        case bool():
            return str(result).lower()
        case float():
            return f"{result:.15g}"
    return _element_text(result)


def _element_text(root: object) -> str:
    """What a reader sees of an element. A script that was selected itself gives its code."""
    from lxml import etree

    if not etree.iselement(root):
        return ""
    if root.tag in _CODE or not isinstance(root.tag, str):
        return root.text or ""
    pieces = []
    walk = etree.iterwalk(root, events=("start", "end", "comment"))
    for event, element in walk:
        if element.tag in _BREAKS:
            pieces.append(" ")
        if event != "start":
            pieces.append("" if element is root else element.tail or "")
        elif element.tag in _CODE:
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    return "".join(pieces)


@cache
def _warn_once(error: str) -> None:
    logger.warning("extract: a selector fails on some pages, where its column stays empty: %s", error)
