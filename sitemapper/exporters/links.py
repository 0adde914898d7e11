import csv
import io
from collections.abc import Iterable
from functools import lru_cache

from sitemapper.analysis.result import LINK_FIELDS
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.model.text import spreadsheet_safe


@lru_cache(maxsize=4096)  # most of a site's links are its menus, again and again
def _line(cells: Iterable[object], end: str = "\r\n") -> str:
    csv.writer(text := io.StringIO()).writerow(spreadsheet_safe(c) if isinstance(c, str) else c for c in cells)
    return text.getvalue().removesuffix("\r\n") + end


class LinksExporter(MapExporter):
    """CSV with a row for each reference, repeats included. No cell can start a formula."""

    def start_exporting(self) -> None:
        self.write(_line(LINK_FIELDS))

    def add(self, record: Record) -> None:
        source, rows = _line((record["url"],), end=","), self.context.result().link_rows(record["url"])
        self.write("".join([source + _line(row) for row in rows]))

    def finish(self) -> None:
        """Each record's rows were written as it came."""
