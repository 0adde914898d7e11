import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sitemapper import Error, load
from tests.crawling import Map, crawl, finish, in_reactor, sitemapper, start
from tests.programs import wait_until
from tests.web import Reply, maze, page

pytestmark = pytest.mark.slow


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def assert_refused(db, *words, saying):
    before = Path(db).read_bytes()
    assert saying in sitemapper("crawl", *words, "--db", db, status=2).stderr
    assert Path(db).read_bytes() == before


def test_a_file_that_is_not_ours_is_left_untouched(serve):
    site = serve({"/": page()})
    Path("notes.db").write_text("my notes")
    run_sql("other.db", "CREATE TABLE runs (id)")
    for db in ("notes.db", "other.db"):
        assert_refused(db, site.url(), saying=f"{db}: not a sitemapper crawl file")
    assert site.asked == []


def test_another_site_scope_or_a_newer_format_is_refused(serve):
    site = serve({"/": page()})
    sitemapper("crawl", site.url(), "--db", "site.db")
    assert_refused("site.db", site.url("/other"), saying=f"start={site.url()}")
    assert_refused("site.db", site.url(), "--exclude", "x", saying="exclude=(none)")
    run_sql("site.db", "PRAGMA user_version = 99")
    assert_refused("site.db", site.url(), saying="newer format 99")


def test_a_file_in_use_is_refused_but_can_be_exported(serve):
    site = serve({"/": page("/slow"), "/slow": Reply(delay=60)})
    first = start("crawl", site.url(), "--db", "site.db")
    wait_until(lambda: "/slow" in site.paths())
    assert "in use by another crawl" in sitemapper("crawl", site.url(), "--db", "site.db", status=2).stderr
    assert "partial" in sitemapper("export", "site.db", "--skipped", "-o", "now.json").stderr
    assert Map.read("now.json", site).column("reason") == {"/": None, "/slow": "unfinished"}
    site.closing.set()
    finish(first)


def tagged(*hrefs, title=""):
    return Reply(page(*hrefs, title=title), headers={"ETag": f'"{title}"'})


@in_reactor
async def test_a_recrawl_reuses_what_is_unchanged_and_equals_a_fresh_crawl(serve):
    site = serve({"/": tagged("/a", "/b", title="Home"), "/a": tagged("/gone", title="A"), "/b": tagged(title="B")})
    site.pages["/gone"] = tagged(title="Gone")
    await crawl(site, db="site.db")
    site.pages |= {"/a": tagged("/new", title="A2"), "/new": tagged(title="New")}
    again = await crawl(site, db="site.db")
    assert again.stats["downloader/response_status_count/304"] == 2
    assert list(again) == ["/", "/a", "/b", "/new"]
    assert again.comparable() == (await crawl(site)).comparable()


@in_reactor
async def test_an_ended_crawl_stays_whole_until_the_next_one_ends(serve):
    site = serve({"/": page("/a"), "/a": page(title="Old")})
    await crawl(site, db="site.db")
    site.pages["/a"] = Reply(page(title="New"), delay=60)
    await crawl(site, db="site.db", max_time=0.5)
    sitemapper("export", "site.db", "-o", "kept.json")
    assert Map.read("kept.json", site)["/a"]["title"] == "Old"


@pytest.mark.parametrize("limits", [{}, {"max_pages": 9}, {"max_depth": 3}])
@in_reactor
async def test_limits_may_change_on_resume(serve, limits):
    site = serve(maze(40))
    stalled, site.pages["/7"] = site.pages["/7"], Reply(delay=60)
    done = set(await crawl(site, db="site.db", max_time=1, max_pages=30))
    site.pages["/7"], site.asked = stalled, []
    resumed = await crawl(site, db="site.db", **limits)
    assert not done & set(site.paths())
    assert resumed.comparable() == (await crawl(site, **limits)).comparable()


@in_reactor
async def test_stored_facts_are_reused_only_where_they_are_all_that_is_needed(serve):
    site = serve({"/": Reply(page(more="<p style='background: url(/a.png)'>"), headers={"ETag": '"1"'})})
    await crawl(site, db="site.db")
    assert "/a.png" in await crawl(site, db="site.db", check="assets")
    assert (await crawl(site, db="site.db", check="assets")).stats["downloader/response_status_count/304"] == 1


@in_reactor
async def test_a_304_replaces_the_headers_that_it_has(serve):
    headers = {"ETag": '"1"', "X-Robots-Tag": "noindex", "Link": "</old>; rel=canonical"}
    site = serve({"/": page("/a"), "/a": Reply(page(title="A"), headers=headers)})
    await crawl(site, db="site.db")
    headers |= {"X-Robots-Tag": "all", "Link": "</>; rel=canonical", "Last-Modified": "Fri, 01 Jan 2021 10:00:00 GMT"}
    again = await crawl(site, db="site.db")
    assert again.stats["downloader/response_status_count/304"] == 1
    assert again.comparable() == (await crawl(site)).comparable()
    headers["Refresh"] = "0; url=/"
    assert (await crawl(site, db="site.db"))["/a"]["reason"] == "meta_refresh"


@pytest.mark.parametrize("words", [("--redis", "unix:///no/such.sock", "--job", "j"), ("--render", "always")])
def test_a_start_that_fails_leaves_the_unfinished_crawl_to_resume(serve, words):
    site = serve({"/": page("/slow"), "/slow": Reply(delay=60)})
    command = ("crawl", site.url(), "--db", "site.db")
    sitemapper(*command, "--max-time", 1)
    sitemapper(*command, *words, "-s", "SITEMAPPER_BROWSER=false", status=3)
    site.pages["/slow"], site.asked = page(), []
    assert "Resuming" in sitemapper(*command).stderr
    assert site.paths() == ["/slow"]


@in_reactor
async def test_a_damaged_file_is_called_so_or_read_rightly(serve):
    site, chance = serve(maze(150)), random.Random(1)
    await crawl(site, db="site.db")
    whole = Path("site.db").read_bytes()
    cut = [whole[:size] for size in (10, 99, 4096, len(whole) // 2, len(whole) - 1)]
    holed = [whole[:at] + bytes(4096) + whole[at + 4096 :] for at in chance.sample(range(4096, len(whole), 4096), 25)]
    expected, refused = list(load("site.db").pages()), 0
    for content in [*cut, *holed, whole.replace(b'"title":"Page 7"', b'"title":"Page 8"')]:
        Path("bad.db").write_bytes(content)
        try:
            assert list(load("bad.db").pages()) == expected
        except Error as error:
            assert (error.exit_status, "damaged" in str(error)) == (2, True)
            refused += 1
    assert refused > 20
    Path("bad.db").write_bytes(cut[-1])
    assert_refused("bad.db", site.url(), saying="damaged")


def test_a_file_can_be_compared_with_a_crawl_into_itself(serve):
    site = serve({"/": page("/a"), "/a": page(title="A")})
    sitemapper("crawl", site.url(), "--db", "site.db")
    assert "1 ended crawl" in sitemapper("diff", "site.db", status=2).stderr
    site.pages["/a"] = page(title="B")
    assert "'A' -> 'B'" in sitemapper("diff", "site.db", site.url(), "--db", "site.db").stdout
    assert "'A' -> 'B'" in sitemapper("diff", "site.db").stdout
