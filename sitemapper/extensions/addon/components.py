"""The components of a crawl, in their order."""

from typing import Any

from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from sitemapper import settings as defaults
from sitemapper.compat.scrapy import leave_out_remote_control
from sitemapper.extensions.addon.reconcile import OVER_COMMAND_LINE
from sitemapper.extensions.feeds.storages import REMOTE_STORAGES, scheme_of
from sitemapper.model.facts import is_transient_status
from sitemapper.options import Options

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
        "sitemapper.middlewares.outage.OutageMiddleware": 40,
        "sitemapper.middlewares.session.middleware.SessionMiddleware": 45,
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
        "scrapy.extensions.feedexport.FeedExporter": None,
        "sitemapper.extensions.feeds.exporter.StrictFeedExporter": 0,
        "scrapy.extensions.closespider.CloseSpider": None,
        "sitemapper.extensions.lifecycle.CloseOnNoPages": 0,
        "sitemapper.extensions.progress.Progress": 10,
        "sitemapper.extensions.noise.NoiseWatch": 15,
        "sitemapper.extensions.lifecycle.Lifecycle": 20,
    },
}
_TABLES: dict[str, dict[str, Any]] = {
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), "sitemapper.middlewares.download.handler.PoliteHandler"),
        **dict.fromkeys(("file", "ftp", "data", "s3")),
    },
    "FEED_STORAGES": dict.fromkeys(("", "file", "stdout"), "sitemapper.extensions.feeds.storages.DraftStorage"),
    "FEED_EXPORTERS": defaults.FEED_EXPORTERS,
}
_SINGLE_COMPONENTS = {
    "SCHEDULER": "sitemapper.extensions.scheduler.FrontierScheduler",
    "ITEM_PROCESSOR": "sitemapper.pipelines.processor.ReleasingProcessor",
    "LOG_FORMATTER": "sitemapper.pipelines.processor.QuietLogFormatter",
}


def add_defaults(settings: Settings) -> None:
    for name, value in vars(defaults).items():
        if name.isupper() and name not in _COMPONENTS and name not in _TABLES:
            settings.set(name, value, "addon")


def add_components(settings: Settings, options: Options, *, is_folder: bool) -> None:
    for name, components in _COMPONENTS.items():
        for path, order in components.items():
            settings.setdefault_in_component_priority_dict(name, load_object(path), order)
    for name, table in _TABLES.items():
        settings.set(name, table | settings.getdict(name), settings.getpriority(name) or 0)
    settings.setdict(_SINGLE_COMPONENTS, "addon")
    if not settings.getbool("REMOTE_CONTROL_ENABLED"):
        leave_out_remote_control(settings)
    _wrap_remote_storages(settings)
    _leave_out_unused_exporters(settings)
    # A cached failure would be served to each retry, and to every later crawl.
    transient = [status for status in range(400, 600) if is_transient_status(status)]
    ignored = [*settings.getlist("HTTPCACHE_IGNORE_HTTP_CODES"), *transient]
    settings.set("HTTPCACHE_IGNORE_HTTP_CODES", ignored, OVER_COMMAND_LINE)
    # Room for several hosts, so that a slow one cannot take every place.
    settings.set("CONCURRENT_REQUESTS", max(128, 8 * options.concurrency), "addon")
    # AutoThrottle acts while a server has slowed down (see PoliteHandler), and halves the load then.
    settings.set("AUTOTHROTTLE_TARGET_CONCURRENCY", options.concurrency / 2, "addon")
    settings.set("AUTOTHROTTLE_START_DELAY", 0, "addon")
    if options.render != "never":
        # After retries and decompression: only a whole, final response is rendered.
        settings["DOWNLOADER_MIDDLEWARES"]["sitemapper.middlewares.render.middleware.RenderMiddleware"] = 540
    if is_folder:
        settings["DOWNLOADER_MIDDLEWARES"]["sitemapper.middlewares.folder.FolderMiddleware"] = 50
    if options.external_cache:
        settings["DOWNLOADER_MIDDLEWARES"]["sitemapper.middlewares.link_cache.LinkCacheMiddleware"] = 60
    if options.redis:
        settings["EXTENSIONS"]["sitemapper.extensions.cluster.worker.ClusterWorker"] = 30


def _leave_out_unused_exporters(settings: Settings) -> None:
    """Scrapy would import them all, and with them the audit."""
    unused = set(defaults.FEED_EXPORTERS) - {feed["format"] for feed in settings.getdict("FEEDS").values()}
    exporters = settings.getdict("FEED_EXPORTERS") | dict.fromkeys(unused)
    settings.set("FEED_EXPORTERS", exporters, settings.getpriority("FEED_EXPORTERS") or 0)


def _wrap_remote_storages(settings: Settings) -> None:
    schemes = {scheme_of(uri) for uri in settings.getdict("FEEDS")} - set(_TABLES["FEED_STORAGES"])
    storages = settings.getwithbase("FEED_STORAGES")
    settings.set(REMOTE_STORAGES, {scheme: storages[scheme] for scheme in schemes}, "addon")
    wrapped = dict.fromkeys(schemes, "sitemapper.extensions.feeds.storages.DraftStorage")
    settings.set(
        "FEED_STORAGES", settings.getdict("FEED_STORAGES") | wrapped, settings.getpriority("FEED_STORAGES") or 0
    )
