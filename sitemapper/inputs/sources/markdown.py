"""Where links stand in Markdown and MDX, by the byte ranges that the parser gives."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import pyromark
from pyromark import Options

from sitemapper.inputs.sources.markup import Span, Syntax, in_html

_GITHUB = (
    Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)  # fmt: skip
FRONT_MATTER = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:(---|\+\+\+)[ \t]*\r?\n(?=\s*[\w#\[\"']).*?\n\1[ \t]*\r?$)?", re.S | re.M
)
# As GitHub links it: closing punctuation is the sentence's, and brackets must pair.
BARE_URL = (
    r"""(?<![^\s*_~(>"'])(?<!=["'])(?:https?://|(?<!["'])www\.)"""
    r"""(?:[^\s<>()]|\([^\s<>()]*+\))*(?:[^\s<>()?!.,:;*_~'"]|\([^\s<>()]*+\))"""
)

_BARE_URL = re.compile(BARE_URL.encode())
_DESTINATION = rb"\s*+(?:(?<=\s)>\s*+)*+(?:<((?:[^<>\n\\]|\\.)*+)>|(\S*+))"
_INLINE = re.compile(rb"\]\(" + _DESTINATION)
_DEFINITION = re.compile(rb"^(?:[ \t>]|[-*+] |\d+[.)] )*+\[((?:[^\[\]\\]|\\.)++)\]:" + _DESTINATION, re.MULTILINE)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w+;")
# Python-Markdown indents the content of admonitions, tabs and definitions, as CommonMark does that of a list item.
_CONTAINER = re.compile(rb"^([ \t]*+)(?:!!! |\?\?\?[ +]|===(?:[!+]| (?=\"))|:   )(?=.*\w)", re.MULTILINE)
_OPENS_RAW_TEXT = re.compile(r"<(?:title|textarea|script|style)>", re.IGNORECASE)
_MATH = re.compile(r"\$(?:\$|(?<!\w\$)[^\s$][^$\n]*+(?<!\s)\$(?!\w))")
_WRAPPER = re.compile(rb"[ \t]*<[^<>]*\smarkdown\b")


def options_for(text: str) -> Options:
    """The parser would take all between two prices for a formula, so it reads those only where there is one."""
    return _GITHUB | Options.ENABLE_MATH if _MATH.search(text) else _GITHUB


def in_markdown(data: bytes) -> list[Span]:
    """In the order of their use. A link by reference stands at its definition."""
    body = FRONT_MATTER.match(data).end()  # type: ignore[union-attr]
    # Each byte that is not UTF-8 becomes one question mark.
    text = re.sub(rb"\r(?!\n)", b"\n", data[body:]).decode(errors="surrogateescape").encode(errors="replace")
    found = sorted(_Reader(text).spans())
    return [span._replace(start=span.start + body, end=span.end + body) for _, span in found]


def in_generators_markdown(data: bytes, *, is_mdx: bool) -> list[Span]:
    """Generators read Markdown in places where CommonMark sees code or HTML, so those lines are recast for it."""
    lines = _CONTAINER.sub(rb"\1-   ", data).splitlines(keepends=True)
    recast = [_as_text(line.lstrip(b" \t")) if is_mdx or _WRAPPER.match(line) else line for line in lines]
    ends = list(accumulate(map(len, recast)))
    shifts = list(accumulate(len(old) - len(new) for old, new in zip(lines, recast, strict=True)))
    spans = [(span, shifts[bisect_right(ends, span.start)]) for span in in_markdown(b"".join(recast))]
    return [span._replace(start=span.start + shift, end=span.end + shift) for span, shift in spans]


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), text)


def _as_text(line: bytes) -> bytes:
    return b"x" + line if line.startswith(b"<") and not line.startswith(b"<!--") else line


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._outside_code = bytearray(data)
        self._prose = bytearray(b" " * len(data))  # outside links and code

    def spans(self) -> Iterator[tuple[int, Span]]:
        """Each with the place of its use."""
        by_reference = []
        for start, text_end, end, link, is_link in self._links():
            if link["link_type"] == "Inline":
                found = _INLINE.search(self._data, text_end, end - 1)
                if found and (span := _destination(found, link["dest_url"], is_link)):
                    yield start, span
            elif link["link_type"] == "Autolink":
                yield start, Span(start + 1, end - 1, Syntax.MARKDOWN)
            elif link["id"]:
                by_reference.append((start, link, is_link))
        outside_code = bytes(self._outside_code)
        definitions: dict[str, re.Match[bytes]] = {}
        for found in _DEFINITION.finditer(outside_code) if by_reference else ():
            if self._prose[found.start(1) : found.end(1)].isspace():
                definitions.setdefault(_label(found[1].decode()), found)
        for start, link, is_link in by_reference:
            found = definitions.get(_label(link["id"]))
            if found and (span := _destination(found, link["dest_url"], is_link)):
                yield start, span
        yield from ((span.start, span) for span in in_html(outside_code) if span.start < span.end)
        yield from ((url.start(), Span(*url.span(), Syntax.MARKDOWN)) for url in _BARE_URL.finditer(self._prose))

    def _links(self) -> Iterator[tuple[int, int, int, dict[str, str], bool]]:
        """Where each starts, where its text ends and where it ends. On the way, notes what is code and what prose."""
        open_links: list[tuple[dict[str, str], bool]] = []
        text_end = code_end = 0
        text = self._data.decode()
        events: Any = pyromark.events_with_range(text, options=options_for(text))
        for event, place in events:
            start, end = place["start"], place["end"]
            kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, event)
            if kind == "Start" and isinstance(value, dict):
                kind, value = next(iter(value.items()))
            if kind in ("Link", "Image"):
                open_links.append((value, kind == "Link"))
                text_end = start
                continue
            if kind == "End" and value in ("Link", "Image"):
                yield start, text_end, end, *open_links.pop()
            elif kind in ("Code", "CodeBlock", "InlineMath", "DisplayMath"):
                self._outside_code[start:end], code_end = b" " * (end - start), end
            elif kind == "InlineHtml" and _OPENS_RAW_TEXT.match(value):  # named in a sentence, and never closed
                self._outside_code[start] = ord(" ")
            elif kind == "Text" and start >= code_end:
                if self._data[start:end].startswith(b"<") and self._data[start - 1 : start] == b"\\":
                    self._outside_code[start] = ord(" ")
                if not open_links:
                    self._prose[start:end] = self._data[start:end]
            text_end = end


def _destination(found: re.Match[bytes], expected: str, is_link: bool) -> Span | None:
    """The parser gives the range of a whole link, so its destination is sought there and compared."""
    group = found.lastindex or 0
    is_right = expected and unescape(found[group].decode()) == expected
    return Span(*found.span(group), Syntax.MARKDOWN, is_link) if is_right else None


def _label(text: str) -> str:
    return " ".join(text.casefold().split())
