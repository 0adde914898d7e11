"""Pages are kept, shared, freed, and read again."""

import json
import os
import zipfile
from pathlib import Path

import pytest

import sitemapper as api
from sitemapper.api.stored import open_and_read_more
from sitemapper.items import PageItem
from tests.crawling import crawl, in_reactor, sitemapper
from tests.store.test_views import query
from tests.web import Reply, moved, page

LATIN = "<title>Café</title><p class=by>Zoë</p><a href=/#top>Up</a><img src=/i.png>".encode("latin-1")


def tagged(body, **options):
    return Reply(body, headers={"ETag": '"1"', "Set-Cookie": "sid=k3y"}, **options)


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": tagged(page("/old", "/gone")),
            "/old": moved("/a"),
            "/a": tagged(LATIN, type="text/html; charset=latin-1"),
        }
    )


def test_show_gives_a_page_as_it_came_or_says_why_not(site):
    sitemapper("crawl", site.url(), "--db", "site.db")
    assert b"k3y" not in Path("site.db").read_bytes()
    assert sitemapper("show", "site.db", "/old", "--html", encoding="latin-1").stdout.encode("latin-1") == LATIN
    assert api.load("site.db").html(site.url("/a")) == LATIN.decode("latin-1")
    assert "Zoë" in api.load("site.db").markdown("/a")
    for words, cause in ((["/gone"], "404"), (["/never"], "not in the crawl"), (["/a", "--rendered"], "--render")):
        assert cause in sitemapper("show", "site.db", *words, status=2).stderr


@in_reactor
async def test_crawls_share_what_is_unchanged_and_a_dropped_one_frees_the_rest(site):
    sizes = []
    for text in ("one", "two", "three"):
        site.pages["/"] = page("/a", more=text)
        await crawl(site, db="site.db", keep=2)
        sizes += query("site.db", "SELECT count(DISTINCT body) FROM kept")
    assert sizes == [(2,), (3,), (3,)]
    assert query("site.db", "SELECT id FROM blobs EXCEPT SELECT body FROM kept EXCEPT SELECT headers FROM kept") == []


@in_reactor
async def test_a_page_that_is_read_again_gives_what_a_fresh_crawl_gives(site):
    more = {"check": "content,fragments", "extract": "by=.by"}
    fresh = await crawl(site, **more)
    await crawl(site, db="site.db")
    before = Path("site.db").read_bytes()
    with open_and_read_more(
        "site.db", None, ("content", "fragments", "assets"), (("by", ".by"),), insist=True
    ) as result:
        assert result.run.options.check == ("content", "fragments")
        stored = [(record.url, record.word_count, record.extracted) for record in result.records()]
    assert stored == [(record["url"], record["word_count"], record["extracted"]) for record in fresh.values()]
    assert Path("site.db").read_bytes() == before
    again = await crawl(site, db="site.db", **more)
    assert (again.stats["downloader/response_status_count/304"], again.comparable()) == (2, fresh.comparable())
    assert query("site.db", "SELECT url, name, value FROM extracted") == [(site.url("/a"), "by", "Zoë")]
    assert (await crawl(site, db="site.db")).comparable() == (await crawl(site)).comparable()


class Retitles:
    def process_item(self, item):
        if isinstance(item, PageItem) and item.title == "Café":
            item.title, item.links = "Mine", []
        return item


@in_reactor
async def test_what_a_pipeline_changed_stays_so(site):
    await crawl(site, db="site.db", settings={"ITEM_PIPELINES": {Retitles: 5}})
    with open_and_read_more("site.db", None, (), (("by", ".by"),), insist=True) as result:
        record = result.page(site.url("/a")).record
    assert (record.title, record.links, record.extracted) == ("Mine", [], {"by": ["Zoë"]})


def test_with_credentials_an_output_gets_the_pages_and_the_file_does_not(site):
    command = ("crawl", site.url(), "--header", "Authorization: Bearer t", "--db", "site.db")
    site.pages["/"].body += "<a href=/slow>Slow</a>"
    site.pages["/slow"] = Reply(delay=60)
    sitemapper(*command, "--max-time", 2)
    site.pages["/slow"] = page(title="Slow", more="At last")
    sitemapper(*command, "-o", "pages.zip:markdown")
    assert sorted(zipfile.ZipFile("pages.zip").namelist()) == ["a.md", "index.md", "slow.md"]
    assert query("site.db", "SELECT count(*) FROM blobs") == [(0,)]
    for words in (
        ("search", "site.db", "x"),
        ("export", "site.db", "--extract", "by=.by"),
        ("export", "site.db", "-o", "-:chunks"),
    ):
        assert "--bodies" in sitemapper(*words, status=2).stderr


def test_the_first_search_saves_its_index_and_the_next_crawl_drops_it(site):
    def found(word):
        return [hit["title"] for hit in json.loads(sitemapper("search", "site.db", word, "--format", "json").stdout)]

    sitemapper("crawl", site.url(), "--db", "site.db")
    assert found("zoe") == ["Café"]
    indexed = Path("site.db").read_bytes()
    assert (found("ZOË"), Path("site.db").read_bytes()) == (["Café"], indexed)
    site.pages["/a"] = page(title="Tea", more="<p>Ada")
    sitemapper("crawl", site.url(), "--db", "site.db")
    assert (found("zoe"), found("ada"), os.listdir()) == ([], ["Tea"], ["site.db"])  # noqa: PTH208


def test_a_folder_is_shown_and_searched():
    Path("public/guide").mkdir(parents=True)
    Path("public/index.html").write_text(page("guide/", title="Home"))
    Path("public/guide/index.html").write_text("<title>Guide</title><h1>Brewing</h1><p>Use soft water.")
    assert sitemapper("show", "public", "/guide/").stdout == "# Brewing\n\nUse soft water.\n"
    assert sitemapper("search", "public", "water").stdout.endswith(
        "/guide/  Guide  (1)\n    Use soft water.\n1 page.\n"
    )
