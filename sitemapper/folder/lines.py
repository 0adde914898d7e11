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


class PageLines:
    """Goes through the markup once, however many hrefs are sought."""

    def __init__(self, markup: str) -> None:
        self._markup = markup
        self._tags: dict[bool, list[tuple[str, re.Match[str]]]] = {True: [], False: []}
        for found in _MARKUP.finditer(markup):
            if (name := (found["tag"] or found["raw"] or "").lower()) and (name == "style" or "=" in found[0]):
                self._tags[name in _LINK_TAGS].append((name, found))

    def of(self, href: str, *, is_link: bool) -> list[int]:
        """The line of each occurrence, in order. `is_link` parts links from assets and `link` elements."""
        href, offsets = urls.trim(href), []
        for name, tag in self._tags[is_link]:
            if href in tag[0] or "&" in tag[0]:
                offsets += self._offsets(name, tag, href)
        return _line_numbers(self._markup, offsets)

    def _offsets(self, name: str, tag: re.Match[str], href: str) -> Iterator[int]:
        end = tag.start("content") if tag["raw"] else tag.end()
        attributes = list(_ATTRIBUTE.finditer(self._markup, tag.start() + 1 + len(name), end))
        if name == "meta" and not any(attribute[1].lower() == "http-equiv" for attribute in attributes):
            return
        for attribute in attributes:
            key, group = attribute[1].lower(), attribute.lastindex or 0
            value = _ENTITY.sub(lambda entity: html.unescape(entity[0]), attribute[group])
            if key in _WHOLE_VALUE and urls.trim(value) == href:
                yield attribute.start(group)
            elif key in _PART_OF_VALUE:
                yield from (attribute.start(group) + offset for offset in _offsets_in_css(value, href))
        if name == "style" and tag["raw"]:
            yield from (end + offset for offset in _offsets_in_css(tag["content"], href))


def lines_in_text(text: str, href: str) -> list[int]:
    """For a style sheet."""
    return _line_numbers(text, _offsets_in_css(text, href))


def _offsets_in_css(text: str, href: str) -> list[int]:
    """Where it stands whole, as in `url()` or a `srcset`."""
    if not href or href not in text:
        return []
    text = _CSS_COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    whole = re.compile(rf"""(?<![^\s"'(,=>]){re.escape(href)}(?![^\s"'),<])""")
    return [found.start() for found in whole.finditer(text)]


def _line_numbers(text: str, offsets: list[int]) -> list[int]:
    numbers, line, counted_to = [], 1, 0
    for offset in offsets:
        line += text.count("\n", counted_to, offset)
        counted_to = offset
        numbers.append(line)
    return numbers
