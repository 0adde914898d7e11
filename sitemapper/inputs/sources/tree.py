"""Which source each built file comes from, and which of its links became an href."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sitemapper.inputs.folder.files import MARKDOWN_SUFFIXES, is_markdown
from sitemapper.inputs.sources.links import LinkedFile, WrittenLink
from sitemapper.inputs.sources.markup import Syntax

PAGE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".qmd", ".rst", ".adoc", ".html", ".htm")
INDEXES = ("index", "_index", "readme")
MAX_BYTES = 16 * 2**20
MAX_EQUAL_SOURCES = 8  # of one page; among more, its own cannot be told
_PAGES = (*PAGE_SUFFIXES, ".txt", ".ipynb")
_TEMPLATES = (
    ".njk", ".liquid", ".j2", ".jinja", ".jinja2", ".hbs", ".ejs", ".erb", ".tmpl", ".astro", ".vue", ".svelte",
    ".js", ".mjs", ".jsx", ".ts", ".mts", ".tsx", ".py", ".yml", ".yaml", ".toml", ".json", ".css", ".scss", ".inc",
    ".twig", ".php", ".gohtml", ".mustache",
)  # fmt: skip
_NOT_SOURCES = frozenset({"node_modules", "site-packages", "__pycache__", "_build", "_sources"})
# A generator's configuration, which is among its sources or beside their folder.
_CONFIGS_WITHIN = (
    "conf.py",
    ".vitepress",
    ".vuepress",
    "_config.yml",
    "_quarto.yml",
    ".eleventy.js",
    "eleventy.config.js",
)
_CONFIGS_BESIDE = (
    "mkdocs.yml", "mkdocs.yaml", "book.toml", "hugo.toml", "hugo.yaml", "config.toml", "docusaurus.config.js",
    "docusaurus.config.ts", "astro.config.mjs",
)  # fmt: skip
_ORDER_PREFIX = re.compile(r"^(?:\d+[-_.])+(?=\D)")  # as in 2024-01-31-post.md and 02-setup.md
_NOT_RELATIVE = re.compile(r"/|[a-z][a-z0-9+.-]*:", re.IGNORECASE)

Parts = tuple[str, ...]


def parts_of(path: str | Path, suffixes: Collection[str] = _PAGES) -> Parts:
    """Of a page's path, those that a generator keeps."""
    stem, suffix = posixpath.splitext(str(path).replace(os.sep, "/").lower())
    parts = [part for part in (stem if suffix in suffixes else stem + suffix).split("/") if part not in ("", ".", "..")]
    if parts and parts[-1] in INDEXES:
        parts.pop()
    return tuple(_ORDER_PREFIX.sub("", part) for part in parts)


def path_of(href: str) -> str:
    return unquote(href.partition("#")[0].partition("?")[0])


def is_relative(href: str) -> bool:
    return not _NOT_RELATIVE.match(href)


@lru_cache(maxsize=1024)
def is_for_a_generator(folder: Path) -> bool:
    """Whether it lies below a generator's configuration, within one repository."""
    if any(os.path.lexists(folder / name) for name in _CONFIGS_WITHIN):
        return True
    if os.path.lexists(folder / ".git") or folder == folder.parent:
        return False
    return any(os.path.lexists(folder.parent / name) for name in _CONFIGS_BESIDE) or is_for_a_generator(folder.parent)


class Origin(NamedTuple):
    """A built file's source. The sources under `root` become the files under `prefix`."""

    file: Path
    root: Parts
    prefix: Parts
    is_mirrored: bool = True  # one path ends with the whole of the other, and not only with its name

    def source_parts(self, built: str) -> Parts | None:
        """Of the source that another built file would have."""
        parts = parts_of(built)
        return self.root + parts[len(self.prefix) :] if parts[: len(self.prefix)] == self.prefix else None


