from collections.abc import Mapping
from typing import Any

from scrapy.exporters import XmlItemExporter

from sitemapper.text import xml_safe


class SafeXmlExporter(XmlItemExporter):
    """Always well-formed. A null is an empty element, where Scrapy would write "None"."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return _cleaned(super().serialize_field(field, name, value))


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [_cleaned(element) for element in value]
    return xml_safe(value) if isinstance(value, str) else "" if value is None else value
