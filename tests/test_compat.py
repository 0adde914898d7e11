"""These fail when Scrapy or Twisted moves a private name that sitemapper/compat.py leans on."""

import inspect

from scrapy.core.downloader.handlers import http11
from scrapy.downloadermiddlewares import cookies

from tests.crawling import crawl, in_reactor
from tests.web import Raw, Reply, page


def test_scrapy_still_uses_the_names_that_are_replaced():
    assert "_split_domain(" in inspect.getsource(cookies._is_public_domain)
    assert inspect.getsource(http11).count("_LenientHTTPClientParser") > 1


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