class Sources:
    def __init__(self, roots: Sequence[Path], built: Path) -> None:
        self.roots, self._built = [root.resolve() for root in roots], built.resolve()
        self._links_in = lru_cache(maxsize=256)(_index_links)
        self._shared: dict[str, list[WrittenLink]] = {}

    def origins(self, built: str) -> list[Origin]:
        """The files whose paths end most like the built one's, and of those the highest."""
        parts = parts_of(built)
        ends = (parts[start:] for start in range(len(parts) or 1))
        shared = next((end for end in ends if end in self._by_end), None)
        if shared is None or len(self._by_end[shared][1]) > MAX_EQUAL_SOURCES:
            return []
        depth, files = self._by_end[shared]
        prefix = parts[: len(parts) - len(shared)]
        return [Origin(file, parts_of(file)[: -len(shared) or None], prefix, not (prefix and depth)) for file in files]

    def file_of(self, built: str, seen_from: Origin | None = None) -> Path | None:
        files = self._by_parts.get(seen_from.source_parts(built) or (), []) if seen_from else []
        files = files or [origin.file for origin in self.origins(built)]
        return files[0] if len(files) == 1 else None

    def written_as(self, origin: Origin, href: str) -> list[WrittenLink]:
        return self._links_in(origin.file).get(unquote(href), [])

    def leading_to(self, origin: Origin, built: str, fragment: str) -> list[WrittenLink]:
        """The links that a generator would rewrite to lead there, as `setup.md#top` to `../setup/#top`."""
        source = self.file_of(built, origin)
        paths = dict.fromkeys([origin.source_parts(built), source and parts_of(source), ("/", *parts_of(built))])
        return [link for parts in paths for link in self._links_in(origin.file).get((parts, unquote(fragment)), ())]

    def named_like(self, origin: Origin, built: str, fragment: str) -> list[WrittenLink]:
        return self._links_in(origin.file).get(("name", parts_of(built)[-1:], unquote(fragment)), [])

    def anywhere(self, href: str) -> list[WrittenLink]:
        return self._by_href.get(unquote(href), [])

    def shared(self, links: list[WrittenLink]) -> list[WrittenLink]:
        """Of those that `anywhere` found, the ones that may be on any page: a template's, or an only one."""
        if (href := unquote(links[0].href)) not in self._shared:
            editable = [link for link in links if link.is_editable]
            in_templates = [
                link for link in editable if not is_markdown(link.file.path.name) and link.file.path.suffix != ".rst"
            ]
            found = editable if len(links) == 1 else in_templates
            self._shared[href] = found if len(found) <= MAX_EQUAL_SOURCES else []
        return self._shared[href]

    @cached_property
    def links_to_files(self) -> bool:
        """Whether the authors write `setup.md`, for the generator to resolve, more than they write a page's URL."""
        paths = [
            path_of(link.href)
            for links in self._by_href.values()
            for link in links
            if link.span.syntax is Syntax.MARKDOWN and link.span.is_link and ":" not in link.href
        ]
        pages = [path for path in paths if path and posixpath.splitext(path)[1] in ("", *PAGE_SUFFIXES)]
        return 2 * sum(map(is_markdown, pages)) >= len(pages)

    @cached_property
    def _files(self) -> dict[Path, Parts]:
        """Each with its path from its root."""
        return {file: parts_of(file.relative_to(root)) for root in self.roots for file in self._walk(root)}

    def _walk(self, root: Path) -> Iterator[Path]:
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if self._may_hold_sources(Path(folder, name)))
            yield from (Path(folder, name) for name in sorted(names))

    def _may_hold_sources(self, folder: Path) -> bool:
        is_hidden = folder.name.startswith(".") and folder.name not in (".vitepress", ".vuepress")
        return not is_hidden and folder.name not in _NOT_SOURCES and folder.resolve() != self._built

    @cached_property
    def _by_end(self) -> dict[Parts, tuple[int, list[Path]]]:
        """For each end of a path, the highest files that have it, and how many folders come before it in them."""
        found: dict[Parts, tuple[int, list[Path]]] = {}
        for file, parts in self._files.items():
            is_index = file.stem.lower() in INDEXES and file.suffix.lower() in _PAGES  # so perhaps the home page
            for depth in range(len(parts) + is_index):
                if parts[depth:] not in found or depth < found[parts[depth:]][0]:
                    found[parts[depth:]] = depth, []
                if depth == found[parts[depth:]][0]:
                    found[parts[depth:]][1].append(file)
        return found

    @cached_property
    def _by_parts(self) -> dict[Parts, list[Path]]:
        found = defaultdict(list)
        for file in self._files:
            found[parts_of(file)].append(file)
        return found

    @cached_property
    def _by_href(self) -> dict[str, list[WrittenLink]]:
        found = defaultdict(list)
        for file in self._files:
            for link in _read_links(file):
                if "/" in link.href or "." in link.href or "#" in link.href:
                    found[unquote(link.href)].append(link)
        return found


def _read_links(file: Path) -> list[WrittenLink]:
    try:
        is_text = file.name.lower().endswith(_PAGES + _TEMPLATES) and file.is_file()
        return LinkedFile(file, file.read_bytes(), is_source=True).links if is_text and _is_small(file) else []
    except OSError:
        return []


def _is_small(file: Path) -> bool:
    return file.stat().st_size <= MAX_BYTES


def _index_links(file: Path) -> dict[object, list[WrittenLink]]:
    """By how each is written, by where it leads, and by the name that it ends in."""
    index: dict[object, list[WrittenLink]] = defaultdict(list)
    for link in _read_links(file):
        path, fragment = path_of(link.href), unquote(link.href.partition("#")[2])
        index[unquote(link.href)].append(link)
        if ":" not in path and not path.startswith("//") and (path or fragment):
            whole = os.path.normpath(file.parent / path) if path else file
            parts = ("/", *parts_of(path)) if path.startswith("/") else parts_of(whole)
            index[parts, fragment].append(link)
            index["name", parts[-1:], fragment].append(link)
    return index
