"""What a static host would answer for each URL, if it published the folder."""

import mimetypes
import os
import re
from email.utils import formatdate
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from sitemapper.inputs.folder.files import INDEX_FILES, Files
from sitemapper.inputs.folder.redirects import RedirectMatch, Redirects
from sitemapper.model import urls
from sitemapper.store.stored_options import StoredOptions

MAX_BYTES = 16 * 2**20  # as DOWNLOAD_MAXSIZE
MAX_UNPARSED_BYTES = 256 * 1024  # of a file that is not parsed, as over HTTP
_PARSED = ("text/html", "application/xhtml+xml", "text/css", "image/svg+xml")
_TYPES = mimetypes.types_map | {
    ".xhtml": "application/xhtml+xml", ".js": "text/javascript", ".mjs": "text/javascript", ".gz": "application/gzip",
    ".webp": "image/webp", ".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf",
}  # fmt: skip
RAW_IN_A_PATH = "/!$&'()*+,;=:@[]|"  # what a browser leaves unescaped
# Analytics, functions, logins and resized images.
_SERVED_BY_THE_HOST = re.compile(r"/(?:_vercel|\.netlify|cdn-cgi|__/firebase|__/auth|\.auth|_next/image)(?:[/?]|$)")
_SLASHES = re.compile("/{2,}")


class FileResponse(NamedTuple):
    status: int
    headers: dict[str, list[str]]
    body: bytes = b""
    is_whole: bool = True  # False where a large file was left unread
    is_rewritten: bool = False  # a rule answered with another URL's file


OPAQUE = FileResponse(200, {"content-type": ["application/octet-stream"]})  # it works, and nothing in it is read


