"""From the command line to a crawl, or to a crawl file."""

import argparse
import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.running import CrawlJob, crawl_and_then, is_folder
from sitemapper.api.stored import index_pages, open_and_read_more, open_result, with_list
from sitemapper.model.errors import Exit, UsageError
from sitemapper.options import SPECS, read_option
from sitemapper.options.formats import Output
from sitemapper.options.unused import warn_unused
from sitemapper.store.publisher import Publisher
from sitemapper.store.stored_options import CrawlMode

logger = logging.getLogger(__name__)


def publisher_of(arguments: argparse.Namespace, outputs: Iterable[Output] = ()) -> Publisher:
    publisher = Publisher(outputs, force=read_option("force", getattr(arguments, "force", None) or False))
    publisher.protect(arguments.config.path, getattr(arguments, "urls", None))
    return publisher


def job_of(start: str, arguments: argparse.Namespace, publisher: Publisher, mode: CrawlMode | None = None) -> CrawlJob:
    settings = {}
    for pair in arguments.set:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise UsageError("-s: expected NAME=VALUE")
        settings[name] = value
    if getattr(arguments, "crawl", None) is not None and getattr(arguments, "target", None) == start:
        warn_unused({"crawl": "it is for a crawl file"})
    if arguments.loglevel:
        settings["LOG_LEVEL"] = arguments.loglevel
    mode = replace(mode or CrawlMode(), from_config=arguments.from_config, segments=arguments.config.segments)
    volume = {"quiet": arguments.quiet, "verbose": arguments.verbose}
    return CrawlJob(start, _given_options(arguments), publisher, settings=settings, mode=mode, **volume)


def names_crawl_file(target: str) -> bool:
    is_file = len(target) < 255 and Path(target).is_file() and not is_folder(target)
    return "://" not in target and (target.endswith((".db", ".sqlite")) or is_file)


@contextmanager
def open_stored(arguments: argparse.Namespace, checks: Collection[str] = ()) -> Iterator[CrawlResult]:
    """The target's crawl, with the user's traffic and segments, and what `--extract` and `checks` add."""
    extract = read_option("extract", arguments.extract or ())
    insist = "extract" not in arguments.from_config
    with open_and_read_more(arguments.target, arguments.crawl, checks, extract, insist=insist) as result:
        result.segments = arguments.config.segments or result.segments
        if arguments.urls:
            with_list(result, arguments.urls, arguments.url_column, arguments.traffic_column)
        yield result


def with_kept_pages(
    arguments: argparse.Namespace, publisher: Publisher, use: Callable[[CrawlResult], None], *, may_index: bool = False
) -> Exit:
    """For a command that takes a crawl file or a folder."""

    def go_on(result: CrawlResult, status: Exit) -> Exit:
        use(result)
        may_be_cut = not result.run.ended or result.run.options.max_pages  # or there is no need for the graph
        if may_be_cut and result.gaps.cut:
            logger.warning("The crawl was cut short by %s, so pages are missing", result.gaps.cut)
        return status

    if is_folder(arguments.target):
        job = job_of(arguments.target, arguments, publisher, CrawlMode(needs_pages=True))
        return crawl_and_then(replace(job, options={**job.options, "render": "never"}), go_on)
    if "://" in arguments.target:
        raise UsageError("expected a crawl file or a folder; `sitemapper crawl URL --db site.db` makes the first")
    warn_unused_on_crawl_file(arguments, ())
    if may_index:
        index_pages(arguments.target, arguments.crawl)
    with open_result(arguments.target, arguments.crawl, quick=True) as result:
        return publisher.publish(go_on(result, Exit.DONE))


def warn_unused_on_crawl_file(arguments: argparse.Namespace, used: Collection[str]) -> None:
    unused = [name for name in _given_options(arguments) if name not in used]
    warn_unused(dict.fromkeys(unused, "the crawl in this file has been made"), arguments.from_config)


def _given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SPECS if (value := getattr(arguments, name, None)) is not None}
