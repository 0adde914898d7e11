from functools import lru_cache

from sitemapper.analysis.result import LINK_FIELDS
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.exporters.csv_cells import LINE_END, joined, text_cell

_spelled = lru_cache(maxsize=4096)(joined)  # most of a site's links are its menus, again and again


class LinksExporter(MapExporter):
    """CSV with a row for each reference, repeats included. No cell can start a formula."""

    def start_exporting(self) -> None:
        self.write(joined(LINK_FIELDS) + LINE_END)

    def add(self, record: Record) -> None:
        source, rows = text_cell(record["url"]), self.context.result().link_rows(record["url"])
        self.write("".join([f"{source},{_spelled(row)}{LINE_END}" for row in rows]))

    def finish(self) -> None:
        """Each record's rows were written as it came."""
