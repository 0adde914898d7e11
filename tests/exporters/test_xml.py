import io

import pytest

from sitemapper.exporters.xml import SafeXmlExporter
from sitemapper.items import PageItem, as_dict


@pytest.mark.parametrize("indent", [None, 0])
def test_a_record_is_written_as_scrapy_writes_any_item(indent):
    record = PageItem("http://site.test/?a&b", title="<é>\x01", links=["http://site.test/'&", "x"], depth=0)
    outputs = []
    for item in (record, as_dict(record)):
        exporter = SafeXmlExporter(file := io.BytesIO(), indent=indent, encoding="utf-8")
        exporter.start_exporting()
        exporter.export_item(item)
        exporter.finish_exporting()
        outputs.append(file.getvalue())
    assert outputs[0] == outputs[1]
