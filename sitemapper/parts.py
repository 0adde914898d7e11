"""The parts of a running crawl. The add-on builds them, and each component's `from_crawler` picks those it needs."""

from dataclasses import dataclass

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitemapper.hosts import Hosts
from sitemapper.options import Options
from sitemapper.outcome import CrawlOutcome
from sitemapper.recorder import LocalRecorder, Recorder
from sitemapper.scope import Scope
from sitemapper.store.crawl_file import CrawlFile


@dataclass(frozen=True)
class Parts:
    options: Options
    scope: Scope
    outcome: CrawlOutcome
    hosts: Hosts
    file: CrawlFile
    local: LocalRecorder
    recorder: Recorder  # `local`, or with workers one that sends each visit through Redis first

    @staticmethod
    def find(crawler: Crawler) -> "Parts | None":
        provider = crawler.get_addon(PartsProvider)
        return provider.parts if provider else None

    @staticmethod
    def of(crawler: Crawler) -> "Parts":
        if not (parts := Parts.find(crawler)):
            raise NotConfigured  # some other spider of the project
        return parts


class PartsProvider:
    """The add-on's base, by which components find it without importing it."""

    parts: Parts
