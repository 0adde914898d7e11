"""Blocks as Markdown. They are written out as plain, shallow HTML, which html-to-markdown converts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, starmap
from typing import NamedTuple

from html_to_markdown import ConversionOptions, convert

from sitemapper.extract.content.blocks import HEADINGS, Block, Box, code_of
from sitemapper.extract.document import Document
from sitemapper.extract.markdown.inline import SEPARATOR, STAND_INS, InlineHtml
from sitemapper.extract.markdown.tables import data_tables, table_html

MAX_NESTING = 8  # of lists and quotations
_OPTIONS = ConversionOptions(
    escape_asterisks=True,
    escape_underscores=True,
    escape_misc=True,
    autolinks=False,
    bullets="-",
    compact_tables=True,
    extract_metadata=False,
)
# The library escapes every sign that could be markup somewhere. After a word these cannot, and "x\-ray" is unreadable.
_NEEDLESS_ESCAPE = re.compile(
    r"(?P<kept>(?P<ticks>`++)(?:.*?(?<!`)(?P=ticks)(?!`))?|^[ >\d.-]*\\.)"
    r"|\\(?P<sign>[-+=.)]|(?<=[^\W_]\\)_(?=[^\W_])|&(?![\w\\#]+;))|\\.",
    re.MULTILINE,
)
_BULLET = re.compile(r"(?:-|\d+\.) ")
_LANGUAGE = re.compile(r"(?<!\S)(?:lang(?:uage)?-|highlight-(?:source-)?|brush: ?|sourceCode )([\w+#.-]{1,30})")
_NO_LANGUAGE = frozenset({"default", "none", "plaintext", "wrap", "wrapper", "container"})


class Piece(NamedTuple):
    """A heading, paragraph, code block, table, quotation or list item, which a reader can take by itself."""

    markdown: str
    heading: Sequence[Block] = ()
    joint: str = "\n\n"  # what comes before it


class _Place(NamedTuple):
    nesting: tuple[Box, ...] = ()  # the list items and quotations around it
    whole: Box | None = None  # the heading, code or table that it is part of
    cell: Box | None = None


def joined(pieces: Sequence[Piece]) -> str:
    return "".join(piece.joint + piece.markdown for piece in pieces).lstrip("\n")


def to_pieces(document: Document, blocks: Sequence[Block], *, is_private: bool = False) -> Iterator[Piece]:
    """Code, tables and headings are never indented, in a list either, so that code can be copied as it stands."""
    return _Converter(InlineHtml(document, is_private=is_private), blocks).pieces()


class _Converter:
    def __init__(self, inline: InlineHtml, blocks: Sequence[Block]) -> None:
        self._blocks, self._inline, self._tables = blocks, inline, data_tables(blocks)
        self._places: dict[Box, _Place] = {}
        self._numbers: dict[Box, int] = {}  # of the list items that have begun
        self._lengths: Counter[Box | None] = Counter()  # of their lists, so far

    def pieces(self) -> Iterator[Piece]:
        runs = [(box, list(run)) for box, run in groupby(self._blocks, self._outermost)]
        previous_list = None
        for (box, blocks), converted in zip(runs, _convert(starmap(self._html, runs)), strict=False):
            if not (text := _fenced(box) if box.tag == "pre" else converted):
                continue
            this_list = box.parent if box.tag == "li" and _BULLET.match(text) else None
            joint = "\n" if this_list and this_list is previous_list else "\n\n"
            yield Piece(text, blocks if box.tag in HEADINGS else (), joint)
            previous_list = this_list

    def _html(self, box: Box, blocks: list[Block]) -> str:
        if box.tag == "pre":
            return ""
        if box.tag in HEADINGS:
            # A card's heading stands for its bullet. A step keeps its number.
            for item in self._place(box.parent).nesting if box.parent else ():
                if item.tag == "li" and _list_tag(item) == "ul":
                    self._numbers.setdefault(item, 0)
            return f"<{box.tag}>{' '.join(map(self._inline.of, blocks))}</{box.tag}>"
        return self._table(box, blocks) if box in self._tables else self._nested(blocks)

    def _outermost(self, block: Block) -> Box:
        place = self._place(block.box)
        return place.whole or (place.nesting[0] if place.nesting else block.box)

    def _place(self, box: Box) -> _Place:
        unknown, above = [], box
        while above not in self._places and above.parent:
            unknown.append(above)
            above = above.parent
        place = self._places.get(above, _Place())
        for each in reversed(unknown):
            if each.tag in HEADINGS or each.tag == "pre" or each in self._tables:
                place = _Place(whole=each)
            elif each.tag == "caption":
                place = _Place()
            elif each.tag in ("td", "th"):
                place = place._replace(cell=each)
            elif each.tag in ("li", "blockquote") and len(place.nesting) < MAX_NESTING:
                place = place._replace(nesting=(*place.nesting, each))
            self._places[each] = place
        return place

    def _table(self, table: Box, blocks: list[Block]) -> str:
        cells: dict[int, list[str]] = {}
        for block in blocks:
            if cell := self._place(block.box).cell:
                cells.setdefault(cell.node.mem_id, []).append(self._inline.of(block))
        return table_html(self._tables[table], cells)

    def _nested(self, blocks: list[Block]) -> str:
        """Paragraphs in their lists and quotations. An item that code has interrupted goes on as paragraphs."""
        html: list[str] = []
        opened: list[Box] = []
        for block in blocks:
            if not (inline := self._inline.of(block)):
                continue
            nesting = self._place(block.box).nesting
            wanted = [box for box in nesting if box in opened or box not in self._numbers]
            if block.continues and wanted == opened and html:
                html[-1] = f"{html[-1].removesuffix('</p>')}<br>"
                html.append(f"{inline}</p>")
                continue
            closed = None
            while opened != wanted[: len(opened)]:
                closed = opened.pop()
                html += _closing(closed)
            for box in wanted[len(opened) :]:
                if box.tag == "li" and closed and closed.tag == "li" and closed.parent is box.parent:
                    html.pop()  # the list goes on
                    html.append(self._opening(box)[-1])
                else:
                    html += self._opening(box)
                opened.append(box)
                closed = None
            html.append(f"<p>{inline}</p>")
        html += [tag for box in reversed(opened) for tag in _closing(box)]
        # An item's first paragraph is bare, or the list would be spaced out.
        return re.sub(r"<li><p>(.*?)</p>", r"<li>\1", "".join(html))

    def _opening(self, box: Box) -> list[str]:
        if box.tag != "li":
            return ["<blockquote>"]
        start = (box.parent.attributes.get("start") if box.parent else None) or ""
        self._numbers[box] = self._lengths[box.parent] + (int(start) if re.fullmatch(r"\d{1,8}", start) else 1)
        self._lengths[box.parent] += 1
        return [f'<{_list_tag(box)} start="{self._numbers[box]}">', "<li>"]


def _closing(box: Box) -> list[str]:
    return ["</li>", f"</{_list_tag(box)}>"] if box.tag == "li" else ["</blockquote>"]


def _list_tag(item: Box) -> str:
    return "ol" if item.parent and item.parent.tag == "ol" else "ul"


def _convert(fragments: Iterable[str]) -> list[str]:
    """In one call, since each costs as much as many paragraphs."""
    markdown = convert(f"<p>{SEPARATOR}</p>".join(fragments), _OPTIONS).content or ""
    markdown = _NEEDLESS_ESCAPE.sub(lambda found: found["sign"] or found[0], markdown)
    for stand_in, text in STAND_INS.items():
        markdown = markdown.replace(stand_in, text)
    return [piece.strip("\n") for piece in markdown.split(SEPARATOR)]


def _fenced(pre: Box) -> str:
    code = code_of(pre.node).removesuffix("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{_language(pre)}\n{code}\n{fence}"


def _language(pre: Box) -> str:
    """Highlighters name it on the `code`, on the `pre`, or on a wrapper."""
    code = pre.node.css_first("code")
    named, box = [code.attributes] if code else [], pre
    while box.parent and len(named) < 5 and box.end - box.start <= 2:  # a title may be beside it
        named.append(box.attributes)
        box = box.parent
    for attributes in named:
        declared = attributes.get("data-language") or attributes.get("data-lang")
        for name in _LANGUAGE.findall(f"lang-{declared}" if declared else attributes.get("class") or ""):
            if name not in _NO_LANGUAGE:
                return str(name)
    return ""
