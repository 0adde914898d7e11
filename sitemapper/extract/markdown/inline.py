"""A block's text as plain, flat HTML: one level each of link, emphasis and code, with absolute URLs."""

import re
from functools import partial
from html import escape
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from sitemapper.extract.content.blocks import HEADINGS, Block
from sitemapper.extract.document import Document
from sitemapper.model.secrets import redact
from sitemapper.model.text import printable
from sitemapper.model.urls import without_login

_EMPHASIS = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "del": "del", "s": "del", "sup": "sup"}
_CODE = frozenset({"code", "tt", "kbd", "samp"})
_EXPONENT = re.compile(r"[-\u2212]?\d")
_SPACE = re.compile(r"\s+")
_MARKUP_IN_ALT = re.compile(r"[\s<>\[\]`\\|*]+")
_CONTACT = re.compile(r"(?:mailto|tel):", re.IGNORECASE)
_IMAGE_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")  # where it loads lazily, `src` is a placeholder

# The converter escapes these wrongly, so each passes through it as a noncharacter.
BANG, OPENING_BRACKET, CLOSING_BRACKET, PIPE = "\ufdd0\ufdd1\ufdd2\ufdd3"
STAND_INS = {BANG: "\\!", OPENING_BRACKET: "[", CLOSING_BRACKET: "]", PIPE: "\\|"}
SEPARATOR = "\ufdd4"
_NO_TEXT = re.compile("[\ufdd0-\ufdef\ue000-\uf8ff]")  # the private use area holds icon fonts


class Style(NamedTuple):
    href: str | None = None  # as written
    emphasis: str = ""
    is_code: bool = False


class Styles:
    """Remembers each ancestor, so that deep nesting is climbed once."""

    def __init__(self) -> None:
        self._known: dict[int, Style] = {}

    def of(self, node: LexborNode) -> Style:
        unknown, above = [], node.parent
        while above is not None and above.is_element_node and above.mem_id not in self._known:
            unknown.append(above)
            above = above.parent
        style = self._known.get(above.mem_id, Style()) if above is not None else Style()
        for element in reversed(unknown):
            if (tag := element.tag) == "a":
                style = style._replace(href=element.attributes.get("href"))
            elif tag in _CODE:
                style = style._replace(is_code=True)
            elif tag in _EMPHASIS:
                style = style._replace(emphasis=style.emphasis or _EMPHASIS[tag])
            self._known[element.mem_id] = style
        return style


class InlineHtml:
    def __init__(self, document: Document, *, is_private: bool) -> None:
        self._document, self._styles, self._redact = document, Styles(), partial(redact, tokens=is_private)

    def of(self, block: Block) -> str:
        parts = [(self._styles.of(node), text, node) for text, node in block.leaves()]
        pieces = []
        for href, run in groupby(parts, lambda part: part[0].href):
            inner = self._formatted(list(run))
            if href and self._redact(href) != href:
                inner = self._redact(inner)  # the text of a link is often its URL
            is_permalink = block.box.tag in HEADINGS and (href or "").startswith("#")
            url = None if is_permalink or not inner.strip() else self._url(href)
            pieces.append(_wrapped(inner, f'<a href="{url}">', "</a>") if url else inner)
        return "".join(pieces).strip().replace("!<a ", f"{BANG}<a ")  # or the link would be an image

    def _formatted(self, parts: list[tuple[Style, str, LexborNode]]) -> str:
        runs = []
        for tag, run in groupby(parts, lambda part: "code" if part[0].is_code and part[1] else part[0].emphasis):
            inner = "".join(escape(text, quote=False) if text else self._image(node) for _, text, node in run)
            runs.append((tag, printable(_SPACE.sub(" ", _NO_TEXT.sub("", inner)))))
        pieces, texts = [], ["", *(inner for _, inner in runs), ""]
        for (tag, inner), before, after in zip(runs, texts, texts[2:], strict=False):
            if tag == "code":
                inner = inner.replace("[", OPENING_BRACKET).replace("]", CLOSING_BRACKET)
                pieces.append(_wrapped(inner, "<code>", "</code>"))
            elif tag == "sup":
                pieces.append(f"^{inner}" if before[-1:].isalnum() and _EXPONENT.match(inner) else inner)
            elif tag and _can_emphasise(before[-1:], inner, after[:1]):
                pieces.append(_wrapped(inner, f"<{tag}>", f"</{tag}>"))
            else:
                pieces.append(inner)
        return "".join(pieces)

    def _image(self, node: LexborNode) -> str:
        attributes = node.attributes if node.tag == "img" else {}
        sources = [*map(attributes.get, _IMAGE_SOURCES), *(attributes.get("srcset") or "").split()[:1]]
        url = next(filter(None, map(self._url, filter(None, sources))), None)
        alt = escape(_MARKUP_IN_ALT.sub(" ", attributes.get("alt") or "").strip())
        return f'<img src="{url}" alt="{alt}">' if url else ""

    def _url(self, href: str | None) -> str | None:
        """Only where following it runs nothing, and with no character that means something in Markdown."""
        if href is None:
            return None
        url = self._document.resolver.web_url(href)
        url = self._redact(without_login(url)) if url else href if _CONTACT.match(href) else None
        return escape(quote(url, safe="%/:?#@!$&'*+,;=~[]")) if url else None


def _wrapped(inner: str, opening: str, closing: str) -> str:
    """Spaces go outside, as Markdown needs."""
    if not (core := inner.strip(" ")):
        return inner
    return f"{' ' * inner.startswith(' ')}{opening}{core}{closing}{' ' * inner.endswith(' ')}"


def _can_emphasise(before: str, inner: str, after: str) -> bool:
    """Markdown shows the asterisks of `**Note:**this`, where they part a sign from a letter outside."""
    edges = ((before, inner[:1]), (after, inner[-1:]))
    is_stuck = any(outside.isalnum() and not (edge.isalnum() or edge == " ") for outside, edge in edges)
    return not is_stuck and any(map(str.isalnum, inner))
