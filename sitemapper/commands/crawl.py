"""`scrapy crawl`, with exit codes and with errors that need no traceback."""

import argparse
import asyncio
import gc
import logging
import sys
from typing import Any

# Ahead of its users: it inspects the stack as it loads, which takes 0.2 s at the end of a long chain of imports.
import scrapy.core.downloader.contextfactory  # noqa: F401
from scrapy.commands import crawl
from scrapy.crawler import Crawler, CrawlerProcessBase

from sitemapper.frontier.context import CrawlContext
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.model.errors import CrawlError, SitemapperError
from sitemapper.model.text import printable
from sitemapper.options import formats
from sitemapper.spiders.site import SiteSpider

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        known = list(self.settings.getwithbase("FEED_EXPORTERS"))
        try:
            for outputs in (opts.output or [], opts.overwrite_output or []):
                outputs[:] = [":".join(formats.parse_output(output, known)) for output in outputs]
        except SitemapperError as error:
            print(printable(str(error)), file=sys.stderr)
            sys.exit(error.exit_status)
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process
        if len(args) != 1 or not issubclass(process.spider_loader.load(args[0]), SiteSpider):
            super().run(args, opts)
            return
        try:
            self.exitcode = run_crawl(process, process.create_crawler(args[0]), opts.spargs).finish()
        except SitemapperError as error:
            logger.error("%s", printable(str(error)))
            self.exitcode = error.exit_status


def run_crawl(process: CrawlerProcessBase, crawler: Crawler, arguments: dict[str, Any]) -> Crawl:
    """Run to the end. Raises what kept the crawl from starting."""
    errors: list[BaseException | None] = []
    started = process.crawl(crawler, **arguments)
    if isinstance(started, asyncio.Task):
        started.add_done_callback(lambda task: errors.append(None if task.cancelled() else task.exception()))
    else:
        started.addErrback(lambda failure: errors.append(failure.value))  # type: ignore[attr-defined]
    # A page makes thousands of short-lived objects, and each full collection would walk all of Scrapy.
    gc.freeze()
    gc.set_threshold(20_000)
    process.start()
    context, error = CrawlContext.find(crawler), errors[0] if errors else None
    if context and not error:
        return context.crawl
    if context:
        context.file.give_up()
    raise error or CrawlError("Stopped before the crawl began")
