"""The line of a reference in a built file. The HTML parser keeps none, so the few that matter are searched for."""

import html
import re
from collections.abc import Iterator

from sitemapper import urls

_ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+"""
_MARKUP = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    rf"|(?P<raw>script|style|textarea|title|template(?![^>]*shadowroot))(?=[\s>]){_ATTRIBUTES}>"
    r"(?P<content>.*?)(?:</(?P=raw)|\Z)"
    rf"|(?P<tag>[a-z][^\s/>]*+)[\s/]{_ATTRIBUTES})",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_CSS_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, `&copy=1` is a parameter

_LINK_TAGS = frozenset({"a", "area", "iframe", "frame", "meta"})
_WHOLE_VALUE = frozenset({"href", "xlink:href", "src", "poster", "data"})
_PART_OF_VALUE = frozenset({"srcset", "imagesrcset", "style", "content"})


def lines_in_html(markup: str, href: str, *, is_link: bool) -> list[int]:
    """The line of each occurrence, in order. `is_link` parts links from assets and `link` elements."""
    return _line_numbers(markup, _offsets_in_html(markup, urls.trim(href), is_link))


def lines_in_text(text: str, href: str) -> list[int]:
    """For a style sheet or a sitemap."""
    offsets = _offsets_in_css(text, href) or _offsets_in_css(text, html.escape(href, quote=False))
    return _line_numbers(text, iter(offsets))


def _offsets_in_html(markup: str, href: str, is_link: bool) -> Iterator[int]:
    for found in _MARKUP.finditer(markup):
        tag = (found["tag"] or found["raw"] or "").lower()
        if not tag or (tag in _LINK_TAGS) != is_link or not (href in found[0] or "&" in found[0]):
            continue
        end = found.start("content") if found["raw"] else found.end()
        attributes = list(_ATTRIBUTE.finditer(markup, found.start() + 1 + len(tag), end))
        if tag == "meta" and not any(attribute[1].lower() == "http-equiv" for attribute in attributes):
            continue
        for attribute in attributes:
            name, group = attribute[1].lower(), attribute.lastindex or 0
            value = _ENTITY.sub(lambda entity: html.unescape(entity[0]), attribute[group])
            if name in _WHOLE_VALUE and urls.trim(value) == href:
                yield attribute.start(group)
            elif name in _PART_OF_VALUE:
                yield from (attribute.start(group) + offset for offset in _offsets_in_css(value, href))
        if tag == "style" and found["raw"]:
            yield from (end + offset for offset in _offsets_in_css(found["content"], href))


def _offsets_in_css(text: str, href: str) -> list[int]:
    """Where it stands whole, as in `url()` or a `srcset`."""
    if not href or href not in text:
        return []
    text = _CSS_COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    whole = re.compile(rf"""(?<![^\s"'(,=>]){re.escape(href)}(?![^\s"'),<])""")
    return [found.start() for found in whole.finditer(text)]


def _line_numbers(text: str, offsets: Iterator[int]) -> list[int]:
    numbers, line, counted_to = [], 1, 0
    for offset in offsets:
        line += text.count("\n", counted_to, offset)
        counted_to = offset
        numbers.append(line)
    return numbers
