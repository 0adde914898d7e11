"""Scrapy's JSON exporters. The output is the same, without a look-up of each field's serializer for each record."""

from collections.abc import Iterable
from typing import Any

from scrapy import exporters

from sitemapper.items import RECORD_FIELDS, PageItem, record_values


class _QuickRecords(exporters.BaseItemExporter):
    def get_serialized_fields(
        self, item: Any, default_value: Any = None, include_empty: bool | None = None
    ) -> Iterable[tuple[str, Any]]:
        if type(item) is PageItem and self.fields_to_export is None:
            return zip(RECORD_FIELDS, record_values(item), strict=True)
        return super().get_serialized_fields(item, default_value, include_empty)


class JsonExporter(_QuickRecords, exporters.JsonItemExporter):
    pass


class JsonLinesExporter(_QuickRecords, exporters.JsonLinesItemExporter):
    pass
