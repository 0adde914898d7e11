from collections.abc import Mapping, Sequence
from io import BytesIO
from operator import attrgetter
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter

from sitemapper.frontier.context import CrawlContext
from sitemapper.items import RECORD_FIELDS, PageItem
from sitemapper.model.text import spreadsheet_safe
from sitemapper.model.traffic import Traffic

_PLAIN_FIELDS = RECORD_FIELDS[: RECORD_FIELDS.index("extracted")]
_plain_values = attrgetter(*_PLAIN_FIELDS)


class SafeCsvExporter(CsvItemExporter):
    """Lists are joined by a newline, which no URL holds, and no cell can start a formula.

    A record's `extracted` becomes a column for each of `extracted_names`, and its `traffic` one for each name of that.
    """

    def __init__(
        self, file: BytesIO, extracted_names: Sequence[str] = (), traffic: Traffic | None = None, **options: Any
    ) -> None:
        self._joiner = options.setdefault("join_multivalued", "\n")
        super().__init__(file, **options)
        self._names, self._all_columns = list(extracted_names), [*_PLAIN_FIELDS, *extracted_names, "segment"]
        self._traffic = traffic or Traffic()
        self._all_columns += self._traffic.columns(self._all_columns)
        self._writes_whole_records = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BytesIO, **options: Any) -> Self:
        if not (context := CrawlContext.find(crawler)):
            return cls(file, **options)
        return cls(file, [name for name, _ in context.options.extract], context.file.run.traffic, **options)

    def export_item(self, item: Any) -> None:
        if type(item) is not PageItem:
            super().export_item(item)
            return
        extracted, figures = (
            map((item.extracted or {}).get, self._names),
            map((item.traffic or {}).get, self._traffic.names),
        )
        values = [*_plain_values(item), *extracted, item.segment, *figures]
        if self._writes_whole_records:  # the stock way looks up each field's serializer, at ten times the cost
            self.csv_writer.writerow([self._cell(value) for value in values])
            return
        record = dict(zip(self._all_columns, values, strict=True))
        super().export_item(
            record | {name: getattr(item, name) for name in ("extracted", "traffic") if self._wants(name)}
        )
        chosen = self.fields_to_export
        self._writes_whole_records = not isinstance(chosen, Mapping) and list(chosen or ()) == self._all_columns

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        return spreadsheet_safe(cell) if isinstance(cell, str) else cell

    def _wants(self, name: str) -> bool:
        return name in (self.fields_to_export or ())

    def _cell(self, value: object) -> object:
        if isinstance(value, list | tuple):
            value = self._joiner.join(map(str, value))
        return spreadsheet_safe(value) if isinstance(value, str) else value
