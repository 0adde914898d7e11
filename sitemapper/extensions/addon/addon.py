from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, Self, cast

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from sitemapper.extensions.addon.components import add_components, add_defaults
from sitemapper.extensions.addon.reconcile import OVER_COMMAND_LINE, quieten_log, reconcile
from sitemapper.extensions.feeds.checks import checked_feeds
from sitemapper.extensions.feeds.storages import output_of, scheme_of
from sitemapper.frontier.context import ContextProvider, CrawlContext
from sitemapper.frontier.hosts import Hosts
from sitemapper.frontier.hosts.limiter import HostLimiter
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.frontier.outcome import CrawlOutcome
from sitemapper.model.errors import UsageError
from sitemapper.options import Options
from sitemapper.options.formats import Output
from sitemapper.store.stored_options import CrawlMode, StoredOptions

_SHARED_WINDOW = 1024  # of one host, on offer to all workers at once


@dataclass(frozen=True)
class CrawlConfig:
    """What a spider wants crawled."""

    options: Options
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
        options, mode = reconcile(self._config.options, settings), self._config.mode
        quieten_log(settings)
        feeds = self._feeds(settings, options)
        settings.set("FEEDS", feeds, OVER_COMMAND_LINE)
        add_components(settings, options, is_folder=bool(mode.folder))
        outputs = [output_of(uri, feed["format"]) for uri, feed in feeds.items()]
        self.context = self._build_context(options, outputs)

    def _feeds(self, settings: Settings, options: Options) -> dict[str, dict[str, Any]]:
        if not options.fetch_only:
            return checked_feeds(settings, self._spider_attributes)
        # stdout is the command's default, and scrapyd gives every job a feed.
        if "_job" not in self._spider_attributes and any(
            scheme_of(str(uri)) != "stdout" for uri in settings.getdict("FEEDS")
        ):
            raise UsageError("fetch_only: such a worker writes nothing; give the output to a worker without it")
        return {}

    def _build_context(self, options: Options, outputs: list[Output]) -> CrawlContext:
        mode, also_visit = self._config.mode, self._config.also_visit
        if not options.redis:
            crawl = Crawl(options, mode, outputs, 2 * options.concurrency + 8, also_visit)
            return CrawlContext(crawl, Hosts(lambda host: HostLimiter(options.concurrency, options.delay)))
        from sitemapper.extensions.cluster.job import RedisJob
        from sitemapper.extensions.cluster.recorder import SharedRecorder

        outcome = CrawlOutcome()
        shared = SharedRecorder(
            RedisJob(options, StoredOptions.of(options, mode), is_check=mode.is_check), options, outcome.fail
        )
        crawl = Crawl(options, mode, outputs, _SHARED_WINDOW, also_visit, outcome)
        return CrawlContext(crawl, Hosts(shared.make_limiter), shared)
