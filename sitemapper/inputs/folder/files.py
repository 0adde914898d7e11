"""The files of a folder. Names are looked up in listings, so no path can leave it, and case always counts."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from sitemapper.model.errors import CrawlError

INDEX_FILES = ("index.html", "index.htm")
MAX_DEPTH = 128  # folders; a link may name thousands, and each is a level of recursion
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")


class Files:
    """A name is a path from the folder, with slashes. A folder's name ends in one, and the root's is empty."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listing = lru_cache(maxsize=4096)(self._list)
        self._by_lower_case = lru_cache(maxsize=4096)(lambda folder: {n.lower(): n for n in self._listing(folder)})
        self._identity = lru_cache(maxsize=4096)(self._identify)

    def is_file(self, name: str) -> bool:
        folder, last = _split(name)
        return self._listing(folder).get(last) is False

    def is_folder(self, name: str) -> bool:
        """`name` is given without its closing slash."""
        folder, last = _split(name)
        return self._listing(folder).get(last) is True

    def index_of(self, folder: str) -> str | None:
        return next((folder + name for name in INDEX_FILES if self.is_file(folder + name)), None)

    def in_any_case(self, name: str) -> str | None:
        """The name as the disk spells it."""
        found = ""
        for part in name.split("/"):
            listing = self._listing(found)
            match = part if part in listing else self._by_lower_case(found).get(part.lower())
            if match is None:
                return None if part else found
            found += f"{match}/" if listing[match] else match
        return found

    def without_loops(self, name: str) -> str:
        """The shortest name of an existing file that a symbolic link reaches by leading back up."""
        *parts, last = name.split("/")
        folders = {self._identity(""): ""}
        folder = ""
        for part in parts:
            deeper = f"{folder}{part}/"
            folder = folders.setdefault(self._identity(deeper), deeper)
        return folder + last

    def walk(self, folder: str = "", above: tuple[tuple[int, int], ...] = ()) -> Iterator[str]:
        """Every file, in a fixed order, with a folder's own files before its subfolders."""
        if (identity := self._identity(folder)) in above:
            return
        entries = sorted(self._listing(folder).items())
        yield from (folder + name for name, is_folder in entries if not is_folder)
        for name, is_folder in entries:
            if is_folder and name not in (".git", ".."):
                yield from self.walk(f"{folder}{name}/", (*above, identity))

    def read(self, name: str, max_bytes: int = -1) -> bytes:
        try:
            with open(f"{self.root}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.read(max_bytes)
        except OSError as error:
            raise self._unreadable(name, error) from None

    def stat(self, name: str) -> os.stat_result:
        try:
            return os.stat(f"{self.root}/{name}")  # noqa: PTH116  a Path costs more than the call
        except OSError as error:
            raise self._unreadable(name, error) from None

    def _list(self, folder: str) -> dict[str, bool]:
        """Each entry, and whether it is a folder. Empty for what is no folder."""
        if folder and (folder.count("/") > MAX_DEPTH or not self.is_folder(folder[:-1])):
            return {}
        try:
            with os.scandir(f"{self.root}/{folder}") as entries:
                return {entry.name: kind for entry in entries if (kind := _is_folder(entry)) is not None}
        except OSError as error:
            raise self._unreadable(folder, error) from None

    def _identify(self, folder: str) -> tuple[int, int]:
        status = self.stat(folder)
        return status.st_dev, status.st_ino

    def _unreadable(self, name: str, error: OSError) -> CrawlError:
        return CrawlError(f"{self.root / name}: cannot read it: {error.strerror}")


def is_html(name: str) -> bool:
    return name.lower().endswith(_HTML_SUFFIXES)


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def _split(name: str) -> tuple[str, str]:
    cut = name.rfind("/") + 1
    return name[:cut], name[cut:]


def _is_folder(entry: os.DirEntry[str]) -> bool | None:
    """None for what no host serves: a pipe, a device, or a symbolic link that leads nowhere."""
    try:
        return True if entry.is_dir() else False if entry.is_file() else None
    except OSError:
        return None
