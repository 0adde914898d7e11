import random
import time
from pathlib import Path

import pytest
from scrapy.spiders import Rule

from sitemapper.extract.links import SiteLinkExtractor
from sitemapper.spiders.site import SiteSpider
from tests.crawling import Map, crawl, in_reactor, sitemapper
from tests.web import Raw, Reply, in_turn, maze, moved, page

pytestmark = pytest.mark.slow

REFUSALS = [
    Raw(b""),
    Reply(status=403),
    Reply(status=502),
    Reply(status=202, headers={"x-amzn-waf-action": "challenge"}),
]


class Outage:
    """After that many more requests, every URL of the site gets the refusal, for that many seconds."""

    def __init__(self, site):
        self._site, self._pages = site, site.pages
        site.pages = {"*": self._answer}
        self.end()

    def begin(self, after, refusal, seconds=600):
        self._first, self._refusal, self._seconds, self._began = len(self._site.asked) + after, refusal, seconds, None

    def end(self):
        self.begin(10**9, None)

    def _answer(self, asked):
        reply = self._reply(asked)
        return reply(asked) if callable(reply) else reply

    def _reply(self, asked):
        if len(self._site.asked) > self._first:
            self._began = self._began or time.monotonic()
            if time.monotonic() < self._began + self._seconds:
                return self._refusal
        return self._pages.get(asked.path, Reply("Not found", 404))


@pytest.mark.parametrize("seed", range(6))
@in_reactor
async def test_outages_at_random_moments_end_in_the_undisturbed_map(serve, seed):
    chance, site = random.Random(seed), serve(maze(60))
    options = {"db": "site.db", "patience": 0, "max_depth": chance.choice([None, 9]), "check": "assets"}
    undisturbed = await crawl(site, **options)
    left, outage = len(site.paths()), Outage(site)
    for turn in range(3):
        # The first begins after the start page; a later one may come before any request, or near the end.
        after = chance.randint(3 if turn == 0 else 0, left - 2)
        left -= after
        outage.begin(after, chance.choice(REFUSALS))
        assert "is down" in await crawl(site, fails=True, **options)
        assert Map.read("crawled.json", site).comparable() == undisturbed.comparable()
    outage.end()
    assert (await crawl(site, **options)).comparable() == undisturbed.comparable()


@pytest.mark.parametrize("concurrency", [1, 8])
@in_reactor
async def test_a_short_outage_is_sat_out(serve, concurrency, caplog):
    site = serve(maze(60))
    undisturbed = await crawl(site)
    Outage(site).begin(20, Reply(status=502), seconds=1)
    found = await crawl(site, concurrency=concurrency, settings={"CONCURRENT_REQUESTS": concurrency})
    assert found.comparable() == undisturbed.comparable()
    assert "is back" in caplog.text


@in_reactor
async def test_an_outage_is_seen_where_fewer_than_ten_urls_are_left(serve):
    site = serve({"/": page("/a"), "/a": page()})
    Outage(site).begin(2, Reply(status=500))
    assert "it answers 500, even for a page that had worked" in await crawl(site, patience=0, fails=True)


@in_reactor
async def test_max_time_during_an_outage_replaces_no_output(serve):
    site = serve(maze(30))
    Path("crawled.json").write_text("earlier")
    Outage(site).begin(8, Reply(status=403))
    assert "is down" in await crawl(site, max_time=2, fails=True)
    assert Path("crawled.json").read_text() == "earlier"


@in_reactor
async def test_failures_are_real_while_a_page_that_had_worked_still_does(serve):
    site = serve({"/": page(*(f"/staff/{n}" for n in range(35))), "/robots.txt": "", "*": Reply(status=403)})
    found = await crawl(site, sitemaps="off")
    assert list(found.column("status").values()).count(403) == 35
    assert len(site.paths()) < 2 * 45  # each is asked for once more at the end


@in_reactor
async def test_a_long_retry_after_stops_the_requests_and_a_resume_repeats_them(serve):
    site = serve(maze(30))
    undisturbed, outage = await crawl(site), Outage(site)
    site.asked = []
    outage.begin(10, Reply(status=429, headers={"Retry-After": "3600"}))
    assert "asks for a pause of 3,600 s" in await crawl(site, db="site.db", concurrency=1, fails=True)
    assert len(site.asked) <= 13
    outage.end()
    assert (await crawl(site, db="site.db")).comparable() == undisturbed.comparable()


