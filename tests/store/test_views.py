"""The public SQL views, and the history behind them."""

import csv
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from sitemapper import load
from tests.crawling import crawl, in_reactor, sitemapper
from tests.programs import ROOT
from tests.web import Reply, maze, moved, page


def query(db, sql, *, named=False):
    with closing(sqlite3.connect(db)) as connection:
        connection.row_factory = sqlite3.Row if named else None
        return [dict(row) if named else row for row in connection.execute(sql)]


def rich_site(serve):
    home = page("/a", "/a/", "/old", "/gone", "http://[", "#top", more="<nav><img src=/i.png alt='=Logo'></nav>")
    twins = dict.fromkeys(["/a", "/a/", "/copy"], page("/copy", title="A", more="<h1>A</h1>"))
    named = page(more="<link rel=canonical href=/a/><meta name=description content=New>")
    return serve({"/": home, **twins, "/old": moved("/new"), "/new": named})


@in_reactor
async def test_the_views_agree_with_the_records_and_the_links_format(serve):
    feeds = {"crawled.json": {"format": "json"}, "links.csv": {"format": "links"}}
    site = rich_site(serve)
    found = await crawl(site, db="site.db", check="assets,fragments,content", settings={"FEEDS": feeds})
    mappings = ("extracted", "traffic")
    scalars = [{k: v for k, v in r.items() if not isinstance(v, list) and k not in mappings} for r in found.values()]
    assert query("site.db", "SELECT * FROM pages ORDER BY depth IS NULL, depth, url", named=True) == scalars
    assert list(load("site.db").pages()) == list(found.values())
    rows = list(load("site.db").links())
    assert sorted(query("site.db", "SELECT * FROM links"), key=str) == sorted(
        (tuple(row.values())[:-1] for row in rows), key=str
    )
    assert [(found.local(row["target"]), row["href"], row["status"]) for row in rows[:5]] == [
        ("/i.png", "/i.png", 404), ("/a", "/a", 200), ("/a", "/a/", 200), ("/old", "/old", 301),
        ("/gone", "/gone", 404),
    ]  # fmt: skip
    written = list(csv.DictReader(Path("links.csv").read_text().splitlines()))
    assert (len(written), written[0]["text"], written[0]["region"]) == (len(rows), "'=Logo", "nav")


@in_reactor
async def test_the_manuals_queries_run_and_find_something(serve):
    site = rich_site(serve)
    await crawl(site, db="site.db")
    site.pages["/new"] = Reply(status=410)
    await crawl(site, db="site.db")
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/crawl-file.md").read_text(), re.DOTALL)
    assert len(queries) == 5
    assert all(query("site.db", sql) for sql in queries)


@in_reactor
async def test_the_last_crawls_are_kept_and_what_only_older_ones_used_goes(serve):
    site = serve({"/": page("/a")})
    for n in range(4):
        site.pages["/a"] = page(f"/only-{n}", title=f"Version {n}")
        await crawl(site, db="site.db", keep=2)
    assert query("site.db", "SELECT id, ended FROM crawls") == [(3, 1), (4, 1)]
    assert query("site.db", "SELECT crawl, title FROM history WHERE url LIKE '%/a'") == [
        (3, "Version 2"),
        (4, "Version 3"),
    ]
    assert [row["href"] for row in load("site.db", crawl=3).links()] == ["/a", "/only-2"]
    assert query("site.db", "SELECT count(*) FROM urls WHERE url LIKE '%only-%'") == [(2,)]
    assert query("site.db", "SELECT count(*) FROM refs") == [(3,)]
    assert "no crawl 1, only 3, 4" in sitemapper("export", "site.db", "--crawl", 1, status=2).stderr


@in_reactor
async def test_an_unchanged_recrawl_adds_little(serve):
    site = serve(maze(400))
    await crawl(site, db="site.db")
    first = Path("site.db").stat().st_size
    await crawl(site, db="site.db")
    assert Path("site.db").stat().st_size < 1.25 * first
