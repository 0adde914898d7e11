import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("dialect", [{"delimiter": ";"}, {"quoting": csv.QUOTE_ALL}, {"lineterminator": "\n"}])
def test_a_chosen_dialect_holds_for_every_record(dialect):
    exporter = SafeCsvExporter(file := io.BytesIO(), **dialect)
    exporter.export_item(RECORD)
    header_and_first = file.getvalue()
    exporter.export_item(RECORD)
    second = file.getvalue().removeprefix(header_and_first)
    assert second
    assert header_and_first.endswith(second)


def test_chosen_fields_may_name_an_extracted_column():
    assert written([RECORD] * 2, fields_to_export={"by": "Author"}) == [{"Author": "'-x\ny"}] * 2


@in_reactor
async def test_the_columns_are_there_though_the_first_record_is_no_page(serve):
    site = serve({"/": moved("/home"), "/home": page(more="<b>Ada</b>")})
    await crawl(site, extract={"by": "b"}, db="site.db", settings={"FEEDS": {"crawled.json": {}, "fed.csv": {}}})
    assert main(["export", "site.db", "-o", "exported.csv"]) == 0
    assert Path("fed.csv").read_text() == Path("exported.csv").read_text()
    assert [row["by"] for row in csv.DictReader(Path("fed.csv").read_text().splitlines())] == ["", "Ada"]


@pytest.mark.parametrize("more", [[], ["--skipped"], ["--exclude", "/b"]])
@in_reactor
async def test_links_alone_are_as_they_are_beside_another_format(serve, more):
    await crawl(serve({"/": page("/z", "/b"), "/z": page("/a"), "*": page("/")}), db="site.db")
    assert main(["export", "site.db", "-o", "alone:links", *more]) == 0
    assert main(["export", "site.db", "-o", "beside:links", "-o", "map.json", *more]) == 0
    assert Path("alone").read_text() == Path("beside").read_text()
    assert len(Path("alone").read_text().splitlines()) == (5 if "--exclude" in more else 6)
