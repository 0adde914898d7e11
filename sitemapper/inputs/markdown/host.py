"""What GitHub would show for each path of a folder."""

import os
import posixpath
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from pathlib import Path
from urllib.parse import quote, unquote

from sitemapper.inputs.folder.base_url import NOWHERE
from sitemapper.inputs.folder.files import MAX_DEPTH, Files, is_markdown
from sitemapper.inputs.folder.host import MAX_BYTES, OPAQUE, RAW_IN_A_PATH, FileResponse, StaticHost
from sitemapper.inputs.markdown.page import as_id, to_html
from sitemapper.inputs.sources.git import ignored_in, repository_of
from sitemapper.inputs.sources.tree import is_relative, path_of

_UP = "..%2F"  # a step out of the folder, which `../` cannot be in a URL from its root
_HTML = {"content-type": ["text/html; charset=utf-8"]}
_READMES = ("README.md", "readme.md", "Readme.md", "README.markdown")


class RepositoryFiles(Files):
    """Less those that git ignores. A name may begin with `../`, since links lead to the rest of the repository."""

    def __init__(self, root: Path, named: str | None) -> None:
        super().__init__(root)
        self._named = named  # by the user, who wants it read even if git ignores it
        repository = repository_of(root)
        self._top = "../" * len(root.relative_to(repository).parts) if repository else None

    @cached_property
    def _ignored(self) -> set[str]:
        return ignored_in(self.root) - {self._named}

    def is_ignored(self, name: str) -> bool:
        return any(path in self._ignored for path in accumulate(name.split("/")[:MAX_DEPTH], posixpath.join))

    def _list(self, folder: str) -> dict[str, bool]:
        entries = {name: kind for name, kind in super()._list(folder).items() if folder + name not in self._ignored}
        if folder == self._top:
            return entries  # what is beside the repository is not on GitHub
        return entries if folder.replace("../", "") else entries | {"..": True}


class MarkdownHost(StaticHost):
    """Only the files being checked show their links. The others show their headings, for the links to those."""

    files: RepositoryFiles

    def __init__(self, root: Path, base_url: str, start: str) -> None:
        super().__init__(root, base_url)
        self._only = self.name_of(start) or None
        self.files = RepositoryFiles(root, self._only)
        self.repository = repository_of(root)
        self._is_linked = lru_cache(maxsize=4096)(self._is_or_is_in_a_link)
        self._address = lru_cache(maxsize=8192)(self._served_address)

    def url_of(self, name: str) -> str:
        return self.base_url + quote(os.fsencode(name), RAW_IN_A_PATH).replace("../", _UP)

    def forgot_base(self, url: str) -> bool:
        return False

    def withholds(self, url: str) -> bool:
        return self.files.is_ignored(self.name_of(url) or "")

    def hint(self, url: str) -> str | None:
        return "git ignores it" if self.withholds(url) else super().hint(url)

    def answer(self, url: str, *, whole: bool = False, max_bytes: int = MAX_BYTES) -> FileResponse:
        name = self.name_of(url)
        if name is None or not ((file := self._find(name)) or not name or self.files.is_folder(name.rstrip("/"))):
            return FileResponse(404, {})
        if not file or not is_markdown(file) or "plain=1" in url.partition("?")[2]:
            return OPAQUE if name else FileResponse(200, _HTML, to_html(b"", str))
        if self.files.stat(file).st_size > max_bytes:
            return FileResponse(200, _HTML, is_whole=False)
        is_checked = file == name and "?" not in url and self._is_checked(name)
        data = self.files.read(file)
        page = (
            to_html(data, partial(self.served_href, name), name.count("/"))
            if is_checked
            else to_html(data, lambda _: "")
        )
        # A folder and its README, or two files with one text, would otherwise be reported as duplicate content.
        return FileResponse(200, _HTML, page + f"<!--{quote(url)}-->".encode())

    def served_href(self, name: str, href: str) -> str:
        """An href of that file, as it must be spelled to lead where it does on GitHub. Empty if that cannot be told."""
        href = href.strip()
        if href.startswith("//") or not (is_relative(href) or href.startswith("/")):
            return "" if f"{href}/".partition("//")[2].startswith(NOWHERE.partition("//")[2]) else href
        address, mark, fragment = href.partition("#")
        served = self._address(posixpath.dirname(name), address) if address else ""
        return "" if served is None else served + mark + as_id(unquote(fragment))

    def _is_checked(self, name: str) -> bool:
        """The links of a file that a symbolic link leads to are relative to its real place."""
        if self._only:
            return name == self._only
        return not name.startswith("../") and not self._is_linked(name)

    def _is_or_is_in_a_link(self, name: str) -> bool:
        folder = posixpath.dirname(name)
        return os.path.islink(f"{self.files.root}/{name}") or bool(folder and self._is_linked(folder))  # noqa: PTH114

    def _served_address(self, folder: str, address: str) -> str | None:
        path = path_of(address)
        if not path.startswith("/") and not posixpath.normpath(f"{folder or '.'}/{path}").startswith(".."):
            return address
        file = Path(
            os.path.normpath(self.files.root / (path.lstrip("/") if path.startswith("/") else Path(folder, path)))
        )
        if path.startswith("/") and self.repository and not os.path.lexists(file):
            from_top = Path(os.path.normpath(self.repository / path.lstrip("/")))
            file = from_top if from_top.is_relative_to(self.files.root) or os.path.lexists(from_top) else file
        if self.repository and not file.is_relative_to(self.repository):
            # ../../issues is a page of GitHub's own, and ../dev/a.md is in a branch. The name of a file is neither.
            rest = posixpath.normpath(f"/{path}")[1:]
            if not (os.path.isfile(self.repository / rest) or (is_markdown(rest) and "/" not in rest)):  # noqa: PTH113
                return None
        name = os.path.relpath(file, self.files.root).replace(os.sep, "/")
        name = "" if name == "." else name + "/" * (path.endswith("/") or name.endswith(".."))
        return self.url_of(name).removeprefix(self.origin) + "".join(address.partition("?")[1:])

    def _find(self, name: str) -> str | None:
        if self.files.is_file(name):
            return name
        folder = f"{name.rstrip('/')}/" if name else ""
        return next((folder + readme for readme in _READMES if self.files.is_file(folder + readme)), None)
