"""The site's content as Markdown: a zip of pages, or JSON Lines of their sections."""

import hashlib
import json
import re
import unicodedata
import zipfile
from abc import abstractmethod
from urllib.parse import unquote

from sitemapper.exporters.base import MapExporter, Record
from sitemapper.model import urls
from sitemapper.model.facts import HTML_TYPES
from sitemapper.model.text import printable

MAX_NAME_BYTES = 100
MAX_FOLDERS = 8  # so that a whole path is within what file systems take
_FRONT_MATTER = ("url", "title", "indexability")
_UNSAFE = re.compile(r'[\\/:*?"<>|\ufffd]|^[. ]|[. ]$')
_DEVICE = re.compile(
    r"(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(?:\.|$)", re.IGNORECASE
)  # on Windows
_PAGE_SUFFIX = re.compile(r"\.(?:x?html?|md)$", re.IGNORECASE)


def is_html_page(record: Record) -> bool:
    is_page = (record["kind"], record["outcome"], record["status"]) == ("page", "ok", 200)
    return is_page and record["content_type"] in HTML_TYPES


class _ContentExporter(MapExporter):
    """Writes each text once: under the URL of an indexable page, where one has it."""

    def start_exporting(self) -> None:
        self._written: set[bytes | str] = set()
        self._waiting: list[Record] = []

    def add(self, record: Record) -> None:
        if is_html_page(record):
            page = {name: record[name] for name in (*_FRONT_MATTER, "duplicate_of")}
            if page["indexability"] == "indexable":
                self.write_page(page)
            else:
                self._waiting.append(page)

    def finish(self) -> None:
        for page in self._waiting:
            self.write_page(page)

    @abstractmethod
    def write_page(self, page: Record) -> None: ...

    def is_new(self, page: Record, markdown: str) -> bool:
        """Copies at different URLs differ in where their relative links lead, so a text is compared without those."""
        text = re.sub(r"(?<!!)(\[[^\[\]]*\])\(https?:[^\s()]*\)", r"\1", markdown)
        names = {page["duplicate_of"] or page["url"], hashlib.sha256((text or page["url"]).encode()).digest()[:16]}
        is_new = self._written.isdisjoint(names)
        self._written |= names
        return is_new


class MarkdownExporter(_ContentExporter):
    """A zip with a file for each page, in the site's folders. Another host's pages are in a folder of its name."""

    def start_exporting(self) -> None:
        super().start_exporting()
        self._zip: zipfile.ZipFile | None = None
        self._origin: str | None = None
        self._paths = _UniquePaths()

    def write_page(self, page: Record) -> None:
        markdown = self.context.result().content.markdown(page["url"])
        if markdown is None or not self.is_new(page, markdown):
            return
        origin = urls.origin(page["url"])
        self._origin = self._origin or origin
        names = [urls.authority(origin)] * (origin != self._origin) + _names(page["url"])
        # A JSON string is a YAML string.
        values = {name: page[name] and printable(page[name]) for name in _FRONT_MATTER}
        fields = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items())
        entry = zipfile.ZipInfo(self._paths.claim(names, page["url"]))  # undated, so that equal sites give equal files
        entry.external_attr = 0o644 << 16
        self._archive().writestr(entry, f"---\n{fields}---\n\n{markdown}", zipfile.ZIP_DEFLATED)

    def finish(self) -> None:
        super().finish()
        self._archive().close()

    def _archive(self) -> zipfile.ZipFile:
        self._zip = self._zip or zipfile.ZipFile(self.file, "w")
        return self._zip


class ChunksExporter(_ContentExporter):
    """A line of JSON for each section of each page."""

    def write_page(self, page: Record) -> None:
        sections = self.context.result().content.sections(page["url"]) or []
        if self.is_new(page, "\n".join(section.text for section in sections)):
            for each in sections:
                row = {
                    "id": each.id,
                    "url": each.url,
                    "title": page["title"],
                    "headings": each.headings,
                    "text": each.text,
                }
                # Some readers of lines also break at these, which JSON allows unescaped.
                line = json.dumps(row, ensure_ascii=False)
                self.write(re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def _names(url: str) -> list[str]:
    """Its folders and its file's stem."""
    path, *query = re.split("[?#]", urls.local_part(url), maxsplit=1)
    *folders, name = path.split("/")
    stem = _PAGE_SUFFIX.sub("", name) or "index"
    folders = [folder for folder in folders if folder]
    return [*folders[:MAX_FOLDERS], "-".join(filter(None, [*folders[MAX_FOLDERS:], stem, *query]))]


def _safe(name: str) -> str:
    name = printable(unicodedata.normalize("NFC", unquote(name)))
    name = _UNSAFE.sub("_", name.encode()[:MAX_NAME_BYTES].decode(errors="ignore"))
    return f"_{name}" if _DEVICE.match(name) else name


class _UniquePaths:
    """Paths that stay apart on a file system that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, names: list[str], url: str) -> str:
        *folders, stem = map(_safe, names)
        # Only files end in .md, so none has a folder's name.
        path = "/".join([*(f"{name}_" if name.lower().endswith(".md") else name for name in folders), stem])
        while path.casefold() in self._taken:
            path += f"-{hashlib.sha256(url.encode()).hexdigest()[:8]}"
        self._taken.add(path.casefold())
        return f"{path}.md"
