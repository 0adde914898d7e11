"""These fail when Scrapy or Twisted moves a private name that sitemapper/compat/ leans on."""

import pytest
from scrapy import signals
from scrapy.downloadermiddlewares import cookies

from sitemapper.compat import scrapy as compat
from sitemapper.spiders.site import SiteSpider
from tests.crawling import crawl, in_reactor
from tests.web import Raw, Reply, page


@in_reactor
async def test_long_and_malformed_headers_are_read_as_a_browser_reads_them(serve):
    odd = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nbad name: 1\r\nno colon\r\nContent-Length: lots\r\n\r\n<p>"
    site = serve(
        {
            "/": page("/long", "/odd", "/endless"),
            "/long": Reply(headers={"X-Policy": "x" * 100_000}),
            "/odd": Raw(odd),
            "/endless": Reply(headers={f"X-{n}": "x" * 1000 for n in range(300)}),
        }
    )
    found = await crawl(site, retries=0)
    assert found.column("outcome") == {"/": "ok", "/endless": "failed", "/long": "ok", "/odd": "ok"}


@in_reactor
async def test_cookies_need_no_download_of_the_suffix_list(serve):
    await crawl(serve({"/": "<p>"}))
    assert cookies._split_domain.suffix_list_urls == ()
    assert cookies._is_public_domain("co.uk")


@pytest.mark.parametrize("own_slot", [False, True])
@in_reactor
async def test_a_download_slot_can_be_read_and_reset(serve, own_slot):
    seen = []

    class Watches(SiteSpider):
        @classmethod
        def from_crawler(cls, crawler, *arguments, **options):
            spider = super().from_crawler(crawler, *arguments, **options)
            crawler.signals.connect(spider.look, signals.response_downloaded)
            return spider

        def look(self, request):
            self.crawler.engine.downloader.slots["127.0.0.1"].delay = 0.01
            before = compat.slot_load(self.crawler, "127.0.0.1")
            compat.reset_slot_delay(self.crawler, request)
            seen.append((compat.is_running(self.crawler), *before, compat.slot_load(self.crawler, "127.0.0.1")[0]))

    settings = {"DOWNLOAD_SLOTS": {"127.0.0.1": {"delay": 0.01}} if own_slot else {}}
    await crawl(serve({"/": page()}), spider=Watches, settings=settings, sitemaps="off")
    assert set(seen) == {(True, 0.01, 1, 0.01 if own_slot else 0)}


@in_reactor
async def test_a_stop_does_not_wait_for_a_queued_download(serve):
    site = serve({"/": page()})
    settings = {"DOWNLOAD_SLOTS": {"127.0.0.1": {"delay": 10**9}}}
    assert "had not answered" in await crawl(site, settings=settings, robots="ignore", max_time=0.3, fails=True)


@in_reactor
async def test_jobdir_gets_no_queue_and_held_items_count_as_no_drops(serve, tmp_path):
    found = await crawl(serve({"/": page("/a"), "/a": page()}), settings={"JOBDIR": str(tmp_path / "job")})
    assert not list(tmp_path.glob("job/requests.queue/*"))
    assert (found.stats["item_scraped_count"], found.stats.get("item_dropped_count")) == (2, None)
