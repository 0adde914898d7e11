import csv
import io

from sitemapper.analysis.site_map import LINK_FIELDS
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.text import spreadsheet_safe as safe


class LinksExporter(MapExporter):
    """CSV with a row for each reference, repeats included. No cell can start a formula."""

    def start_exporting(self) -> None:
        self.write(",".join(LINK_FIELDS) + "\r\n")

    def add(self, record: Record) -> None:
        text = io.StringIO()
        csv.writer(text).writerows(
            (source, target, href and safe(href), safe(name), rel and safe(rel), *rest)
            for source, target, href, name, rel, *rest in self.context.site_map().link_rows(record["url"])
        )
        self.write(text.getvalue())

    def finish(self) -> None:
        """Each record's rows were written as it came."""
