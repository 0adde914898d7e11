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
from typing import TYPE_CHECKING, Any

from sitemapper.cli import flags
from sitemapper.model import urls
from sitemapper.model.errors import Exit, UsageError
from sitemapper.model.text import counted
from sitemapper.options import Options, read_option
from sitemapper.options.formats import parse_output

if TYPE_CHECKING:
    from sitemapper.analysis.result import CrawlResult

logger = logging.getLogger(__name__)

_FORMATS = ("csv", "xlsx", "json", "jsonl")
# These choose among links or add to a map, and a list has neither.
_NOT_FOR_LISTS = (
    "max_depth", "max_pages", "sitemaps", "check", "skipped", "all_edges", "urls", "nofollow", "clean_urls",
    "source_dir", "external_cache", "external_cache_age", "markdown", "force", "bodies", "traffic_column",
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
    from sitemapper.api.running import crawl_and_then
    from sitemapper.cli.job import job_of, publisher_of
    from sitemapper.exporters.table import WRITERS
    from sitemapper.inputs.lists.reader import read_list
    from sitemapper.store.stored_options import CrawlMode

    outputs = [parse_output("-:csv" if name == "-" else name, _FORMATS) for name in arguments.output or ["-"]]
    publisher, path = publisher_of(arguments, outputs), Path(arguments.file)
    publisher.protect(path)
    base = arguments.base_url and read_option("base_url", arguments.base_url)
    listed = read_list(path, arguments.url_column and str(arguments.url_column), base)
    if not (hrefs := listed.hrefs()):
        raise UsageError(f"{path}: no row has a URL to request; the first is {listed.rows[0].address.reason}")
    job = job_of("", arguments, publisher, CrawlMode(is_listing=True, more_urls=hrefs))
    options = {name: value for name, value in job.options.items() if name not in ("url_column", "base_url")}

    def write(result: "CrawlResult", status: Exit) -> Exit:
        listing = ListResult(listed, result)
        for output in outputs:
            WRITERS[output.format](publisher.open(output), listing.header(), listing.rows())
        logger.info("%s: %s", counted(len(listed.rows), "row"), listing.tally())
        return status

    return crawl_and_then(replace(job, start=_start(listed.urls(), options), options=options), write)


def _start(listed: list[str], given: dict[str, Any]) -> str:
    """The start's host gets the credentials, so it must be the list's only host, or one that the user named."""
    options = Options.parse({**given, "start": listed[0]})
    listed = list(map(urls.without_login, listed))
    hosts = list(dict.fromkeys(urls.authority(url).removeprefix("www.") for url in listed))
    if not options.has_credentials or len(hosts) == 1:
        return listed[0]
    if named := next((url for url in listed if urls.authority(url) in options.hosts), None):
        return named
    raise UsageError(
        f"hosts: the list has several hosts, such as {hosts[0]} and {hosts[1]}; name those that get the credentials"
    )
