"""The Python peers, each listing every page's links: `python peers.py NAME URL CONCURRENCY`."""

import asyncio
import json
import sys
from pathlib import Path

NAME, URL, CONCURRENCY = sys.argv[1], sys.argv[2], int(sys.argv[3])
SCRAPY_SETTINGS = {
    "CONCURRENT_REQUESTS": CONCURRENCY,
    "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY,
    "ROBOTSTXT_OBEY": True,
    "LOG_LEVEL": "ERROR",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


def stock():
    from scrapy.crawler import CrawlerProcess
    from scrapy.linkextractors import LinkExtractor
    from scrapy.spiders import CrawlSpider, Rule

    class Stock(CrawlSpider):
        name = "stock"
        start_urls = (URL,)
        allowed_domains = ("127.0.0.1",)
        rules = (Rule(LinkExtractor(allow_domains=URL.split("/")[2]), callback="parse_start_url", follow=True),)
        all_links = LinkExtractor()

        def parse_start_url(self, response):
            yield {"url": response.url, "links": [link.url for link in self.all_links.extract_links(response)]}

    process = CrawlerProcess(SCRAPY_SETTINGS | {"FEEDS": {"out.json": {"format": "json"}}})
    process.crawl(Stock)
    process.start()


def bare():
    """Scrapy's floor: lexbor, a request only for a new URL, no store."""
    from urllib.parse import urljoin

    import ada_url
    from scrapy import Request, Spider
    from scrapy.crawler import CrawlerProcess
    from selectolax.lexbor import LexborHTMLParser

    seen, origin = {URL}, urljoin(URL, "/")

    class Bare(Spider):
        name = "bare"
        start_urls = (URL,)

        def parse(self, response):
            hrefs = (link.attributes["href"] for link in LexborHTMLParser(response.body).css("a[href]"))
            links = [ada_url.join_url(response.url, href).partition("#")[0] for href in hrefs]
            yield {"url": response.url, "links": links}
            for link in links:
                if link not in seen and link.startswith(origin):
                    seen.add(link)
                    yield Request(link, dont_filter=True)

    process = CrawlerProcess(SCRAPY_SETTINGS | {"CONCURRENT_ITEMS": 1, "FEEDS": {"out.json": {"format": "json"}}})
    process.crawl(Bare)
    process.start()


def advertools():
    from advertools import crawl

    crawl(URL, "out.jl", follow_links=True, allowed_domains=["127.0.0.1"], custom_settings=SCRAPY_SETTINGS)


def crawlee():
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler
    from crawlee.storage_clients import MemoryStorageClient

    async def run(out):
        fixed = ConcurrencySettings(CONCURRENCY, CONCURRENCY, desired_concurrency=CONCURRENCY)
        crawler = ParselCrawler(
            concurrency_settings=fixed, storage_client=MemoryStorageClient(), configure_logging=False
        )

        @crawler.router.default_handler
        async def list_links(context):
            links = context.selector.xpath("//a/@href").getall()
            print(json.dumps({"url": context.request.url, "links": links}), file=out)
            await context.enqueue_links(strategy="same-origin")

        await crawler.run([URL])

    with Path("out.jl").open("w") as out:
        asyncio.run(run(out))


{"stock": stock, "bare": bare, "advertools": advertools, "crawlee": crawlee}[NAME]()