def test_another_host_that_asks_for_a_long_pause_is_left_alone_and_reported(serve):
    other = serve({"/robots.txt": "", "*": Reply(status=429, headers={"Retry-After": "3600"})})
    site = serve({"/": page(*(other.url(f"/{n}") for n in range(20)))})
    out = sitemapper("check", site.url(), "--check", "external", "--concurrency", 1, "--format", "csv").stdout
    assert (len(other.paths()), out.count("\nunverified,"), out.count("\nunread,")) == (1, 1, 19)


@in_reactor
async def test_a_resume_and_retry_failed_repeat_only_transient_failures(serve):
    site = serve({"/": page("/flaky", "/gone", "/slow"), "/slow": Reply(delay=60), "/new": page(title="New")})
    site.pages["/flaky"] = in_turn(Reply(status=500), Reply(status=500), page("/new"))
    site.pages["/"] = page("/flaky", "/gone", "/slow", "/then")
    site.pages["/then"] = Reply(page("/new-page"), delay=0.3)
    site.pages["/new-page"] = page(title="It shows that the host is up")
    options = {"db": "site.db", "retries": 0, "sitemaps": "off"}
    assert (await crawl(site, max_time=1.5, **options))["/flaky"]["status"] == 500
    site.pages["/slow"], site.asked = page(), []
    assert (await crawl(site, **options))["/flaky"]["status"] == 500
    assert set(site.paths()) - {"/"} == {"/flaky", "/slow"}
    site.asked = []
    assert (await crawl(site, retry_failed=True, **options))["/new"]["title"] == "New"
    assert site.paths() == ["/flaky", "/new"]


@in_reactor
async def test_a_failure_is_not_served_from_the_http_cache(serve, tmp_path):
    site = serve({"/": page("/a"), "/a": in_turn(Reply(status=503), page(title="A"))})
    found = await crawl(site, settings={"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path / "cache")})
    assert found["/a"]["title"] == "A"


@in_reactor
async def test_a_robots_file_that_was_refused_during_an_outage_is_read_again(serve):
    site = serve({"/": page("/a"), "/a": page("/private"), "/robots.txt": "User-agent: *\nDisallow: /private"})
    outage, options = Outage(site), {"db": "site.db", "sitemaps": "off", "skipped": True}
    outage.begin(2, Reply(status=403))
    await crawl(site, patience=0, fails=True, **options)
    outage.begin(0, Reply(status=403), seconds=0.3)
    assert (await crawl(site, **options))["/private"]["reason"] == "robots"


@pytest.mark.parametrize("kind", ["maintenance", "cut off", "application down"])
@in_reactor
async def test_outages_that_still_give_some_answer_replace_nothing(serve, kind):
    site = serve(maze(40))
    undisturbed, pages = await crawl(site, db="site.db"), site.pages
    site.pages = {"/": pages["/"], "/robots.txt": ""} | {
        "maintenance": {"*": moved("/maintenance", 302), "/maintenance": Reply(status=503)},
        "cut off": {"*": Raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>")},
        "application down": {"*": Reply(status=502), "/sitemap.xml": Reply(status=404, delay=0.2)},
    }[kind]
    site.pages["/"] = in_turn(pages["/"], site.pages["*"])
    assert "is down" in await crawl(site, db="site.db", patience=0, fails=True)
    site.pages = pages
    assert (await crawl(site, db="site.db")).comparable() == undisturbed.comparable()


@in_reactor
async def test_items_that_a_failed_run_never_wrote_are_scraped_again(serve):
    rules = [Rule(SiteLinkExtractor(), lambda response: [{"url": f"price of {response.url}"}], follow=True)]
    options = {"spider": type("Shop", (SiteSpider,), {"rules": rules}), "db": "site.db", "patience": 0}
    site = serve(maze(30))
    expected, outage = await crawl(site, **options), Outage(site)
    outage.begin(25, Reply(status=403))
    await crawl(site, fails=True, **options)
    outage.end()
    assert set(await crawl(site, **options)) == set(expected)


@in_reactor
async def test_a_request_that_a_component_lost_holds_up_no_probe(serve, monkeypatch):
    class Loses:
        async def process_spider_output(self, response, result):
            async for item in result:
                if item.url != site.url("/a"):
                    yield item

    monkeypatch.setattr("sitemapper.middlewares.outage.MAX_SILENCE", 0.2)
    site = serve({"/": page("/a", "/b"), "/a": page(), "/b": Reply(status=500, delay=0.2)})
    found = await crawl(site, retries=0, settings={"SPIDER_MIDDLEWARES": {Loses: 500}})
    assert (found["/b"]["status"], found.exit_status) == (500, 3)
