"""The site's own outline: for each page, the page above it."""

import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse

from sitemapper.model import urls

_SMALLEST_INDEX = 10
_INDEX_NAME = re.compile(r"/(?:(?:gen|book|py-mod)index|index-all|allclasses|site-?map|a-z|archives?|tags?)\b[^/]*/?$")


@dataclass(slots=True)
class OutlinePage:
    """Other pages are named by their position among all."""

    url: str
    links: Sequence[int]
    named_up: int | None = None  # what its markup names
    can_hold: bool = True  # a working page, under which others may be put


def find_ups(pages: Sequence[OutlinePage], start: int) -> list[int | None]:
    """A tree rooted at `start`. Weaker evidence is used only where the stronger is missing or would close a loop."""
    tree = _Tree(len(pages), start)
    for number, page in enumerate(pages):
        if page.named_up is not None and pages[page.named_up].can_hold:
            tree.attach(number, page.named_up)
    _attach_by_path(tree, pages, start)
    for number, linker in _best_linkers(pages, tree.loose(), start):
        tree.attach(number, linker)
    for number in tree.loose():
        tree.attach(number, start)
    return tree.ups


class _Tree:
    def __init__(self, size: int, root: int) -> None:
        self.ups: list[int | None] = [None] * size
        self._root = root
        self._tops = array("I", range(size))  # union-find: leads to the top of each page's branch so far

    def loose(self) -> Sequence[int]:
        return array("I", (page for page, up in enumerate(self.ups) if up is None and page != self._root))

    def attach(self, page: int, up: int) -> bool:
        """Put a loose page under `up`, unless that is below it."""
        tops, top = self._tops, up
        while tops[top] != top:
            tops[top] = tops[tops[top]]
            top = tops[top]
        if top == page or page == self._root:
            return False
        self.ups[page], tops[page] = up, top
        return True


def _attach_by_path(tree: _Tree, pages: Sequence[OutlinePage], start: int) -> None:
    """A key is worked out each time that it is needed, since a list of them would be a second copy of every URL."""
    above_any = {key for page in pages for key in _keys_above(_path_key(page.url))}
    by_path: dict[str, int] = {}
    for number, page in enumerate(pages):
        if page.can_hold and (key := _path_key(page.url)) in above_any:
            by_path.setdefault(key, number)
    top = _path_key(pages[start].url)
    for number in tree.loose():
        for key in _keys_above(_path_key(pages[number].url)):
            if key == top or (key in by_path and tree.attach(number, by_path[key])):
                break


def _path_key(url: str) -> str:
    """The same for /shop, /shop/, /shop/index.html and /shop.html."""
    address, _, route = urls.lookalike_key(url).partition("#")
    path, _, query = address.partition("?")
    key = path.removesuffix(".html").removesuffix(".htm")
    return key + (f"/#{route.rstrip('/')}" if route else "") + (f"?{query}" if query else "")


def _keys_above(key: str) -> Iterator[str]:
    path, has_query, _ = key.partition("?")
    if has_query:
        yield path
    while "/" in path:
        path = path.rpartition("/")[0]
        yield path


def _best_linkers(pages: Sequence[OutlinePage], loose: Sequence[int], start: int) -> Iterator[tuple[int, int]]:
    """For each loose page, the likeliest of those that link to it, among those that are reached before it.

    One from the page's own part of the path is best, then the nearest to the start, then the one with fewest links.
    """
    if not loose:
        return
    steps = _steps_from_start(pages, start)
    folders = [sys.intern(urls.folder(page.url)) for page in pages]
    linkers: dict[tuple[int, int], array[int]] = defaultdict(lambda: array("I"))  # by step and number of links
    for number, page in enumerate(pages):
        if page.can_hold:
            linkers[steps[number], len(page.links)].append(number)
    best, is_open = array("i", [-1]) * len(pages), bytearray(len(pages))
    for target in loose:
        is_open[target] = True
    for number in chain.from_iterable(linkers[rank] for rank in sorted(linkers)):
        step, folder = steps[number], folders[number]
        for target in filter(is_open.__getitem__, pages[number].links):
            if step < steps[target]:
                is_open[target] = not folders[target].startswith(folder)
                if best[target] < 0 or not is_open[target]:
                    best[target] = number
    yield from ((target, best[target]) for target in loose if best[target] >= 0)


def _steps_from_start(pages: Sequence[OutlinePage], start: int) -> list[int]:
    """The round of a breadth-first walk in which each page's links are followed. Indexes wait until all else is done.

    An index of everything is a page that links to a third of the site, or is named as one and links to many.
    """
    large = max(_SMALLEST_INDEX, len(pages) // 3)
    steps, seen = [len(pages)] * len(pages), bytearray(len(pages))
    seen[start] = True
    level, step = array("I", [start]), 0
    indexes: list[int] = []
    while level:
        reached = array("I")
        for number in level:
            steps[number] = step
            for target in filterfalse(seen.__getitem__, pages[number].links):
                seen[target] = True
                reached.append(target)
        level, step = array("I"), step + 1
        for number in reached:
            size = len(pages[number].links)
            is_index = size >= large or (size > 2 and _INDEX_NAME.search(pages[number].url))
            (indexes if is_index else level).append(number)
        if not level and indexes:  # the smallest first, as it is the likeliest to be a real section
            indexes.sort(key=lambda number: (len(pages[number].links), number), reverse=True)
            level.append(indexes.pop())
    return steps
