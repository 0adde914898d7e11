"""`up`, `link_score` and the text facts, as the records and the view show them."""

import sqlite3
from contextlib import closing

from tests.audit.sites import anchors, good
from tests.crawling import crawl, in_reactor
from tests.prose import prose
from tests.web import Reply, moved, page


@in_reactor
async def test_rank_passes_through_redirects_but_not_nofollow(serve):
    home = page("/direct", "/old", more="<a rel=nofollow href=/shunned>x</a>")
    pages = {
        "/": home,
        "/old": moved("/new"),
        **{path: page("/", title=path) for path in ("/direct", "/new", "/shunned")},
    }
    scores = (await crawl(serve(pages))).column("link_score")
    assert 100 == scores["/"] > scores["/direct"] == scores["/new"] > scores["/shunned"] == 0


@in_reactor
async def test_up_is_rooted_at_a_start_that_redirects(serve):
    pages = {
        "/": moved("/en/"),
        "/en/": page("/old", "/leaf", "/gone"),
        "/old": moved("/part"),
        "/part": page(title="Part"),
        "/leaf": "<link rel=up href=/old>",
    }
    ups = (await crawl(serve(pages))).column("up")
    assert ups == {"/": None, "/en/": "/", "/old": "/en/", "/part": "/en/", "/leaf": "/part", "/gone": "/en/"}


@in_reactor
async def test_a_page_stored_without_its_content_is_fetched_again(serve):
    pages = {
        "/": good("home", body=anchors("/a", "/b")),
        "/a": good("a", text=prose(1)),
        "/b": good("b", text=prose(1)),
    }
    site = serve({path: Reply(body, headers={"ETag": '"1"'}) for path, body in pages.items()})
    assert (await crawl(site, db="site.db")).facts("/b", "word_count", "near_duplicate_of") == (None, None)
    for _ in range(2):  # the second time from a 304
        found = await crawl(site, db="site.db", check="content")
        assert found.facts("/b", "word_count", "near_duplicate_of") == (301, "/a")
    assert any(a.headers["If-None-Match"] for a in site.asked)
    with closing(sqlite3.connect("site.db")) as file:
        sql = "SELECT h1, up, link_score, word_count, near_duplicate_of FROM pages WHERE url LIKE '%/b'"
        assert file.execute(sql).fetchall() == [("b", site.url(), 0, 301, site.url("/a"))]
