"""The digest of a page's main text, from which `Template` later tells the content from what the site repeats."""

import re
from itertools import chain, islice
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from sitemapper.extract.content.article import find_article, find_clutter
from sitemapper.extract.content.blocks import HEADINGS, Block, PageBlocks, read_blocks
from sitemapper.extract.content.words import spaced_words
from sitemapper.extract.document import Document
from sitemapper.model.main_text import CODE, HEADING, ITEM, LINK, PLAIN, MainText

MAX_BLOCKS = 2000
MAX_PHRASES = 512
MAX_LAYOUT = 24  # elements
MAX_DEPTH = 255
_BREAK = "\x01"
_KINDS = {"pre": CODE} | dict.fromkeys(HEADINGS, HEADING)
_ITEMS = frozenset({"li", "dt", "dd", "td", "th"})
_TIMESTAMP = re.compile(rb"(?<![^ ])(?:19|20)\d\d[01]\d[0-3]\d(?: \d{4,6})?(?![^ ])")  # once its punctuation is gone
_DIGITS = re.compile(r"\d+")


class _Entry(Struct, eq=False, gc=False):
    """A distinct block."""

    hash: int
    words: list[bytes]
    zone: int
    kind: int
    in_article: bool
    depth: int
    number: int
    count: int = 0  # of words, over all its repeats


def read_main_text(document: Document) -> MainText | None:
    if (page := read_blocks(document)) is None:
        return None
    text, _, entries = _digest(document, page)
    phrases, owners = _phrases(entries)
    text.phrases = phrases[:MAX_PHRASES].astype("<u4").tobytes()
    text.phrase_blocks = owners[:MAX_PHRASES].astype("<u2").tobytes()
    text.is_sample = len(phrases) > MAX_PHRASES
    return text


def read_digested_blocks(document: Document) -> tuple[MainText, list[tuple[Block, int]]]:
    """The digest without its phrases, and each block with its position there."""
    text, blocks, _ = _digest(document, read_blocks(document) or PageBlocks(is_marked=False))
    return text, [(block, entry.number) for block, entry in blocks]


def _digest(document: Document, page: PageBlocks) -> tuple[MainText, list[tuple[Block, _Entry]], list[_Entry]]:
    blocks = _with_entries(page)
    entries = list(dict.fromkeys(entry for _, entry in blocks))
    if len(entries) > MAX_BLOCKS:
        entries = _shortened(entries)
    text = MainText(
        blocks=np.array([entry.hash for entry in entries], "<u4").tobytes(),
        words=np.array([entry.count for entry in entries], "<u4").tobytes(),
        is_marked=page.is_marked,
        zones=np.array([entry.zone & 0xFFFF for entry in entries], "<u2").tobytes(),
        kinds=bytes([entry.kind for entry in entries]),
        depths=bytes([entry.depth for entry in entries]),
        in_article=bytes([entry.in_article for entry in entries]),
        layout=np.array(_layout(document), "<u4").tobytes(),
    )
    return text, blocks, entries


def _with_entries(page: PageBlocks) -> list[tuple[Block, _Entry]]:
    """The blocks outside forms. Those with the same words in the same kind of place share an entry."""
    zones, in_form = find_clutter(page)
    article = find_article(page, [bool(zone or form) for zone, form in zip(zones, in_form, strict=True)])
    spaced = spaced_words(_BREAK.join([block.text.replace(_BREAK, " ") for block in page.blocks]))
    distinct: dict[tuple[int, int, int, bool], _Entry] = {}
    found, depth = [], MAX_DEPTH
    for block, piece, zone, form, in_article in zip(
        page.blocks, spaced.split(_BREAK.encode()), zones, in_form, article, strict=False
    ):
        if block.shared_depth < depth:
            depth = block.shared_depth
        if form:
            continue
        words, kind, zone = piece.split(), _kind(block), 0 if in_article else zone
        key = (_hash(block, words, kind), zone, kind, in_article)
        if (entry := distinct.get(key)) is None:
            entry = distinct[key] = _Entry(key[0], words, zone, kind, in_article, depth, len(distinct))
            depth = MAX_DEPTH
        entry.count += len(words)
        found.append((block, entry))
    return found


def _kind(block: Block) -> int:
    box = block.box
    if kind := _KINDS.get(box.tag):
        return kind
    holder = box.parent.tag if box.tag == "p" and box.parent else box.tag
    if block.is_link and holder not in ("td", "th", "dt"):
        return LINK
    return ITEM if holder in _ITEMS else PLAIN


def _hash(block: Block, words: list[bytes], kind: int) -> int:
    if not words:  # a sign, or images
        sources = (node.attributes.get("src") or "" for node in block.nodes if node.tag == "img")
        return crc32(" ".join([block.text, *(source.rpartition("/")[2] for source in sources)]).encode())
    text = b" ".join(words)
    if kind == PLAIN and 2 < len(words) < 12 and "-" in block.text:
        text = _TIMESTAMP.sub(b"", text)  # "Last changed on 2024-01-31" is the same line on every page
    return crc32(text, block.is_link)  # a page's title is not a listing's link to it


def _shortened(entries: list[_Entry]) -> list[_Entry]:
    """Templates surround the content, so the middle of a very long page is kept as one block."""
    half = MAX_BLOCKS // 2
    middle = entries[half:-half]
    words = [word for entry in middle for word in entry.words]
    depth, count = min(entry.depth for entry in middle), sum(entry.count for entry in middle)
    joined = _Entry(crc32(b" ".join(words)), words, 0, CODE, True, depth, half, count)
    for entry in middle:
        entry.number = half
    for number, entry in enumerate(entries[-half:], half + 1):
        entry.number = number
    return [*entries[:half], joined, *entries[-half:]]


def _layout(document: Document) -> list[int]:
    """Pages made from one template have the same outermost elements, with the same names."""
    body = document.first("body")
    paths, found = {0}, [(body, 0)] if body else []
    for parent, parent_path in found:
        for node in islice(parent.iter(), 2 * MAX_LAYOUT):
            if node.tag in ("script", "noscript", "style", "link", "svg", "-comment"):
                continue
            names = (node.attributes.get("class") or node.id or "").split()
            path = crc32(f"{node.tag} {_DIGITS.sub('', names[0]) if names else ''}".encode(), parent_path)
            if path not in paths:
                paths.add(path)
                if node.tag not in ("main", "article"):  # what is in there varies
                    found.append((node, path))
                if len(paths) > MAX_LAYOUT:
                    return sorted(paths - {0})
    return sorted(paths - {0})


def _phrases(entries: list[_Entry]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Each word with the next two of its block: the distinct pairs of hash and block, by hash."""
    lengths = [len(entry.words) for entry in entries]
    words = np.fromiter(map(crc32, chain.from_iterable(entry.words for entry in entries)), np.uint64, sum(lengths))
    owners = np.repeat(np.arange(len(entries), dtype=np.uint64), lengths)
    hashes = words * np.uint64(0x9E3779B97F4A7C15)
    for step, factor in ((1, 0xC2B2AE3D27D4EB4F), (2, 0x165667B19E3779F9)):
        hashes[:-step] += words[step:] * (owners[step:] == owners[:-step]) * np.uint64(factor)
    pairs = np.sort(hashes >> np.uint64(32) << np.uint64(32) | owners)
    pairs = np.concatenate([pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]]])
    return pairs >> np.uint64(32), pairs & np.uint64(0xFFFF)
