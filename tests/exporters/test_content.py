"""The formats `markdown`, `chunks` and `llms`."""

import io
import json
import zipfile
from types import SimpleNamespace

import pytest

from sitemapper.analysis.content import SiteContent
from sitemapper.exporters.base import ExportContext
from sitemapper.exporters.llms import LlmsExporter
from sitemapper.exporters.markdown import ChunksExporter, MarkdownExporter
from sitemapper.extract.document import Document
from sitemapper.items import PageItem

ORIGIN = "http://s.test"


def page(path, markup=None, **fields):
    url = path if "://" in path[:8] else ORIGIN + path
    defaults = {"status": 200, "outcome": "ok", "content_type": "text/html", "indexability": "indexable"}
    return PageItem(url, **defaults | fields), markup or f"<p>Text {path.encode().hex()}"


def export(exporter_class, *pages):
    documents = {record.url: Document(record.url, markup) for record, markup in pages}
    result = SimpleNamespace(
        content=SiteContent(documents.get, list(documents)), run=SimpleNamespace(start=f"{ORIGIN}/")
    )
    exporter = exporter_class(file := io.BytesIO(), ExportContext(lambda: result, pytest.fail))
    exporter.start_exporting()
    for record, _ in pages:
        exporter.export_item(record)
    exporter.finish_exporting()
    return file.getvalue()


def files(*pages):
    with zipfile.ZipFile(io.BytesIO(export(MarkdownExporter, *pages))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_file_has_front_matter_that_its_title_cannot_leave():
    assert files(page("/", "<h1>Hi</h1>", title='é: "x"\n---', indexability="noindex")) == {
        "index.md": '---\nurl: "http://s.test/"\ntitle: "é: \\"x\\"\ufffd---"\nindexability: "noindex"\n---\n\n# Hi\n'
    }


def test_files_are_in_the_sites_folders_under_safe_names():
    names = {
        "/": "index.md",
        "/a/b.html": "a/b.md",
        "/a/": "a/index.md",
        "/a?b=1/2": "a-b=1_2.md",
        "/caf%C3%A9": "café.md",
        "/..%2F..%2Fup": "_._.._up.md",
        "/%2e%2e/x%00": "__/x_.md",
        "/nul.txt/con": "_nul.txt/_con.md",
        "/index.md/x": "index.md_/x.md",
        "/" + "é" * 300: "é" * 50 + ".md",
        "http://other.test:81/": "other.test_81/index.md",
    }
    assert list(files(*map(page, names))) == list(names.values())


def test_names_differ_in_more_than_case():
    paths = ["/a", "/A", "/a.html", "/a.md", "/a?", "/" + "x" * 300, "/" + "x" * 301, "/d" * 50, "/d" * 51]
    assert len({name.lower() for name in files(*map(page, paths))}) == len(paths)


def test_each_text_is_written_once_and_by_an_indexable_page_if_one_has_it():
    pages = [
        page("/print/a", "<p>One <a href=b>b</a>", indexability="canonicalised"),
        page("/a", "<p>One <a href=b>b</a>"),
        page("/hidden", "<p>Two<img src=i>", indexability="noindex"),
        page("/x/copy", "<p>Two<img src=i>", indexability="noindex", duplicate_of=f"{ORIGIN}/hidden"),
        page("/gone", status=404, outcome="http_error"),
        page("/a.pdf", content_type="application/pdf"),
    ]
    assert list(files(*pages)) == ["a.md", "hidden.md"]
    rows = map(json.loads, export(ChunksExporter, *pages).splitlines())
    assert [row["url"] for row in rows] == [f"{ORIGIN}/a", f"{ORIGIN}/hidden"]


def test_a_site_with_no_page_gives_an_empty_zip():
    assert files() == {}


def test_a_chunk_is_one_line():
    [line] = export(ChunksExporter, page("/", "<h1 id=a>A</h1><pre>x\u2028y</pre>", title="T")).decode().splitlines()
    row = json.loads(line)
    assert row.pop("id")
    assert row == {"url": f"{ORIGIN}/#a", "title": "T", "headings": ["A"], "text": "# A\n\n```\nx\u2028y\n```"}


def test_llms_txt_lists_the_indexable_pages_by_the_outline():
    home, docs = f"{ORIGIN}/", f"{ORIGIN}/docs/"
    written = export(
        LlmsExporter,
        page("/", title="Acme", description="Tools."),
        page("/about", title="[About] <b> | Acme", up=home, description="Tools."),
        page("/docs/", title="Docs | Acme", up=home),
        page("/docs/old/", title="Old | Acme", up=docs, indexability="noindex"),
        page("/docs/use", title="Use | Acme", up=docs, description="How\nto."),
        page("/docs/old/a(1)", up=f"{docs}old/"),
        page("/copy", title="Docs | Acme", up=home, duplicate_of=docs),
    )
    assert written.decode().splitlines() == [
        "# Acme",
        "",
        "> Tools.",
        "",
        "## Pages",
        "",
        "- [Acme](http://s.test/)",
        "- [\\[About\\] \\<b>](http://s.test/about)",
        "",
        "## Docs",
        "",
        "- [Docs](http://s.test/docs/)",
        "- [/docs/old/a(1)](<http://s.test/docs/old/a(1)>)",
        "- [Use](http://s.test/docs/use): How to.",
    ]


def test_llms_txt_of_no_pages_has_its_title():
    assert export(LlmsExporter) == b"# s.test\n"
