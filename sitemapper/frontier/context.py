"""The parts of a running crawl. The add-on builds them, and each component's `from_crawler` picks those it needs."""

from dataclasses import dataclass

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitemapper.frontier.hosts import Hosts
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.frontier.recorder import LocalRecorder, Recorder
from sitemapper.model.scope import Scope
from sitemapper.options import Options
from sitemapper.store.crawl_file import CrawlFile


@dataclass(frozen=True)
class CrawlContext:
    options: Options
    scope: Scope
    outcome: CrawlOutcome
    hosts: Hosts
    file: CrawlFile
    local: LocalRecorder
    recorder: Recorder  # `local`, or with workers one that sends each visit through Redis first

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
