"""Running a crawl outside a Scrapy project: what the commands and the Python API share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sitemapper.analysis.site_map import SiteMap
from sitemapper.errors import Exit
from sitemapper.store.plan import Purpose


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
    with ExitStack() as stack:
        if is_folder(launch.start):
            from sitemapper.folder_server import serve

            folder = Path(launch.start).resolve()
            start = stack.enter_context(serve(folder, launch.options.get("db")))
            launch = replace(launch, start=start, purpose=replace(launch.purpose, folder=str(folder)))
        return run_spider(launch, on_map)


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


def _feeds(outputs: Sequence[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    feeds = {}
    for number, (name, chosen) in enumerate(outputs):
        # A colon would make a file's name a URI, and each feed needs a key of its own.
        is_odd_file = ":" in name and "://" not in name
        uri = f"stdout:{number}" if name == "-" else str(Path(name).absolute()) if is_odd_file else name
        feeds[uri] = {"format": chosen, "overwrite": True}
    return feeds
