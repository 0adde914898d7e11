"""The digest of a page's main text. What one page cannot tell from its template is settled in `analysis`."""

from dataclasses import dataclass
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborNode

from sitemapper.extract.content.words import spaced_words
from sitemapper.extract.document import Document
from sitemapper.model.main_text import MainText

_MAIN = "[role=main],main"
_AROUND_CONTENT = "header,footer,aside,[role=banner],[role=contentinfo],[role=complementary]"
_NEVER_CONTENT = "[hidden]:not([hidden=until-found]),[role=navigation],[role=search]"
_NEVER_CONTENT_TAGS = frozenset({
    "script", "style", "noscript", "template", "svg", "iframe", "select", "nav", "dialog", "rt", "rp",
})  # fmt: skip
_BLOCKS = frozenset({
    "p", "div", "li", "dt", "dd", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "br", "hr", "ul", "ol", "dl",
    "table", "caption", "section", "article", "header", "footer", "aside", "blockquote", "figcaption", "summary",
    "address", "form", "button",
})  # fmt: skip
_TELLING_TAGS = {*_NEVER_CONTENT_TAGS, *_BLOCKS, "a"}
_PERIPHERAL = ",".join(
    ["li>a:first-child", *(f"[{name}*={hint}]" for name in ("id", "class") for hint in ("nav", "menu", "side", "foot"))]
)
# Control characters, which text has no use for, mark where blocks and peripheral elements begin and end.
_BREAK, _ENTER, _LEAVE = "\x01", "\x02", "\x03"
MAX_BLOCKS = 2000
MAX_PHRASES = 512


@dataclass(slots=True)
class _Block:
    words: list[bytes]
    is_peripheral: bool
    count: int = 0  # of words, over all its repeats


def read_main_text(document: Document) -> MainText | None:
    mains = [main for main in document.select(_MAIN) if "hidden" not in main.attrs]
    if not (roots := mains or document.select("body")):
        return None  # a frameset
    if len({main.mem_id for main in mains}) > 1:
        roots = [max(mains, key=lambda main: len(main.text()))]
    blocks = _split(spaced_words(_marked_text(roots[0].clone(), is_main=bool(mains))))
    phrases, owners = _phrases(blocks)
    return MainText(
        blocks=np.array([crc32(b" ".join(block.words)) for block in blocks], "<u4").tobytes(),
        words=np.array([block.count for block in blocks], "<u4").tobytes(),
        peripheral=bytes(block.is_peripheral for block in blocks),
        phrases=phrases[:MAX_PHRASES].astype("<u4").tobytes(),
        phrase_blocks=owners[:MAX_PHRASES].astype("<u2").tobytes(),
        is_sample=len(phrases) > MAX_PHRASES,
        is_marked=bool(mains),
    )


def _marked_text(root: LexborNode, *, is_main: bool) -> str:
    """Takes `root` apart."""
    unwanted = root.css(_NEVER_CONTENT)
    if not is_main:
        unwanted += [node for node in root.css(_AROUND_CONTENT) if not _is_in_article(node)]
        for node in root.css(_PERIPHERAL):
            if node.parent is not None:
                node.insert_before(_ENTER)
                node.insert_after(_LEAVE)
    for node in [node for node in root.traverse() if node.tag in _TELLING_TAGS]:
        if (tag := node.tag) in _NEVER_CONTENT_TAGS:
            unwanted.append(node)
        elif tag != "a" and node.parent is not None:
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
        elif (following := node.next) is not None and following.tag == "a":
            node.insert_after(" ")  # a style sheet sets them apart
    for node in unwanted:
        if node.parent is not None:
            node.decompose(recursive=False)
    return root.text()


def _is_in_article(node: LexborNode) -> bool:
    """There a header or footer belongs to the article, and is no landmark."""
    parent = node.parent
    while parent is not None and parent.tag not in ("article", "section"):
        parent = parent.parent
    return parent is not None


def _split(text: bytes) -> list[_Block]:
    """The distinct blocks. Templates surround the content, so the middle of a very long page is kept as one."""
    enter, leave = _ENTER.encode(), _LEAVE.encode()
    has_marks, depth = enter in text, 0
    distinct: dict[bytes, _Block] = {}
    for piece in filter(None, map(bytes.strip, text.split(_BREAK.encode()))):
        is_peripheral = depth > 0
        if has_marks:
            is_peripheral |= piece.startswith(enter)
            depth += piece.count(enter) - piece.count(leave)
            if not (piece := piece.translate(None, enter + leave).strip()):
                continue
        block = distinct.get(piece) or distinct.setdefault(piece, _Block(piece.split(), is_peripheral))
        block.count += len(block.words)
    blocks = list(distinct.values())
    if middle := blocks[MAX_BLOCKS // 2 : -MAX_BLOCKS // 2]:
        words = [word for block in middle for word in block.words]
        blocks[MAX_BLOCKS // 2 : -MAX_BLOCKS // 2] = [_Block(words, False, sum(block.count for block in middle))]
    return blocks


def _phrases(blocks: list[_Block]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Each word with the next two of its block: the distinct pairs of hash and block, by hash."""
    lengths = [len(block.words) for block in blocks]
    words = np.fromiter(map(crc32, chain.from_iterable(block.words for block in blocks)), np.uint64, sum(lengths))
    owners = np.repeat(np.arange(len(blocks), dtype=np.uint64), lengths)
    hashes = words * np.uint64(0x9E3779B97F4A7C15)
    for step, factor in ((1, 0xC2B2AE3D27D4EB4F), (2, 0x165667B19E3779F9)):
        hashes[:-step] += words[step:] * (owners[step:] == owners[:-step]) * np.uint64(factor)
    pairs = np.sort(hashes >> np.uint64(32) << np.uint64(32) | owners)
    pairs = np.concatenate([pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]]])
    return pairs >> np.uint64(32), pairs & np.uint64(0xFFFF)
