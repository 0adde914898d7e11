"""The line of a reference in a built file. The HTML parser keeps none, so the few that matter are searched for."""

import html
import re
from collections import defaultdict

from sitemapper.model import urls

_ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+"""
_MARKUP = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    rf"|(?P<raw>script|style|textarea|title|template(?![^>]*shadowroot))(?=[\s>]){_ATTRIBUTES}>"
    r"(?P<content>.*?)(?:</(?P=raw)|\Z)"
    r"|(?P<tag>[a-z][^\s/>]*+)(?! class=\"[^\"]*+\">)"  # highlighted code is mostly such tags
    rf"[\s/]{_ATTRIBUTES})",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_MAY_HOLD_A_URL = re.compile(r"href|src|poster|data\s*=|style|content", re.IGNORECASE)
_CSS_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, `&copy=1` is a parameter

_LINK_TAGS = frozenset({"a", "area", "iframe", "frame", "meta"})
_WHOLE_VALUE = frozenset({"href", "xlink:href", "src", "poster", "data"})
_PART_OF_VALUE = frozenset({"srcset", "imagesrcset", "style", "content"})


class PageLines:
    """Goes through the markup once, however many hrefs are sought."""

    def __init__(self, markup: str) -> None:
        # Both are kept apart for links and for the rest.
        self._whole: dict[tuple[str, bool], list[int]] = defaultdict(list)  # by href, its lines
        self._within: dict[bool, list[tuple[int, str]]] = defaultdict(list)  # CSS and lists, with their first lines
        self._markup, self._line, self._counted_to = markup, 1, 0
        for tag in _MARKUP.finditer(markup):
            if tag["raw"] or (tag["tag"] and _MAY_HOLD_A_URL.search(tag[0])):
                self._read(tag)

    def of(self, href: str, *, is_link: bool) -> list[int]:
        """The line of each occurrence, in order. `is_link` parts links from assets and `link` elements."""
        href = urls.trim(href)
        within = [first + line - 1 for first, text in self._within[is_link] for line in lines_in_text(text, href)]
        return sorted(self._whole[href, is_link] + within)

    def _read(self, tag: re.Match[str]) -> None:
        name = (tag["tag"] or tag["raw"]).lower()
        end, is_link = tag.start("content") if tag["raw"] else tag.end(), name in _LINK_TAGS
        if name == "meta" and "http-equiv" not in tag[0].lower():
            return
        for attribute in _ATTRIBUTE.finditer(self._markup, tag.start() + 1 + len(name), end):
            key, group = attribute[1].lower(), attribute.lastindex or 0
            if key in _WHOLE_VALUE:
                self._whole[urls.trim(_decoded(attribute[group])), is_link].append(
                    self._line_at(attribute.start(group))
                )
            elif key in _PART_OF_VALUE:
                found = self._line_at(attribute.start(group)), _decoded(attribute[group])
                self._within[is_link and key != "style"].append(found)
        if name == "style" and tag["raw"]:
            self._within[False].append((self._line_at(end), tag["content"]))

    def _line_at(self, offset: int) -> int:
        """Offsets must not decrease."""
        self._line += self._markup.count("\n", self._counted_to, offset)
        self._counted_to = offset
        return self._line


def lines_in_text(text: str, href: str) -> list[int]:
    """Where it stands whole, as in `url()` or a `srcset`."""
    if not href or href not in text:
        return []
    text = _CSS_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n") + " ", text)
    whole = re.compile(rf"""(?<![^\s"'(,=]){re.escape(href)}(?![^\s"'),])""")
    return [text.count("\n", 0, found.start()) + 1 for found in whole.finditer(text)]


def _decoded(value: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value) if "&" in value else value
