"""Folding a large site into a tree small enough to read."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from sitemapper.model import urls

MAX_CHILDREN = 7
_FLAT = 0.6  # the share of the pages in one folder above which folders show no structure


class DrawnPage(NamedTuple):
    url: str
    title: str
    outcome: str
    status: str
    parent: str | None
    inlinks: int
    up: str | None
    kind: str

    @property
    def is_broken(self) -> bool:
        return self.outcome in ("http_error", "failed")


@dataclass(eq=False, slots=True)
class Branch:
    name: str
    page: DrawnPage | None = None  # None for a folder
    children: list["Branch"] = field(default_factory=list)
    size: int = 0  # records in it and beneath it
    broken: int = 0
    shown: list["Branch"] = field(default_factory=list)  # the children that are drawn


def fold(pages: list[DrawnPage], max_nodes: int) -> Branch:
    """The folders, or the outline of a flat site, opened largest first until `max_nodes` show."""
    root = _outline(pages) if _is_flat(pages) else _folders(pages)
    _add_up(root)
    while not root.page and len(root.children) == 1:
        root.children[0].name = root.name + root.children[0].name
        root = root.children[0]
    candidates = _candidates(root, 0, 0)
    for turn in range(1, max_nodes):
        if not candidates:
            break
        *_, level, parent, child = heapq.heappop(candidates)
        while not child.page and len(child.children) == 1 and not child.children[0].page:
            child.name, child.children = child.name + child.children[0].name, child.children[0].children
        parent.shown.append(child)
        for candidate in _candidates(child, level + 1, turn):
            heapq.heappush(candidates, candidate)
    return root


def _candidates(parent: Branch, level: int, turn: int) -> list[tuple[float, int, int, int, Branch, Branch]]:
    def weight(branch: Branch) -> tuple[int, int, int]:
        return branch.size, branch.broken, branch.page.inlinks if branch.page else 0

    largest = heapq.nlargest(MAX_CHILDREN * (1 if level else 2), parent.children, key=weight)
    # Opening a branch says little if one child is nearly all of it. And the overview comes before the detail.
    most = parent.size - largest[0].size if level and largest else parent.size
    discount = 2 ** min(level, 60)
    return [(-min(child.size, most) / discount, turn, n, level, parent, child) for n, child in enumerate(largest)]


def _is_flat(pages: list[DrawnPage]) -> bool:
    """/a/ and /b/ are as flat as /a.html and /b.html."""
    own = [page.url.removesuffix("index.html").removesuffix("/") for page in pages if page.kind == "page"]
    return max(Counter(url.partition("?")[0].rpartition("/")[0] for url in own).values(), default=0) > _FLAT * len(own)


def _outline(pages: list[DrawnPage]) -> Branch:
    branches = {page.url: Branch("", page) for page in pages}
    root = branches[next((page for page in pages if page.up is None), pages[0]).url]
    groups = {"page": Branch("other pages"), "asset": Branch("assets"), "external": Branch("other sites")}
    for page in pages:
        if branches[page.url] is not root:
            branches.get(page.up or "", groups[page.kind]).children.append(branches[page.url])
    root.children += [group for group in groups.values() if group.children]
    return root


def _folders(pages: Iterable[DrawnPage]) -> Branch:
    root = Branch("")
    folders = {"": root}
    for page in pages:
        path = ""
        for name in urls.folder(page.url).split("/")[2:-1]:
            above, path = path, f"{path}{name}/"
            if path not in folders:
                folders[path] = Branch(f"{name}/")
                folders[above].children.append(folders[path])
        folders[path].children.append(Branch("", page))
    return root


def _add_up(root: Branch) -> None:
    branches = [root]
    for branch in branches:  # grows as it goes, since a path may be too deep for recursion
        branches += branch.children
    for branch in reversed(branches):
        branch.size = bool(branch.page) + sum(child.size for child in branch.children)
        branch.broken = bool(branch.page and branch.page.is_broken) + sum(child.broken for child in branch.children)
