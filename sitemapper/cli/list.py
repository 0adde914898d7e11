"""Request each URL in a text, CSV or xlsx file, and add what it answered to its row.

examples:
  sitemapper list urls.txt
  sitemapper list Pages.csv -o checked.xlsx
  sitemapper list redirects.xlsx --url-column "Old URL" --db list.db     run it again to resume
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sitemapper.cli import flags
from sitemapper.model.errors import CrawlError, Exit, UsageError
from sitemapper.model.text import counted
from sitemapper.options import formats, read_option

if TYPE_CHECKING:
    from sitemapper.analysis.listing import ListResult
    from sitemapper.analysis.result import CrawlResult
    from sitemapper.api.exporting import Destination

logger = logging.getLogger(__name__)

_FORMATS = ("csv", "xlsx", "json", "jsonl")
# These choose among links or add to a map, and a list has neither.
_NOT_FOR_LISTS = (
    "max_depth", "max_pages", "sitemaps", "check", "skipped", "all_edges", "urls", "nofollow", "clean_urls",
    "source_dir", "external_cache", "external_cache_age",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [-o OUT]... [options]"
    parser.add_argument("file", metavar="FILE", help="one URL a line, or a table with a column of them")
    parser.add_argument(
        "-o",
        "-O",
        "--output",
        action="append",
        metavar="OUT",
        help=f"replace OUT; repeatable. The extension, or OUT:format, chooses among {', '.join(_FORMATS)} "
        "(default: -:csv, which is stdout)",
    )
    flags.add_crawl_flags(parser, leave_out=_NOT_FOR_LISTS)


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.analysis.listing import ListResult
    from sitemapper.api.running import crawl_site
    from sitemapper.cli.job import job_of
    from sitemapper.inputs.lists.reader import read_list
    from sitemapper.store.stored_options import CrawlMode

    job, path = job_of("", arguments), Path(arguments.file)
    options = {name: value for name, value in job.options.items() if name not in _NOT_FOR_LISTS}
    column, base = (options.pop(name, None) for name in ("url_column", "base_url"))
    outputs = _destinations(arguments.output or ["-"], path, options.get("db"))
    listed = read_list(path, column and str(column), base and read_option("base_url", base))
    if not (hrefs := listed.hrefs()):
        raise UsageError(f"{path}: no row has a URL to request; the first is {listed.rows[0].address.reason}")
    mode = CrawlMode(is_listing=True, more_urls=hrefs)
    job = replace(job, start=listed.urls()[0], options=options, mode=mode)

    def write(result: "CrawlResult") -> None:
        _write(ListResult(listed, result), len(listed.rows), outputs)

    return crawl_site(job, write)


def _destinations(names: list[str], source: Path, db: str | None) -> "list[Destination]":
    from sitemapper.api.exporting import destinations

    try:
        outputs = [formats.split("-:csv" if name == "-" else name, _FORMATS) for name in names]
    except UsageError:
        raise UsageError(f"-o: a list is written as {', '.join(_FORMATS)}; use that extension, or OUT:format") from None
    if any(Path(name).resolve() == source.resolve() for name, _ in outputs):
        raise UsageError(f"{source}: the output would replace the list")
    return destinations(outputs, Path(db) if db else None)


def _write(listing: "ListResult", count: int, outputs: "list[Destination]") -> None:
    from sitemapper.api.exporting import fail
    from sitemapper.exporters.table import WRITERS
    from sitemapper.store.publisher import OutputFile

    files = [OutputFile(path, fail) for path, _ in outputs]
    for file, (_, chosen) in zip(files, outputs, strict=True):
        try:
            WRITERS[chosen](file, listing.header(), listing.rows())
        except OSError as error:
            raise CrawlError(f"{file.name}: cannot write it: {error.strerror}") from None
    logger.info("%s: %s", counted(count, "row"), listing.tally())
    for file in files:
        file.publish()
        if file.path:
            logger.info("Wrote %s", file.name)
