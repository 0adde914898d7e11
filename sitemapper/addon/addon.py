from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol, Self, cast

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from sitemapper.addon.components import add_components, add_defaults
from sitemapper.addon.reconcile import OVER_COMMAND_LINE, quieten_log, reconcile
from sitemapper.errors import UsageError
from sitemapper.feeds.checks import checked_feeds
from sitemapper.feeds.storages import scheme_of
from sitemapper.hosts import Hosts
from sitemapper.hosts.gate import Gate
from sitemapper.opening import open_crawl
from sitemapper.options import Options
from sitemapper.outcome import CrawlOutcome
from sitemapper.parts import Parts, PartsProvider
from sitemapper.store.plan import Plan, Purpose

_SHARED_WINDOW = 1024  # of one host, on offer to all workers at once


@dataclass(frozen=True)
class Order:
    """What a spider wants crawled."""

    options: Options
    given: frozenset[str]  # the options that the user named
    purpose: Purpose
    also_visit: Callable[[], Iterable[str]]


class OrdersCrawls(Protocol):
    def crawl_order(self) -> Order: ...


class SitemapperAddon(PartsProvider):
    """Adds to the user's settings, and overrides only those for which an option was given."""

    def __init__(self, order: Order, spider_attributes: list[str]) -> None:
        self._order, self._spider_attributes = order, spider_attributes

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(OrdersCrawls, crawler.spider).crawl_order(), dir(crawler.spider))

    def update_settings(self, settings: Settings) -> None:
        add_defaults(settings)
        options = reconcile(self._order.options, self._order.given, settings)
        plan = Plan.of(options, self._order.purpose)
        quieten_log(settings)
        settings.set("FEEDS", self._feeds(settings, options), OVER_COMMAND_LINE)
        settings.set("FEED_URI", None, OVER_COMMAND_LINE)  # now among FEEDS
        add_components(settings, options, plan)
        self.parts = self._build_parts(options, plan)

    def _feeds(self, settings: Settings, options: Options) -> dict[str, dict[str, Any]]:
        if not options.fetch_only:
            return checked_feeds(settings, options.db, self._spider_attributes)
        # stdout is the command's default, and scrapyd gives every job a feed.
        if "_job" not in self._spider_attributes and any(
            scheme_of(str(uri)) != "stdout" for uri in settings.getdict("FEEDS")
        ):
            raise UsageError("fetch_only: such a worker writes nothing; give the output to a worker without it")
        return {}

    def _build_parts(self, options: Options, plan: Plan) -> Parts:
        outcome = CrawlOutcome()
        if options.redis:
            from sitemapper.cluster.job import Job
            from sitemapper.cluster.recorder import SharedRecorder

            shared = SharedRecorder(Job(options, plan), options, outcome.fail)  # first: it may be refused
            file, local = open_crawl(options, plan, outcome, _SHARED_WINDOW, self._also_visit)
            return Parts(options, file.run.scope, outcome, Hosts(shared.make_gate), file, local, shared)
        hosts = Hosts(lambda host: Gate(options.concurrency, options.delay))
        file, local = open_crawl(options, plan, outcome, 2 * options.concurrency + 8, self._also_visit)
        return Parts(options, file.run.scope, outcome, hosts, file, local, local)

    def _also_visit(self) -> Iterable[str]:
        return chain(self._order.also_visit(), self._order.purpose.more_urls)
