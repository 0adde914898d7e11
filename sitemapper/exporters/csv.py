from collections.abc import Mapping
from io import BytesIO
from typing import Any

from scrapy.exporters import CsvItemExporter

from sitemapper.text import spreadsheet_safe


class SafeCsvExporter(CsvItemExporter):
    """Lists are joined by a newline, which no URL holds, and no cell can start a formula."""

    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(file, **{"join_multivalued": "\n", **options})

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        return spreadsheet_safe(cell) if isinstance(cell, str) else cell
