import logging
import re
import shutil
import tempfile
from collections import defaultdict
from typing import IO
from urllib.parse import quote
from xml.sax.saxutils import escape

from sitemapper.exporters.base import MapExporter, Record
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError
from sitemapper.model.facts import HTML_TYPES
from sitemapper.store.publisher import OutputFile

logger = logging.getLogger(__name__)

MAX_URLS = 50_000
MAX_BYTES = 50_000_000
MAX_LOC_LENGTH, MIN_LOC_LENGTH = 2048, 12  # the schema's bounds
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<{} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
_FRAME_BYTES = 200


class _Entries:
    """One origin's, in parts that each keep within the protocol's limits."""

    def __init__(self) -> None:
        self.parts: list[IO[bytes]] = []
        self._in_last_part = 0

    def add(self, entry: bytes) -> None:
        full = self.parts and self.parts[-1].tell() + len(entry) + _FRAME_BYTES > MAX_BYTES
        if not self.parts or full or self._in_last_part == MAX_URLS:
            self.parts.append(tempfile.TemporaryFile())  # noqa: SIM115
            self._in_last_part = 0
        self.parts[-1].write(entry)
        self._in_last_part += 1


class SitemapExporter(MapExporter):
    """sitemaps.org XML. Past the protocol's limits the file is an index, with its parts beside it.

    A sitemap may list only one origin: here, that where the start URL ends up. Each other gets a file of its own.
    """

    def start_exporting(self) -> None:
        self._by_origin: dict[str, _Entries] = defaultdict(_Entries)
        self._listed_bodies: set[str] = set()  # each by the first URL that has it

    def add(self, record: Record) -> None:
        location = _as_uri(record["url"])
        if self._belongs(record) and MIN_LOC_LENGTH <= len(location) <= MAX_LOC_LENGTH:
            modified = f"<lastmod>{record['last_modified']}</lastmod>" if record["last_modified"] else ""
            self._by_origin[urls.origin(location)].add(f"<url><loc>{escape(location)}</loc>{modified}</url>\n".encode())

    def finish(self) -> None:
        if not self._by_origin:
            logger.warning("No page is indexable, so the sitemap is empty")
            _write_urlset(self.file, [])
            return
        main = self._main_origin()
        self._write(self.file, main, self._by_origin.pop(main).parts)
        for origin, entries in self._by_origin.items():
            if isinstance(self.file, OutputFile) and self.file.path:
                name = f"{self.file.path.stem}-{re.sub(r'[^a-z0-9.-]+', '-', origin)}.xml"
                self._write(self.file.companion(name), origin, entries.parts)
                logger.warning("A sitemap lists one origin only, so the pages of %s are in %s", origin, name)
            else:
                for part in entries.parts:
                    part.close()
                logger.warning("A sitemap lists one origin only, so the pages of %s are left out of it", origin)

    def _main_origin(self) -> str:
        first, *others = self._by_origin
        hops = self.context.result().run.start_hops() if others else []
        return landed if hops and (landed := urls.origin(hops[-1].url)) in self._by_origin else first

    def _write(self, file: IO[bytes], origin: str, parts: list[IO[bytes]]) -> None:
        if len(parts) == 1:
            _write_urlset(file, parts)
            return
        if not (isinstance(self.file, OutputFile) and isinstance(file, OutputFile) and file.path):
            raise CrawlError("this sitemap needs several files, so it must go to a plain local file")
        file.write(_HEAD.format("sitemapindex").encode())
        for number, part in enumerate(parts, 1):
            name = f"{file.path.stem}-{number}.xml"
            _write_urlset(self.file.companion(name), [part])
            file.write(f"<sitemap><loc>{escape(origin)}/{quote(name)}</loc></sitemap>\n".encode())
        file.write(b"</sitemapindex>\n")

    def _belongs(self, record: Record) -> bool:
        if (record["kind"], record["outcome"], record["status"]) != ("page", "ok", 200) or record["noindex"]:
            return False
        if record["content_type"] not in HTML_TYPES or record["canonical"] not in (None, record["url"]):
            return False
        if record["indexability"] == "robots":
            return False
        # Of pages with one body, the first that may be shown is listed.
        first = record["duplicate_of"] or record["url"]
        if first in self._listed_bodies or (record["duplicate_of"] and self._has_canonical_copy(record)):
            return False
        self._listed_bodies.add(first)
        return True

    def _has_canonical_copy(self, record: Record) -> bool:
        """Whether the first of its copies names another of them as the original."""
        graph = self.context.result().graph
        original = first.original if (first := graph.get(record["duplicate_of"])) else None
        if original is None or original.url == record["url"] or not original.is_indexable:
            return False
        return bool(graph.first_copy.get(original.url) == record["duplicate_of"])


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
