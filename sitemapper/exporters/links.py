import csv
import io

from sitemapper.analysis.site_map import LINK_FIELDS
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.text import spreadsheet_safe


class LinksExporter(MapExporter):
    """CSV with a row for each reference, repeats included. No cell can start a formula."""

    def start_exporting(self) -> None:
        self.write(",".join(LINK_FIELDS) + "\r\n")

    def add(self, record: Record) -> None:
        text = io.StringIO()
        rows = self.context.site_map().links_of(record["url"])
        csv.writer(text).writerows([spreadsheet_safe(c) if isinstance(c, str) else c for c in r.values()] for r in rows)
        self.write(text.getvalue())

    def finish(self) -> None:
        """Each record's rows were written as it came."""
