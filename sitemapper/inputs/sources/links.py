"""A file's links as they are written: the one source of lines for findings, and of positions for edits."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sitemapper.inputs.folder.files import is_markdown
from sitemapper.inputs.sources import markdown, markup, rst
from sitemapper.inputs.sources.markup import Span, Syntax

_LINE_END = re.compile(rb"\r\n?|\n")
_SETTING = re.compile(rb"""(?<![\w-])(?:link|href)["']?[ \t]*:[ \t]*["']?((?:https?:/)?/[^\s"'`,{}$]*+)(?![${])""")
# What stands where some format puts a URL. A word in prose that is spelled like a page's name does not.
_MAY_BE_A_URL = re.compile(
    rb"""(?:\]\(|\]:\s|::|link:|url\(|["'<])[ \t]*+([^\s"'<>`()\[\]]++)"""
    rb"""|(?<![^\s=(])((?:https?://|\.{0,2}/)[^\s"'<>`()\[\]]*[^\s"'<>`()\[\].,;:])|:[ \t]++(\S+\.\w+)\r?$""",
    re.MULTILINE,
)


class WrittenLink(NamedTuple):
    file: "LinkedFile"
    span: Span
    href: str  # with the syntax's escapes undone
    number: int  # among the file's links

    @property
    def raw(self) -> bytes:
        return self.file.data[self.span.start : self.span.end]

    @property
    def line(self) -> int:
        return bisect_right(self.file.line_ends, self.span.start) + 1

    @property
    def is_editable(self) -> bool:
        return self.span.syntax is not Syntax.UNCERTAIN and not self.file.is_recoded and not _LINE_END.search(self.raw)


class LinkedFile:
    def __init__(self, path: Path, data: bytes, *, is_source: bool, encoding: str = "utf-8") -> None:
        """A source is read as a generator would read it, and any other file as a browser or GitHub would."""
        self.path, self._is_source = path, is_source
        self.is_recoded = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self.data = data.decode("utf-16", "replace").encode() if self.is_recoded else data
        self.encoding = "utf-8" if self.is_recoded else encoding

    @cached_property
    def links(self) -> list[WrittenLink]:
        spans = self._spans_in_source() if self._is_source else self._spans()
        return [WrittenLink(self, span, self._href(span), number) for number, span in enumerate(spans)]

    @cached_property
    def real_path(self) -> Path:
        return self.path.resolve()

    @cached_property
    def is_seen_from_elsewhere(self) -> bool:
        """Through a symbolic link, so that a relative path which suits this name may break under the real one."""
        real, path = self.real_path, self.path
        return real.parent != path.parent and (path.is_symlink() or len(real.parts) != len(path.parts))

    @cached_property
    def line_ends(self) -> list[int]:
        return [found.end() for found in _LINE_END.finditer(self.data)]

    def _spans(self) -> Iterable[Span]:
        if is_markdown(self.path.name):
            return markdown.in_markdown(self.data)
        return markup.in_css(self.data) if self.path.suffix.lower() == ".css" else markup.in_page(self.data)

    def _spans_in_source(self) -> Iterable[Span]:
        suffix = self.path.suffix.lower()
        if suffix in (".css", ".scss"):
            return markup.in_css(self.data)
        if suffix == ".rst":
            return rst.in_rst(self.data)
        data, spans = markup.without_expressions(self.data), []
        if is_markdown(suffix) or suffix == ".qmd":
            spans = markdown.in_generators_markdown(data, is_mdx=suffix == ".mdx")
            data = markdown.FRONT_MATTER.match(data)[0]  # type: ignore[index]
        spans += markup.in_html(data)
        if suffix not in (".html", ".htm"):
            spans += [Span(*found.span(1), Syntax.SETTING) for found in _SETTING.finditer(data)]
        spans = [markup.narrowed(self.data, span) for span in spans]
        taken = {span.start for span in spans}
        guesses = (found.span(found.lastindex or 0) for found in _MAY_BE_A_URL.finditer(self.data, 0, len(data)))
        return spans + [Span(start, end, Syntax.UNCERTAIN) for start, end in guesses if start not in taken]

    def _href(self, span: Span) -> str:
        text = self.data[span.start : span.end].decode(self.encoding, "replace")
        return markdown.unescape(text) if span.syntax is Syntax.MARKDOWN else markup.without_entities(text)
