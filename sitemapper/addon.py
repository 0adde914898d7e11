"""Wires a crawl together: options to settings, components in their order, and the crawl file."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.utils.misc import load_object

from sitemapper import settings as defaults
from sitemapper.crawl import Crawl
from sitemapper.errors import UsageError
from sitemapper.feeds import checked_feeds
from sitemapper.options import SPECS, Options
from sitemapper.store.plan import Plan

if TYPE_CHECKING:
    from sitemapper.spiders.site import SiteSpider

_OVER_COMMAND_LINE = SETTINGS_PRIORITIES["cmdline"] + 10

_COMPONENTS: dict[str, dict[str, int | None]] = {
    "ITEM_PIPELINES": dict(defaults.ITEM_PIPELINES),
    "DOWNLOADER_MIDDLEWARES": {
        # Each of the first four takes its base class's place.
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "sitemapper.middlewares.robots.RobotsMiddleware": 100,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
        "sitemapper.middlewares.backoff.BackoffMiddleware": 550,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
        "sitemapper.middlewares.decompress.DecompressMiddleware": 590,
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
        "sitemapper.middlewares.cookies.OfflineCookiesMiddleware": 700,
        "sitemapper.middlewares.respelling.RespellingMiddleware": 610,
        "sitemapper.middlewares.credentials.CredentialsMiddleware": 950,
        # Scope is narrower than allowed_domains, and a meta refresh is a record or a link.
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    },
    # These work on the requests that callbacks yield, and the frontier has taken over their jobs.
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    },
    "EXTENSIONS": {
        "scrapy.extensions.logstats.LogStats": None,
        "sitemapper.extensions.progress.Progress": 10,
        "sitemapper.extensions.lifecycle.Lifecycle": 20,
    },
}
_TABLES: dict[str, dict[str, Any]] = {
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), "sitemapper.download.handler.PoliteHandler"),
        **dict.fromkeys(("file", "ftp", "data", "s3")),
    },
    "FEED_STORAGES": dict.fromkeys(("", "file", "stdout"), "sitemapper.feeds.AtomicFeedStorage"),
    "FEED_EXPORTERS": defaults.FEED_EXPORTERS,
}
_SINGLE_COMPONENTS = {
    "SCHEDULER": "sitemapper.scheduler.FrontierScheduler",
    "ITEM_PROCESSOR": "sitemapper.pipelines.processor.ReleasingProcessor",
    "LOG_FORMATTER": "sitemapper.pipelines.held.HeldAwareLogFormatter",
}


class SitemapperAddon:
    """Adds to the user's settings, and overrides only those for which an option was given."""

    def __init__(self, spider: "SiteSpider") -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast("SiteSpider", crawler.spider))

    def update_settings(self, settings: Settings) -> None:
        spider = self._spider
        _add_defaults(settings)
        options = spider.options = _reconcile(spider.options, spider.given_options, settings)
        _add_components(settings, options)
        _quieten_log(settings)
        feeds = checked_feeds(settings, options.db, is_scrapyd_job=hasattr(spider, "_job"))
        settings.set("FEEDS", feeds, _OVER_COMMAND_LINE)
        spider.crawl = Crawl(options, Plan.of(options, getattr(spider, "_folder", None)), spider.also_visit)


def _add_defaults(settings: Settings) -> None:
    for name, value in vars(defaults).items():
        if name.isupper() and name not in _COMPONENTS and name not in _TABLES:
            settings.set(name, value, "addon")


def _reconcile(options: Options, given: frozenset[str], settings: Settings) -> Options:
    """An option that was given sets its Scrapy setting. One that was not takes the setting's value."""
    from_settings: dict[str, Any] = {}
    for name, spec in SPECS.items():
        if spec.setting and name in given:
            settings.set(spec.setting, getattr(options, name), _OVER_COMMAND_LINE)
        elif spec.setting and settings[spec.setting] is not None:
            try:
                from_settings[name] = spec.read(str(settings[spec.setting]))
            except ValueError as error:
                raise UsageError(f"{spec.setting}: {error}") from None
    if "robots" in given:
        settings.set("ROBOTSTXT_OBEY", options.robots == "obey", _OVER_COMMAND_LINE)
    from_settings["robots"] = "obey" if settings.getbool("ROBOTSTXT_OBEY") else "ignore"
    if "insecure" in given:
        settings.set("DOWNLOAD_VERIFY_CERTIFICATES", not options.insecure, _OVER_COMMAND_LINE)
    if "max_depth" not in given and settings.getint("DEPTH_LIMIT"):
        from_settings["max_depth"] = settings.getint("DEPTH_LIMIT")
    if "db" not in given and settings["JOBDIR"]:
        from_settings["db"] = str(Path(settings["JOBDIR"], "crawl.db"))
    return replace(options, **from_settings)


def _add_components(settings: Settings, options: Options) -> None:
    for name, components in _COMPONENTS.items():
        for path, order in components.items():
            settings.setdefault_in_component_priority_dict(name, load_object(path), order)
    for name, table in _TABLES.items():
        settings.set(name, table | settings.getdict(name), settings.getpriority(name) or 0)
    settings.setdict(_SINGLE_COMPONENTS, "addon")
    if not settings.getbool("REMOTE_CONTROL_ENABLED"):  # merely importing it takes a tenth of a second
        settings["EXTENSIONS_BASE"].pop("scrapy.extensions.remote_control.RemoteControl", None)
    # Room for several hosts, so that a slow one cannot take every place.
    settings.set("CONCURRENT_REQUESTS", max(128, 8 * options.concurrency), "addon")
    # AutoThrottle acts while a server has slowed down (see PoliteHandler), and halves the load then.
    settings.set("AUTOTHROTTLE_TARGET_CONCURRENCY", options.concurrency / 2, "addon")
    settings.set("AUTOTHROTTLE_START_DELAY", 0, "addon")
    if options.render != "never":
        # After retries and decompression: only a whole, final response is rendered.
        settings["DOWNLOADER_MIDDLEWARES"]["sitemapper.render.middleware.RenderMiddleware"] = 540
    if options.redis:
        settings["EXTENSIONS"]["sitemapper.cluster.worker.Worker"] = 30


def _quieten_log(settings: Settings) -> None:
    """Unless the user chose a level, show sitemapper's few lines and only Scrapy's warnings."""
    if (settings.getpriority("LOG_LEVEL") or 0) > SETTINGS_PRIORITIES["project"]:
        return
    if settings["LOG_LEVEL"] != defaults.LOG_LEVEL:
        return
    settings.set("LOG_LEVEL", "WARNING" if settings.getbool("SITEMAPPER_QUIET") else "INFO", "project")
    if not settings["LOG_FILE"]:
        settings.set("LOG_FORMAT", "%(message)s", "addon")
    logging.getLogger("scrapy").setLevel(logging.WARNING)
    # These repeat what a record says.
    logging.getLogger("scrapy.downloadermiddlewares.httpcompression").setLevel(logging.ERROR)
    logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)
