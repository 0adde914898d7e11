import logging
import shutil
import tempfile
from typing import IO
from urllib.parse import quote
from xml.sax.saxutils import escape

from sitemapper import urls
from sitemapper.errors import CrawlError
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.facts import HTML_TYPES
from sitemapper.output import OutputFile

logger = logging.getLogger(__name__)

MOST_URLS = 50_000
MOST_BYTES = 50_000_000
_LONGEST_LOC, _SHORTEST_LOC = 2048, 12  # the schema's bounds
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<{} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
_FRAME_BYTES = 200


class SitemapExporter(MapExporter):
    """sitemaps.org XML. Past the protocol's limits the file is an index, with its parts beside it."""

    def start_exporting(self) -> None:
        self._parts: list[IO[bytes]] = []
        self._count = 0
        self._origin = ""

    def add(self, record: Record) -> None:
        location = _as_uri(record["url"])
        if not self._belongs(record) or not _SHORTEST_LOC <= len(location) <= _LONGEST_LOC:
            return
        self._origin = self._origin or urls.origin(location)
        modified = f"<lastmod>{record['last_modified']}</lastmod>" if record["last_modified"] else ""
        entry = f"<url><loc>{escape(location)}</loc>{modified}</url>\n".encode()
        full = self._parts and self._parts[-1].tell() + len(entry) + _FRAME_BYTES > MOST_BYTES
        if not self._parts or full or self._count == MOST_URLS:
            self._parts.append(tempfile.TemporaryFile())  # noqa: SIM115
            self._count = 0
        self._parts[-1].write(entry)
        self._count += 1

    def finish(self) -> None:
        if not self._parts:
            logger.warning("No page is indexable, so the sitemap is empty")
        if len(self._parts) <= 1:
            _write_urlset(self.file, self._parts)
            return
        if not isinstance(self.file, OutputFile) or not self.file.path:
            raise CrawlError("this sitemap needs several files, so it must go to a plain local file")
        self.write(_HEAD.format("sitemapindex"))
        for number, part in enumerate(self._parts, 1):
            name = f"{self.file.path.stem}-{number}.xml"
            _write_urlset(self.file.companion(name), [part])
            self.write(f"<sitemap><loc>{escape(self._origin)}/{quote(name)}</loc></sitemap>\n")
        self.write("</sitemapindex>\n")

    def _belongs(self, record: Record) -> bool:
        if (record["kind"], record["outcome"], record["status"]) != ("page", "ok", 200) or record["noindex"]:
            return False
        if record["content_type"] not in HTML_TYPES or record["canonical"] not in (None, record["url"]):
            return False
        # A copy that the group names as canonical is the original, whichever came first in the map.
        return not record["duplicate_of"] or (record["canonical"] == record["url"] and self._first_defers(record))

    def _first_defers(self, record: Record) -> bool:
        first = self.context.site_map().page(record["duplicate_of"])
        return first is not None and first.record.canonical == record["url"]


def _as_uri(url: str) -> str:
    """The URL standard lets through characters, such as | and [, that the schema's anyURI does not."""
    path = urls.STRAY_PERCENT.sub("%25", urls.local_part(url))
    return urls.origin(url) + quote(path, safe="%/?#:@!$&'()*+,;=")


def _write_urlset(file: IO[bytes], parts: list[IO[bytes]]) -> None:
    file.write(_HEAD.format("urlset").encode())
    for part in parts:
        with part:
            part.seek(0)
            shutil.copyfileobj(part, file)
    file.write(b"</urlset>\n")
