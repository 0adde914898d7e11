"""A page's Markdown, cut at its headings into parts of a size that suits retrieval."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from sitemapper.extract.content.blocks import HEADINGS, Box
from sitemapper.extract.markdown.pieces import Piece, joined

MAX_LENGTH = 4000  # characters, about 1,000 tokens; one block may be longer
MAX_ELEMENTS_IN_A_HEADING = 30  # an unclosed one holds the rest of the page


class Section(NamedTuple):
    id: str
    url: str  # with the heading's fragment
    headings: list[str]  # the path to it
    text: str  # Markdown, its heading included


def to_sections(url: str, pieces: Iterable[Piece]) -> Iterator[Section]:
    """A heading with nothing but subsections is only in their paths."""
    seen: Counter[tuple[str, ...]] = Counter()
    for path, fragment, own in _by_heading(pieces):
        seen[path] += 1
        address = f"{url}#{quote(fragment, safe='/?:@!$&()*+,;=')}" if fragment and "#" not in url else url
        for number, part in enumerate(_parts(own)):
            name = json.dumps([url, path, seen[path], number])
            yield Section(hashlib.sha256(name.encode()).hexdigest()[:16], address, list(path), joined(part))


def _by_heading(pieces: Iterable[Piece]) -> Iterator[tuple[tuple[str, ...], str | None, list[Piece]]]:
    path: dict[str, str] = {}  # by tag, outermost first
    fragment: str | None = None
    own: list[Piece] = []
    for piece in pieces:
        if piece.heading:
            box = piece.heading[0].box
            while box.tag not in HEADINGS and box.parent:
                box = box.parent
            if own and not (own[-1].heading and box.tag > max(path)):
                yield tuple(path.values()), fragment, own
            path = {tag: text for tag, text in path.items() if tag < box.tag}
            path[box.tag] = " ".join(word for block in piece.heading for word in block.text.split())
            fragment, own = _fragment(box), []
        own.append(piece)
    if own:
        yield tuple(path.values()), fragment, own


def _parts(pieces: list[Piece]) -> Iterator[list[Piece]]:
    part: list[Piece] = []
    length = 0
    for piece in pieces:
        if part and not part[-1].heading and length + len(piece.markdown) > MAX_LENGTH:
            yield part
            part, length = [], 0
        part.append(piece)
        length += len(piece.markdown) + len(piece.joint)
    yield part


def _fragment(heading: Box) -> str | None:
    """Its own id, or that of the section that it opens, of an anchor within it or of an empty one just before it."""
    nodes: list[LexborNode] = [heading.node]
    box = heading.parent
    while box and box.parent and box.start == heading.start:
        nodes.append(box.node)
        box = box.parent
    nodes += (node for node in islice(heading.node.traverse(), MAX_ELEMENTS_IN_A_HEADING) if node.id or node.tag == "a")
    before = heading.node.prev
    if before is not None and before.is_empty_text_node:
        before = before.prev
    if before is not None and before.tag in ("a", "span") and not before.text():
        nodes.append(before)
    return next(filter(None, (node.id or node.attributes.get("name") for node in nodes)), None)
