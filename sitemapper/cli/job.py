"""From the command line to a crawl, or to a crawl file."""

import argparse
import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.running import CrawlJob, is_folder
from sitemapper.model.errors import UsageError
from sitemapper.options import SPECS, read_option
from sitemapper.options.formats import Output
from sitemapper.options.unused import warn_unused
from sitemapper.store.publisher import Publisher
from sitemapper.store.reading import choose_run, read_runs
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
    if arguments.loglevel:
        settings["LOG_LEVEL"] = arguments.loglevel
    mode = replace(mode or CrawlMode(), from_config=arguments.from_config)
    volume = {"quiet": arguments.quiet, "verbose": arguments.verbose}
    return CrawlJob(start, _given_options(arguments), publisher, settings=settings, mode=mode, **volume)


def names_crawl_file(target: str) -> bool:
    is_file = len(target) < 255 and Path(target).is_file() and not is_folder(target)
    return "://" not in target and (target.endswith((".db", ".sqlite")) or is_file)


@contextmanager
def open_result(name: str, number: int | None = None, *, copy: bool = False) -> Iterator[CrawlResult]:
    """A `copy` leaves the file free for a crawl."""
    with read_runs(Path(name), copy=copy) as runs:
        run = choose_run(runs, number)
        if number is None and run.ended and not runs[-1].ended:
            logger.warning("%s: using the crawl that ended; a newer one in this file is unfinished", name)
        yield CrawlResult(run)


def warn_unused_on_crawl_file(arguments: argparse.Namespace, used: Collection[str]) -> None:
    unused = [name for name in _given_options(arguments) if name not in used]
    warn_unused(dict.fromkeys(unused, "the crawl in this file has been made"), arguments.from_config)


def _given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SPECS if (value := getattr(arguments, name, None)) is not None}
