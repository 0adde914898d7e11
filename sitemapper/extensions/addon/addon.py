from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol, Self, cast

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from sitemapper.extensions.addon.components import add_components, add_defaults
from sitemapper.extensions.addon.reconcile import OVER_COMMAND_LINE, quieten_log, reconcile
from sitemapper.extensions.feeds.checks import checked_feeds
from sitemapper.extensions.feeds.storages import scheme_of
from sitemapper.frontier.context import ContextProvider, CrawlContext
from sitemapper.frontier.hosts import Hosts
from sitemapper.frontier.hosts.limiter import HostLimiter
from sitemapper.frontier.lifecycle import open_crawl
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.model.errors import UsageError
from sitemapper.options import Options
from sitemapper.store.stored_options import CrawlMode, StoredOptions

_SHARED_WINDOW = 1024  # of one host, on offer to all workers at once


@dataclass(frozen=True)
class CrawlConfig:
    """What a spider wants crawled."""

    options: Options
    given: frozenset[str]  # the options that the user named
    mode: CrawlMode
    also_visit: Callable[[], Iterable[str]]


class ConfiguredSpider(Protocol):
    def crawl_config(self) -> CrawlConfig: ...


class SitemapperAddon(ContextProvider):
    """Adds to the user's settings, and overrides only those for which an option was given."""

    def __init__(self, config: CrawlConfig, spider_attributes: list[str]) -> None:
        self._config, self._spider_attributes = config, spider_attributes

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(ConfiguredSpider, crawler.spider).crawl_config(), dir(crawler.spider))

    def update_settings(self, settings: Settings) -> None:
        add_defaults(settings)
        options = reconcile(self._config.options, self._config.given, settings)
        stored_options = StoredOptions.of(options, self._config.mode)
        quieten_log(settings)
        settings.set("FEEDS", self._feeds(settings, options), OVER_COMMAND_LINE)
        settings.set("FEED_URI", None, OVER_COMMAND_LINE)  # now among FEEDS
        add_components(settings, options, stored_options)
        self.context = self._build_context(options, stored_options)

    def _feeds(self, settings: Settings, options: Options) -> dict[str, dict[str, Any]]:
        if not options.fetch_only:
            return checked_feeds(settings, options.db, self._spider_attributes)
        # stdout is the command's default, and scrapyd gives every job a feed.
        if "_job" not in self._spider_attributes and any(
            scheme_of(str(uri)) != "stdout" for uri in settings.getdict("FEEDS")
        ):
            raise UsageError("fetch_only: such a worker writes nothing; give the output to a worker without it")
        return {}

    def _build_context(self, options: Options, stored_options: StoredOptions) -> CrawlContext:
        outcome = CrawlOutcome()
        if options.redis:
            from sitemapper.extensions.cluster.job import Job
            from sitemapper.extensions.cluster.recorder import SharedRecorder

            shared = SharedRecorder(Job(options, stored_options), options, outcome.fail)  # first: it may be refused
            file, local = open_crawl(options, stored_options, outcome, _SHARED_WINDOW, self._also_visit)
            return CrawlContext(options, file.run.scope, outcome, Hosts(shared.make_limiter), file, local, shared)
        hosts = Hosts(lambda host: HostLimiter(options.concurrency, options.delay))
        file, local = open_crawl(options, stored_options, outcome, 2 * options.concurrency + 8, self._also_visit)
        return CrawlContext(options, file.run.scope, outcome, hosts, file, local, local)

    def _also_visit(self) -> Iterable[str]:
        return chain(self._config.also_visit(), self._config.mode.more_urls)
