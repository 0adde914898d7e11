"""Each bound here is a least time or a most count, which a slow machine cannot break."""

from itertools import pairwise
from pathlib import Path

import pytest

from sitemapper.frontier.hosts.limiter import HostLimiter, Slowdown
from tests.crawling import crawl, in_reactor, sitemapper
from tests.web import Reply, in_turn, moved, page


def hub(count, leaf):
    paths = [f"/{n}" for n in range(count)]
    return {"/": page(*paths), **dict.fromkeys(paths, leaf)}


@pytest.mark.parametrize("concurrency", [1, 4])
@in_reactor
async def test_concurrency_is_reached_and_never_exceeded(serve, concurrency):
    site = serve(hub(12, Reply(delay=0.1)))
    await crawl(site, concurrency=concurrency)
    assert site.most_at_once == concurrency


@pytest.mark.parametrize(("robots", "delay"), [("", 0.1), ("User-agent: *\nCrawl-delay: 0.1", 0)])
@in_reactor
async def test_requests_are_spaced(serve, robots, delay):
    site = serve({**hub(8, "<p>"), "/robots.txt": robots})
    await crawl(site, delay=delay)
    assert site.asked[-1].at - site.asked[0].at >= 0.1 * (len(site.asked) - 2)


@in_reactor
async def test_retry_after_pauses_the_whole_host(serve):
    site = serve({**hub(4, "<p>"), "/0": in_turn(Reply(status=429, headers={"Retry-After": "1"}), "<p>")})
    found = await crawl(site, concurrency=1)
    refused, following = next(pair for pair in pairwise(site.asked) if pair[0].path == "/0")
    assert following.at - refused.at >= 1
    assert found["/0"]["status"] == 200


@in_reactor
async def test_a_long_retry_after_is_not_waited_for(serve):
    site = serve(hub(1, Reply(status=503, headers={"Retry-After": "3600"})))
    assert (await crawl(site))["/0"]["status"] == 503
    assert site.paths() == ["/", "/0", "/"]  # the probe shows that only /0 is refused


@in_reactor
async def test_autothrottle_backs_off_when_the_server_slows_down(serve, monkeypatch):
    is_slow, delays = False, {False: [], True: []}
    monkeypatch.setattr(Slowdown, "is_slow_after", lambda self, latency: is_slow)

    class NotesDelay:
        def __init__(self, crawler):
            self.crawler = crawler

        from_crawler = classmethod(lambda cls, crawler: cls(crawler))

        def process_response(self, request, response):
            nonlocal is_slow
            delays[is_slow].append(self.crawler.engine.downloader.slots["127.0.0.1"].delay)
            is_slow = len(delays[False]) >= 8
            return response

    site = serve(hub(16, Reply(delay=0.05)))
    await crawl(site, concurrency=2, settings={"DOWNLOADER_MIDDLEWARES": {NotesDelay: 900}})
    assert max(delays[False]) == 0 and max(delays[True]) >= 0.02


def test_refusals_widen_the_spacing_until_the_server_recovers():
    limiter = HostLimiter(8, 0)
    for _ in range(3):
        limiter.refused(float("inf"))
    limiter.refused(0)  # sent before the last doubling, so no news
    assert limiter.spacing == pytest.approx(0.2)
    for _ in range(15):
        limiter.accepted()
    assert limiter.spacing == 0


def test_a_distant_server_or_a_few_slow_pages_are_no_slowdown():
    slowdown = Slowdown()
    assert not any(slowdown.is_slow_after(latency) for latency in [1, 1, 1, 1, 20] * 10)
    assert [slowdown.is_slow_after(5) for _ in range(10)][-1]


def test_credentials_reach_the_site_and_nothing_else(serve):
    other = serve({"*": "<p>"}, host="localhost")
    site = serve({"/robots.txt": moved(other.url("/robots.txt")), "/": page("/away"), "/away": moved(other.url())})
    flags = ["--header", "X-Token: hunter2", "--check", "external", "--db", "site.db", "-L", "DEBUG", "-o", "-:json"]
    run = sitemapper("crawl", f"http://ann:hunter2@{site.host}/", *flags)
    sent = {(asked.headers["X-Token"], asked.headers["Authorization"]) for asked in site.asked}
    assert sent == {("hunter2", "Basic YW5uOmh1bnRlcjI=")}
    assert {(asked.headers["X-Token"], asked.headers["Authorization"]) for asked in other.asked} == {(None, None)}
    assert "hunter2" not in run.stdout + run.stderr + Path("site.db").read_text("latin-1")
