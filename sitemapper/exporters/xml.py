from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import escape

from scrapy.exporters import XmlItemExporter

from sitemapper.items import RECORD_FIELDS, PageItem, record_values
from sitemapper.model.text import xml_safe


class SafeXmlExporter(XmlItemExporter):
    """Always well-formed. A null is an empty element, where Scrapy would write "None"."""

    def export_item(self, item: Any) -> None:
        if type(item) is not PageItem or self.fields_to_export is not None or self.indent or item.extracted:
            super().export_item(item)
            return
        # The same output. The stock way makes several calls for each element, and takes ten times as long.
        pairs = zip(RECORD_FIELDS, record_values(item), strict=True)
        elements = "".join([f"<{name}>{_content(value)}</{name}>" for name, value in pairs])
        line_end = "" if self.indent is None else "\n"
        self.xg.ignorableWhitespace(f"<{self.item_element}>{xml_safe(elements)}</{self.item_element}>{line_end}")

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return _cleaned(super().serialize_field(field, name, value))


def _content(value: Any) -> str:
    if isinstance(value, list):
        return "".join([f"<value>{_content(element)}</value>" for element in value])
    return escape(value) if isinstance(value, str) else "" if value is None else escape(str(value))


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [_cleaned(element) for element in value]
    if isinstance(value, dict):
        return {name: _cleaned(element) for name, element in value.items()}
    return xml_safe(value) if isinstance(value, str) else "" if value is None else value
