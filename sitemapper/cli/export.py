"""Write a crawl file's map in any format, with no request sent.

examples:
  sitemapper export site.db -o map.html -o sitemap.xml
  sitemapper export site.db -o -:jsonl --skipped
  sitemapper export site.db --urls clicks.csv -o pages.csv
  sitemapper export site.db -o sitemap.xml --exclude '/page/[0-9]+'
"""

import argparse
import logging
from functools import partial

from sitemapper.cli import flags
from sitemapper.model.errors import Exit
from sitemapper.model.text import printable
from sitemapper.options import read_option

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="CRAWL.db", help="a crawl file, finished or not")
    flags.add_output_flags(parser)
    flags.add_crawl_choice(parser)
    # Under other names than the crawl's options, so that a config file's do not fill them in.
    add = partial(parser.add_argument, action="append", default=[], metavar="REGEX")
    add("--include", dest="only", help="write only URLs that match; repeatable")
    add("--exclude", dest="without", help="leave out URLs that match; repeatable")
    for name in ("extract", "urls", "url_column", "traffic_column", "skipped", "all_edges", "force"):
        flags.add_option(parser, name)
    parser.add_argument("-q", "--quiet", action="store_true", help="show only warnings and errors")


def run(arguments: argparse.Namespace) -> Exit:
    from sitemapper.api.exporting import export_map, url_filter
    from sitemapper.cli.job import open_stored, publisher_of

    publisher = publisher_of(arguments, flags.outputs(arguments))
    publisher.protect(arguments.target)
    include, exclude = read_option("include", arguments.only), read_option("exclude", arguments.without)
    with open_stored(arguments) as result:
        export_map(
            result,
            publisher,
            skipped=bool(arguments.skipped),
            all_edges=bool(arguments.all_edges),
            indent=arguments.indent,
            wanted=url_filter(result.run.scope, include, exclude) if include or exclude else None,
        )
        if arguments.urls and (unmatched := result.unmatched_traffic()):
            logger.warning("%s: %s", arguments.urls, printable(unmatched))
        if result.gaps.cut:
            logger.warning("The map is partial. Skipped: %s", result.totals.describe_skipped())
    return publisher.publish()
