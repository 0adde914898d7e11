import json
from pathlib import Path

from tests.crawling import sitemapper
from tests.inputs.folder.building import build, check, links, sources
from tests.web import moved, page


def test_a_new_link_to_a_known_fault_is_new_unless_it_is_the_templates():
    build({"index.html": links("/footer", "/gone"), "a.html": links("/footer"), "b.html": links("/footer")})
    sitemapper("check", "public", "--write-baseline", "known.json")
    assert json.loads(Path("known.json").read_text())["findings"] == [
        {"rule": "broken-link", "url": "/footer", "sources": "most pages"},
        {"rule": "broken-link", "url": "/gone", "sources": ["/"]},
    ]
    build({"new.html": links("/footer", "/gone")})
    assert sources(check("--baseline", "known.json")) == {("broken-link", "/gone"): ["/new.html"]}


def test_a_baseline_follows_a_target_and_a_source_that_moved(serve):
    before = serve({"/": page("/a", "/b"), "/a": page("/gone", "/b#lost"), "/b": page(title="B")})
    sitemapper("check", before.url(), "--write-baseline", "known.json", "--base-url", "https://docs.test/proj/")
    assert "folder_base" not in Path("known.json").read_text()
    pages = {"/": page("/new-a", "/new-b"), "/new-a": page("/gone", "/new-b#lost"), "/new-b": page(title="B")}
    after = serve(pages | {"/a": moved("/new-a"), "/b": moved("/new-b")})
    report = check("--baseline", "known.json", target=after.url(), status=0)
    assert report["findings"] == report["fixed"] == []


def test_a_crawl_that_was_cut_off_leaves_the_baseline_as_it_was():
    build({"index.html": links("a.html"), "a.html": links("gone")})
    Path("known.json").write_text("as it was")
    done = sitemapper("check", "public", "--max-time", "0.000001", "--write-baseline", "known.json", status=3)
    assert "known.json was not written" in done.stderr
    assert Path("known.json").read_text() == "as it was"
