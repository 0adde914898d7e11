"""Running a crawl outside a Scrapy project: what the commands and the Python API share."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sitemapper.analysis.site_map import SiteMap
from sitemapper.errors import Exit
from sitemapper.exporting import destinations, export_map
from sitemapper.options import Options
from sitemapper.store.plan import Purpose
from sitemapper.text import printable

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launch:
    start: str  # a URL, or a folder
    options: Mapping[str, Any]  # by name, as the user gave them
    outputs: Sequence[tuple[str, str]] = ()  # each a file, a URI or "-", with its format
    indent: int = 0
    quiet: bool = False
    verbose: bool = False
    settings: Mapping[str, str] = field(default_factory=dict)  # Scrapy's, as if from the command line
    purpose: Purpose = field(default_factory=Purpose)


def crawl_site(launch: Launch, on_map: Callable[[SiteMap], None] | None = None) -> Exit:
    """`on_map` gets the map, whole or partial, unless the crawl failed. A process can do this once."""
    if not is_folder(launch.start):
        return run_spider(launch, on_map)
    from sitemapper.folder.publishing import publish

    folder = Path(launch.start).resolve()
    site = publish(folder, launch.options)
    if not launch.quiet:
        print(printable(f"Reading {launch.start} {site.account}"), file=sys.stderr)
    purpose = replace(launch.purpose, folder=str(folder), more_urls=[*site.pages, *launch.purpose.more_urls])
    launch = replace(launch, start=site.start, options=site.options, purpose=purpose)
    options = Options.parse({**launch.options, "start": launch.start})
    return run_spider(launch, on_map) if _needs_scrapy(launch, options) else _read_from_disk(launch, options, on_map)


def is_folder(start: str) -> bool:
    try:
        return bool(start.strip()) and "://" not in start and Path(start).is_dir()
    except OSError:  # too long for a file name
        return False


def run_spider(launch: Launch, on_map: Callable[[SiteMap], None] | None) -> Exit:
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from sitemapper.commands.crawl import run_crawl
    from sitemapper.extensions.lifecycle import map_ready
    from sitemapper.spiders.site import SiteSpider

    settings = Settings()
    settings.setmodule("sitemapper.settings")
    settings.setdict({"SITEMAPPER_QUIET": launch.quiet, "SITEMAPPER_VERBOSE": launch.verbose})
    settings.setdict({"FEEDS": _feeds(launch.outputs), "FEED_EXPORT_INDENT": launch.indent})
    # Statistics are shown only with Scrapy's log, and these cost 3% of a crawl.
    settings.set("DOWNLOADER_STATS", "LOG_LEVEL" in launch.settings)
    settings.setdict(dict(launch.settings), "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(SiteSpider)
    if on_map:
        crawler.signals.connect(on_map, map_ready)
    return run_crawl(process, crawler, {**launch.options, "start": launch.start, "_purpose": launch.purpose})


def _needs_scrapy(launch: Launch, options: Options) -> bool:
    uses_network = "external" in options.check or options.hosts or options.login or options.redis
    has_remote_output = any("://" in name for name, _ in launch.outputs)
    return bool(uses_network or has_remote_output or options.render != "never" or launch.settings)


def _read_from_disk(launch: Launch, options: Options, on_map: Callable[[SiteMap], None] | None) -> Exit:
    from sitemapper.folder_crawl import crawl_folder

    logging.basicConfig(format="%(message)s", level=logging.WARNING if launch.quiet else logging.INFO)
    outputs = destinations(launch.outputs, Path(options.db).expanduser() if options.db else None)

    def export(site_map: SiteMap) -> None:
        if outputs:
            export_map(site_map, outputs, skipped=options.skipped, all_edges=options.all_edges, indent=launch.indent)

    def finish(site_map: SiteMap) -> None:
        for path in filter(None, (path for path, _ in outputs)):
            logger.info("Wrote %s", path)
        if on_map:
            on_map(site_map)

    return crawl_folder(options, launch.purpose, export, finish, verbose=launch.verbose)


def _feeds(outputs: Sequence[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    feeds = {}
    for number, (name, chosen) in enumerate(outputs):
        # A colon would make a file's name a URI, and each feed needs a key of its own.
        is_odd_file = ":" in name and "://" not in name
        uri = f"stdout:{number}" if name == "-" else str(Path(name).absolute()) if is_odd_file else name
        feeds[uri] = {"format": chosen, "overwrite": True}
    return feeds
