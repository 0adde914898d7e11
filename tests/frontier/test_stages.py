"""A URL that is wanted as several kinds, and traps that are reached in several ways."""

from sitemapper.frontier import discovery
from tests.crawling import crawl, in_reactor
from tests.web import Reply, moved, page


@in_reactor
async def test_a_url_that_is_linked_and_an_asset_is_requested_once_and_has_one_record(serve):
    other = serve({"*": Reply("png", type="image/png", delay=0.05), "/robots.txt": ""})
    pictures = [other.url(f"/{n}.png") for n in range(30)]
    sheet = Reply("".join(f"p {{ background: url({url}) }}" for url in pictures), type="text/css")
    site = serve({"/": page("/both.png", *pictures, more="<link rel=stylesheet href=/a.css><img src=/both.png>")})
    site.pages["/a.css"] = sheet
    found = await crawl(site, check="assets,external")
    assert (found["/both.png"]["kind"], {found[url]["kind"] for url in pictures}) == ("page", {"asset"})
    assert (len(other.paths()), site.paths().count("/both.png"), found.exit_status) == (30, 1, 0)


@in_reactor
async def test_an_asset_is_checked_where_the_link_to_it_is_skipped(serve):
    site = serve({"/": page("/a.png", "/page/old", more="<img src=/a.png><img src=/page/old>")})
    site.pages["/page/old"] = moved("/b.png")
    found = await crawl(site, check="assets", include="/page/", skipped=True)
    assert found.column("kind") == {"/": "page", "/a.png": "asset", "/page/old": "page", "/b.png": "asset"}
    assert (found["/a.png"]["status"], found["/b.png"]["status"]) == (404, 404)


@in_reactor
async def test_where_a_trap_is_cut_does_not_depend_on_the_order_of_the_responses(serve, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_CHAIN", 6)
    site = serve({"/": page("/1", "/short-cut"), **{f"/{n}": page(f"/{n + 1}") for n in range(1, 20)}})
    site.pages["/short-cut"] = Reply(page("/4"), delay=0.5)  # it answers after the long way has reached the limit
    found = await crawl(site, skipped=True)
    assert [path for path, reason in found.column("reason").items() if reason == "trap"] == ["/8"]
