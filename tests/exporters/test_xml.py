import io
from xml.etree import ElementTree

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


def test_any_extract_name_gives_an_element_of_its_own():
    names = ["og title", "og_title", "2nd", "og:title", "a<b>", "größe", "-", "цена", *map(chr, range(33, 2000))]
    exporter = SafeXmlExporter(file := io.BytesIO(), encoding="utf-8")
    exporter.start_exporting()
    exporter.export_item(PageItem("http://site.test/", extracted={name: ["Ada"] for name in names}))
    exporter.finish_exporting()
    tags = [element.tag for element in ElementTree.fromstring(file.getvalue()).find("item/extracted")]
    assert tags[:3] == ["og_x0020_title", "og_title", "_x0032_nd"]
    assert {"größe", "цена"} < set(tags)
    assert len(set(tags)) == len(set(names))
