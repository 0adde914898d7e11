import io
from datetime import datetime

import pytest
from scrapy.exporters import JsonItemExporter

from sitemapper.exporters.json import JsonExporter
from sitemapper.items import PageItem


@pytest.mark.parametrize("options", [{"encoding": "utf-8"}, {"encoding": "utf-8", "indent": 2}, {}])
def test_a_record_is_written_as_scrapy_writes_any_item(options):
    plain = PageItem("http://site.test/", title='é "\\ \x01\x7f\u2028', links=["a", "b"], depth=0)
    outputs = []
    for kind in (JsonExporter, JsonItemExporter):
        exporter = kind(file := io.BytesIO(), **options)
        exporter.start_exporting()
        for record in (plain, PageItem("edited", last_modified=datetime(2020, 1, 2))):
            exporter.export_item(record)
        exporter.finish_exporting()
        outputs.append(file.getvalue())
    assert outputs[0] == outputs[1]
