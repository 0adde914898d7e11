"""Telling a page's content from its site's template. Word counts, near-duplicates, search and Markdown all go by it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, takewhile
from typing import TypeVar

import numpy as np

from sitemapper.model.main_text import CODE, HEADING, ITEM, LINK, PLAIN, MainText

MAX_SAMPLE = 3000  # pages
MIN_PAGES = 3  # what two pages share is no template
MIN_PROSE = 40  # words: inside `main`, so long a block is content however many pages have it
MIN_OWN_TEXT = 20  # words: more than a heading and a date

T = TypeVar("T")


def sample_of(pages: Sequence[T], most: int = MAX_SAMPLE) -> Sequence[T]:
    return pages[:: len(pages) // (most + 1) + 1]


class Template:
    """The blocks that a site repeats. The nearer a block is to a page's own text, the more pages must have it.

    Outside the element that holds the page's own text, ten pages are enough (most of them, on a small site), since a
    section may have its own template. So it is for a block that only ever begins or ends pages. Any other takes a
    third of the pages where it comes before or after the page's own text, and nearly all where it is amid it.
    Code stays, as do the headings, list items and cells that go with the page's own text.
    """

    def __init__(self, texts: Iterable[MainText]) -> None:
        pages = list({text.blocks: text for text in texts}.values())  # copies of a page count once
        counts = Counter(block for text in pages for block in set(_numbers(text.blocks)))
        many = max(MIN_PAGES, min(len(pages) // 2 + 1, 10))
        self._repeated = {block for block, count in counts.items() if count >= many}
        common = {block for block in self._repeated if counts[block] >= len(pages) // 3}
        everywhere = {block for block in common if counts[block] == len(pages)}
        self._in_section = everywhere | _around_own_text(self._repeated, pages)
        self._site_wide = everywhere | _around_own_text(common, pages)
        self._nearly_everywhere = {block for block in self._site_wide if counts[block] >= 0.8 * len(pages)}
        at_edges = Counter(block for text in pages for block in self._edges(text))
        self._at_edges = {block for block in self._in_section if at_edges[block] >= 0.9 * counts[block]}
        self._at_edges |= self._site_wide
        self._own_headings = {block for text in pages for block in self._headings_of_own_text(text)}
        layouts = Counter(path for text in pages for path in _numbers(text.layout))
        self._layout = {path for path, count in layouts.items() if count >= many}

    def content_of(self, text: MainText) -> list[bool]:
        """For each block of the digest, whether it is content."""
        blocks = _numbers(text.blocks)
        if not text.kinds:  # crawl files 1 and 2 hold no structure
            lists = (self._repeated if is_peripheral else self._site_wide for is_peripheral in text.peripheral)
            kept = [block not in template for block, template in zip(blocks, lists, strict=True)]
        elif self._is_shared_by(text, blocks):
            kept = self._by_structure(text, blocks)
            for at in self._quoted_article(text, blocks, kept):
                kept[at] = True
        else:
            return list(map(bool, text.in_article))
        if text.is_marked:
            zones = _numbers(text.zones, "<u2") or [0] * len(blocks)
            for at in np.flatnonzero(np.frombuffer(text.words, "<u4") >= MIN_PROSE).tolist():
                kept[at] |= not zones[at]
        return kept

    def _edges(self, text: MainText) -> set[int]:
        """The repeated blocks with which the page begins and ends."""
        zoned = zip(_numbers(text.blocks), _numbers(text.zones, "<u2"), strict=False)
        blocks = [block for block, zone in zoned if not zone]
        is_repeated = self._repeated.__contains__
        return {*takewhile(is_repeated, blocks), *takewhile(is_repeated, reversed(blocks))}

    def _headings_of_own_text(self, text: MainText) -> Iterator[int]:
        blocks, kinds, repeated = _numbers(text.blocks), text.kinds, self._repeated
        headings = (at for at, kind in enumerate(kinds[:-1]) if kind == HEADING and kinds[at + 1] == PLAIN)
        return (blocks[at] for at in headings if blocks[at] in repeated and blocks[at + 1] not in repeated)

    def _is_shared_by(self, text: MainText, blocks: list[int]) -> bool:
        layout = _numbers(text.layout)
        has_layout = 3 * len(self._layout.intersection(layout)) > len(layout)
        return has_layout or not self._nearly_everywhere.isdisjoint(blocks)

    def _by_structure(self, text: MainText, blocks: list[int]) -> list[bool]:
        zones, kinds = _numbers(text.zones, "<u2"), text.kinds
        in_template = self._template_zones(blocks, zones)
        kept = [zone not in in_template for zone in zones]
        repeats = [at for at, block in enumerate(blocks) if block in self._in_section and kept[at]]
        for at in repeats:
            kept[at] = kinds[at] == CODE
        is_own = kept.copy()
        own = [at for at in compress(range(len(blocks)), kept) if not zones[at]]
        own = [at for at in own if kinds[at] != LINK] or own
        inside = _element_around(own[0], own[-1], text.depths) if own else range(0)
        for at in reversed(repeats):
            if kept[at] or zones[at] or at not in inside:
                continue
            kind, is_amid = kinds[at], own[0] < at < own[-1]
            if kind == HEADING and at + 1 in inside and kept[at + 1]:
                is_site_name = at < own[0] and (kinds[at + 1] == HEADING or not text.is_marked)
                kept[at] = not (is_site_name and blocks[at] in self._at_edges)
            elif kind == ITEM and any(is_own[_run_around(at, kinds)]):
                kept[at] = True
            elif kind == LINK:
                links = is_own[_run_around(at, kinds)]
                kept[at] = 2 * sum(links) >= len(links) or (is_amid and blocks[at] not in self._site_wide)
            else:
                is_under_heading = at > own[0] and blocks[at - 1] in self._own_headings  # "Returns": "None"
                template = self._nearly_everywhere if is_amid else self._at_edges
                kept[at] = is_under_heading or blocks[at] not in template
        return kept

    def _quoted_article(self, text: MainText, blocks: list[int], kept: list[bool]) -> list[int]:
        """A small blog's archives repeat each post in full, which would leave the post's own page with nothing."""
        words = _numbers(text.words)
        if sum(compress(words, kept)) >= MIN_OWN_TEXT:
            return []
        article = compress(range(len(blocks)), text.in_article)
        quoted = [at for at in article if text.kinds[at] != LINK and blocks[at] not in self._nearly_everywhere]
        return quoted if sum(words[at] for at in quoted if not kept[at]) >= MIN_PROSE else []

    def _template_zones(self, blocks: list[int], zones: list[int]) -> set[int]:
        """What looks like clutter goes whole, with the page's name in it, if the site repeats its label or a part."""
        members: dict[int, list[bool]] = {}
        for block, zone in compress(zip(blocks, zones, strict=True), zones):
            members.setdefault(zone, []).append(block in self._repeated)
        return {zone for zone, repeats in members.items() if repeats[0] or 4 * sum(repeats) >= len(repeats)}


