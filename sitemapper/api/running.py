"""Running a crawl outside a Scrapy project: what the commands and the Python API share."""

import logging
import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.exporting import export_map
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.model.errors import Exit
from sitemapper.model.text import printable
from sitemapper.options import Options
from sitemapper.options.formats import Output
from sitemapper.store.publisher import Publisher
from sitemapper.store.stored_options import CrawlMode

logger = logging.getLogger(__name__)

# Scrapy's settings that mean nothing where no request is sent.
_OF_REQUESTS = ("LOG_LEVEL", "CONCURRENT_", "RETRY_", "AUTOTHROTTLE_", "DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "COOKIES_")


@dataclass(frozen=True)
class CrawlJob:
    start: str  # a URL, or a folder
    options: Mapping[str, Any]  # by name, as the user gave them
    publisher: Publisher = field(default_factory=Publisher)
    feeds: Sequence[Output] = ()  # where the map goes
    indent: int = 0
    quiet: bool = False
    verbose: bool = False
    settings: Mapping[str, str] = field(default_factory=dict)  # Scrapy's, as if from the command line
    mode: CrawlMode = field(default_factory=CrawlMode)


def crawl_site(job: CrawlJob) -> Crawl:
    """The crawl, stopped. Its caller goes on from its result, and finishes it. A process can do this once."""
    job = replace(job, mode=replace(job.mode, publisher=job.publisher))
    if is_folder(job.start):
        job = _for_folder(job)
        options = Options.parse({**job.options, "start": job.start})
        if not _needs_scrapy(job, options):
            return _read_from_disk(job, options)
    return _run_spider(job)


def crawl_and_then(job: CrawlJob, go_on: Callable[[CrawlResult, Exit], Exit]) -> Exit:
    """Give the result and the crawl's exit status to `go_on`, unless the crawl failed. Then publish what it wrote."""
    crawl, status = crawl_site(job), None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with crawl.failing():
            status = go_on(crawl.result, crawl.outcome.exit_status) if crawl.result else None
    except KeyboardInterrupt:
        crawl.outcome.fail("Stopped by a signal. No output was written.")
    return crawl.finish(status)


def is_folder(start: str) -> bool:
    """A Markdown file counts, as a folder of which one file is read."""
    try:
        path, is_markdown = Path(start), start.lower().endswith((".md", ".markdown", ".mdx"))
        return bool(start.strip()) and "://" not in start and (path.is_dir() or (is_markdown and path.is_file()))
    except OSError:  # too long for a file name
        return False


def _for_folder(job: CrawlJob) -> CrawlJob:
    from sitemapper.inputs.folder.site import inspect_folder

    path = Path(job.start)
    folder = (path if path.is_dir() else path.parent).resolve()
    site = inspect_folder(folder if path.is_dir() else folder / path.name, job.options)
    logger.info("%s", printable(f"Reading {job.start} {site.account}"))
    mode = replace(job.mode, folder=str(folder), more_urls=[*site.pages, *job.mode.more_urls])
    return replace(job, start=site.start, options=site.options, mode=mode)


def _needs_scrapy(job: CrawlJob, options: Options) -> bool:
    """For requests, or for a setting such as ITEM_PIPELINES, which only Scrapy can apply."""
    sends_requests = "external" in options.check or options.hosts or options.login or options.redis
    has_settings = any(not name.startswith(_OF_REQUESTS) for name in job.settings)
    return bool(sends_requests or options.render != "never" or has_settings or any(f.is_remote for f in job.feeds))


def _read_from_disk(job: CrawlJob, options: Options) -> Crawl:
    from sitemapper.api.folder_crawl import crawl_folder

    crawl = crawl_folder(options, replace(job.mode, is_offline=True), job.feeds, verbose=job.verbose)
    with crawl.failing():
        if crawl.result and job.feeds:
            layout: dict[str, Any] = {"skipped": options.skipped, "all_edges": options.all_edges, "indent": job.indent}
            export_map(crawl.result, job.publisher, **layout)
    return crawl


def _run_spider(job: CrawlJob) -> Crawl:
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from sitemapper.commands.crawl import run_crawl
    from sitemapper.spiders.site import SiteSpider

    settings = Settings()
    settings.setmodule("sitemapper.settings")
    settings.setdict({"SITEMAPPER_QUIET": job.quiet, "SITEMAPPER_VERBOSE": job.verbose})
    settings.setdict({"FEEDS": _feeds(job.feeds), "FEED_EXPORT_INDENT": job.indent})
    # Statistics are shown only with Scrapy's log, and these cost 3% of a crawl.
    settings.set("DOWNLOADER_STATS", "LOG_LEVEL" in job.settings)
    settings.setdict(dict(job.settings), "cmdline")
    logging.root.handlers.clear()
    process = AsyncCrawlerProcess(settings)
    arguments = {**job.options, "start": job.start, "_mode": job.mode}
    return run_crawl(process, process.create_crawler(SiteSpider), arguments)


def _feeds(outputs: Sequence[Output]) -> dict[str, dict[str, Any]]:
    feeds = {}
    for number, (name, chosen) in enumerate(outputs):
        # A colon would make a file's name a URI, and each feed needs a key of its own.
        is_odd_file = ":" in name and "://" not in name
        uri = f"stdout:{number}" if name == "-" else str(Path(name).absolute()) if is_odd_file else name
        feeds[uri] = {"format": chosen, "overwrite": True}
    return feeds
