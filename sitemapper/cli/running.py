"""Running the spider from the `sitemapper` command."""

import argparse
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from sitemapper.analysis.site_map import SiteMap
from sitemapper.cli.flags import given_options
from sitemapper.cli.folder import serve
from sitemapper.commands.crawl import run_crawl
from sitemapper.errors import Exit, UsageError
from sitemapper.extensions.lifecycle import map_ready
from sitemapper.spiders.site import SiteSpider


class _CommandSpider(SiteSpider):
    _more_paths: Iterable[str] = ()

    def also_visit(self) -> Iterable[str]:
        return self._more_paths


def crawl_site(
    start: str,
    arguments: argparse.Namespace,
    settings: dict[str, Any] | None = None,
    *,
    on_map: Callable[[SiteMap], None] | None = None,
    also_visit: Iterable[str] = (),
) -> Exit:
    """`on_map` gets the map, whole or partial, unless the crawl failed."""
    options = given_options(arguments) | {"start": start, "_more_paths": also_visit}
    with ExitStack() as stack:
        if _is_folder(start):
            folder = options["_folder"] = str(Path(start).resolve())
            options["start"] = stack.enter_context(serve(Path(folder), arguments.db))
        process = AsyncCrawlerProcess(_settings(arguments, settings or {}))
        crawler = process.create_crawler(_CommandSpider)
        if on_map:
            crawler.signals.connect(on_map, map_ready)
        return run_crawl(process, crawler, options)


def _is_folder(start: str) -> bool:
    try:
        return bool(start.strip()) and "://" not in start and Path(start).is_dir()
    except OSError:  # too long for a file name
        return False


def _settings(arguments: argparse.Namespace, more: dict[str, Any]) -> Settings:
    settings = Settings()
    settings.setmodule("sitemapper.settings")
    settings.setdict({"SITEMAPPER_QUIET": arguments.quiet, "SITEMAPPER_VERBOSE": arguments.verbose, **more})
    for pair in arguments.set:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError("-s: expected NAME=VALUE")
        settings.set(name, value, "cmdline")
    # Statistics are shown only with Scrapy's log, and these cost 3% of a crawl.
    settings.set("DOWNLOADER_STATS", bool(arguments.loglevel))
    if arguments.loglevel:
        settings.set("LOG_LEVEL", arguments.loglevel, "cmdline")
    return settings