def _numbers(packed: bytes, dtype: str = "<u4") -> list[int]:
    numbers: list[int] = np.frombuffer(packed, dtype).tolist()
    return numbers


def _around_own_text(blocks: set[int], pages: list[MainText]) -> set[int]:
    """A template surrounds content. Text that is nearly all of every page that has it is what those pages duplicate."""
    found: set[int] = set()
    for text in pages:
        hashes = _numbers(text.blocks)
        if not (shared := blocks.intersection(hashes)) <= found:
            lengths = zip(hashes, _numbers(text.words), strict=True)
            if sum(length for block, length in lengths if block not in shared) >= MIN_OWN_TEXT:
                found |= shared
    return found


def _element_around(first: int, last: int, depths: bytes) -> range:
    """The blocks of the innermost element that holds both. For a single block, that is its parent."""
    depth = min(depths[first + 1 : last + 1], default=max(depths[first : first + 2]))
    while first > 0 and depths[first] >= depth:
        first -= 1
    while last + 1 < len(depths) and depths[last + 1] >= depth:
        last += 1
    return range(first, last + 1)


def _run_around(at: int, kinds: bytes, reach: int = 30) -> slice:
    """The unbroken run of blocks of its kind."""
    kind, before, after = kinds[at : at + 1], kinds[max(at - reach, 0) : at], kinds[at : at + reach]
    return slice(at - len(before) + len(before.rstrip(kind)), at + len(after) - len(after.lstrip(kind)))
