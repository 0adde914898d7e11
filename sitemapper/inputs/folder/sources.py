"""The line to edit: where a built page's reference stands in the Markdown, reST or templates."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

_PAGES = (".md", ".markdown", ".mdx", ".qmd", ".rst", ".adoc", ".txt", ".html", ".htm", ".ipynb")
_TEMPLATES = (
    ".njk", ".liquid", ".j2", ".jinja", ".jinja2", ".hbs", ".ejs", ".erb", ".tmpl", ".astro", ".vue", ".svelte",
    ".js", ".mjs", ".jsx", ".ts", ".mts", ".tsx", ".py", ".yml", ".yaml", ".toml", ".json", ".css", ".scss", ".inc",
)  # fmt: skip
_NOT_SOURCES = frozenset({"node_modules", "site-packages", "__pycache__", "_build", "_sources"})
_INDEXES = ("index", "_index", "readme")
_LARGEST = 2 * 2**20

# What stands where some markup puts a URL. A word in prose that is spelled like a page's name does not.
_TARGET = re.compile(
    r"""\]\(<([^>]+)>|(?:\]\(|\]:\s|::\s*|:(?:doc|download):`|link:|url\(|["'<])\s*([^\s"'<>`()\[\]]+)"""
    r"""|(?<![^\s=(])((?:https?://|\.{0,2}/)[^\s"'<>`()\[\]]*[^\s"'<>`()\[\].,;:])|:\s+(\S+\.\w+)$"""
)
_FENCE = re.compile(r"\s*(```|~~~)")
_ORDER_PREFIX = re.compile(r"^(?:\d+[-_.])+(?=\D)")  # as in 2024-01-31-post.md and 02-setup.md


class Line(NamedTuple):
    file: Path
    number: int


class Sources:
    """Answers only where the line is evident: a wrong one would cost more than none."""

    def __init__(self, root: Path, built: Path, base_path: str) -> None:
        self._root, self._built, self._base_path = root, built.resolve(), base_path
        self._targets = lru_cache(maxsize=256)(_read_targets)

    def in_page(self, built_file: str, href: str) -> list[Line]:
        """The lines that hold the reference in the source of that page."""
        spellings = self._spellings(href)
        for matches in (spellings.__contains__, lambda target: _is_rewritten(target, spellings[-1])):
            found = [
                [Line(file, number) for target, number in self._targets(file) if matches(target)]
                for file in self._sources_of(built_file)
            ]
            if any(found):
                return next(filter(None, found)) if sum(map(bool, found)) == 1 else []
        return []

    def anywhere(self, href: str) -> Line | None:
        """The only line of all that holds it, as that of a template does."""
        for spelling in self._spellings(href):
            if spelling in self._only_lines:
                return self._only_lines[spelling]
        return None

    def _spellings(self, href: str) -> list[str]:
        """As built, then without the base that a generator puts before it."""
        href = unquote(href.strip())
        path = re.sub(r"^https?://[^/]+", "", href) if self._base_path != "/" else href
        if not path.startswith(self._base_path) or path == self._base_path:
            return [href]
        rest = path.removeprefix(self._base_path)
        return [href, f"/{rest}", rest]

    def _sources_of(self, built_file: str) -> list[Path]:
        """The files whose paths end most like the page's."""
        page = _parts(built_file)
        if page:
            scored = [(_shared_end(page, parts), file) for parts, file in self._pages.get(page[-1:], ())]
        else:  # the home page: the highest index
            every = (pair for pairs in self._pages.values() for pair in pairs)
            scored = [(-len(parts), file) for parts, file in every if file.stem.lower() in _INDEXES]
        best = max((score for score, _ in scored), default=0)
        return [file for score, file in scored if score == best]

    @cached_property
    def _files(self) -> list[Path]:
        found = []
        for folder, folders, names in os.walk(self._root):
            folders[:] = sorted(name for name in folders if self._may_hold_sources(Path(folder, name)))
            found += [Path(folder, name) for name in sorted(names) if name.lower().endswith(_PAGES + _TEMPLATES)]
        return found

    def _may_hold_sources(self, folder: Path) -> bool:
        is_hidden = folder.name.startswith(".") and folder.name not in (".vitepress", ".vuepress")
        return not is_hidden and folder.name not in _NOT_SOURCES and folder.resolve() != self._built

    @cached_property
    def _pages(self) -> dict[tuple[str, ...], list[tuple[tuple[str, ...], Path]]]:
        """By the last part of their paths."""
        pages: dict[tuple[str, ...], list[tuple[tuple[str, ...], Path]]] = {}
        for file in self._files:
            if file.suffix.lower() in (*_PAGES, ".css"):
                parts = _parts(file.relative_to(self._root).as_posix())
                pages.setdefault(parts[-1:], []).append((parts, file))
        return pages

    @cached_property
    def _only_lines(self) -> dict[str, Line | None]:
        """None for a target that is on several."""
        lines: dict[str, Line | None] = {}
        for file in self._files:
            for target, number in _read_targets(file):
                if "/" in target or "." in target or "#" in target:
                    line = Line(file, number)
                    lines[target] = line if lines.get(target, line) == line else None
        return lines


def _read_targets(file: Path) -> list[tuple[str, int]]:
    try:
        text = file.read_text("utf-8", "replace") if file.is_file() and file.stat().st_size <= _LARGEST else ""
    except OSError:
        return []
    return [
        (unquote(found[found.lastindex or 0]).replace("&amp;", "&"), number)
        for number, line in _outside_code(text, has_fences=file.suffix in (".md", ".markdown", ".mdx"))
        for found in _TARGET.finditer(line)
    ]


def _outside_code(text: str, *, has_fences: bool) -> Iterator[tuple[int, str]]:
    fence = None
    for number, line in enumerate(text.split("\n"), 1):
        if has_fences and (mark := _FENCE.match(line)) and fence in (None, mark[1]):
            fence = None if fence else mark[1]
        elif not fence:
            yield number, line


def _is_rewritten(target: str, href: str) -> bool:
    """Whether a generator would make that href of the target, as `../setup/#top` of `setup.md#top`."""
    (written, _, fragment), (built, _, built_fragment) = target.partition("#"), href.partition("#")
    if fragment != built_fragment or "://" in written + built:
        return False
    ours, theirs = _parts(written), _parts(built)
    return _shared_end(ours, theirs) == min(len(ours), len(theirs)) and (bool(ours and theirs) or bool(fragment))


def _parts(path: str) -> tuple[str, ...]:
    """Of a page's path, those that a generator keeps."""
    stem, suffix = posixpath.splitext(path.partition("?")[0].lower())
    parts = [part for part in (stem if suffix in _PAGES else stem + suffix).split("/") if part not in ("", ".", "..")]
    if parts and parts[-1] in _INDEXES:
        parts.pop()
    return tuple(_ORDER_PREFIX.sub("", part) for part in parts)


def _shared_end(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
