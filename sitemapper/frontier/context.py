"""The parts of a running crawl. The add-on builds them, and each component's `from_crawler` picks those it needs."""

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitemapper.frontier.hosts import Hosts
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.frontier.recorder import Recorder


class CrawlContext:
    def __init__(self, crawl: Crawl, hosts: Hosts, shared: Recorder | None = None) -> None:
        self.crawl, self.options, self.outcome, self.hosts = crawl, crawl.options, crawl.outcome, hosts
        self.file, self.scope, self.local = crawl.file, crawl.file.run.scope, crawl.recorder
        self.recorder: Recorder = shared or self.local  # with workers, each visit goes through Redis first
        self.sends_pages = False  # another worker keeps them

    @staticmethod
    def find(crawler: Crawler) -> "CrawlContext | None":
        provider = crawler.get_addon(ContextProvider)
        return provider.context if provider else None

    @staticmethod
    def of(crawler: Crawler) -> "CrawlContext":
        if not (context := CrawlContext.find(crawler)):
            raise NotConfigured  # some other spider of the project
        return context


class ContextProvider:
    """The add-on's base, by which components find it without importing it."""

    context: CrawlContext
