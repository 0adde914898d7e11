"""Scrapy's JSON exporters. The output is the same, at a fraction of the cost for a record."""

from collections.abc import Iterable
from typing import Any

import msgspec
from scrapy import exporters
from scrapy.utils.serialize import ScrapyJSONEncoder

from sitemapper.items import RECORD_FIELDS, PageItem, record_values

_PLAIN_TYPES = frozenset({str, int, bool, list, type(None)})


class _QuickEncoder(ScrapyJSONEncoder):
    def encode(self, o: Any) -> str:
        """Scrapy's way remains for what msgspec would spell otherwise: dates, floats, and other layouts."""
        is_record = isinstance(o, dict) and len(o) == len(RECORD_FIELDS) and "inlinks" in o
        is_plain = is_record and _PLAIN_TYPES.issuperset(map(type, o.values()))
        if not is_plain or self.indent or self.ensure_ascii or self.sort_keys or self.key_separator != ": ":
            return super().encode(o)
        return msgspec.json.format(msgspec.json.encode(o, enc_hook=self.default), indent=0).decode()


class _QuickRecords(exporters.BaseItemExporter):
    encoder: Any

    def start_exporting(self) -> None:
        stock = self.encoder
        layout = {name: getattr(stock, name) for name in ("indent", "ensure_ascii", "sort_keys", "allow_nan")}
        self.encoder = _QuickEncoder(**layout, separators=(stock.item_separator, stock.key_separator))
        super().start_exporting()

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
