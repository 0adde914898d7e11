import gzip
import sys
import zlib

import brotli
import pytest

from sitemapper.extract.document import Document
from tests.crawling import crawl, in_reactor, sitemapper
from tests.programs import free_port
from tests.web import Raw, Reply, in_turn, moved, page

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LINKING = page("/found").encode()


@pytest.mark.parametrize(
    ("reply", "status", "reason"),
    [
        (Reply(delay=30), None, "timeout"),
        (Raw(b""), None, "connect"),
        (Raw(b"SSH-2.0-OpenSSH\r\n\r\n"), None, "protocol"),
        (Reply("not gzip", headers={"Content-Encoding": "gzip"}), 200, "decode"),
        (Reply("<p>" * 40_000), 200, "too_large"),
        (Reply(gzip.compress(b"<p>" * 40_000), headers={"Content-Encoding": "gzip"}), 200, "too_large"),
    ],
)
@in_reactor
async def test_a_failure_is_a_record_and_the_crawl_goes_on(serve, reply, status, reason):
    site = serve({"/": page("/bad", "/good"), "/bad": reply, "/good": "<p>"})
    found = await crawl(site, timeout=1, retries=0, settings={"DOWNLOAD_MAXSIZE": 100_000})
    assert found.facts("/bad", "outcome", "status", "reason") == ("failed", status, reason)
    assert found["/good"]["outcome"] == "ok"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(gzip.compress(LINKING), headers={"Content-Encoding": "GZIP"}),
        Reply(zlib.compress(LINKING, wbits=-15), headers={"Content-Encoding": "deflate"}),
        Reply(brotli.compress(LINKING), headers={"Content-Encoding": "br"}),
        Reply(zstd.compress(LINKING), headers={"Content-Encoding": "zstd"}),
        Reply(LINKING, headers={"Content-Encoding": "none"}),
        Reply(LINKING, type=None),
        Reply(LINKING, type="application/xhtml+xml"),
        Reply(LINKING.decode().encode("utf-16"), type="text/html"),
        Raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n" + LINKING),
    ],
)
@in_reactor
async def test_what_a_browser_can_show_gives_its_links(serve, reply):
    found = await crawl(serve({"/": page("/odd"), "/odd": reply}), retries=0)
    assert found.facts("/found", "parent") == ("/odd",)


@in_reactor
async def test_a_large_file_is_recorded_unread(serve):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\nContent-Length: 5000000000\r\n\r\n"
    found = await crawl(serve({"/": page("/film"), "/film": Raw(head)}))
    assert found.facts("/film", "outcome", "content_type", "size") == ("ok", "video/mp4", 5_000_000_000)


@in_reactor
async def test_retries_wait_longer_each_time(serve):
    site = serve({"/": page("/flaky"), "/flaky": in_turn(Reply(status=500), Reply(status=502), "<p>")})
    found = await crawl(site, backoff=0.1, backoff_multiplier=3)
    first, second, third = (asked.at for asked in site.asked if asked.path == "/flaky")
    assert found["/flaky"]["status"] == 200
    assert second - first >= 0.1
    assert third - second >= 0.3


@in_reactor
async def test_a_consent_bounce_ends_at_the_page(serve):
    def guarded(asked):
        return page(title="Inside") if asked.headers["Cookie"] == "ok=1" else moved("/consent", 302)

    site = serve({"/": guarded, "/consent": moved("/", 302, **{"Set-Cookie": "ok=1"})})
    assert (await crawl(site)).facts("/", "outcome", "title") == ("ok", "Inside")


@in_reactor
async def test_a_failing_robots_txt_closes_its_host(serve):
    refusing, nobody = serve({"/robots.txt": Reply(status=500)}), f"127.0.0.1:{free_port()}"
    site = serve({"/": page(refusing.url(), f"http://{nobody}/")})
    found = await crawl(site, hosts=[refusing.host, nobody], skipped=True)
    assert found.facts(refusing.url(), "outcome", "reason") == ("skipped", "robots")
    assert found.facts(f"http://{nobody}/", "outcome", "reason") == ("failed", "connect")
    assert refusing.paths() == []


def test_a_bad_certificate_fails_and_names_the_way_out(serve, certificate):
    site = serve({"/": page(title="Secure")}, certificate=certificate)
    assert "insecure" in sitemapper("crawl", site.host, status=3).stderr
    assert site.asked == []
    assert "Secure" in sitemapper("crawl", site.host, "--insecure", "-o", "-:json").stdout


@in_reactor
async def test_a_start_without_a_scheme_falls_back_to_http(serve):
    site = serve({"/": page("/a")})
    assert list(await crawl(site, start=site.host)) == ["/", "/a"]


@in_reactor
async def test_a_fault_in_the_parser_costs_no_record(serve, monkeypatch):
    monkeypatch.setattr(Document, "title", lambda self: [][0] if self.url.endswith("/bad") else None)
    found = await crawl(serve({"/": page("/bad", "/good"), "*": page()}))
    assert found.facts("/bad", "outcome", "status", "reason") == ("failed", 200, "decode")
    assert found["/good"]["outcome"] == "ok"
