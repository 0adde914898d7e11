import csv
import io
from dataclasses import replace
from pathlib import Path

from sitemapper.cli.main import main
from sitemapper.exporters.csv import SafeCsvExporter
from sitemapper.items import PageItem
from tests.crawling import crawl, in_reactor
from tests.web import moved, page

RECORD = PageItem("https://example.com/", title="=1+1", depth=0, links=["a", "b"], extracted={"by": ["-x", "y"]})


def written(items, **options):
    exporter = SafeCsvExporter(file := io.BytesIO(), ["by"], **options)
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return list(csv.DictReader(io.StringIO(file.getvalue().decode())))


def test_the_quick_way_writes_what_the_stock_way_does():
    first, second, third = written([RECORD, RECORD, replace(RECORD, extracted=None)])
    assert first == second == third | {"by": "'-x\ny"}
    assert [second[name] for name in ("title", "depth", "noindex", "links", "media")] == [
        "'=1+1",
        "0",
        "False",
        "a\nb",
        "",
    ]


def test_chosen_fields_may_name_an_extracted_column():
    assert written([RECORD] * 2, fields_to_export={"by": "Author"}) == [{"Author": "'-x\ny"}] * 2


@in_reactor
async def test_the_columns_are_there_though_the_first_record_is_no_page(serve):
    site = serve({"/": moved("/home"), "/home": page(more="<b>Ada</b>")})
    await crawl(site, extract={"by": "b"}, db="site.db", settings={"FEEDS": {"crawled.json": {}, "fed.csv": {}}})
    assert main(["export", "site.db", "-o", "exported.csv"]) == 0
    assert Path("fed.csv").read_text() == Path("exported.csv").read_text()
    assert [row["by"] for row in csv.DictReader(Path("fed.csv").read_text().splitlines())] == ["", "Ada"]
