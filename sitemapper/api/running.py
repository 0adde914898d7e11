"""Running a crawl outside a Scrapy project: what the commands and the Python API share."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.exporting import destinations, export_map
from sitemapper.model.errors import Exit
from sitemapper.model.text import printable
from sitemapper.options import Options
from sitemapper.store.stored_options import CrawlMode

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class CrawlJob:
    start: str  # a URL, or a folder
    options: Mapping[str, Any]  # by name, as the user gave them
    outputs: Sequence[tuple[str, str]] = ()  # each a file, a URI or "-", with its format
    indent: int = 0
    quiet: bool = False
    verbose: bool = False
    settings: Mapping[str, str] = field(default_factory=dict)  # Scrapy's, as if from the command line
    mode: CrawlMode = field(default_factory=CrawlMode)


def crawl_site(job: CrawlJob, on_map: Callable[[CrawlResult], None] | None = None) -> Exit:
    """`on_map` gets the map, whole or partial, unless the crawl failed. A process can do this once."""
    if not is_folder(job.start):
        return run_spider(job, on_map)
    from sitemapper.inputs.folder.site import inspect_folder

    folder = Path(job.start).resolve()
    site = inspect_folder(folder, job.options)
    if not job.quiet:
        print(printable(f"Reading {job.start} {site.account}"), file=sys.stderr)
    mode = replace(job.mode, folder=str(folder), more_urls=[*site.pages, *job.mode.more_urls])
    job = replace(job, start=site.start, options=site.options, mode=mode)
    options = Options.parse({**job.options, "start": job.start})
    return run_spider(job, on_map) if _needs_scrapy(job, options) else _read_from_disk(job, options, on_map)


def is_folder(start: str) -> bool:
    try:
        return bool(start.strip()) and "://" not in start and Path(start).is_dir()
    except OSError:  # too long for a file name
        return False


def run_spider(job: CrawlJob, on_map: Callable[[CrawlResult], None] | None) -> Exit:
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from sitemapper.commands.crawl import run_crawl
    from sitemapper.extensions.lifecycle import map_ready
    from sitemapper.spiders.site import SiteSpider

    settings = Settings()
    settings.setmodule("sitemapper.settings")
    settings.setdict({"SITEMAPPER_QUIET": job.quiet, "SITEMAPPER_VERBOSE": job.verbose})
    settings.setdict({"FEEDS": _feeds(job.outputs), "FEED_EXPORT_INDENT": job.indent})
    # Statistics are shown only with Scrapy's log, and these cost 3% of a crawl.
    settings.set("DOWNLOADER_STATS", "LOG_LEVEL" in job.settings)
    settings.setdict(dict(job.settings), "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(SiteSpider)
    if on_map:
        crawler.signals.connect(on_map, map_ready)
    return run_crawl(process, crawler, {**job.options, "start": job.start, "_mode": job.mode})


def _needs_scrapy(job: CrawlJob, options: Options) -> bool:
    uses_network = "external" in options.check or options.hosts or options.login or options.redis
    has_remote_output = any("://" in name for name, _ in job.outputs)
    return bool(uses_network or has_remote_output or options.render != "never" or job.settings)


def _read_from_disk(job: CrawlJob, options: Options, on_map: Callable[[CrawlResult], None] | None) -> Exit:
    from sitemapper.api.folder_crawl import crawl_folder

    logging.basicConfig(format="%(message)s", level=logging.WARNING if job.quiet else logging.INFO)
    outputs = destinations(job.outputs, Path(options.db).expanduser() if options.db else None)

    def export(result: CrawlResult) -> None:
        if outputs:
            export_map(result, outputs, skipped=options.skipped, all_edges=options.all_edges, indent=job.indent)

    def finish(result: CrawlResult) -> None:
        for path in filter(None, (path for path, _ in outputs)):
            logger.info("Wrote %s", path)
        if on_map:
            on_map(result)

    return crawl_folder(options, job.mode, export, finish, verbose=job.verbose)


def _feeds(outputs: Sequence[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    feeds = {}
    for number, (name, chosen) in enumerate(outputs):
        # A colon would make a file's name a URI, and each feed needs a key of its own.
        is_odd_file = ":" in name and "://" not in name
        uri = f"stdout:{number}" if name == "-" else str(Path(name).absolute()) if is_odd_file else name
        feeds[uri] = {"format": chosen, "overwrite": True}
    return feeds
