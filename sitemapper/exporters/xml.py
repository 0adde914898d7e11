import re
from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import escape

from scrapy.exporters import XmlItemExporter

from sitemapper.items import RECORD_FIELDS, PageItem, record_values
from sitemapper.model.text import xml_safe

# What every XML parser takes in a name: some still go by the letters of Unicode 2.
_LETTERS = "A-Za-z_À-ÖØ-öø-ıĴ-ľŁ-ňŊ-žΑ-ΡΣ-ώЁ-ЌЎ-яё-ќўџא-תء-غف-يぁ-ゔァ-ヺ一-龥가-힣"
_NOT_IN_A_NAME = re.compile(f"^[^{_LETTERS}]|[^{_LETTERS}0-9.-]")


class SafeXmlExporter(XmlItemExporter):
    """Always well-formed. A null is an empty element, where Scrapy would write "None"."""

    def export_item(self, item: Any) -> None:
        is_flat = type(item) is PageItem and not (item.extracted or item.traffic)
        if not is_flat or self.fields_to_export is not None or self.indent:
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
        return {_element_name(str(name)): _cleaned(element) for name, element in value.items()}
    return xml_safe(value) if isinstance(value, str) else "" if value is None else value


def _element_name(name: str) -> str:
    """`og title` is `og_x0020_title`, as in SQL/XML and .NET, so that no two names become one."""
    return _NOT_IN_A_NAME.sub(lambda found: f"_x{ord(found[0]):04X}_", name)