class StaticHost:
    repository: Path | None = None  # where links from the root start, if not at the folder

    def __init__(self, root: Path, base_url: str, *, clean_urls: bool = False) -> None:
        self.files, self.base_url, self.clean_urls = Files(root), base_url, clean_urls
        self.origin, self.base_path = urls.origin(base_url), urls.local_part(base_url)
        self._host = tuple(f"{scheme}{urls.authority(base_url)}/" for scheme in urls.WEB_SCHEMES)
        rules = self.files.read("_redirects") if self.files.is_file("_redirects") else b""
        self.redirects = Redirects(rules.decode("utf-8-sig", "replace"), base_url)

    @staticmethod
    def of(options: StoredOptions) -> "StaticHost":
        """Version 1 kept no base URL, and served a folder at the root."""
        assert options.folder
        root, base_url = Path(options.folder), options.base_url or options.start
        if options.markdown:
            from sitemapper.inputs.markdown.host import MarkdownHost

            return MarkdownHost(root, base_url, options.start)
        return StaticHost(root, base_url, clean_urls=bool(options.clean_urls))

    def url_of(self, name: str) -> str:
        folder, slash, last = name.rpartition("/")
        if last in INDEX_FILES and self.files.index_of(folder + slash) == name:
            name = folder + slash
        elif self.clean_urls and name.endswith(".html") and self._find(name.removesuffix(".html")) == name:
            name = name.removesuffix(".html")
        return self.base_url + quote(os.fsencode(name), RAW_IN_A_PATH)

    def file_of(self, url: str) -> str | None:
        name = self.name_of(url)
        return None if name is None else self._find(name)

    def served_href(self, name: str, href: str) -> str:
        """What a visitor gets for an href that is written in that file."""
        return urls.trim(href)

    def withholds(self, url: str) -> bool:
        """Whether its file is there, but is not published."""
        return False

    def is_outside(self, url: str) -> bool:
        """Markdown may link to the rest of its repository."""
        return (self.name_of(url) or "").startswith("../")

    def owns(self, url: str) -> bool:
        """Whether the folder, and not the network, answers for the URL."""
        return self.name_of(url) is not None or self.forgot_base(url)

    def forgot_base(self, url: str) -> bool:
        """Whether the URL leaves the base path, though the folder has that path under the base."""
        if not url.startswith(self._host) or self.name_of(url) is not None:
            return False
        name = self.name_of(self.base_url + urls.local_part(url)[1:]) or ""
        return bool(self._find(name) or self.files.index_of(f"{name}/"))

    def answer(self, url: str, *, whole: bool = False, max_bytes: int = MAX_BYTES) -> FileResponse:
        """Only what gets parsed is read when it is large, unless `whole` asks for it."""
        if (name := self.name_of(url)) is None:
            return FileResponse(404, {})
        path, mark, query = urls.local_part(url).partition("#")[0].partition("?")
        if not url.startswith(self.origin):
            return _redirect(301, self.origin + path + mark + query)
        file = self._find(name)
        if not file and _SERVED_BY_THE_HOST.match(path):
            return OPAQUE
        needs_slash = f"{path}/" == self.base_path or (not file and self.files.index_of(f"{name}/") is not None)
        if rule := self.redirects.match(path, query, file_exists=bool(file or needs_slash)):
            return self._obey(rule, whole, max_bytes)
        if needs_slash:
            return _redirect(301, f"{self.origin}{path}/{mark}{query}")
        if not file:
            return FileResponse(404, {})
        # These would give one file URLs without end.
        if (plain := self.files.without_loops(file)) != file or "//" in path:
            return _redirect(301, self.url_of(plain) + mark + query)
        return self._send(file, whole, max_bytes)

    def hint(self, url: str) -> str | None:
        """Why a URL that has no file may have been meant to."""
        if self.forgot_base(url):
            return f"it lacks the base path {self.base_path}"
        if not (name := self.name_of(url)):
            return None
        if not self.clean_urls and self.files.is_file(f"{name}.html"):
            return "--clean-urls would find its .html file"
        for wanted in (name, f"{name}.html") if self.clean_urls else (name,):
            if (other := self.files.in_any_case(wanted)) and other.rstrip("/") != wanted.rstrip("/"):
                return f"the folder spells it {other}"
        return None

    def name_of(self, url: str) -> str | None:
        """The URL's path from the base, decoded. None if it is not under the base."""
        if not url.startswith(self._host):
            return None
        path = urls.without_query(urls.local_part(url))
        if not f"{path}/".startswith(self.base_path):
            return None
        name = path[len(self.base_path) :]
        name = os.fsdecode(unquote_to_bytes(name)) if "%" in name else name
        return _SLASHES.sub("/", name).lstrip("/")

    def _find(self, name: str) -> str | None:
        if not name or name.endswith("/"):
            return self.files.index_of(name)
        if self.files.is_file(name):
            return name
        return f"{name}.html" if self.clean_urls and self.files.is_file(f"{name}.html") else None

    def _obey(self, rule: RedirectMatch, whole: bool, max_bytes: int) -> FileResponse:
        target = urls.Resolver(self.base_url).resolve(rule.to) or rule.to
        if 300 <= rule.status < 400:
            return _redirect(rule.status, target)
        if rule.status >= 400:
            return FileResponse(rule.status, {})
        if (name := self.name_of(target)) is None:  # the host would fetch it from elsewhere
            return OPAQUE._replace(status=rule.status)
        file = self._find(name) or self._find(f"{name}/") or self._find(f"{name}.html")
        if not file and _SERVED_BY_THE_HOST.match(urls.local_part(target)):
            return OPAQUE
        return self._send(file, whole, max_bytes)._replace(is_rewritten=True) if file else FileResponse(404, {})

    def _send(self, file: str, whole: bool, max_bytes: int) -> FileResponse:
        status = self.files.stat(file)
        media_type = _TYPES.get(file[file.rfind(".") :].lower(), "application/octet-stream")
        headers = {
            "content-type": [media_type],
            "content-length": [str(status.st_size)],
            "last-modified": [formatdate(status.st_mtime, usegmt=True)],
        }
        if status.st_size > (max_bytes if whole or media_type in _PARSED else MAX_UNPARSED_BYTES):
            return FileResponse(200, headers, is_whole=False)
        return FileResponse(200, headers, self.files.read(file))


def _redirect(status: int, to: str) -> FileResponse:
    return FileResponse(status, {"location": [to]})
