"""What was not read is said, and what a browser would load is no fault."""

import gzip
import os
import zlib

import brotli
import pytest

from sitemapper import load
from sitemapper.frontier import discovery
from tests.crawling import crawl, in_reactor
from tests.web import Raw, Reply, moved, page, sitemap


async def findings(site, **options):
    await crawl(site, db="site.db", retries=0, **{"check": "assets,fragments", **options})
    found = load("site.db").findings()
    return {
        (each["rule"], each["url"].removeprefix(site.origin)): [
            s["url"].removeprefix(site.origin) for s in each["sources"]
        ]
        for each in found
    }


@in_reactor
async def test_pages_past_a_limit_are_unread_but_what_the_user_left_out_is_not(serve, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_CHAIN", 4)
    long = "/" + "x" * 9000
    site = serve({"/": page("/big", "/1", long, "/private", "/draft"), "/big": "x" * 20_000})
    site.pages |= {f"/{n}": page(f"/{n + 1}") for n in range(9)} | {"/robots.txt": "User-agent: *\nDisallow: /private"}
    assert await findings(site, exclude="draft", settings={"DOWNLOAD_MAXSIZE": 19_000}) == {
        ("unread", "/big"): ["/"],
        ("unread", "/4"): ["/3"],
        ("unread", long): ["/"],
    }


CUT_ROBOTS = Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-agent: *\nDis")


@pytest.mark.parametrize(
    "robots", [Reply(status=502), Reply(status=429), CUT_ROBOTS, Reply("plain", headers={"Content-Encoding": "gzip"})]
)
@in_reactor
async def test_a_robots_file_that_failed_allows_nothing_and_is_said(serve, robots):
    other = serve({"/robots.txt": robots, "/a": page()})
    assert await findings(serve({"/": page(other.url("/a"))}), check="external") == {("unread", other.url("/a")): ["/"]}
    assert other.paths() == []


@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("br", brotli.compress)]
)
@in_reactor
async def test_a_stream_that_ends_early_is_a_failure_and_keeps_its_links(serve, encoding, pack):
    packed = pack(page("/first", more="").encode() + os.urandom(200_000).hex().encode())
    site = serve({"/": page("/cut"), "/cut": Reply(packed[:-3000], headers={"Content-Encoding": encoding})})
    assert (await crawl(site, retries=0)).facts("/cut", "outcome", "reason", "links") == (
        "failed",
        "truncated",
        ["/first"],
    )


@in_reactor
async def test_sitemaps_that_were_not_read_are_named(serve):
    def index(part):
        return Reply(f"<sitemapindex><sitemap><loc>{part}</loc></sitemap></sitemapindex>", type="text/xml")

    site = serve({"/": page(), "/robots.txt": "Sitemap: /0.xml\nSitemap: /gone.xml"})
    site.pages |= {f"/{n}.xml": index(f"/{n + 1}.xml") for n in range(12)}
    assert set(await findings(site)) == {("unread", "/8.xml"), ("unread", "/gone.xml")}


@pytest.mark.parametrize(("status", "expected"), [(404, {}), (403, {}), (503, {("unread", "/sitemap.xml"): []})])
@in_reactor
async def test_a_guessed_sitemap_is_unread_only_where_it_is_down(serve, status, expected):
    assert await findings(serve({"/": page(), "/sitemap.xml": Reply(status=status)})) == expected


@pytest.mark.parametrize("limits", [{}, {"max_depth": 1}])
@in_reactor
async def test_a_sitemap_as_the_start_is_followed_and_claims_no_orphans(serve, limits):
    site = serve({"/a": page(more="<img src=/gone.png>")})
    site.pages["/pages.xml"] = sitemap(site.url("/a"))
    assert await findings(site, start=site.url("/pages.xml"), **limits) == {("broken-asset", "/gone.png"): ["/a"]}


@in_reactor
async def test_a_start_that_is_no_page_and_lists_none_is_unread(serve):
    assert set(await findings(serve({"/": Reply("%PDF", type="application/pdf")}))) == {("unread", "/")}


@in_reactor
async def test_hotlink_protection_and_challenges_are_no_broken_links(serve):
    def guarded(asked):
        return Reply(asked.path, 200 if asked.headers["Referer"] == site.url() else 403, "image/png")

    other = serve({"/logo.png": Reply("png", type="image/png")})
    images = f"<img src=/thumb><img src={other.url('/logo.png')}>"
    site = serve({"/": page("/full.png", "/thumb", "/shop", more=images), "/thumb": guarded, "/full.png": guarded})
    site.pages["/shop"] = Reply(page("/from-the-challenge"), headers={"cf-mitigated": "challenge"})
    assert await findings(site, check="assets,external") == {("unverified", "/shop"): ["/"]}
    assert [asked.headers["Referer"] for asked in other.asked] == [None, None]


@in_reactor
async def test_fragments_are_checked_behind_a_refresh_and_where_a_redirect_supplies_them(serve):
    site = serve({"/": page("/alias#here", "/alias#lost", "/to-gone", "/to-here#ignored"), "/a": "<p id=here>"})
    site.pages |= {"/to-gone": moved("/a#gone"), "/to-here": moved("/a#here")}
    site.pages["/alias"] = "<meta http-equiv=refresh content='0; url=/a'>"
    assert {url for rule, url in await findings(site) if rule == "broken-fragment"} == {"/a#lost", "/a#gone"}


@in_reactor
async def test_a_loop_that_only_a_sitemap_or_a_canonical_reaches_is_found(serve):
    site = serve({"/": page(more="<link rel=canonical href=/one>"), "/one": moved("/one"), "/two": moved("/two")})
    site.pages["/sitemap.xml"] = sitemap(site.url("/two"))
    assert set(await findings(site)) == {("bad-canonical", "/one"), ("bad-sitemap-entry", "/two")}
